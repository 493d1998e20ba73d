// Waits, between the chunks of one write, until the program has read the previous chunk and is ready for the next.
import { waitForEvent } from '../../../common/events.ts';
import type { Terminal } from '../terminal.ts';
import type { InputStateDetector } from './input-state.ts';

/** A program that has printed nothing and is not busy this long after some input is assumed to have read it. */
export const RESPONSE_TIMEOUT_MS = 20;
/** A program that polls or has busy threads is assumed to be reading once it has been silent this long. */
export const BUSY_PAUSE_MS = 500;
const LINE_PAUSE_MS = 10;
/** The kernel has no event for a thread that starts to read, which usually follows the output at once. */
const FIRST_POLL_MS = 1;
const POLL_MS = 5;
/** How long a busy program can delay the next chunk. After one such timeout, the rest is written without waiting. */
const CHUNK_TIMEOUT_MS = 3000;
/** Bounds the total waiting of one write, because a Ctrl-C may be queued behind it. */
const WRITE_TIMEOUT_MS = 15_000;

type Predicate = () => boolean | Promise<boolean>;

interface PromptExpectation {
  /** Ends the wait before the output has paused. */
  isReady?: Predicate;
  /** The program showed a prompt for the previous line. */
  hasPrompts?: boolean;
  /** It read the first line in canonical mode, so a prompt in that mode counts. */
  readsLines?: boolean;
}

export class ReadWaiter {
  private deadline = performance.now() + WRITE_TIMEOUT_MS;

  constructor(
    private readonly terminal: Terminal,
    private readonly inputDetector: InputStateDetector,
    private readonly signal?: AbortSignal,
  ) {}

  get canWait(): boolean {
    return this.terminal.running && !this.signal?.aborted && performance.now() < this.deadline;
  }

  /** The text of the cursor's line, where a prompt would be. */
  getCursorText(): string {
    const { transcript } = this.terminal;
    return transcript.getLine(transcript.cursorLine).trim();
  }

  /** Stricter than "not busy": libuv leaves the tty in its epoll set while stdin is paused. */
  isBlockedInRead(): boolean {
    return ['blockedOnTty', 'readingTty'].includes(this.inputDetector.getBlockingState());
  }

  /** Whether the program has read all input and waits for more. False if that is not known. */
  hasConsumedInput(): boolean {
    return this.terminal.pty.hasReadAllInput() && this.isBlockedInRead();
  }

  /**
   * Returns whether the transcript has the whole echo of the input so far, and then also waits for the replies. Each
   * wait ends after `BUSY_PAUSE_MS`, but with `isRequired` the first lasts while the program keeps reading.
   */
  async waitForEcho(isRequired: boolean): Promise<boolean> {
    const { terminal, signal } = this;
    let progressAt = performance.now();
    while (!terminal.pty.hasEchoedAllInput()) {
      if (!this.canWait || performance.now() - progressAt > BUSY_PAUSE_MS) return false;
      const { pendingInputBytes } = terminal.pty;
      const hasEvent = await waitForEvent(terminal, ['output', 'exit'], signal, FIRST_POLL_MS);
      // Linux accepts more input than it has echoed, and then only output shows that the program is reading.
      const hasProgress = pendingInputBytes > 0 ? terminal.pty.pendingInputBytes < pendingInputBytes : hasEvent;
      if (isRequired && hasProgress) progressAt = performance.now();
    }
    const deadline = performance.now() + BUSY_PAUSE_MS;
    await this.waitUntilRead(LINE_PAUSE_MS, () => this.hasConsumedInput() || performance.now() > deadline);
    terminal.pty.drain();
    return true;
  }

  /** Waits until the program is idle and its output has paused for `pauseMs`. If that is 0, any output suffices. */
  async waitUntilRead(pauseMs: number, isDone?: Predicate): Promise<void> {
    const { terminal, inputDetector, signal } = this;
    const startedAt = performance.now();
    const { revision } = terminal.transcript;
    for (let pollMs = POLL_MS; this.canWait && !(await isDone?.());) {
      const hasEvent = await waitForEvent(terminal, ['output', 'exit'], signal, pollMs);
      pollMs = hasEvent && isDone ? FIRST_POLL_MS : POLL_MS;
      const now = performance.now();
      const hasOutput = revision !== terminal.transcript.revision;
      if (hasOutput && pauseMs === 0 && terminal.pty.pendingInputBytes === 0) return;
      const readyAt = hasOutput ? terminal.lastOutputAt + pauseMs : startedAt + Math.max(RESPONSE_TIMEOUT_MS, pauseMs);
      if (now >= readyAt && inputDetector.getBlockingState() !== 'busy') {
        // What the program printed just before it became idle may still be in the PTY.
        const { lastOutputAt } = terminal;
        terminal.pty.drain();
        if (lastOutputAt === terminal.lastOutputAt) return;
      }
      this.checkChunkTimeout(startedAt);
    }
  }

  /**
   * Between two prompts, the kernel would echo a line and translate its Enter into a line feed. A prompt that has just
   * set raw mode may still discard input, so it gets one more pause.
   */
  async waitForNextPrompt(expectation: PromptExpectation = {}): Promise<void> {
    const startedAt = performance.now();
    for (let wasBetweenPrompts = false; this.canWait; this.checkChunkTimeout(startedAt)) {
      await this.waitUntilRead(LINE_PAUSE_MS, expectation.isReady);
      const isBetweenPrompts = await this.isBetweenPrompts(expectation, startedAt);
      if (!isBetweenPrompts && !wasBetweenPrompts) return;
      wasBetweenPrompts = isBetweenPrompts;
    }
  }

  /** Returns a predicate: there has been output since this call, and it has paused for `BUSY_PAUSE_MS`. */
  createPauseCheck(): () => boolean {
    const { terminal } = this;
    const startedAt = performance.now();
    return () =>
      terminal.pty.pendingInputBytes === 0 &&
      terminal.lastOutputAt > startedAt &&
      performance.now() - terminal.lastOutputAt >= BUSY_PAUSE_MS;
  }

  private async isBetweenPrompts({ hasPrompts, readsLines }: PromptExpectation, startedAt: number): Promise<boolean> {
    const mode = await this.terminal.pty.readMode();
    const showsPrompt = this.getCursorText() !== '';
    if (showsPrompt && (!mode?.isCanonical || !mode.hasEcho || readsLines)) return false;
    if (!mode?.isCanonical && !hasPrompts && !readsLines) return false;
    if (this.isBlockedInRead()) return false;
    if (performance.now() - Math.max(startedAt, this.terminal.lastOutputAt) < BUSY_PAUSE_MS) return true;
    // Silence ends the wait only if the program may be reading, in the mode in which it read before.
    return !!mode?.isCanonical && (!readsLines || this.inputDetector.getBlockingState() === 'unknown');
  }

  private checkChunkTimeout(startedAt: number): void {
    if (performance.now() - startedAt >= CHUNK_TIMEOUT_MS) this.deadline = 0;
  }
}
