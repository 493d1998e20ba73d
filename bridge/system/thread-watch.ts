// Detects whether any thread of some processes has been scheduled. Until then, none has forked, opened a socket or
// left its system call. A check costs one read for each thread, and it works only on Linux.
import fs from 'node:fs';
import { listThreads, readProc } from '../../common/procfs.ts';
import type { ProcessInfo } from './process-table.ts';

/** Watches may use only the descriptors below this share of the limit, so that they never make a spawn fail. */
const DESCRIPTOR_SHARE = 0.25;
const MAX_DESCRIPTOR = 2048;
/** A kernel that does not collect scheduler statistics prints only zeros. */
const EMPTY_STATISTICS = '0 0 0\n';

const readBuffer = Buffer.allocUnsafe(64);

export class ThreadWatch implements Disposable {
  /** Each thread's `schedstat`, which counts its CPU time and time slices. Reopening it would take four times as long. */
  private readonly files: { fd: number; statistics: string }[] = [];

  /** Returns undefined if a thread is running or cannot be watched. `listProcesses` must not cache. */
  static open(listProcesses: () => ProcessInfo[]): ThreadWatch | undefined {
    const limit = Number(/^Max open files +(\d+)/m.exec(readProc('self/limits') ?? '')?.[1]);
    if (!limit) return undefined;
    const listDirectories = (): string[] =>
      listProcesses().flatMap((info) => listThreads(info).map((thread) => `${info.pid}/task/${thread}`));
    const directories = listDirectories();
    const watch = new ThreadWatch();
    const isComplete =
      directories.length > 0 &&
      directories.every((directory) =>
        watch.addThread(directory, Math.min(limit * DESCRIPTOR_SHARE, MAX_DESCRIPTOR)),
      ) &&
      // A thread may have forked before it was added.
      listDirectories().join() === directories.join();
    if (isComplete) return watch;
    watch[Symbol.dispose]();
    return undefined;
  }

  hasAnyThreadRun(): boolean {
    return this.files.some(({ fd, statistics }) => readStatistics(fd) !== statistics);
  }

  [Symbol.dispose](): void {
    for (const { fd } of this.files.splice(0)) fs.closeSync(fd);
  }

  private addThread(directory: string, maxDescriptor: number): boolean {
    let fd: number;
    try {
      fd = fs.openSync(`/proc/${directory}/schedstat`, 'r');
    } catch {
      return false;
    }
    const statistics = readStatistics(fd);
    this.files.push({ fd, statistics });
    if (fd > maxDescriptor || statistics === EMPTY_STATISTICS) return false;
    // The statistics of a thread that stays on its CPU do not change until the next timer tick.
    const stat = readProc(`${directory}/stat`);
    return !!stat && stat[stat.lastIndexOf(')') + 2] !== 'R';
  }
}

/** Returns `EMPTY_STATISTICS` once the thread has exited. */
function readStatistics(fd: number): string {
  try {
    return readBuffer.toString('latin1', 0, fs.readSync(fd, readBuffer, 0, readBuffer.length, 0));
  } catch {
    return EMPTY_STATISTICS;
  }
}
