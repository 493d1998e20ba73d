import { TAB_WIDTH } from '../row-writer.ts';

/** The screen's tab stops: every eighth column, unless a program has changed them. */
export class TabStops {
  private hasDefaultStops = true;
  /** Whether a column that a program has set or cleared is a stop. */
  private overrides?: Map<number, boolean>;

  /** The column `count` stops to the right of `x`, or to the left if it is negative, within the row. */
  findStop(x: number, count: number, cols: number): number {
    const step = Math.sign(count);
    let column = x;
    for (let remaining = Math.abs(count); remaining > 0 && column + step >= 0 && column + step < cols;) {
      column += step;
      if (this.isStop(column)) remaining--;
    }
    return column;
  }

  /** All stops before `cols`, or undefined if no program has changed them. */
  listChangedStops(cols: number): number[] | undefined {
    if (this.hasDefaultStops && !this.overrides) return undefined;
    return Array.from({ length: cols }, (_, x) => x).filter((x) => this.isStop(x));
  }

  setStop(x: number, isStop: boolean): void {
    (this.overrides ??= new Map()).set(x, isStop);
  }

  clear(): void {
    this.hasDefaultStops = false;
    this.overrides = undefined;
  }

  reset(): void {
    this.hasDefaultStops = true;
    this.overrides = undefined;
  }

  private isStop(x: number): boolean {
    return this.overrides?.get(x) ?? (this.hasDefaultStops && x % TAB_WIDTH === 0);
  }
}
