import { growArray, Row } from '../row.ts';

const EMPTY_ARRAY = new Int32Array(0);

/** A row of the screen: its cells, and the two style words of each. Erased cells take the current background. */
export class GridRow {
  readonly cells = new Row();
  /** The background of the cells from `styledLength` on, so that plain text and erasing store no styles. */
  private endBackground = 0;
  private styledLength = 0;
  private styles = EMPTY_ARRAY;

  getForegroundWord(x: number): number {
    return x < this.styledLength ? this.styles[2 * x]! : 0;
  }

  getBackgroundWord(x: number): number {
    return x < this.styledLength ? this.styles[2 * x + 1]! : this.endBackground;
  }

  setStyle(from: number, to: number, foregroundWord: number, backgroundWord: number): void {
    if (from >= this.styledLength && foregroundWord === 0 && backgroundWord === this.endBackground) return;
    if (2 * to > this.styles.length) this.styles = growArray(this.styles, 2 * to);
    this.storeStyles(from);
    this.fillStyles(from, to, foregroundWord, backgroundWord);
    if (to > this.styledLength) this.styledLength = to;
  }

  clear(background: number): void {
    this.cells.clear();
    this.styledLength = 0;
    this.endBackground = background;
  }

  erase(from: number, to: number, background: number): void {
    this.cells.erase(from, to);
    this.setStyle(from, to, 0, background);
  }

  eraseToEnd(from: number, background: number): void {
    this.cells.erase(from);
    this.cells.isWrapped = false;
    if (background !== this.endBackground) this.storeStyles(from);
    this.styledLength = Math.min(this.styledLength, from);
    this.endBackground = background;
  }

  /** Moves the styles from `x` on to the right, or to the left if `count` is negative. */
  shiftStyles(x: number, count: number, cols: number, background: number): void {
    if (x >= this.styledLength && background === this.endBackground) return;
    this.storeStyles(cols);
    if (count >= 0) {
      this.styles.copyWithin(2 * (x + count), 2 * x, 2 * (cols - count));
      this.fillStyles(x, x + count, 0, background);
    } else {
      this.styles.copyWithin(2 * x, 2 * (x - count), 2 * cols);
      this.fillStyles(cols + count, cols, 0, background);
    }
  }

  /** Appends the cell `sourceX` of `source`. */
  appendCell(source: GridRow, sourceX: number): void {
    const x = this.cells.length;
    this.cells.appendCell(source.cells, sourceX);
    this.setStyle(x, x + 1, source.getForegroundWord(sourceX), source.getBackgroundWord(sourceX));
  }

  truncate(cols: number): void {
    this.cells.erase(cols);
    this.styledLength = Math.min(this.styledLength, cols);
  }

  /** Makes the styles before `end` explicit. */
  private storeStyles(end: number): void {
    if (end <= this.styledLength) return;
    if (2 * end > this.styles.length) this.styles = growArray(this.styles, 2 * end);
    this.fillStyles(this.styledLength, end, 0, this.endBackground);
    this.styledLength = end;
  }

  private fillStyles(from: number, to: number, foregroundWord: number, backgroundWord: number): void {
    const { styles } = this;
    for (let index = 2 * from; index < 2 * to; index += 2) {
      styles[index] = foregroundWord;
      styles[index + 1] = backgroundWord;
    }
  }
}
