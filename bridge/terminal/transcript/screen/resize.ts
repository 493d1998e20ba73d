// Resizes a grid as a multiplexer resizes its pane.

import type { Size } from '../queries.ts';
import { GridRow } from './grid-row.ts';
import type { Grid } from './grid.ts';

/** A position among all rows of a grid, counted from the top of its history. */
interface Position {
  x: number;
  index: number;
}

/** With `shouldReflow`, lines are wrapped again. Otherwise rows are cropped, because the program will redraw them. */
export function resizeGrid(grid: Grid, size: Size, shouldReflow: boolean): void {
  const { historyLength } = grid;
  let content = Array.from({ length: historyLength + grid.rows }, (_, index) => grid.getRow(index - historyLength));
  const cursor = { x: grid.x, index: historyLength + grid.y };
  const top = { x: 0, index: historyLength };
  while (content.length - 1 > cursor.index && content.at(-1)!.cells.isEmpty) content.pop();
  if (shouldReflow && size.cols !== grid.cols) content = reflowRows(content, size.cols, [cursor, top]);
  for (const row of content) row.truncate(size.cols);

  // History reappears only above a screen that was full, so that a cleared screen stays clear.
  const minTopIndex = grid.y === grid.rows - 1 ? 0 : top.index;
  const topIndex = Math.min(Math.max(content.length - size.rows, minTopIndex), cursor.index);
  const isWrapPending = cursor.x === size.cols && content[cursor.index]!.cells.length === size.cols;
  grid.replaceContent(size, content, topIndex);
  grid.x = isWrapPending ? size.cols : Math.min(cursor.x, size.cols - 1);
  grid.y = cursor.index - topIndex;
}

/** Returns the rows for a width of `cols`, and moves each of `positions` along with its cell. */
function reflowRows(source: readonly GridRow[], cols: number, positions: readonly Position[]): GridRow[] {
  const rows: GridRow[] = [];
  const origins = positions.map((position) => ({ ...position, position }));
  for (const [index, sourceRow] of source.entries()) {
    const { cells } = sourceRow;
    const isContinuation = source[index - 1]?.cells.isWrapped ?? false;
    const rowOrigins = origins.filter((origin) => origin.index === index);
    if (!isContinuation && !cells.isWrapped && cells.length <= cols) {
      for (const { position } of rowOrigins) position.index = rows.length;
      rows.push(sourceRow);
      continue;
    }
    if (!isContinuation) rows.push(new GridRow());
    for (let x = 0; x <= cells.length; x++) {
      const width = x === cells.length || cells.isContinuation(x) ? 0 : cells.isContinuation(x + 1) ? 2 : 1;
      if (rows.at(-1)!.cells.length + width > cols) {
        rows.at(-1)!.cells.isWrapped = true;
        rows.push(new GridRow());
      }
      const row = rows.at(-1)!;
      for (const origin of rowOrigins) {
        if (Math.min(origin.x, cells.length) === x)
          Object.assign(origin.position, { x: row.cells.length + origin.x - x, index: rows.length - 1 });
      }
      if (x < cells.length) row.appendCell(sourceRow, x);
    }
  }
  return rows;
}
