import type { Row } from './row.ts';
import type { TextRun } from './text-run.ts';

export const TAB = 0x09;
export const TAB_WIDTH = 8;

/** Lays out text in rows, as a terminal does, but keeps tabs. `getNextRow` returns the row that follows a full one. */
export class RowWriter {
  /** The cursor's column. Equals `cols` after the last cell is filled: wrapping is deferred to the next character. */
  x = 0;
  isInserting = false;

  constructor(
    public row: Row,
    public cols: number,
    private readonly getNextRow: (wasWrapped: boolean) => Row,
  ) {}

  print(text: TextRun): void {
    for (text.index = 0; text.index < text.length;) {
      this.x = this.isInserting
        ? this.row.insert(text, this.x, this.cols)
        : this.row.write(text, this.x, this.cols, true);
      if (text.index < text.length) this.wrapRow();
    }
  }

  /** Over existing text a tab only moves the cursor. At the right edge it has no width, but stays in the line. */
  printTab(): void {
    const tabStop = Math.min(this.x - (this.x % TAB_WIDTH) + TAB_WIDTH, this.cols - 1);
    const width = Math.max(tabStop - this.x, 0);
    if (this.x < this.row.length) return void (this.x += width);
    if (width === 0 && this.row.appendMark(this.x, TAB)) return;
    if (this.x >= this.cols) this.wrapRow();
    this.row.writeCharacter(this.x, TAB, width || 1);
    this.x += width || 1;
  }

  private wrapRow(): void {
    this.row.erase(this.x);
    const wasWrapped = this.row.isWrapped;
    this.row.isWrapped = true;
    this.row = this.getNextRow(wasWrapped);
    this.x = 0;
  }
}
