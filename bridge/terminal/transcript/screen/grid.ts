// The rows of the normal or the alternate screen, with its cursor and scrolling region. Rows are indexed from the top
// of the screen, so those of the history are negative.

import type { Size } from '../queries.ts';
import { GridRow } from './grid-row.ts';

export class Grid {
  /** Equals `cols` after the last cell is filled: wrapping is deferred to the next character. */
  x = 0;
  y = 0;
  scrollTop = 0;
  scrollBottom: number;
  historyLength = 0;
  cols: number;
  rows: number;
  /** A ring buffer, whose rows are created when they are first used. */
  private ring: (GridRow | undefined)[];
  private topIndex = 0;

  constructor(
    { cols, rows }: Size,
    readonly maxHistoryLength: number,
  ) {
    this.cols = cols;
    this.rows = rows;
    this.scrollBottom = rows - 1;
    this.ring = createRing(rows + maxHistoryLength);
  }

  get row(): GridRow {
    return this.getRow(this.y);
  }

  get hasScrollRegion(): boolean {
    return this.scrollTop > 0 || this.scrollBottom < this.rows - 1;
  }

  /** Whether the screen shows any character. */
  get hasText(): boolean {
    for (let y = 0; y < this.rows; y++) {
      const { cells } = this.getRow(y);
      for (let x = 0; x < cells.length; x++) if (!cells.isSpaceOrBlank(x)) return true;
    }
    return false;
  }

  getRow(y: number): GridRow {
    return (this.ring[this.getRingIndex(y)] ??= new GridRow());
  }

  /** The screen, without trailing blanks. */
  getText(): string {
    return Array.from({ length: this.rows }, (_, y) => this.getRow(y).cells.text.trimEnd())
      .join('\n')
      .trimEnd();
  }

  /** The screen, with wrapped rows joined and consecutive blank rows collapsed. */
  getUnwrappedText(): string {
    let text = '';
    for (let y = 0; y < this.rows; y++) {
      const { text: rowText, isWrapped } = this.getRow(y).cells;
      // A program that draws its own layout also wraps, after padding the row.
      text += isWrapped && !rowText.endsWith('  ') ? rowText : `${rowText.trimEnd()}\n`;
    }
    return text.replace(/^\n+|(?<=\n\n)\n+/g, '').trimEnd();
  }

  /** Moves down one row. At the bottom of a region that starts at the top, a row scrolls into the history. */
  advanceRow(background: number): void {
    if (this.y !== this.scrollBottom) return void (this.y = Math.min(this.y + 1, this.rows - 1));
    if (this.scrollTop > 0) return this.scrollRows(this.scrollTop, 1, background);
    this.topIndex = this.getRingIndex(1);
    if (this.historyLength < this.maxHistoryLength) this.historyLength++;
    for (let y = this.rows - 1; y > this.scrollBottom; y--) this.swapRows(y, y - 1);
    this.row.clear(background);
  }

  /** Moves the rows from `top` to the bottom of the region up, or down if `count` is negative. */
  scrollRows(top: number, count: number, background: number): void {
    const end = this.scrollBottom + 1;
    const distance = Math.min(Math.abs(count), end - top);
    if (count > 0) for (let y = top; y < end - distance; y++) this.swapRows(y, y + distance);
    else for (let y = end - 1; y >= top + distance; y--) this.swapRows(y, y - distance);
    const firstBlank = count > 0 ? end - distance : top;
    this.clearRows(firstBlank, firstBlank + distance, background);
    this.endLineAbove(top);
    this.endLineAbove(end);
  }

  clearRows(from: number, to: number, background: number): void {
    for (let y = from; y < to; y++) this.getRow(y).clear(background);
    if (from < to) this.endLineAbove(from);
  }

  /** Row `y` no longer continues the row above it. */
  endLineAbove(y: number): void {
    if (y > -this.historyLength) this.getRow(y - 1).cells.isWrapped = false;
  }

  resetScrollRegion(): void {
    this.scrollTop = 0;
    this.scrollBottom = this.rows - 1;
  }

  /** Exchanges the rows with a grid of the same size. */
  swapContent(other: Grid): void {
    const { ring, topIndex } = this;
    this.ring = other.ring;
    this.topIndex = other.topIndex;
    other.ring = ring;
    other.topIndex = topIndex;
  }

  /** `content[topIndex]` becomes the top of the screen. */
  replaceContent(size: Size, content: readonly GridRow[], topIndex: number): void {
    this.cols = size.cols;
    this.rows = size.rows;
    this.ring = createRing(size.rows + this.maxHistoryLength);
    this.topIndex = 0;
    this.historyLength = Math.min(topIndex, this.maxHistoryLength);
    for (let y = -this.historyLength; y < size.rows; y++) this.ring[this.getRingIndex(y)] = content[topIndex + y];
    this.resetScrollRegion();
  }

  private getRingIndex(y: number): number {
    const index = this.topIndex + y;
    const { length } = this.ring;
    return index >= length ? index - length : index < 0 ? index + length : index;
  }

  private swapRows(firstY: number, secondY: number): void {
    const row = this.getRow(firstY);
    this.ring[this.getRingIndex(firstY)] = this.getRow(secondY);
    this.ring[this.getRingIndex(secondY)] = row;
  }
}

function createRing(length: number): (GridRow | undefined)[] {
  return Array.from({ length }, () => undefined);
}
