// A pseudo-terminal with one child process. Only node-pty's native module is used, because its JavaScript stream is
// destroyed at the child's exit and loses the bytes that are still unread.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { getErrorCode, getErrorMessage } from '../../common/errors.ts';
import { createBridgeError } from '../protocol/errors.ts';
import { excludeFromHelpers } from '../system/helper-process.ts';
import { IS_DARWIN } from '../system/processes.ts';
import { isInputQueueEmpty } from '../system/tty-input.ts';
import { readTtyMode, type TtyMode } from '../system/tty-mode.ts';
import type { BurstScheduler } from './burst-scheduler.ts';
import { PtyReader } from './pty-reader.ts';
import type { Size } from './transcript/queries.ts';

interface NativePty {
  fork(
    file: string,
    args: string[],
    env: string[],
    cwd: string,
    cols: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    helper: string,
    onExit: (code: number, signal: number) => void,
  ): { fd: number; pid: number; pty: string };
  resize(fd: number, cols: number, rows: number, width: number, height: number): void;
}

export interface PtyOptions extends Size {
  file: string;
  args: string[];
  cwd: string;
  env: Record<string, string | undefined>;
}

export interface PtyHandlers {
  /** The chunk is valid only during the call. */
  onData(chunk: Buffer): void;
  /** `code` is 128 + n after signal n. */
  onExit(code: number): void;
}

interface NodePtyLoader {
  loadNativeModule(name: string): { dir: string; module: NativePty };
}

let loadedModule: { native: NativePty; spawnHelperPath: string } | undefined;

/** The bridge calls it at startup, because an upgrade may delete the files. The reaper must not depend on them. */
export function loadNativePty(): NonNullable<typeof loadedModule> {
  if (loadedModule) return loadedModule;
  const load = createRequire(import.meta.url);
  const loader = load.resolve('node-pty/lib/utils.js');
  const { dir, module } = (load(loader) as NodePtyLoader).loadNativeModule('pty');
  // Only macOS starts programs through the helper. It is in the module's directory, whether prebuilt or compiled.
  return (loadedModule = { native: module, spawnHelperPath: path.resolve(loader, '..', dir, 'spawn-helper') });
}

const INHERIT_ID = -1;
const SLAVE_FLAGS = fs.constants.O_RDWR | fs.constants.O_NOCTTY | fs.constants.O_NONBLOCK;

/** A slow reader fills the tty's 4 KB input queue, and Node has no event for a PTY that becomes writable. */
const MIN_RETRY_MS = 1;
const MAX_RETRY_MS = 100;

export class Pty {
  readonly pid: number;
  readonly device: string;
  private readonly masterFd: number;
  /** Kept open, so that the master never reports a hangup instead of the last output. */
  private slaveFd?: number;
  private readonly helperExclusion: Disposable;
  private readonly reader: PtyReader;
  private pendingInput: Buffer[] = [];
  private retryTimer?: NodeJS.Timeout;
  private isClosed = false;

  constructor(
    { file, args, cwd, env, cols, rows }: PtyOptions,
    public handlers: PtyHandlers,
    spawnHelperPath: string,
    private readonly scheduler: BurstScheduler,
  ) {
    const envEntries = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
    const onExit = (code: number, signal: number): void => this.handlers.onExit(signal ? 128 + signal : code);
    const { native } = loadNativePty();
    let child: ReturnType<NativePty['fork']>;
    try {
      child = native.fork(
        file,
        args,
        envEntries,
        cwd,
        cols,
        rows,
        INHERIT_ID,
        INHERIT_ID,
        true,
        spawnHelperPath,
        onExit,
      );
    } catch (error) {
      // node-pty does not report the errno.
      const cause = 'The system has no pseudo-terminal left, or has reached its limit of processes or open files';
      throw createBridgeError('ptyUnavailable', `${cause}: ${getErrorMessage(error)} Kill some terminals first.`);
    }
    this.pid = child.pid;
    this.device = child.pty;
    this.masterFd = child.fd;
    this.helperExclusion = excludeFromHelpers(this.masterFd);
    this.slaveFd = fs.openSync(this.device, SLAVE_FLAGS);
    // A program that prints has probably consumed input too.
    const retryInput = (): boolean => {
      if (this.pendingInput.length > 0) this.writePendingInput(MIN_RETRY_MS);
      return this.pendingInput.length > 0;
    };
    const onData = (chunk: Buffer): void => this.handlers.onData(chunk);
    this.reader = new PtyReader(this.masterFd, scheduler, { onData, retryInput });
  }

  /** The input that did not fit into the tty's input queue. */
  get pendingInputBytes(): number {
    return this.pendingInput.reduce((sum, bytes) => sum + bytes.length, 0);
  }

  write(data: Buffer | string): void {
    if (this.isClosed || data.length === 0) return;
    if (this.pendingInput.push(Buffer.from(data)) === 1) this.writePendingInput(MIN_RETRY_MS);
  }

  /** Like `write`, for input whose reply a user or an agent waits for. */
  writeInteractive(data: Buffer | string): void {
    this.scheduler.recordInput(this.reader);
    this.write(data);
  }

  /** False if that is not known. Call it before reading a blocking state, which is stale while input is in transit. */
  hasReadAllInput(): boolean {
    return this.pendingInput.length === 0 && this.slaveFd !== undefined && isInputQueueEmpty(this.slaveFd);
  }

  /** macOS echoes during the write. Linux does so later, but before the program can read the input. */
  hasEchoedAllInput(): boolean {
    return IS_DARWIN ? this.pendingInput.length === 0 : this.hasReadAllInput();
  }

  discardPendingInput(): void {
    clearTimeout(this.retryTimer);
    this.pendingInput = [];
  }

  /** Resolves with undefined if the tty no longer exists. */
  readMode(): Promise<TtyMode | undefined> {
    return readTtyMode(this.device, this.slaveFd);
  }

  resize({ cols, rows }: Size): void {
    if (!this.isClosed && !this.reader.isDestroyed) loadNativePty().native.resize(this.masterFd, cols, rows, 0, 0);
  }

  /** The program blocks once the tty's buffer is full. `drain` still reads. */
  pauseOutput(): void {
    this.reader.setPaused(true);
  }

  resumeOutput(): void {
    this.reader.setPaused(false);
  }

  /** Synchronously delivers all output that has been printed so far. */
  drain(): void {
    this.reader.drain();
  }

  /** Whether any other process has the tty open. Closing `slaveFd` makes the master hang up if none has. */
  isInUse(): boolean {
    if (this.reader.isDestroyed) return false;
    this.closeSlave();
    try {
      if (!this.reader.drain()) return false;
      this.slaveFd = fs.openSync(this.device, SLAVE_FLAGS);
      return true;
    } catch {
      // A program has set TIOCEXCL, so the tty cannot be reopened.
      return false;
    }
  }

  close(): void {
    if (this.isClosed) return;
    this.drain();
    this.isClosed = true;
    this.discardPendingInput();
    this.helperExclusion[Symbol.dispose]();
    this.reader.destroy();
    this.closeSlave();
  }

  private closeSlave(): void {
    if (this.slaveFd !== undefined) fs.closeSync(this.slaveFd);
    this.slaveFd = undefined;
  }

  private writePendingInput(delayMs: number): void {
    clearTimeout(this.retryTimer);
    try {
      for (let next; !this.reader.isDestroyed && (next = this.pendingInput[0]); delayMs = MIN_RETRY_MS) {
        const writtenBytes = fs.writeSync(this.masterFd, next);
        if (writtenBytes === next.length) this.pendingInput.shift();
        else this.pendingInput[0] = next.subarray(writtenBytes);
      }
    } catch (error) {
      if (getErrorCode(error) !== 'EAGAIN') return this.discardPendingInput();
      this.retryTimer = setTimeout(() => this.writePendingInput(Math.min(delayMs * 2, MAX_RETRY_MS)), delayMs);
    }
  }
}
