import type { Range } from './ranges.ts';

export type LineAccess = Pick<Lines, 'from' | 'to' | 'revision' | 'at' | 'slice'>;

/** An immutable copy of consecutive lines, as one string in which each line ends with a newline. */
export class Lines implements Range {
  /** The offset of each line and of the end of the text, each plus the value of the first entry. */
  readonly offsets: Uint32Array;

  /** `knownOffsets` avoids searching for the newlines of the first lines. */
  constructor(
    readonly from: number,
    readonly to: number,
    readonly text: string,
    /** The transcript's revision when the copy was made. */
    readonly revision = 0,
    knownOffsets: ArrayLike<number> = [0],
  ) {
    const offsets = new Uint32Array(to - from + 1);
    offsets.set(knownOffsets);
    const base = offsets[0]!;
    for (let index = knownOffsets.length; index < offsets.length; index++) {
      offsets[index] = text.indexOf('\n', offsets[index - 1]! - base) + 1 + base;
    }
    this.offsets = offsets;
  }

  static fromStrings(texts: readonly string[]): Lines {
    return new Lines(1, texts.length + 1, texts.map((text) => `${text}\n`).join(''));
  }

  /** One line, without its newline. */
  at(lineNumber: number): string {
    return this.text.slice(this.getOffset(lineNumber), this.getOffset(lineNumber + 1) - 1);
  }

  slice({ from, to }: Range): string {
    return this.text.slice(this.getOffset(from), this.getOffset(to));
  }

  private getOffset(lineNumber: number): number {
    return this.offsets[lineNumber - this.from]! - this.offsets[0]!;
  }
}
