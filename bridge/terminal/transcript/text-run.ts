// Consecutive printable characters as cells, decoded once for both the lines and the screen.

import { CONTINUATION, MARK } from './cell.ts';
import { getCellWidth } from './unicode.ts';
import { decodeCharacter, getCharacterLength, isContinuationByte, isPrintableAscii } from './utf8.ts';

const CAPACITY = 1024;
const MAX_PREFIX_LENGTH = 256;
/** The characters for `_` to `~` in the DEC line-drawing set. */
const LINE_DRAWING = ' ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·';
const FIRST_LINE_DRAWING = 0x5f;

export class TextRun {
  /** The last bytes may start within the capacity and end after it. */
  readonly cells = new Int32Array(CAPACITY + 4);
  length = 0;
  /** The next cell for `Row.write`. */
  index = 0;
  hasMarks = false;
  /** Views of the first cells, by their length. Creating one costs more than copying a row. */
  private readonly prefixes: Int32Array[] = [];

  get isFull(): boolean {
    return this.length >= CAPACITY;
  }

  /** Whether the character at `index` occupies two cells. */
  get isAtWideCharacter(): boolean {
    return this.index + 1 < this.length && this.cells[this.index + 1] === CONTINUATION;
  }

  getCells(start: number, end: number): Int32Array {
    if (start > 0 || end > MAX_PREFIX_LENGTH) return this.cells.subarray(start, end);
    return (this.prefixes[end] ??= this.cells.subarray(0, end));
  }

  clear(): void {
    this.length = this.index = 0;
    this.hasMarks = false;
  }

  /** Appends UTF-8 up to a control byte or the run's capacity, and returns that offset. C1 controls are dropped. */
  decode(input: DataView, start: number, inputEnd: number): number {
    const { cells } = this;
    let { length } = this;
    // No character has more cells than bytes.
    const end = Math.min(inputEnd, start + CAPACITY - length) | 0;
    let offset = start | 0;
    while (offset < end) {
      const byte = input.getUint8(offset);
      if (byte >= 0x80) {
        const word = offset + 4 <= inputEnd ? input.getInt32(offset, true) : 0;
        const byteCount = getCharacterLength(word);
        if (byteCount > 0) {
          length = this.setCharacter(length, decodeCharacter(word, byteCount));
          offset += byteCount;
        } else {
          this.length = length;
          offset = this.decodeIrregularBytes(input, offset, inputEnd);
          length = this.length;
        }
        continue;
      }
      if (byte < 0x20 || byte === 0x7f) break;
      cells[length++] = byte;
      // Takes four bytes at a time while all are printable ASCII.
      for (offset++; offset + 4 <= end; offset += 4, length += 4) {
        const word = input.getInt32(offset, true);
        if (!isPrintableAscii(word)) break;
        cells[length] = word & 0xff;
        cells[length + 1] = (word >> 8) & 0xff;
        cells[length + 2] = (word >> 16) & 0xff;
        cells[length + 3] = word >> 24;
      }
    }
    this.length = length;
    return offset;
  }

  /** Appends up to `count` copies of a character. */
  repeat(codePoint: number, count: number): void {
    for (let index = 0; index < count && !this.isFull; index++) this.length = this.setCharacter(this.length, codePoint);
  }

  /** The run must not be empty. */
  getLastCodePoint(): number {
    const cell = this.cells[this.length - 1]!;
    return cell === CONTINUATION ? this.cells[this.length - 2]! : cell & (MARK - 1);
  }

  mapToLineDrawing(start: number): void {
    const { cells } = this;
    for (let index = start; index < this.length; index++) {
      const cell = cells[index]!;
      if (cell >= FIRST_LINE_DRAWING && cell < 0x7f) cells[index] = LINE_DRAWING.charCodeAt(cell - FIRST_LINE_DRAWING);
    }
  }

  /** Decodes a malformed character, a C1 control or the input's last character, and returns the offset after it. */
  private decodeIrregularBytes(input: DataView, start: number, inputEnd: number): number {
    let end = start + 1;
    while (end < Math.min(start + 4, inputEnd) && isContinuationByte(input.getUint8(end))) end++;
    const text =
      end === start + 1 ? '\ufffd' : Buffer.from(input.buffer, input.byteOffset + start, end - start).toString();
    for (const character of text)
      if (character >= '\xa0') this.length = this.setCharacter(this.length, character.codePointAt(0)!);
    return end;
  }

  /** Returns the index after the character's cells. */
  private setCharacter(index: number, codePoint: number): number {
    const width = getCellWidth(codePoint);
    if (width === 0) this.hasMarks = true;
    this.cells[index] = width === 0 ? codePoint + MARK : codePoint;
    if (width < 2) return index + 1;
    this.cells[index + 1] = CONTINUATION;
    return index + 2;
  }
}
