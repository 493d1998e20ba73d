import { decodeLine, type LineBlock, type NumberedLine } from './line-block.ts';

/** The lines of several blocks, addressed by one index. Only the few that a digest examines are decoded. */
export class LogLines {
  readonly count: number;
  /** The index of each block's first line. */
  private readonly startIndexes: number[] = [];

  constructor(readonly blocks: readonly LineBlock[]) {
    this.count = 0;
    for (const { offsets } of blocks) {
      this.startIndexes.push(this.count);
      this.count += offsets.length - 1;
    }
  }

  /** Undefined if `index` is out of range. */
  getNumber(index: number): number | undefined {
    if (index < 0 || index >= this.count) return undefined;
    const blockIndex = this.findBlockIndex(index);
    return this.blocks[blockIndex]!.firstLine + index - this.startIndexes[blockIndex]!;
  }

  getLine(index: number): NumberedLine {
    return decodeLine(this.blocks[this.findBlockIndex(index)]!, this.getNumber(index)!, Infinity);
  }

  /** The part of the line that the classification of errors examines. */
  getStart(index: number): string {
    return decodeLine(this.blocks[this.findBlockIndex(index)]!, this.getNumber(index)!).text;
  }

  private findBlockIndex(index: number): number {
    let low = 0;
    for (let high = this.startIndexes.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (this.startIndexes[middle]! <= index) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
