// Plain output that the screen has not received yet. Nearly all lines of a log scroll out of the history before anyone
// reads the screen, so those are never emulated.

import { ESC } from '../escape-tokenizer.ts';
import type { Screen } from './screen.ts';

/** A larger value skips more of a burst. A smaller one bounds memory and the time of a flush (about 2 ms). */
const MAX_BYTES = 192 * 1024;
/** A pane that opens late receives plain output up to this size unchanged, which is more than the history keeps. */
const MAX_REPLAY_BYTES = 16 * 1024;
/** After this much output without a complete plain line, it is no log, and emulating it at once is faster. */
const MAX_FRAGMENT_BYTES = 1024;
/** How many of the skipped colour sequences are replayed, so that the active colour is preserved. */
const REPLAYED_STYLES = 32;
/** A shorter line counts as one row, since enough of those fit into half of `MAX_BYTES`. */
const MIN_MEASURED_LINE_BYTES = 320;
const SEQUENCE_OR_ASCII_RUN = /\x1b.[^@-~]*.|([ -~]+)/g;
const LF = 0x0a;

/** Holds only text, colours and movement within a row. */
export class ScreenBacklog {
  /** While it is set, output must be appended here, or else follow a `flush`. */
  isActive = true;
  /** Whether it has all output so far, so that the screen is still empty. */
  hasAllOutput = true;
  private bytes = Buffer.alloc(0);
  private length = 0;
  private fragmentByteCount = 0;

  constructor(
    private readonly screen: Screen,
    private readonly emulate: (bytes: Buffer) => void,
  ) {}

  get replayableText(): string | undefined {
    return this.isReplayable ? this.bytes.toString('utf8', 0, this.length) : undefined;
  }

  /** Makes it active, unless it has to flush. */
  appendLines(source: Buffer, start: number, end: number): void {
    this.fragmentByteCount = 0;
    this.isActive = true;
    this.append(source, start, end);
  }

  /** Appends part of a line to the active backlog. It may flush. */
  appendFragment(source: Buffer, start: number, end: number): void {
    this.append(source, start, end);
    this.fragmentByteCount += end - start;
    if (this.fragmentByteCount > MAX_FRAGMENT_BYTES && !this.isReplayable) this.flush();
  }

  flush(): void {
    if (!this.isActive) return;
    this.skipScrolledLines();
    this.isActive = this.hasAllOutput = false;
    this.emulate(this.bytes.subarray(0, this.length));
    this.length = 0;
  }

  /** Call this at the end of the output. */
  shrink(): void {
    this.skipScrolledLines();
    this.bytes = Buffer.from(this.bytes.subarray(0, this.length));
  }

  private get isReplayable(): boolean {
    return this.hasAllOutput && this.length <= MAX_REPLAY_BYTES;
  }

  private append(source: Buffer, start: number, end: number): void {
    const length = this.length + end - start;
    if (length > this.bytes.length) this.bytes = Buffer.concat([this.bytes], Math.max(length, 2 * this.bytes.length));
    this.length += source.copy(this.bytes, this.length, start, end);
    if (this.length <= MAX_BYTES) return;
    this.skipScrolledLines();
    if (this.length > MAX_BYTES / 2) this.flush();
  }

  private skipScrolledLines(): void {
    if (this.length <= MAX_REPLAY_BYTES) return;
    const { rows, maxHistoryLength } = this.screen.grid;
    const bytes = this.bytes.subarray(0, this.length);
    let to = bytes.length;
    for (let rowCount = 0; rowCount <= rows + maxHistoryLength && to > 0;) {
      const end = to;
      to = bytes.lastIndexOf(LF, end - 1);
      rowCount += this.countMinRows(to + 1, end, rows + maxHistoryLength);
    }
    // The first screenful is kept too: it may be written above a scrolling region, where it never scrolls away.
    let from = 0;
    for (let rowCount = 0; rowCount < rows && from <= to;) {
      const start = from;
      from = bytes.indexOf(LF, start) + 1;
      rowCount += this.countMinRows(start, from, rows);
    }
    if (from >= to) return;
    const skipped = bytes.subarray(from, to + 1);
    const stylesEnd = from + skipped.write(getLastStyles(skipped), 'latin1');
    this.length = stylesEnd + bytes.copy(bytes, stylesEnd, to + 1);
    this.hasAllOutput = false;
  }

  /** A lower bound of the rows of the line from `start` up to `end`. It stops counting at about `maxCount`. */
  private countMinRows(start: number, end: number, maxCount: number): number {
    const { cols } = this.screen.grid;
    if (end - start < MIN_MEASURED_LINE_BYTES || !this.screen.modes.isWrapping) return 1;
    const text = this.bytes.toString('latin1', start, Math.min(end, start + 2 * maxCount * cols));
    let wrapCount = 0;
    // Each character of a run of ASCII takes one column.
    for (const [, run = ' '] of text.matchAll(SEQUENCE_OR_ASCII_RUN)) wrapCount += Math.floor((run.length - 1) / cols);
    return wrapCount + 1;
  }
}

function getLastStyles(skipped: Buffer): string {
  const styles: string[] = [];
  for (let end = skipped.length; end > 0 && styles.length < REPLAYED_STYLES;) {
    const start = skipped.lastIndexOf(ESC, end - 1);
    if (start < 0) break;
    let finalOffset = start + 2;
    while (skipped[finalOffset]! >= 0x30 /* 0 */ && skipped[finalOffset]! <= 0x3b /* ; */) finalOffset++;
    if (skipped[finalOffset] === 0x6d /* m */ && skipped[start + 1] === 0x5b /* [ */)
      styles.unshift(skipped.toString('latin1', start, finalOffset + 1));
    end = start;
  }
  return styles.join('');
}
