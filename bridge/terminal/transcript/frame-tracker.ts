// Keeps only the latest frame of a program that clears the screen before each. Here a screen is the text between two
// clears.
//
// A shell's history and a watcher's runs are screens too, and must be kept. Frames differ from them in that they
// resemble each other, follow no submitted line, and arrive quickly, at a steady rate or in a single burst. None of
// these is proof by itself, so consecutive screens accumulate a score, and are replaced once it reaches FRAME_SCORE.

import type { LineBuffer } from './line-buffer.ts';
import { getLineSignatures, getOverlap } from './line-signatures.ts';

/** A larger screen is a log. Each ReadTracker keeps a snapshot of the screens that may still be replaced. */
const MAX_FRAME_LINES = 2000;
const MAX_FRAME_BYTES = 256 * 1024;
/** Watchers debounce for about this long, so their runs last longer. */
const FAST_FRAME_MS = 200;
/** A run has a pause between its heading and its result. */
const BURST_MS = 15;
const MAX_PERIOD_DEVIATION = 0.25;
/** Reached by the third fast screen, the fourth steady burst, or the seventh screen with weaker evidence. */
const FRAME_SCORE = 6;
/** The fraction of a screen's lines that the next must repeat. A screen that was displayed longer needs more. */
const FAST_OVERLAP = 0.5;
const SLOW_OVERLAP = 0.8;
/** Below this, equal heights are a coincidence. */
const MIN_SIGNIFICANT_HEIGHT = 3;

interface FinishedScreen {
  readonly signatures: readonly number[];
  readonly durationMs: number;
  readonly isBurst: boolean;
}

/** Consecutive screens that may be frames. */
interface FrameSeries {
  readonly firstLine: number;
  readonly score: number;
  /** Once `score` reaches `FRAME_SCORE`, it is not in the store: the current screen has replaced it. */
  readonly last: FinishedScreen;
}

export class FrameTracker {
  /** The number of times that stored lines were replaced. */
  rewriteCount = 0;
  /** Ascending in both fields. */
  private rewrites: { count: number; firstLine: number }[] = [];
  private series: FrameSeries | undefined;
  /** The text of the frame that the current screen has replaced. The buffer is reused for each frame. */
  private readonly replacedFrame = { bytes: Buffer.alloc(0), length: 0 };
  /** Unset if the current screen cannot be a frame. */
  private current: { startedAt: number; firstTextAt?: number; lastTextAt?: number } | undefined;

  constructor(
    private readonly buffer: LineBuffer,
    private readonly getTime: () => number,
  ) {}

  /** The first line that a later clear may replace. */
  get firstReplaceableLine(): number {
    return this.series?.firstLine ?? (this.current ? this.buffer.firstScreenLine : Infinity);
  }

  /** The first line that was replaced since `rewriteCount` had this value, or Infinity. */
  getFirstRewrittenLine(rewriteCount: number): number {
    if (rewriteCount === this.rewriteCount) return Infinity;
    return this.rewrites.find(({ count }) => count > rewriteCount)!.firstLine;
  }

  /** Call this after each chunk of output. */
  onOutput(): void {
    const { current, buffer } = this;
    if (!current || (buffer.store.end === buffer.firstScreenLine && buffer.isOnSingleEmptyRow)) return;
    if (!this.isWithinFrameLimits(buffer.firstScreenLine)) return void (this.current = this.series = undefined);
    current.lastTextAt = this.getTime();
    current.firstTextAt ??= current.lastTextAt;
  }

  /** Call this when the screen that began at `firstLine` has just been committed. */
  onClear(firstLine: number): void {
    const { buffer, current } = this;
    const now = this.getTime();
    // Programs often send several clearing sequences at once.
    if (current && firstLine === buffer.store.end) return;
    this.current = { startedAt: now };
    if (!current || !this.isWithinFrameLimits(firstLine)) return void (this.series = undefined);

    const { store } = buffer;
    const signatures = getLineSignatures(store.bytes, store.getOffset(firstLine), store.getOffset(store.end));
    const isBurst = (current.lastTextAt ?? 0) - (current.firstTextAt ?? 0) <= BURST_MS;
    const last = { signatures, durationMs: now - current.startedAt, isBurst };
    const { series } = this;
    const scoreIncrement = series ? scoreScreen(series.last, last) : 0;
    if (!series || scoreIncrement === 0) {
      this.series = { firstLine: firstLine + this.restoreFrame(firstLine, last.signatures), score: 0, last };
    } else {
      this.series = { firstLine: series.firstLine, score: series.score + scoreIncrement, last };
      if (this.series.score >= FRAME_SCORE) {
        this.saveFrame(firstLine);
        this.truncate(series.firstLine);
      }
    }
    buffer.firstScreenLine = buffer.store.end;
  }

  /** Keeps the current screen permanently: a line was submitted, a prompt is displayed, or the program has exited. */
  retainScreen(): void {
    const { buffer } = this;
    if (this.series && this.isWithinFrameLimits(buffer.firstScreenLine)) {
      const text =
        buffer.store.getText(buffer.firstScreenLine, buffer.store.end) + [...buffer.getOpenLines(), ''].join('\n');
      const bytes = Buffer.from(text);
      buffer.firstScreenLine += this.restoreFrame(buffer.firstScreenLine, getLineSignatures(bytes, 0, bytes.length));
    }
    this.current = this.series = undefined;
  }

  private isWithinFrameLimits(firstLine: number): boolean {
    const { store } = this.buffer;
    if (firstLine < store.firstLine || store.end - firstLine > MAX_FRAME_LINES) return false;
    return store.getByteLength(firstLine, store.end) <= MAX_FRAME_BYTES;
  }

  private saveFrame(firstLine: number): void {
    const { store } = this.buffer;
    const { replacedFrame } = this;
    replacedFrame.length = store.getByteLength(firstLine, store.end);
    if (replacedFrame.length > replacedFrame.bytes.length) replacedFrame.bytes = Buffer.alloc(2 * replacedFrame.length);
    store.bytes.copy(replacedFrame.bytes, 0, store.getOffset(firstLine), store.getOffset(store.end));
  }

  /** Reinserts the last frame at `firstLine` if the screen that replaced it is no frame. Returns the lines added. */
  private restoreFrame(firstLine: number, signatures: readonly number[]): number {
    const { series, buffer } = this;
    if (!series || series.score < FRAME_SCORE) return 0;
    const { last } = series;
    if (getOverlap(last.signatures, signatures) >= FAST_OVERLAP || haveSameHeight(last.signatures, signatures))
      return 0;
    const frameText = this.replacedFrame.bytes.toString('utf8', 0, this.replacedFrame.length);
    const lines = (frameText + buffer.store.getText(firstLine, buffer.store.end)).split('\n').slice(0, -1);
    this.truncate(firstLine);
    for (const line of lines) buffer.store.push(line);
    return last.signatures.length;
  }

  private truncate(firstLine: number): void {
    const { store } = this.buffer;
    store.truncate(firstLine);
    while ((this.rewrites.at(-1)?.firstLine ?? 0) >= firstLine) this.rewrites.pop();
    this.rewrites.push({ count: ++this.rewriteCount, firstLine });
    // One entry represents all rewrites of dropped lines.
    while ((this.rewrites[1]?.firstLine ?? Infinity) < store.firstLine) this.rewrites.shift();
  }
}

/** How strongly `screen` suggests that it and `previous` are frames, from 0 to 3. */
function scoreScreen(previous: FinishedScreen, screen: FinishedScreen): number {
  const isFast = screen.durationMs < FAST_FRAME_MS;
  const isSteady = Math.abs(screen.durationMs - previous.durationMs) <= previous.durationMs * MAX_PERIOD_DEVIATION;
  if (getOverlap(previous.signatures, screen.signatures) >= (isFast ? FAST_OVERLAP : SLOW_OVERLAP)) {
    return isFast ? 3 : Number(isSteady) + Number(screen.isBurst);
  }
  return Number(haveSameHeight(previous.signatures, screen.signatures) && (isFast || (isSteady && screen.isBurst)));
}

function haveSameHeight(previous: readonly number[], next: readonly number[]): boolean {
  return previous.length === next.length && next.length >= MIN_SIGNIFICANT_HEIGHT;
}
