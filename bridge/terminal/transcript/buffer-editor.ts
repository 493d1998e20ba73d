// Applies a program's print, move and erase operations to the LineBuffer. It differs from a terminal wherever the
// pane's size would change the text: rows are never reflowed, the cursor can move above the screen, and clearing the
// screen keeps its lines and starts a new screen below them.

import type { FrameTracker } from './frame-tracker.ts';
import { MAX_OPEN_ROWS, type LineBuffer } from './line-buffer.ts';
import { RowWriter } from './row-writer.ts';
import type { Size } from './queries.ts';
import { RedrawTracker } from './redraw-tracker.ts';
import type { Row } from './row.ts';
import type { TextRun } from './text-run.ts';

/** With autowrap off, a row grows instead of losing its end, up to this many cells. */
const UNWRAPPED_COLS = 1024;

type ScreenMode = 'log' | 'cleared' | 'repainted';

export class BufferEditor {
  readonly redraw: RedrawTracker;
  private readonly writer: RowWriter;
  /** The scrolling region, in screen rows, if it is not the whole screen. */
  private scrollRegion: { top: number; bottom: number } | undefined;
  private savedCursor: { row: Row; x: number; isRestored: boolean } | undefined;
  /** The newest row that is wider than the screen. It stays open, since reopening it would wrap it. */
  private unwrappedRow: Row | undefined;
  /** The cursor was just moved home. The next operation distinguishes a clear from a repaint. */
  private wasMovedHome = false;
  private screenMode: ScreenMode = 'log';

  constructor(
    private readonly buffer: LineBuffer,
    private readonly frames: FrameTracker,
    private size: Size,
  ) {
    this.writer = new RowWriter(buffer.row, size.cols, (wasWrapped) => this.wrapRow(wasWrapped));
    this.redraw = new RedrawTracker(buffer);
  }

  /** `cleared` if the screen began with a clear, `repainted` if it was also overwritten, `log` once it has scrolled. */
  get currentScreenMode(): ScreenMode {
    return this.screenMode !== 'log' && this.buffer.cursorLine - this.buffer.firstScreenLine < this.size.rows
      ? this.screenMode
      : 'log';
  }

  /** Whether complete plain lines would only be appended, so that they can be copied directly to the store. */
  get isAppending(): boolean {
    return (
      this.buffer.isOnSingleEmptyRow && this.writer.x === 0 && this.canCommitRows && this.writer.cols === this.size.cols
    );
  }

  get cursorLine(): number {
    return this.buffer.cursorLine;
  }

  private get canCommitRows(): boolean {
    return !this.scrollRegion && !this.savedCursor && !this.unwrappedRow;
  }

  set isInserting(isEnabled: boolean) {
    this.writer.isInserting = isEnabled;
  }

  set isWrapping(isEnabled: boolean) {
    this.writer.cols = isEnabled ? this.size.cols : Math.max(UNWRAPPED_COLS, this.size.cols);
  }

  /** Call this when a line editor prompts, which means that any repainting program has exited. */
  endRepainting(): void {
    this.screenMode = 'log';
    this.frames.retainScreen();
  }

  print(text: TextRun): void {
    this.preparePrint();
    this.writer.print(text);
    this.finishPrint();
  }

  printTab(): void {
    this.preparePrint();
    this.writer.printTab();
    this.finishPrint();
  }

  /** On a new row it also moves to column 0, so that lines that end in a bare LF are not indented. */
  lineFeed(): void {
    const { buffer } = this;
    this.redraw.beforeLineFeed(this.writer.x);
    this.wasMovedHome = false;
    const isNewRow = buffer.y === buffer.rows.length - 1;
    if (isNewRow) buffer.row.isWrapped = false;
    this.advanceRow();
    if (!buffer.isContinuation(buffer.y) && buffer.row.isEmpty) this.writer.x = 0;
    if (isNewRow && this.canCommitRows) {
      buffer.commitRows(buffer.y);
      this.redraw.reset();
    }
  }

  backspace(): void {
    const { buffer, writer } = this;
    if (writer.x === 0 && buffer.isContinuation(buffer.y)) writer.x = buffer.rows[--buffer.y]!.length;
    writer.x = Math.max(writer.x - 1, 0);
  }

  moveToColumn(x: number): void {
    if (x <= 0) this.redraw.handleCarriageReturn(this.writer.x);
    else this.wasMovedHome = false;
    this.writer.x = Math.max(0, Math.min(x, this.size.cols - 1));
  }

  /** Crosses a wrap, as in a wider pane. A `count` of at least the pane's width stays in the row. */
  moveLeft(count: number): void {
    if (count >= this.size.cols) return this.moveToColumn(this.writer.x - count);
    for (let index = 0; index < count; index++) this.backspace();
  }

  moveRight(count: number): void {
    if (this.writer.x < this.size.cols) this.moveToColumn(this.writer.x + count);
  }

  moveUp(count: number): void {
    const { buffer } = this;
    this.prepareMove();
    while (buffer.y < count && buffer.reopenLine(this.size.cols));
    this.redraw.handleCursorUp(count, this.size.cols);
    buffer.y = Math.max(buffer.y - count, 0);
  }

  /** Stops at the bottom of the screen. */
  moveDown(count: number): void {
    const { buffer } = this;
    this.prepareMove();
    if (buffer.y + count < buffer.rows.length) buffer.y += count;
    else this.moveToRow(this.getScreenRow() + count);
  }

  /** `y` counts from the top of the screen. */
  moveToRow(y: number): void {
    this.prepareMove();
    this.buffer.y = this.openScreenRows() + Math.min(y, this.size.rows - 1);
    this.buffer.extendToRow(this.buffer.y);
    this.redraw.assumeRowCounting();
  }

  moveTo(x: number, y: number): void {
    this.moveToRow(y);
    this.writer.x = Math.min(x, this.size.cols - 1);
    this.wasMovedHome = x === 0 && y === 0;
  }

  reverseLineFeed(): void {
    const isAtTop = this.getScreenRow() === (this.scrollRegion?.top ?? 0);
    // Pagers scroll back with this sequence from the home position. Other programs use it only to move up.
    if (isAtTop && (this.scrollRegion || this.wasMovedHome)) this.insertRows(1);
    else this.moveUp(1);
  }

  saveCursor(): void {
    this.buffer.row.isPinned = true;
    this.savedCursor = { row: this.buffer.row, x: this.writer.x, isRestored: false };
  }

  /** Returns to the same text, even if the screen has scrolled since. */
  restoreCursor(): void {
    this.prepareMove();
    const y = this.savedCursor ? this.buffer.rows.indexOf(this.savedCursor.row) : -1;
    if (!this.savedCursor || y < 0) return;
    this.buffer.y = y;
    this.writer.x = this.savedCursor.x;
    this.savedCursor.isRestored = true;
  }

  eraseInLine(mode: number): void {
    if (this.wasMovedHome) this.startRepaint();
    if (mode === 1) this.buffer.row.erase(0, this.writer.x + 1);
    else if (mode === 2 || this.writer.x < this.writer.cols)
      this.redraw.handleErase('line', mode === 2 ? 0 : this.writer.x);
  }

  eraseInDisplay(mode: number): void {
    if (mode === 2 || (mode === 0 && this.wasMovedHome)) this.clearScreen();
    else if (mode === 0) this.redraw.handleErase('below', this.writer.x);
    // The rows above the cursor are history, which is never erased.
    else if (mode === 1) this.eraseInLine(1);
  }

  eraseCells(count: number): void {
    this.buffer.row.erase(this.writer.x, this.writer.x + count);
  }

  insertCells(count: number): void {
    this.buffer.row.insertBlanks(this.writer.x, Math.min(count, this.size.cols));
    this.buffer.row.erase(this.writer.cols);
  }

  deleteCells(count: number): void {
    this.buffer.row.delete(this.writer.x, count);
  }

  insertRows(count: number): void {
    this.shiftRows(count, (rows, blanks) => [...blanks, ...rows].slice(0, rows.length));
  }

  deleteRows(count: number): void {
    this.shiftRows(count, (rows, blanks) => [...rows, ...blanks].slice(blanks.length));
  }

  scrollUp(count: number): void {
    this.prepareMove();
    const y = this.getScreenRow();
    for (let index = 0; index < Math.min(count, this.size.rows); index++) {
      this.moveToRow(this.scrollRegion?.bottom ?? Infinity);
      this.advanceRow();
    }
    this.moveToRow(y);
  }

  scrollDown(count: number): void {
    const { x } = this.writer;
    const y = this.getScreenRow();
    this.moveToRow(this.scrollRegion?.top ?? 0);
    this.insertRows(count);
    this.moveTo(x, y);
  }

  setScrollRegion(top: number, bottom: number): void {
    const lastRow = this.size.rows - 1;
    if (top >= Math.min(bottom, lastRow)) return;
    this.scrollRegion = top === 0 && bottom >= lastRow ? undefined : { top, bottom: Math.min(bottom, lastRow) };
    this.moveTo(0, 0);
  }

  clearScreen(): void {
    this.prepareMove();
    this.buffer.dropTrailingEmptyLines();
    this.frames.onClear(this.commitScreen());
    this.screenMode = 'cleared';
  }

  /** Adds `lines` below all text, wherever the cursor is. */
  appendLines(lines: readonly string[]): void {
    this.buffer.firstScreenLine = this.commitScreen();
    for (const line of lines) this.buffer.store.push(line);
    this.writer.x = 0;
  }

  /** Resets the modes that a soft reset (DECSTR) affects. */
  resetModes(): void {
    this.scrollRegion = undefined;
    this.isInserting = false;
    this.isWrapping = true;
  }

  resize(size: Size): void {
    const { buffer } = this;
    // A redraw moves up by the rows that its text occupied when printed, so the old layout must be kept.
    buffer.reopenLines(this.size.cols);
    while (buffer.rows.length - 1 > buffer.y && buffer.rows.at(-1)!.isEmpty) buffer.rows.pop();
    const isWrapping = this.writer.cols === this.size.cols;
    this.size = size;
    this.isWrapping = isWrapping;
    this.scrollRegion = undefined;
    this.redraw.handleResize();
  }

  finish(): void {
    this.redraw.beforeLineFeed(this.writer.x);
    this.buffer.releaseSpareRows();
  }

  /** Moves all open rows to the store, and returns the first line of the screen that they ended. */
  private commitScreen(): number {
    const { firstScreenLine } = this.buffer;
    this.buffer.commitScreen();
    this.redraw.reset();
    this.savedCursor = this.unwrappedRow = undefined;
    return firstScreenLine;
  }

  /** The first frame starts a new screen below the history. Later frames replace it, even if it has scrolled. */
  private startRepaint(): void {
    const { buffer } = this;
    this.wasMovedHome = false;
    const isStatusLine = this.scrollRegion || (this.savedCursor && !this.savedCursor.isRestored);
    if (isStatusLine) return;
    if (this.screenMode === 'log' || buffer.firstMutableLine > buffer.firstScreenLine) return this.clearScreen();
    buffer.reopenLines(this.size.cols);
    buffer.y = 0;
    if (buffer.rows.some((row) => !row.isEmpty)) this.screenMode = 'repainted';
  }

  private preparePrint(): void {
    if (this.wasMovedHome) this.startRepaint();
    this.redraw.beforeText(this.writer.x);
    this.writer.row = this.buffer.row;
  }

  private finishPrint(): void {
    if (this.writer.x <= this.size.cols) return;
    this.unwrappedRow = this.buffer.row;
    this.unwrappedRow.isPinned = true;
  }

  private prepareMove(): void {
    this.redraw.beforeMove();
    this.wasMovedHome = false;
    this.writer.x = Math.min(this.writer.x, this.writer.cols - 1);
  }

  private wrapRow(wasWrapped: boolean): Row {
    this.redraw.beforeWrap(wasWrapped);
    this.advanceRow();
    return this.buffer.row;
  }

  /** Moves down one row. A row that scrolls out of the scrolling region is added to the history. */
  private advanceRow(): void {
    const { buffer, scrollRegion } = this;
    if (scrollRegion && this.getScreenRow() === scrollRegion.bottom) {
      const top = this.openScreenRows();
      buffer.extendToRow(top + this.size.rows - 1);
      buffer.rows.splice(top, 0, ...buffer.rows.splice(top + scrollRegion.top, 1));
      buffer.rows.splice(buffer.y + 1, 0, buffer.createRow());
    }
    buffer.extendToRow(++buffer.y);
    if (buffer.rows.length <= MAX_OPEN_ROWS) return;
    buffer.commitExcessRows();
    if (this.savedCursor && !buffer.rows.includes(this.savedCursor.row)) this.savedCursor = undefined;
    if (this.unwrappedRow && !buffer.rows.includes(this.unwrappedRow)) this.unwrappedRow = undefined;
  }

  /** Rearranges the rows from the cursor to the bottom of the region, keeping their number. */
  private shiftRows(count: number, shift: (rows: Row[], blanks: Row[]) => Row[]): void {
    const { buffer } = this;
    this.prepareMove();
    const bottom = this.openScreenRows() + (this.scrollRegion?.bottom ?? this.size.rows - 1);
    if (buffer.y > bottom) return;
    buffer.extendToRow(bottom);
    const rows = buffer.rows.slice(buffer.y, bottom + 1);
    const blanks = Array.from({ length: Math.min(count, rows.length) }, () => buffer.createRow());
    buffer.rows.splice(buffer.y, rows.length, ...shift(rows, blanks));
    this.writer.x = 0;
  }

  /** Opens the rows of the screen, which changes `buffer.y`, and returns the index of the first. */
  private openScreenRows(): number {
    const { buffer, size } = this;
    while (buffer.rows.length < size.rows && buffer.reopenLine(size.cols));
    return Math.max(buffer.rows.length - size.rows, 0);
  }

  private getScreenRow(): number {
    const top = this.openScreenRows();
    return this.buffer.y - top;
  }
}
