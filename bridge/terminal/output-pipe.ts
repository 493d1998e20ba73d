// A FIFO for a program's stdout and stderr. A terminal that has one records only its data, and nothing from the tty,
// which may echo a password.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import net from 'node:net';
import { runHelper } from '../system/helper-process.ts';
import { IS_DARWIN } from '../system/processes.ts';
import type { RuntimeDirectory } from '../system/runtime-directory.ts';
import { drainDescriptor } from './pty-reader.ts';

/** XNU reports a FIFO as readable only after the write returns, and a write above 8 KB blocks until it is read. */
const DARWIN_POLL_MS = 10;

export class OutputPipe {
  private readonly disposables = new DisposableStack();

  private constructor(readonly path: string) {
    this.disposables.defer(() => fs.rmSync(path, { force: true }));
  }

  static async create(runtimeDirectory: RuntimeDirectory): Promise<OutputPipe> {
    const fifoPath = runtimeDirectory.getEntryPath(`output-${randomBytes(6).toString('hex')}`);
    await runHelper('mkfifo', ['-m', '600', fifoPath]);
    return new OutputPipe(fifoPath);
  }

  /** LF is translated to CR LF, as a tty does. */
  listen(onData: (chunk: Buffer) => void): void {
    const { disposables } = this;
    const onChunk = (chunk: Buffer): void =>
      onData(Buffer.from(chunk.toString('latin1').replaceAll('\n', '\r\n'), 'latin1'));
    // With O_RDWR, the open does not block and a read never returns end of file.
    const fd = fs.openSync(this.path, fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
    const drain = (): void => void drainDescriptor(fd, onChunk);
    if (IS_DARWIN) {
      disposables.adopt(fd, fs.closeSync);
      disposables.use(setInterval(drain, DARWIN_POLL_MS));
    } else {
      const reader = new net.Socket({ fd, writable: false }).on('data', onChunk);
      disposables.defer(() => reader.destroy());
    }
    disposables.defer(drain);
  }

  /** Delivers the remaining data, and removes the FIFO. */
  close(): void {
    this.disposables.dispose();
  }
}
