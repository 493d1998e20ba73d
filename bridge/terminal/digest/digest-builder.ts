// Collects the lines of a digest within its size, and formats them. Each line of program text starts with its line
// number and no marker does, so a program cannot imitate a marker.

import { getJsonByteLength } from '../../../common/text.ts';
import { countLines, clipRanges, type Range } from '../transcript/ranges.ts';
import { truncateToBytes } from '../transcript/truncate.ts';
import type { AnalyzedLog } from './analyzed-log.ts';

/** The size of a gap's marker, with a count of up to nine digits. */
const MARKER_BYTES = 27;
const MAX_LINE_BYTES = 240;
const MAX_ERROR_LINE_BYTES = 600;

interface Entry {
  readonly text: string;
  readonly isWhole: boolean;
}

export class DigestBuilder {
  /** An upper bound for the size of the text as JSON. The first gap, and one that is partly dropped, are included. */
  private byteCount = 2 * MARKER_BYTES;
  private readonly entries = new Map<number, Entry>();
  private readonly occurrenceCounts: ReadonlyMap<number, number>;

  constructor(
    private readonly log: AnalyzedLog,
    private readonly maxBytes: number,
  ) {
    this.occurrenceCounts = new Map(log.errors.map(({ index, occurrences }) => [index, occurrences.length]));
  }

  get lineCount(): number {
    return this.entries.size;
  }

  has(index: number): boolean {
    return this.entries.has(index);
  }

  /** The numbers of the lines that the digest contains whole. */
  get wholeLineNumbers(): number[] {
    return [...this.entries].filter(([, { isWhole }]) => isWhole).map(([index]) => this.log.lines.getNumber(index)!);
  }

  /** Adds lines in order, until one would take these lines above `share` of the size, or the digest above all of it. */
  addLines(indexes: Iterable<number>, share = 1): void {
    const limit = Math.min(this.byteCount + share * this.maxBytes, this.maxBytes);
    for (const index of indexes) {
      if (!this.addLine(index, limit)) return;
      this.fillShortGap(index, -1);
      this.fillShortGap(index, 1);
    }
  }

  /** `ranges` are the lines that the digest covers. Those before `firstRetainedLine` cannot be read any more. */
  format(ranges: readonly Range[], firstRetainedLine: number): string {
    const { log } = this;
    const parts: string[] = [];
    let previous = -1;
    // The index after the last line ends a gap of dropped lines.
    for (const index of [...this.entries.keys(), log.lines.count].sort((a, b) => a - b)) {
      const gap = clipRanges(ranges, (log.lines.getNumber(previous) ?? 0) + 1, log.lines.getNumber(index) ?? Infinity);
      const droppedCount = countLines(clipRanges(gap, 1, firstRetainedLine));
      const omittedCount = countLines(gap) - droppedCount;
      if (droppedCount > 0) parts.push(`[${formatCount(droppedCount, 'line')} dropped]`);
      if (omittedCount > 0) {
        const isRun = droppedCount === 0 && log.isSameRun(previous, index - 1);
        parts.push(
          isRun ? `[${formatCount(omittedCount, 'similar line')}]` : `[${formatCount(omittedCount, 'line')} omitted]`,
        );
      }
      const entry = this.entries.get(index);
      if (entry) parts.push(entry.text);
      previous = index;
    }
    return parts.join('\n');
  }

  /** Adds the lines between `index` and the next entry on one side, if they are shorter than the marker for them. */
  private fillShortGap(index: number, step: 1 | -1): void {
    const gap: number[] = [];
    let byteCount = 0;
    for (let other = index + step; other >= 0 && !this.has(other); other += step) {
      if (!this.log.isContiguous(index, other)) return;
      const { number, text } = this.log.lines.getLine(other);
      byteCount += `${number}:`.length + text.length + 2;
      if (byteCount > MARKER_BYTES || this.log.isFoldable(other)) return;
      gap.push(other);
    }
    for (const other of gap) this.addLine(other, this.maxBytes);
  }

  private addLine(index: number, limit: number): boolean {
    if (this.has(index)) return true;
    const entry = this.createEntry(index);
    const neighborCount = [index - 1, index + 1].filter(
      (other) => this.has(other) && this.log.isContiguous(index, other),
    ).length;
    const byteCount = this.byteCount + getJsonByteLength(entry.text) + (1 - neighborCount) * MARKER_BYTES;
    if (byteCount > limit) return false;
    this.byteCount = byteCount;
    this.entries.set(index, entry);
    return true;
  }

  /** A long line keeps its start and its end. */
  private createEntry(index: number): Entry {
    const { number, text, byteCount: archivedByteCount } = this.log.lines.getLine(index);
    const occurrenceCount = this.occurrenceCounts.get(index) ?? 0;
    const maxBytes = occurrenceCount > 0 ? MAX_ERROR_LINE_BYTES : MAX_LINE_BYTES;
    const byteCount = archivedByteCount ?? Buffer.byteLength(text);
    const isWhole = byteCount <= maxBytes;
    const start = isWhole ? text : truncateToBytes(text, maxBytes / 2, 'start').text;
    const parts = [`${number}:${start}`];
    if (!isWhole) {
      const end = archivedByteCount ? '' : truncateToBytes(text, maxBytes / 4).text;
      parts.push(`[${byteCount - Buffer.byteLength(start + end)} bytes omitted]`);
      if (end) parts.push(`${number}:${end}`);
    }
    if (occurrenceCount > 1 && !this.log.isSameRun(index, index + occurrenceCount - 1))
      parts.push(`[${formatCount(occurrenceCount - 1, 'similar line')} elsewhere]`);
    return { text: parts.join('\n'), isWhole };
  }
}

function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
