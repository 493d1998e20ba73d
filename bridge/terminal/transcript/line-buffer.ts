// The lines of a transcript: committed lines in the store, followed by the open rows, which the cursor can edit.
// Usually only the cursor's line is open. When a program moves the cursor up, stored lines are reopened as rows.

import { LineStore } from './line-store.ts';
import { RowWriter, TAB } from './row-writer.ts';
import { Row } from './row.ts';
import { TextRun } from './text-run.ts';

/** Rows beyond this are committed, a quarter at a time. Each open row adds to the cost of a read. */
export const MAX_OPEN_ROWS = 1024;
/** A longer line keeps its end. A waiting probe searches the unfinished line again after each read. */
export const MAX_LINE_LENGTH = 256 * 1024;

export class LineBuffer {
  readonly store: LineStore;
  /** Never empty. Trailing blank rows are kept, because they locate the bottom of the screen. */
  rows = [new Row()];
  /** The index of the cursor's row. */
  y = 0;
  /** The first line since the screen was last cleared. The cursor cannot go above it. */
  firstScreenLine = 1;
  /** The committed part of the first open line, if that line has more rows than can stay open. */
  private linePrefix = '';
  private droppedPrefixLength = 0;
  /** Removed rows are reused, because allocating their cells would cost more than filling them. */
  private spareRows: Row[] = [];
  private reopenedText?: TextRun;

  constructor(maxLines: number) {
    this.store = new LineStore(maxLines);
  }

  get row(): Row {
    return this.rows[this.y]!;
  }

  /** The cursor cannot reach the lines before this one. */
  get firstMutableLine(): number {
    return Math.max(this.firstScreenLine, this.store.firstRemovableLine);
  }

  get cursorLine(): number {
    let line = this.store.end;
    for (let y = 0; y < this.y; y++) if (!this.rows[y]!.isWrapped) line++;
    return line;
  }

  get isOnSingleEmptyRow(): boolean {
    return this.rows.length === 1 && this.row.isEmpty && this.linePrefix === '';
  }

  isContinuation(y: number): boolean {
    return y > 0 && this.rows[y - 1]!.isWrapped;
  }

  getFirstRowOfLine(y: number): number {
    let first = y;
    while (this.isContinuation(first)) first--;
    return first;
  }

  getLastRowOfLine(y: number): number {
    let last = y;
    while (last < this.rows.length - 1 && this.rows[last]!.isWrapped) last++;
    return last;
  }

  /** The text of the open lines, without trailing empty ones at or below the cursor. */
  getOpenLines(): string[] {
    const lines: string[] = [];
    for (let from = 0, to; from < this.rows.length; from = to) {
      to = this.getLastRowOfLine(from) + 1;
      lines.push(this.formatLine(from, to));
    }
    const lineCountAboveCursor = this.cursorLine - this.store.end;
    while (lines.length > lineCountAboveCursor && lines.at(-1) === '') lines.pop();
    return lines;
  }

  /** Adds blank rows until there is a row `y`. */
  extendToRow(y: number): void {
    while (this.rows.length <= y) this.rows.push(this.createRow());
  }

  createRow(): Row {
    return this.spareRows.pop() ?? new Row();
  }

  removeRows(start: number, count: number): void {
    const { rows } = this;
    for (let y = start; y < start + count; y++) {
      const row = rows[y]!;
      row.clear();
      if (!row.isPinned) this.spareRows.push(row);
    }
    // `splice` would allocate an array for each line.
    for (let y = start + count; y < rows.length; y++) rows[y - count] = rows[y]!;
    for (let index = 0; index < count; index++) rows.pop();
  }

  releaseSpareRows(): void {
    this.spareRows = [];
  }

  /** Moves the first `count` rows, which are above the cursor, to the store. */
  commitRows(count: number): void {
    const { rows } = this;
    let from = 0;
    for (let y = 0; y < count; y++) {
      if (rows[y]!.isWrapped) continue;
      this.commitLine(from, y + 1);
      from = y + 1;
    }
    if (from < count) this.linePrefix += this.joinRows(from, count);
    this.removeRows(0, count);
    this.y -= count;
    if (this.linePrefix.length > 2 * MAX_LINE_LENGTH) {
      this.droppedPrefixLength += this.linePrefix.length - MAX_LINE_LENGTH;
      this.linePrefix = this.linePrefix.slice(-MAX_LINE_LENGTH);
    }
  }

  commitExcessRows(): void {
    if (this.rows.length <= MAX_OPEN_ROWS) return;
    this.commitRows(Math.min(this.y, this.rows.length - (MAX_OPEN_ROWS * 3) / 4));
    // A program that keeps inserting rows accumulates them below the cursor. A terminal would discard them.
    this.rows.length = Math.min(this.rows.length, MAX_OPEN_ROWS);
  }

  /** Reopens all mutable lines. */
  reopenLines(cols: number): void {
    while (this.reopenLine(cols));
  }

  /** Reopens the last stored line. Returns false if it is immutable or too long. */
  reopenLine(cols: number): boolean {
    const { store } = this;
    if (store.end <= this.firstMutableLine || this.linePrefix !== '' || this.rows.length >= MAX_OPEN_ROWS) return false;
    if (store.getByteLength(store.end - 1, store.end) > MAX_OPEN_ROWS * cols) return false;
    const rows = this.layOutLine(store.end - 1, cols);
    store.pop();
    this.rows.unshift(...rows);
    this.y += rows.length;
    return true;
  }

  /** Makes all lines immutable, except for the empty ones at the end, and starts an empty screen. */
  commitScreen(): void {
    const { rows } = this;
    for (let from = 0, to, end = this.findTextEnd(); from < end; from = to) {
      to = this.getLastRowOfLine(from) + 1;
      this.commitLine(from, to);
    }
    this.removeRows(0, rows.length);
    this.extendToRow((this.y = 0));
    this.firstScreenLine = this.store.end;
  }

  /** Removes the empty lines that only open rows without text follow. */
  dropTrailingEmptyLines(): void {
    const { store } = this;
    if (this.findTextEnd() > 0) return;
    while (store.end > this.firstMutableLine && store.getByteLength(store.end - 1, store.end) === 1) store.pop();
  }

  /** The index of the row after the last line that has text, or 0. */
  private findTextEnd(): number {
    let end = this.rows.length;
    while (end > 0) {
      const from = this.getFirstRowOfLine(end - 1);
      let cellCount = from === 0 ? this.linePrefix.length : 0;
      for (let y = from; y < end; y++) cellCount += this.rows[y]!.length;
      if (cellCount > this.countTrailingBlanks(from, end)) break;
      end = from;
    }
    return end;
  }

  /** Stores the first open line that is not stored yet, which has these rows. */
  private commitLine(from: number, to: number): void {
    let maxByteLength = 0;
    for (let y = from; y < to; y++) maxByteLength += this.rows[y]!.maxByteLength;
    // `maxByteLength` has four bytes for each code point, which has at most two UTF-16 code units.
    if (this.linePrefix === '' && maxByteLength <= 2 * MAX_LINE_LENGTH)
      return this.store.pushRows(this.rows, from, to, maxByteLength, this.countTrailingBlanks(from, to));
    this.store.push(this.formatLine(from, to));
    this.linePrefix = '';
    this.droppedPrefixLength = 0;
  }

  private formatLine(from: number, to: number): string {
    const content = (from === 0 ? this.linePrefix : '') + this.joinRows(from, to);
    const text = content.slice(0, content.length - this.countTrailingBlanks(from, to));
    const droppedLength = from === 0 ? this.droppedPrefixLength : 0;
    if (droppedLength === 0 && text.length <= MAX_LINE_LENGTH) return text;
    const suffix = text.slice(-MAX_LINE_LENGTH).replace(/^[\udc00-\udfff]/, '');
    return `[${droppedLength + text.length - suffix.length} characters dropped]${suffix}`;
  }

  private joinRows(from: number, to: number): string {
    let text = '';
    for (let y = from; y < to; y++) text += this.rows[y]!.text;
    return text;
  }

  /** The cells that are not part of the line's text: from the first blank that only blanks and spaces follow. */
  private countTrailingBlanks(from: number, to: number): number {
    let blankCount = 0;
    let spaceCount = 0;
    for (let y = to - 1; y >= from; y--) {
      const row = this.rows[y]!;
      for (let x = row.length - 1; x >= 0; x--) {
        if (!row.isSpaceOrBlank(x)) return blankCount;
        spaceCount++;
        if (row.isBlank(x)) blankCount = spaceCount;
      }
    }
    return blankCount;
  }

  private layOutLine(lineNumber: number, cols: number): Row[] {
    const { view } = this.store;
    const text = (this.reopenedText ??= new TextRun());
    const rows = [this.createRow()];
    const writer = new RowWriter(rows[0]!, cols, () => rows[rows.push(this.createRow()) - 1]!);
    const end = this.store.getOffset(lineNumber + 1) - 1;
    for (let offset = this.store.getOffset(lineNumber); offset < end;) {
      if (view.getUint8(offset) === TAB) {
        writer.printTab();
        offset++;
      } else {
        text.clear();
        offset = text.decode(view, offset, end);
        writer.print(text);
      }
    }
    return rows;
  }
}
