// Resolves the meaning of a redraw when lines have wrapped.
//
// Some programs count rows: readline or a test runner moves up to the first row of its text. Others count lines:
// `printf '\r\033[Kstep 2'` means the start of the line, but in a narrow pane a terminal leaves the cursor on the
// line's last row, and keeps a fragment of every earlier state. Text that starts at column 0 of a continuation row is
// therefore attributed to a program that counts lines, and is written where it would be in a wide pane.

import type { LineBuffer } from './line-buffer.ts';
import type { Row } from './row.ts';

type EraseExtent = 'line' | 'below';

/** Programs disagree on the width of emoji, so one that counts rows may miss the first row of its text. */
const UNCERTAIN_WIDTH = /\p{Extended_Pictographic}/u;

export class RedrawTracker {
  /** Set while a line editor reads. Line editors count rows, and do print at the start of a continuation row. */
  isLineEditorActive = false;
  /** The program is known to count the rows that are open now. */
  private countsRows = false;
  /** The program is known to count lines: erasing, wrapping and line feeds act on whole lines. */
  private countsLines = false;
  /** The cursor moved up or to column 0, and nothing was printed since. */
  private hasMovedBack = false;
  private cursorUpCount = 0;
  /** The row on which a single cursor-up sequence ends if the program counts lines. */
  private lineTarget: Row | undefined;
  /** An erase on a continuation row is deferred until the next output shows whether it means the row or the line. */
  private pendingErase: EraseExtent | undefined;
  private isLayoutStale = false;

  constructor(private readonly buffer: LineBuffer) {}

  /** Call this when the open rows were committed. */
  reset(): void {
    this.countsRows = this.countsLines = this.isLayoutStale = false;
    this.clearPendingState();
  }

  assumeRowCounting(): void {
    this.countsRows = true;
  }

  handleResize(): void {
    this.isLayoutStale = true;
  }

  /** The cursor moves from column `x` to column 0. */
  handleCarriageReturn(x: number): void {
    // readline forces a wrap by printing a space and a carriage return.
    const { row } = this.buffer;
    if (x === 1 && row.length === 1 && row.isSpaceOrBlank(0) && !row.isBlank(0) && this.isOnContinuationRow)
      this.countsRows ||= !this.countsLines;
    this.hasMovedBack = true;
  }

  /** The cursor is about to move up `count` rows. */
  handleCursorUp(count: number, cols: number): void {
    const { buffer } = this;
    this.hasMovedBack = true;
    this.lineTarget = undefined;
    if (++this.cursorUpCount > 1 || this.isLayoutStale || !buffer.isContinuation(buffer.y - count)) return;

    const targetLine = buffer.cursorLine - count;
    while (buffer.store.end > targetLine && buffer.reopenLine(cols));
    if (buffer.store.end > targetLine) return;
    let y = buffer.getFirstRowOfLine(buffer.y);
    for (let lineCount = 0; lineCount < count; lineCount++) y = buffer.getFirstRowOfLine(y - 1);
    const isCertain = !buffer.rows.slice(y, buffer.y + 1).some((row) => UNCERTAIN_WIDTH.test(row.text));
    if (isCertain) this.lineTarget = buffer.rows[y];
  }

  handleErase(extent: EraseExtent, x: number): void {
    if (x === 0 && this.isAmbiguous) this.pendingErase = this.pendingErase === 'below' ? 'below' : extent;
    else this.applyErase(extent, x);
  }

  /** A move after an erase indicates a program that counts rows and erases them one by one. */
  beforeMove(): void {
    this.countsLines = false;
    if (this.pendingErase) this.applyErase(this.pendingErase, 0);
    this.pendingErase = undefined;
  }

  beforeText(x: number): void {
    if (x === 0 && this.hasMovedBack && this.isAmbiguous) this.restartLine();
    else if (this.pendingErase) this.beforeMove();
    this.clearPendingState();
  }

  /** Also call this at the end of the output. */
  beforeLineFeed(x: number): void {
    if (this.pendingErase) this.beforeText(x);
    if (this.countsLines) this.buffer.y = this.buffer.getLastRowOfLine(this.buffer.y);
    this.clearPendingState();
  }

  /** A line that grows must not overwrite the next one. */
  beforeWrap(wasWrapped: boolean): void {
    if (this.countsLines && !wasWrapped) this.buffer.rows.splice(this.buffer.y + 1, 0, this.buffer.createRow());
  }

  private get isOnContinuationRow(): boolean {
    return this.buffer.isContinuation(this.buffer.y);
  }

  private get isAmbiguous(): boolean {
    return this.isOnContinuationRow && !this.countsRows && !this.isLineEditorActive;
  }

  private restartLine(): void {
    const { buffer } = this;
    const target = this.lineTarget ? buffer.rows.indexOf(this.lineTarget) : -1;
    buffer.y = target >= 0 ? target : buffer.getFirstRowOfLine(buffer.y);
    this.countsLines = true;
    if (this.pendingErase) this.applyErase(this.pendingErase, 0);
  }

  private applyErase(extent: EraseExtent, x: number): void {
    const { buffer } = this;
    if (this.countsLines) buffer.removeRows(buffer.y + 1, buffer.getLastRowOfLine(buffer.y) - buffer.y);
    const end = extent === 'below' ? buffer.rows.length : buffer.y + 1;
    for (let y = buffer.y; y < end; y++) {
      const row = buffer.rows[y]!;
      row.erase(y === buffer.y ? x : 0);
      row.isWrapped = false;
    }
  }

  private clearPendingState(): void {
    this.hasMovedBack = false;
    this.cursorUpCount = 0;
    this.lineTarget = this.pendingErase = undefined;
  }
}
