import { MAX_EXAMINED_LENGTH } from './error-lines.ts';

export interface NumberedLine {
  readonly number: number;
  readonly text: string;
  /** The size of the whole line, if `text` is only its start. */
  readonly byteCount?: number;
}

/** Consecutive lines in UTF-8, each with a newline. `offsets` has the start of each, and the end of the last. */
export interface LineBlock {
  readonly firstLine: number;
  readonly bytes: Buffer;
  readonly offsets: Uint32Array;
  /** Set for a block of one line that is truncated. */
  readonly byteCount?: number;
}

export function createLineBlock({ number, text, byteCount }: NumberedLine): LineBlock {
  const bytes = Buffer.from(`${text}\n`);
  return { firstLine: number, bytes, offsets: Uint32Array.of(0, bytes.length), byteCount };
}

/** Decodes up to `maxBytes` of the line `number`. */
export function decodeLine(block: LineBlock, number: number, maxBytes: number = MAX_EXAMINED_LENGTH): NumberedLine {
  const { bytes, offsets, firstLine } = block;
  const start = offsets[number - firstLine]!;
  const byteCount = offsets[number - firstLine + 1]! - start - 1;
  const text = bytes.toString('utf8', start, start + Math.min(byteCount, maxBytes));
  return { number, text, byteCount: block.byteCount ?? (byteCount > maxBytes ? byteCount : undefined) };
}
