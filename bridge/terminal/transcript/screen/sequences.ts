// Applies escape sequences to the Screen. The reference is xterm's ctlseqs.

import type { ControlSequence } from '../control-sequence.ts';
import { ALTERNATE_MODES, G0_LINE_DRAWING, G1_LINE_DRAWING, KEYPAD, ORIGIN } from './modes.ts';
import type { Screen } from './screen.ts';

const SAVED_CURSOR_MODE = 1048;
const ALTERNATE_WITH_CURSOR_MODE = 1049;

/** Colours, queries and REP are the caller's. Unknown sequences are ignored. */
export function applySequence(screen: Screen, sequence: ControlSequence): void {
  const { finalByte, intermediates } = sequence;
  if (sequence.isPlainCsi || sequence.isSelectiveErase) {
    applyCsi(screen, sequence);
  } else if (sequence.isPrivateModeChange) {
    for (let index = 0; index < sequence.parameterCount; index++)
      setPrivateMode(screen, sequence.getParameter(index), finalByte === 'h');
  } else if (sequence.isCsi) {
    if (sequence.isSoftReset) screen.softReset();
  } else if (intermediates === '(' || intermediates === ')') {
    screen.modes.setCharsetBit(intermediates === '(' ? G0_LINE_DRAWING : G1_LINE_DRAWING, finalByte === '0');
  } else if (intermediates === '') {
    applyEscape(screen, finalByte);
  }
}

function applyEscape(screen: Screen, finalByte: string): void {
  switch (finalByte) {
    case '7':
      return screen.saveCursor();
    case '8':
      return screen.restoreCursor();
    case 'D':
    case 'E':
      return screen.lineFeed(finalByte === 'E');
    case 'M':
      return screen.reverseLineFeed();
    case 'H':
      return screen.tabStops.setStop(screen.grid.x, true);
    case '=':
    case '>':
      return screen.modes.setPrivateMode(KEYPAD, finalByte === '=');
    case 'c':
      return screen.fullReset();
  }
}

function applyCsi(screen: Screen, sequence: ControlSequence): void {
  const { grid } = screen;
  const { finalByte } = sequence;
  const first = sequence.getParameter(0);
  const count = first || 1;
  switch (finalByte) {
    case 'K':
      return eraseInLine(screen, first);
    case 'H':
    case 'f':
      return screen.moveTo((sequence.getParameter(1) || 1) - 1, count - 1);
    case 'A':
      return screen.moveBy(0, -count);
    case 'G':
    case '`':
      return screen.moveToColumn(count - 1);
    case 'J':
      return eraseInDisplay(screen, first);
    case 'B':
    case 'e':
      return screen.moveBy(0, count);
    case 'C':
    case 'a':
      return screen.moveBy(count, 0);
    case 'D':
      return screen.moveBy(-count, 0);
    case 'E':
    case 'F':
      return screen.moveBy(-grid.cols, finalByte === 'E' ? count : -count);
    case 'd':
      return screen.moveTo(grid.x, count - 1);
    case 'X':
    case '@':
    case 'P':
      return editCells(screen, finalByte, count);
    case 'L':
    case 'M':
      screen.moveBy(0, 0);
      if (grid.y < grid.scrollTop || grid.y > grid.scrollBottom) return;
      grid.x = 0;
      return grid.scrollRows(grid.y, finalByte === 'M' ? count : -count, screen.style.background);
    case 'S':
    case 'T':
      return grid.scrollRows(grid.scrollTop, finalByte === 'S' ? count : -count, screen.style.background);
    case 'r':
      return setScrollRegion(screen, count - 1, Math.min(sequence.getParameter(1) || grid.rows, grid.rows) - 1);
    case 's':
      return screen.saveCursor();
    case 'u':
      return screen.restoreCursor();
    case 'I':
    case 'Z':
      return screen.moveToTabStop(finalByte === 'I' ? count : -count);
    case 'g':
      if (first === 0) screen.tabStops.setStop(grid.x, false);
      else if (first === 3) screen.tabStops.clear();
      return;
    case 'h':
    case 'l':
      for (let index = 0; index < sequence.parameterCount; index++) {
        if (sequence.getParameter(index) === 4) screen.modes.isInserting = finalByte === 'h';
        else if (sequence.getParameter(index) === 20) screen.modes.isNewLineMode = finalByte === 'h';
      }
  }
}

function eraseInLine({ grid, style: { background } }: Screen, mode: number): void {
  if (mode === 2 || (mode === 0 && grid.x === 0)) grid.clearRows(grid.y, grid.y + 1, background);
  else if (mode === 0) grid.row.eraseToEnd(grid.x, background);
  else if (mode === 1) grid.row.erase(0, Math.min(grid.x + 1, grid.cols), background);
}

function eraseInDisplay(screen: Screen, mode: number): void {
  const { grid } = screen;
  if (mode === 2 || (mode === 0 && grid.x === 0 && grid.y === 0)) return screen.clear();
  if (mode === 3) grid.historyLength = 0;
  if (mode > 1) return;
  eraseInLine(screen, mode);
  if (mode === 0) grid.clearRows(grid.y + 1, grid.rows, screen.style.background);
  else grid.clearRows(0, grid.y, screen.style.background);
}

/** Erases, inserts or deletes cells at the cursor. */
function editCells(screen: Screen, finalByte: 'X' | '@' | 'P', requestedCount: number): void {
  screen.moveBy(0, 0);
  const { row, x, cols } = screen.grid;
  const { background } = screen.style;
  const count = Math.min(requestedCount, cols - x);
  if (finalByte === 'X') return row.erase(x, x + count, background);
  if (finalByte === 'P') row.cells.delete(x, count);
  else row.cells.insertBlanks(x, count);
  row.cells.erase(cols);
  row.shiftStyles(x, finalByte === 'P' ? -count : count, cols, background);
}

function setScrollRegion(screen: Screen, top: number, bottom: number): void {
  if (top >= bottom) return;
  screen.grid.scrollTop = top;
  screen.grid.scrollBottom = bottom;
  screen.moveTo(0, 0);
}

function setPrivateMode(screen: Screen, mode: number, isEnabled: boolean): void {
  const includesCursor = mode === SAVED_CURSOR_MODE || mode === ALTERNATE_WITH_CURSOR_MODE;
  if (includesCursor && isEnabled) screen.saveCursor();
  if (ALTERNATE_MODES.includes(mode)) screen.setAlternateScreen(isEnabled);
  if (includesCursor && !isEnabled) screen.restoreCursor();
  screen.modes.setPrivateMode(mode, isEnabled);
  if (mode === ORIGIN) screen.moveTo(0, 0);
}
