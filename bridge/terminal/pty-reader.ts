// The read side of a PTY.
import fs from 'node:fs';
import tty from 'node:tty';
import { getErrorCode } from '../../common/errors.ts';
import { type BurstScheduler, LONG_READ_BYTES, type ScheduledReader } from './burst-scheduler.ts';
import { LineAligner } from './line-aligner.ts';

/** Several times a tty's buffer size. It bounds a drain while a background job prints continuously. */
const MAX_DRAIN_BYTES = 1024 * 1024;

/** Shared by all reads, each of which is consumed synchronously. */
const readBuffer = Buffer.allocUnsafe(64 * 1024);

/** Reads the available data of a non-blocking descriptor. Returns false at end of file or after a hangup. */
export function drainDescriptor(fd: number, onData: (chunk: Buffer) => void): boolean {
  try {
    for (let total = 0, length; total < MAX_DRAIN_BYTES; total += length) {
      if ((length = fs.readSync(fd, readBuffer)) === 0) return false;
      onData(readBuffer.subarray(0, length));
    }
    return true;
  } catch (error) {
    if (getErrorCode(error) !== 'EAGAIN' && getErrorCode(error) !== 'EIO') throw error;
    return getErrorCode(error) === 'EAGAIN';
  }
}

interface ReaderHandlers {
  /** The chunk is valid only during the call. */
  onData: (chunk: Buffer) => void;
  /** Called after each read. Returns whether input is still waiting to be written. */
  retryInput: () => boolean;
}

/** While it does not read, the program blocks once the tty's buffer is full. */
export class PtyReader implements ScheduledReader {
  readCount = 0;
  lastReadAt = 0;
  private readonly stream: tty.ReadStream;
  private readonly aligner: LineAligner;
  private isPaused = false;
  private isThrottled = false;

  constructor(
    private readonly masterFd: number,
    scheduler: BurstScheduler,
    { onData, retryInput }: ReaderHandlers,
  ) {
    this.aligner = new LineAligner(onData);
    const callback = (length: number): true => {
      this.aligner.write(readBuffer.subarray(0, length), length >= LONG_READ_BYTES);
      scheduler.recordRead(this, length, !retryInput());
      return true;
    };
    const onread = { buffer: readBuffer, callback };
    this.stream = new tty.ReadStream(masterFd, { onread }).on('error', () => {}).resume();
  }

  /** Whether the master's descriptor is closed. */
  get isDestroyed(): boolean {
    return this.stream.destroyed;
  }

  /** Synchronously delivers all output so far. Returns false if the master is closed, or has hung up. */
  drain(): boolean {
    this.aligner.flush();
    return !this.isDestroyed && drainDescriptor(this.masterFd, (chunk) => this.aligner.write(chunk, false));
  }

  setPaused(isPaused: boolean): void {
    this.isPaused = isPaused;
    this.updateStream();
  }

  setThrottled(isThrottled: boolean): void {
    this.isThrottled = isThrottled;
    this.updateStream();
  }

  destroy(): void {
    this.stream.destroy();
  }

  private updateStream(): void {
    if (this.stream.destroyed) return;
    if (this.isPaused || this.isThrottled) this.stream.pause();
    else if (this.stream.isPaused()) this.stream.resume();
  }
}
