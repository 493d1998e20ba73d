import { LineArchive } from '../digest/line-archive.ts';
import type { LineBlock, NumberedLine } from '../digest/line-block.ts';
import type { TokenizerInput } from './escape-tokenizer.ts';
import { copyPlainLines, type LineArrays } from './plain-lines.ts';
import type { Row } from './row.ts';
import { createDataView } from './utf8.ts';

/** Enough for 50,000 lines of 160 bytes. */
export const MAX_STORED_BYTES = 8 * 1024 * 1024;
/** The space for dropped lines, which are compacted when it is used up. */
const MAX_SPARE_BYTES = 2 * 1024 * 1024;
/** A larger buffer gets its final size at once, since untouched pages cost nothing, and outgrown buffers do. */
const MAX_DOUBLED_BYTES = 256 * 1024;
/** With space for the longest line. */
const FINAL_BUFFER_BYTES = MAX_STORED_BYTES + MAX_SPARE_BYTES + 1024 * 1024;
/** Plain lines are copied in batches of this size, which bounds the reservation. A longer line is written in rows. */
const MAX_BATCH_BYTES = 128 * 1024;
/** How far a redraw can go back, at any pane height. Each ReadTracker keeps a snapshot of these lines. */
const MAX_REDRAW_LINES = 200;
const MAX_REDRAW_BYTES = 256 * 1024;
const MIN_FREE_LINES = 1024;
const LF = 0x0a;

/** The newest committed lines, as UTF-8 in one buffer. They keep their numbers when older ones are dropped. */
export class LineStore {
  /** Valid until the next change, like `view`. */
  bytes = Buffer.alloc(0);
  private readonly arrays: LineArrays = { view: createDataView(this.bytes), offsets: new Uint32Array(1), count: 0 };
  /** The part of `bytes` that is used. */
  private capacity = 0;
  private readonly archive = new LineArchive();
  /** The number of the line at index 0 of the arrays. */
  private baseLine = 1;
  /** The oldest retained line. */
  firstLine = 1;
  /** The oldest line that `pop` may remove. Only a truncation lowers it. */
  firstRemovableLine = 1;

  constructor(private readonly maxLines: number) {}

  /** The number of the next line to be added. */
  get end(): number {
    return this.baseLine + this.arrays.count;
  }

  push(line: string): void {
    const { arrays } = this;
    this.reserve(Buffer.byteLength(line) + 1, 1);
    const start = arrays.offsets[arrays.count]!;
    arrays.offsets[++arrays.count] = start + this.bytes.write(`${line}\n`, start);
    this.dropOldest();
  }

  /** Appends the complete plain lines of `input` from `start` on, and returns the offset after them. */
  pushPlainLines(input: TokenizerInput, start: number): number {
    const length = Math.min(input.bytes.length - start, MAX_BATCH_BYTES);
    this.reserve(length, Math.min(length, MIN_FREE_LINES));
    const end = copyPlainLines(input, start, start + length, this.arrays);
    this.dropOldest();
    return end;
  }

  /** Appends the text of `rows` from `from` up to `to` as one line, without its last `trimmedCount` spaces. */
  pushRows(rows: readonly Row[], from: number, to: number, maxByteLength: number, trimmedCount: number): void {
    const { arrays } = this;
    this.reserve(maxByteLength + 1, 1);
    let offset = arrays.offsets[arrays.count]!;
    for (let y = from; y < to; y++) offset = rows[y]!.encode(this.view, offset);
    this.bytes[offset - trimmedCount] = LF;
    arrays.offsets[++arrays.count] = offset - trimmedCount + 1;
    this.dropOldest();
  }

  /** Removes the last line. Its number is reused. */
  pop(): void {
    this.arrays.count--;
  }

  get view(): DataView {
    return this.arrays.view;
  }

  getOffset(lineNumber: number): number {
    return this.arrays.offsets[lineNumber - this.baseLine]!;
  }

  /** The size of these lines, with their newlines. */
  getByteLength(from: number, to: number): number {
    return this.getOffset(to) - this.getOffset(from);
  }

  /** Removes the lines from `from` on. Later lines reuse their numbers. */
  truncate(from: number): void {
    this.arrays.count = Math.max(from, this.firstLine) - this.baseLine;
    this.firstRemovableLine = Math.min(this.firstRemovableLine, this.end);
  }

  get allocatedBytes(): number {
    return this.capacity + this.arrays.offsets.byteLength;
  }

  /** Each line with its newline. */
  getText(from: number, to: number, encoding: 'utf8' | 'latin1' = 'utf8'): string {
    return this.bytes.toString(encoding, this.getOffset(from), this.getOffset(to));
  }

  /** The first line from `from` on that contains `needle`, or else `to`. */
  findLine(needle: Buffer, from: number, to: number): number {
    const offset = this.bytes.subarray(0, this.getOffset(to)).indexOf(needle, this.getOffset(from));
    if (offset < 0) return to;
    let [low, high] = [from, to];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (this.getOffset(middle) <= offset) low = middle;
      else high = middle;
    }
    return low;
  }

  /** The byte offsets of these lines and of their end: a view, valid until the next change. */
  getOffsets(from: number, to: number): Uint32Array {
    return this.arrays.offsets.subarray(from - this.baseLine, to - this.baseLine + 1);
  }

  getBlock(from: number, to: number): LineBlock {
    return { firstLine: from, bytes: this.bytes, offsets: this.getOffsets(from, to) };
  }

  /** What the archive has of the lines before `to`, which count as dropped. */
  getArchivedLines(to: number): NumberedLine[] {
    this.archiveLines(Math.min(to, this.end));
    return this.archive.getLines();
  }

  /** Dropped lines stay in the buffer until it is compacted, so they are scanned in large blocks. */
  private archiveLines(to: number): void {
    const firstLine = this.archive.end;
    if (firstLine >= to) return;
    this.archive.addBlock(this.getBlock(firstLine, to));
  }

  private dropOldest(): void {
    const { end } = this;
    this.firstLine = Math.max(this.firstLine, end - this.maxLines);
    while (this.getByteLength(this.firstLine, end) > MAX_STORED_BYTES) this.firstLine++;
    this.firstRemovableLine = Math.max(this.firstRemovableLine, this.firstLine, end - MAX_REDRAW_LINES);
    while (this.getByteLength(this.firstRemovableLine, end) > MAX_REDRAW_BYTES) this.firstRemovableLine++;
  }

  private reserve(byteCount: number, lineCount: number): void {
    const { offsets, count } = this.arrays;
    if (offsets[count]! + byteCount > this.capacity || count + lineCount >= offsets.length)
      this.compact(byteCount, lineCount);
  }

  private compact(byteCount: number, lineCount: number): void {
    const { arrays } = this;
    this.archiveLines(this.firstLine);
    const retainedOffsets = this.getOffsets(this.firstLine, this.end);
    const retainedBytes = this.bytes.subarray(retainedOffsets[0], retainedOffsets.at(-1));
    const requiredBytes = retainedBytes.length + byteCount;
    this.capacity = Math.max(this.capacity, requiredBytes + Math.min(requiredBytes, MAX_SPARE_BYTES));
    if (this.capacity > this.bytes.length) {
      const length = this.capacity > MAX_DOUBLED_BYTES ? Math.max(this.capacity, FINAL_BUFFER_BYTES) : this.capacity;
      arrays.view = createDataView((this.bytes = Buffer.allocUnsafe(length)));
    }
    const requiredOffsets = retainedOffsets.length + lineCount;
    if (requiredOffsets * 2 > arrays.offsets.length) arrays.offsets = new Uint32Array(requiredOffsets * 3);

    retainedBytes.copy(this.bytes);
    const { offsets } = arrays;
    const baseOffset = retainedOffsets[0]!;
    for (let index = 0; index < retainedOffsets.length; index++) offsets[index] = retainedOffsets[index]! - baseOffset;
    arrays.count = retainedOffsets.length - 1;
    this.baseLine = this.firstLine;
  }
}
