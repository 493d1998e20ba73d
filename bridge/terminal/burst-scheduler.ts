// Shares the bridge among the terminals that print faster than it reads. Unscheduled, ten bursts would each get a read
// in every iteration of the event loop, and keep both cores busy, while a quiet terminal's reply needs several
// iterations and several processes to run.

/** The most that one read returns: N_TTY_BUF_SIZE on Linux, and TTYCLSIZE in XNU. */
const OUTPUT_QUEUE_BYTES = process.platform === 'darwin' ? 1024 : 4096;
/** After a read of this size, the program is probably ahead of the bridge. */
export const LONG_READ_BYTES = OUTPUT_QUEUE_BYTES / 2;
/** A terminal is in a burst after this many reads with at most `MAX_GAP_MS` between them, or with long reads. */
const MIN_BURST_READS = 32;
const MAX_GAP_MS = 1;
/** Bursts pause for this long after input to another terminal, and then run for at least `MIN_RUN_MS`. */
const HOLD_MS = 2;
const MIN_RUN_MS = 1;
/**
 * After a read that empties the tty, the kernel wakes the bridge again for the next few bytes, which slows a burst by
 * a sixth. So a short read is followed by a blocking pause. A timer cannot be that short.
 */
const REFILL_PAUSE_MS = 0.05;

export interface ScheduledReader {
  /** Counts the reads of the current burst. Only the scheduler changes these two. */
  readCount: number;
  lastReadAt: number;
  setThrottled(isThrottled: boolean): void;
}

export class BurstScheduler {
  /** In the order in which they resume. */
  private readonly throttledReaders: ScheduledReader[] = [];
  private readonly sleepCell = new Int32Array(new SharedArrayBuffer(4));
  private lastBurstReader?: ScheduledReader;
  private lastBurstReadAt = -Infinity;
  private heldUntil = -Infinity;
  private isResumeScheduled = false;

  /** Call this after each read. With `mayBlock`, it can pause the whole process. */
  recordRead(reader: ScheduledReader, byteCount: number, mayBlock: boolean): void {
    const now = performance.now();
    const isLongRead = byteCount >= LONG_READ_BYTES;
    reader.readCount = isLongRead || now - reader.lastReadAt < MAX_GAP_MS ? reader.readCount + 1 : 0;
    reader.lastReadAt = now;
    if (reader.readCount <= MIN_BURST_READS) return;

    const hasCompetitor = this.lastBurstReader !== reader && now - this.lastBurstReadAt < MAX_GAP_MS;
    this.lastBurstReader = reader;
    this.lastBurstReadAt = now;
    if (hasCompetitor || this.throttledReaders.length > 0 || now < this.heldUntil) this.throttleReader(reader);
    else if (mayBlock && !isLongRead) Atomics.wait(this.sleepCell, 0, 0, REFILL_PAUSE_MS);
  }

  /** Someone waits for this terminal's reply, so the bursts of the others pause. */
  recordInput(reader: ScheduledReader): void {
    const now = performance.now();
    reader.readCount = 0;
    if (now >= this.heldUntil + MIN_RUN_MS) this.heldUntil = now + HOLD_MS;
  }

  private throttleReader(reader: ScheduledReader): void {
    reader.setThrottled(true);
    this.throttledReaders.push(reader);
    this.scheduleResume();
  }

  private scheduleResume(): void {
    if (this.isResumeScheduled || this.throttledReaders.length === 0) return;
    this.isResumeScheduled = true;
    const delayMs = this.heldUntil - performance.now();
    if (delayMs > 0) setTimeout(() => this.resumeReader(), Math.ceil(delayMs));
    else setImmediate(() => this.resumeReader());
  }

  /** Resumes one reader in each iteration of the event loop. */
  private resumeReader(): void {
    const now = performance.now();
    this.isResumeScheduled = false;
    if (now >= this.heldUntil) {
      const reader = this.throttledReaders.shift()!;
      reader.lastReadAt = now;
      reader.setThrottled(false);
    }
    this.scheduleResume();
  }
}
