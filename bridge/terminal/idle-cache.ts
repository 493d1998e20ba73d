// Caches what the kernel reports about a terminal's processes, for as long as none of them has run.
import { logError } from '../../common/debug-log.ts';
import type { ProcessInfo } from '../system/process-table.ts';
import { ThreadWatch } from '../system/thread-watch.ts';

/** The kernel delivers input asynchronously, so the cache is filled only this long after the last input or output. */
const QUIET_MS = 50;

export class IdleCache implements Disposable {
  private readonly readers: (() => unknown)[] = [];
  private entry?: { watch: ThreadWatch; filledAt: number; checkedAt: number; values: unknown[] };
  private fillTimer?: NodeJS.Timeout;
  private isDisposed = false;

  constructor(
    private readonly listProcesses: () => ProcessInfo[],
    /** The time of the last input or output, as a value of `performance.now()`. */
    private readonly getLastActivityTime: () => number,
  ) {}

  /**
   * The result of `read` must depend only on the state of the processes, and callers must not change it. A caller that
   * needs only the state at `requestedAt` or later saves a second check of the threads.
   */
  memoize<T>(read: () => T): (requestedAt?: number) => T {
    const index = this.readers.push(read) - 1;
    this.clear();
    return (requestedAt = Infinity) => {
      if (this.isValid(requestedAt)) return this.entry!.values[index] as T;
      this.clear();
      // A fill costs more than a read, so it is not part of a request.
      if (!this.isDisposed) this.fillTimer ??= setTimeout(() => this.fill(), QUIET_MS).unref();
      return read();
    };
  }

  /** Later calls are not cached. */
  [Symbol.dispose](): void {
    this.isDisposed = true;
    clearTimeout(this.fillTimer);
    this.clear();
  }

  private isValid(requestedAt: number): boolean {
    const { entry } = this;
    if (!entry || this.getLastActivityTime() >= entry.filledAt) return false;
    if (entry.checkedAt > requestedAt) return true;
    entry.checkedAt = performance.now();
    return !entry.watch.hasAnyThreadRun();
  }

  private fill(): void {
    this.fillTimer = undefined;
    const filledAt = performance.now();
    if (filledAt - this.getLastActivityTime() < QUIET_MS) return;
    try {
      const watch = ThreadWatch.open(this.listProcesses);
      if (!watch) return;
      this.entry = { watch, filledAt, checkedAt: filledAt, values: [] };
      this.entry.values = this.readers.map((read) => read());
    } catch (error) {
      this.clear();
      logError('cannot cache the state of a terminal')(error);
    }
  }

  private clear(): void {
    this.entry?.watch[Symbol.dispose]();
    this.entry = undefined;
  }
}
