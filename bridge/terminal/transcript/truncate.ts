// Truncates numbered lines and text to the size of a result.

import type { Range } from './ranges.ts';
import { isContinuationByte } from './utf8.ts';

type KeptSide = 'end' | 'start';

export interface TruncateOptions {
  /** The side that truncation keeps. Default `end`. */
  readonly keep?: KeptSide;
  readonly maxLines: number;
  readonly maxBytes: number;
}

export interface LineFormat {
  formatLine(lineNumber: number): string;
  /** The marker for `gap`, the lines between two included ones. */
  formatGap?(gap: Range): string;
}

export interface TruncatedLines {
  readonly text: string;
  /** The lines in `text`, ascending. */
  readonly lineNumbers: number[];
  /** Set if `text` is only a part of one line: the size of that line. */
  readonly partialLineBytes?: number;
}

/** Keeps whole lines, unless the first line to keep exceeds `maxBytes` by itself. */
export function truncateLines(
  ranges: readonly Range[],
  format: LineFormat,
  { keep, maxLines, maxBytes }: TruncateOptions,
): TruncatedLines {
  const lineNumbers: number[] = [];
  const parts: string[] = [];
  // The last line has no newline.
  let byteCount = -1;
  for (const lineNumber of iterateLineNumbers(ranges, keep)) {
    if (lineNumbers.length >= maxLines) break;
    const previous = lineNumbers.at(-1) ?? lineNumber;
    const gapMarker =
      Math.abs(lineNumber - previous) > 1
        ? format.formatGap?.({ from: Math.min(previous, lineNumber) + 1, to: Math.max(previous, lineNumber) })
        : undefined;
    const line = format.formatLine(lineNumber);
    const part = gapMarker === undefined ? line : keep === 'start' ? `${gapMarker}\n${line}` : `${line}\n${gapMarker}`;
    byteCount += Buffer.byteLength(part) + 1;
    if (byteCount > maxBytes) {
      if (lineNumbers.length > 0) break;
      const { text } = truncateToBytes(line, maxBytes, keep);
      return { text, lineNumbers: [lineNumber], partialLineBytes: byteCount };
    }
    lineNumbers.push(lineNumber);
    parts.push(part);
  }
  if (keep === 'start') return { text: parts.join('\n'), lineNumbers };
  return { text: parts.reverse().join('\n'), lineNumbers: lineNumbers.reverse() };
}

/** Truncates `text` to at most `maxBytes` of UTF-8, at a character boundary. */
export function truncateToBytes(
  text: string,
  maxBytes: number,
  keep: KeptSide = 'end',
): { text: string; truncated: boolean } {
  if (Buffer.byteLength(text) <= maxBytes) return { text, truncated: false };
  const bytes = Buffer.from(text);
  let offset = keep === 'end' ? bytes.length - maxBytes : maxBytes;
  while (isContinuationByte(bytes[offset] ?? 0)) offset += keep === 'end' ? 1 : -1;
  return { text: keep === 'end' ? bytes.toString('utf8', offset) : bytes.toString('utf8', 0, offset), truncated: true };
}

/** Starts at the side to keep. */
function* iterateLineNumbers(ranges: readonly Range[], keep: KeptSide | undefined): Iterable<number> {
  for (const { from, to } of keep === 'start' ? ranges : ranges.toReversed()) {
    for (let index = 0; index < to - from; index++) yield keep === 'start' ? from + index : to - 1 - index;
  }
}
