// The rendered screen as cells. Rows and columns are indexed from 0.

import type { Screen } from './screen.ts';
import { COLOUR_MASK, isInverse } from './style.ts';

export const DEFAULT_BACKGROUND = -1;
export const REVERSE_VIDEO = -2;

export interface ScreenRow {
  /** One entry for each column. The second column of a wide character is empty. */
  readonly characters: readonly string[];
  /** For each column, one of the constants above, or a number that identifies a colour. */
  readonly backgrounds: readonly number[];
}

export interface ScreenSnapshot {
  readonly rows: readonly ScreenRow[];
  readonly cursor: { readonly row: number; readonly column: number; readonly isHidden: boolean };
}

export function createSnapshot({ grid, modes }: Screen): ScreenSnapshot {
  const rows = Array.from({ length: grid.rows }, (_, y) => {
    const row = grid.getRow(y);
    const characters: string[] = [];
    const backgrounds: number[] = [];
    for (let x = 0; x < grid.cols; x++) {
      const backgroundWord = row.getBackgroundWord(x);
      characters.push(row.cells.getCharacter(x));
      backgrounds.push(isInverse(backgroundWord) ? REVERSE_VIDEO : backgroundWord & COLOUR_MASK || DEFAULT_BACKGROUND);
    }
    return { characters, backgrounds };
  });
  return { rows, cursor: { row: grid.y, column: Math.min(grid.x, grid.cols - 1), isHidden: modes.isCursorHidden } };
}
