// Produces the sequences that bring a pane of the same size to the Screen's state.

import type { GridRow } from './grid-row.ts';
import type { Grid } from './grid.ts';
import { G0_LINE_DRAWING, G1_LINE_DRAWING, G1_SELECTED, isEnabledByDefault, ORIGIN, PRIVATE_MODES } from './modes.ts';
import type { Screen } from './screen.ts';
import { COLOUR_MASK, formatStyle } from './style.ts';

/** Cancels any unfinished sequence, exits the alternate screen, and resets. */
export const RESET_PANE = '\x18\x1b[?1049l\x1bc';
/** Origin mode is set with the region. In synchronized output, a pane would not show a repaint that ends mid-frame. */
const UNCOPIED_MODES = [ORIGIN, 2026];

/** The pane must have been reset. */
export function serializeScreen(screen: Screen): string {
  const { normalGrid, grid, modes, style } = screen;
  const output = new StyledOutput();
  output.text = formatTabStops(screen);
  if (grid !== normalGrid) {
    output.addGrid(normalGrid);
    output.addCursor(normalGrid);
    output.setStyle(0, 0);
    output.text += '\x1b[?1049h\x1b[H';
  }
  output.addSavedCursor(screen);
  output.addGrid(grid);
  const isOriginMode = modes.getPrivateMode(ORIGIN);
  if (grid.hasScrollRegion || isOriginMode) {
    output.text += `\x1b[${grid.scrollTop + 1};${grid.scrollBottom + 1}r${isOriginMode ? '\x1b[?6h' : ''}`;
    output.addCursor(grid, Math.max(grid.y - screen.originRow, 0));
  } else {
    output.addCursor(grid);
  }
  output.setStyle(style.foregroundWord, style.backgroundWord);
  return output.text + formatModes(screen);
}

function formatTabStops({ tabStops, grid }: Screen): string {
  const columns = tabStops.listChangedStops(grid.cols);
  return columns ? `\x1b[3g${columns.map((x) => `\x1b[${x + 1}G\x1bH`).join('')}\r` : '';
}

function formatModes({ modes }: Screen): string {
  const changedModes = PRIVATE_MODES.filter(
    (mode) => !UNCOPIED_MODES.includes(mode) && modes.getPrivateMode(mode) !== isEnabledByDefault(mode),
  );
  return [
    ...changedModes.map((mode) => `\x1b[?${mode}${isEnabledByDefault(mode) ? 'l' : 'h'}`),
    modes.isInserting ? '\x1b[4h' : '',
    modes.isNewLineMode ? '\x1b[20h' : '',
    modes.charsets & G0_LINE_DRAWING ? '\x1b(0' : '',
    modes.charsets & G1_LINE_DRAWING ? '\x1b)0' : '',
    modes.charsets & G1_SELECTED ? '\x0e' : '',
  ].join('');
}

class StyledOutput {
  text = '';
  /** The row of the pane's cursor. */
  private y = 0;
  private foregroundWord = 0;
  private backgroundWord = 0;

  setStyle(foregroundWord: number, backgroundWord: number): void {
    if (foregroundWord === this.foregroundWord && backgroundWord === this.backgroundWord) return;
    this.foregroundWord = foregroundWord;
    this.backgroundWord = backgroundWord;
    this.text += formatStyle(foregroundWord, backgroundWord);
  }

  /** The pane's cursor must be at the top left, where it also ends. */
  addSavedCursor({ savedCursor: { x, y, style } }: Screen): void {
    if (x === 0 && y === 0 && style.foregroundWord === 0 && style.backgroundWord === 0) return;
    this.setStyle(style.foregroundWord, style.backgroundWord);
    this.text += `\x1b[${y + 1};${x + 1}H\x1b7\x1b[H`;
    this.setStyle(0, 0);
  }

  addGrid(grid: Grid): void {
    const { cols, historyLength } = grid;
    const isUnused = (row: GridRow): boolean => findContentEnd(row, cols) === 0 && row.getBackgroundWord(cols) === 0;
    // Only printing all rows scrolls the history out of the screen.
    let lastY = grid.rows - 1;
    while (historyLength === 0 && lastY > grid.y && isUnused(grid.getRow(lastY))) lastY--;
    let isContinuation = false;
    for (let y = -historyLength; y <= lastY; y++) {
      const row = grid.getRow(y);
      // A line stays wrapped in the pane if its rows are printed without a break.
      const isWrapped = y < lastY && wrapsWhenPrinted(row, grid.getRow(y + 1), cols);
      const end = isWrapped ? row.cells.length : findContentEnd(row, cols);
      this.addCells(row, 0, end);
      if (isWrapped) {
        isContinuation = true;
        continue;
      }
      // A row that a wrap scrolled into view has the background of its first character.
      const background = row.getBackgroundWord(cols) & COLOUR_MASK;
      if (end < cols && (background !== 0 || isContinuation)) {
        this.setStyle(0, background);
        this.text += '\x1b[K';
      }
      isContinuation = false;
      if (y === lastY) break;
      if (this.backgroundWord !== 0) this.setStyle(0, 0);
      this.text += '\r\n';
    }
    this.y = lastY;
  }

  /** Without `absoluteRow` the move is relative, so that it also holds in a window of another height. */
  addCursor({ x, y, cols, row }: Grid, absoluteRow?: number): void {
    // Only printing the last cell makes a wrap pending.
    const column = x < cols ? x : row.cells.isContinuation(cols - 1) ? cols - 2 : cols - 1;
    if (absoluteRow !== undefined) this.text += `\x1b[${absoluteRow + 1};${column + 1}H`;
    else this.text += `\r${this.y > y ? `\x1b[${this.y - y}A` : ''}${column > 0 ? `\x1b[${column}C` : ''}`;
    this.addCells(row, column, x);
  }

  private addCells(row: GridRow, from: number, to: number): void {
    for (let x = from; x < to; x++) {
      if (row.cells.isContinuation(x)) continue;
      this.setStyle(row.getForegroundWord(x), row.getBackgroundWord(x));
      this.text += row.cells.getCharacter(x);
    }
  }
}

/** Whether printing the first character of `next` directly after `row` starts a new row. */
function wrapsWhenPrinted({ cells }: GridRow, next: GridRow, cols: number): boolean {
  const firstWidth = next.cells.isContinuation(1) ? 2 : 1;
  return cells.isWrapped && cells.length + firstWidth > cols && findContentEnd(next, cols) > 0;
}

/** The column from which all cells are blank and have the background of the row's end. */
function findContentEnd(row: GridRow, cols: number): number {
  const background = row.getBackgroundWord(cols);
  let end = cols;
  while (end > 0 && row.cells.isBlank(end - 1) && row.getBackgroundWord(end - 1) === background) end--;
  return end;
}
