// Finds the text that stands out by its background: selections, but also bars, headers and search matches.
import { DEFAULT_BACKGROUND, type ScreenRow } from './screen/snapshot.ts';

/** A background that is at least this many rows high belongs to a window or a dialog. */
const MIN_PANEL_ROWS = 3;
/** The fraction of a row that a bar covers. */
const MIN_BAR_COVERAGE = 0.9;
const CHECK_BOX = /^(?:\[.\]|\(.\))$/u;
/** Box-drawing characters and the blocks of scroll bars. */
const BORDER = /[|\u2500-\u259f]/;
export const ALPHANUMERIC = /[\p{L}\p{N}]/u;

/** Adjacent cells of one row with the same background. `end` is exclusive. */
export interface HighlightSpan {
  readonly row: number;
  readonly start: number;
  readonly end: number;
  readonly background: number;
  /** Trimmed. It has a letter or a digit. */
  readonly text: string;
  /** Whether the row is highlighted across the screen, by this span or by several. */
  readonly isInBar: boolean;
}

export function findHighlightSpans(rows: readonly ScreenRow[]): HighlightSpan[] {
  return rows.flatMap(({ characters, backgrounds }, row) => {
    const runs: Omit<HighlightSpan, 'isInBar'>[] = [];
    for (let start = 0, end = 0; start < backgrounds.length; start = end) {
      const background = backgrounds[start]!;
      while (backgrounds[end] === background) end++;
      if (background === DEFAULT_BACKGROUND) continue;
      // The first column alone may be a gutter, and the last one may extend beyond the adjacent rows.
      const isPanel =
        isPanelCell(rows, row, end - 1) ||
        (isPanelCell(rows, row, start) && isPanelCell(rows, row, (start + end) >> 1));
      if (isPanel) continue;
      // A check box highlights only its mark, which stands for the label too.
      const isCheckBox = end - start === 1 && CHECK_BOX.test(characters.slice(start - 1, end + 1).join(''));
      const [from, to] = isCheckBox ? [start - 1, findPaneEnd(characters, end)] : [start, end];
      runs.push({ row, start: from, end: to, background, text: characters.slice(from, to).join('').trim() });
    }
    const isInBar = runs.reduce((sum, { start, end }) => sum + end - start, 0) >= backgrounds.length * MIN_BAR_COVERAGE;
    return runs.filter(({ text }) => ALPHANUMERIC.test(text)).map((run) => ({ ...run, isInBar }));
  });
}

/** The first column from `start` on that has a border, or the width of the row. */
export function findPaneEnd(characters: readonly string[], start: number): number {
  let column = start;
  while (column < characters.length && !BORDER.test(characters[column]!)) column++;
  return column;
}

function isPanelCell(rows: readonly ScreenRow[], row: number, column: number): boolean {
  const background = rows[row]!.backgrounds[column];
  let rowCount = 1;
  for (const step of [-1, 1]) {
    for (let y = row + step; rowCount < MIN_PANEL_ROWS && rows[y]?.backgrounds[column] === background; y += step) {
      rowCount++;
    }
  }
  return rowCount >= MIN_PANEL_ROWS;
}
