// The rendered screen: a terminal emulator for the sequences that multiplexers support. It shares the tokenizer and
// the rows with the lines, which makes it several times as fast as xterm.js. The tests compare the two.

import type { Size } from '../queries.ts';
import type { TextRun } from '../text-run.ts';
import { Grid } from './grid.ts';
import { G1_SELECTED, Modes, ORIGIN } from './modes.ts';
import { resizeGrid } from './resize.ts';
import { Style } from './style.ts';
import { TabStops } from './tab-stops.ts';

/** The scrollback of a repainted pane. Each row costs up to 12 bytes per column, and time in every serialization. */
const HISTORY_ROWS = 200;

class SavedCursor {
  x = 0;
  y = 0;
  charsets = 0;
  readonly style = new Style();

  reset(): void {
    this.x = this.y = this.charsets = 0;
    this.style.reset();
  }
}

export class Screen {
  readonly modes = new Modes();
  readonly style = new Style();
  readonly tabStops = new TabStops();
  readonly normalGrid: Grid;
  /** The one that is displayed. */
  grid: Grid;
  private alternateGrid?: Grid;
  /** The alternate screen before it was last cleared. */
  private erasedGrid?: Grid;
  private readonly savedCursors = { normal: new SavedCursor(), alternate: new SavedCursor() };

  constructor(size: Size) {
    this.grid = this.normalGrid = new Grid(size, HISTORY_ROWS);
  }

  /** The row that cursor addressing counts from. */
  get originRow(): number {
    return this.grid.scrollTop > 0 && this.modes.getPrivateMode(ORIGIN) ? this.grid.scrollTop : 0;
  }

  get savedCursor(): SavedCursor {
    return this.modes.isAlternateScreen ? this.savedCursors.alternate : this.savedCursors.normal;
  }

  /** Prints from `text.index` on. */
  print(text: TextRun): void {
    const { grid, style, modes } = this;
    while (true) {
      const { row, x, cols } = grid;
      grid.x = modes.isInserting ? row.cells.insert(text, x, cols) : row.cells.write(text, x, cols, false);
      if (grid.x > x) {
        if (modes.isInserting) row.shiftStyles(x, grid.x - x, cols, style.background);
        row.setStyle(x, grid.x, style.foregroundWord, style.backgroundWord);
      }
      if (text.index === text.length) return;
      if (modes.isWrapping) {
        row.cells.erase(grid.x);
        row.cells.isWrapped = true;
        grid.x = 0;
        grid.advanceRow(style.background);
      } else {
        grid.x = cols - 1;
        if (text.isAtWideCharacter) text.index += 2;
      }
    }
  }

  handleControl(character: string): void {
    const { grid } = this;
    if (character === '\r') grid.x = 0;
    else if (character === '\n' || character === '\v' || character === '\f') this.lineFeed(this.modes.isNewLineMode);
    else if (character === '\t') this.moveToTabStop(1);
    else if (character === '\b') this.moveBy(-1, 0);
    else if (character === '\x0e' || character === '\x0f') this.modes.setCharsetBit(G1_SELECTED, character === '\x0e');
  }

  lineFeed(returnsCarriage: boolean): void {
    const { grid } = this;
    grid.x = returnsCarriage ? 0 : Math.min(grid.x, grid.cols - 1);
    grid.row.cells.isWrapped = false;
    grid.advanceRow(this.style.background);
  }

  reverseLineFeed(): void {
    const { grid } = this;
    if (grid.y === grid.scrollTop) grid.scrollRows(grid.scrollTop, -1, this.style.background);
    this.moveBy(0, -1);
  }

  /** A vertical move stops at the edge of the scrolling region that it would cross. */
  moveBy(columnCount: number, rowCount: number): void {
    const { grid } = this;
    const top = grid.y >= grid.scrollTop ? grid.scrollTop : 0;
    const bottom = grid.y <= grid.scrollBottom ? grid.scrollBottom : grid.rows - 1;
    this.moveToColumn(Math.min(grid.x, grid.cols - 1) + columnCount);
    grid.y = Math.max(top, Math.min(grid.y + rowCount, bottom));
  }

  moveToColumn(x: number): void {
    this.grid.x = Math.max(0, Math.min(x, this.grid.cols - 1));
  }

  moveTo(x: number, y: number): void {
    const { grid } = this;
    const isConfined = grid.hasScrollRegion && this.modes.getPrivateMode(ORIGIN);
    this.moveToColumn(x);
    grid.y = Math.min(this.originRow + y, isConfined ? grid.scrollBottom : grid.rows - 1);
  }

  /** A negative `count` moves left. */
  moveToTabStop(count: number): void {
    const { grid } = this;
    if (grid.x < grid.cols) grid.x = this.tabStops.findStop(grid.x, count, grid.cols);
  }

  saveCursor(): void {
    const { savedCursor } = this;
    savedCursor.x = this.grid.x;
    savedCursor.y = this.grid.y;
    savedCursor.charsets = this.modes.charsets;
    savedCursor.style.copyFrom(this.style);
  }

  restoreCursor(): void {
    const { x, y, charsets, style } = this.savedCursor;
    this.moveTo(x, Math.max(y - this.originRow, 0));
    this.modes.charsets = charsets;
    this.style.copyFrom(style);
  }

  clear(): void {
    const { grid } = this;
    if (this.modes.isAlternateScreen && grid.hasText) {
      if (this.erasedGrid?.cols !== grid.cols || this.erasedGrid.rows !== grid.rows)
        this.erasedGrid = new Grid(grid, 0);
      grid.swapContent(this.erasedGrid);
    }
    grid.clearRows(0, grid.rows, this.style.background);
  }

  /** The cursor keeps its position. The alternate screen starts empty. */
  setAlternateScreen(isEnabled: boolean): void {
    if (isEnabled === this.modes.isAlternateScreen) return;
    const { x, y } = this.grid;
    this.modes.isAlternateScreen = isEnabled;
    this.grid = this.normalGrid;
    if (isEnabled) {
      const { cols, rows } = this.normalGrid;
      if (this.alternateGrid?.cols !== cols || this.alternateGrid.rows !== rows)
        this.alternateGrid = new Grid({ cols, rows }, 0);
      this.grid = this.alternateGrid;
      this.erasedGrid = undefined;
      this.grid.clearRows(0, rows, this.style.background);
      this.grid.resetScrollRegion();
    }
    this.grid.x = x;
    this.grid.y = y;
  }

  /** The alternate screen's most recent text, also after it was cleared or exited. */
  getAlternateText(): string {
    return this.alternateGrid?.getUnwrappedText() || (this.erasedGrid?.getUnwrappedText() ?? '');
  }

  softReset(): void {
    this.modes.reset(false);
    this.style.reset();
    this.grid.resetScrollRegion();
    this.savedCursor.reset();
  }

  fullReset(): void {
    this.setAlternateScreen(false);
    this.softReset();
    this.modes.reset(true);
    this.tabStops.reset();
    this.savedCursors.alternate.reset();
    this.clear();
    this.grid.x = this.grid.y = this.grid.historyLength = 0;
  }

  resize(size: Size): void {
    const { normalGrid, savedCursors } = this;
    const { y } = normalGrid;
    resizeGrid(normalGrid, size, true);
    // A full-screen program returns to the saved position, which must stay below the same text.
    savedCursors.normal.y = Math.max(savedCursors.normal.y + normalGrid.y - y, 0);
    if (this.grid !== normalGrid) resizeGrid(this.grid, size, false);
  }
}
