import { BLANK, CLUSTER_INDEX_MASK, CONTINUATION, MARK, MARK_COUNT_SHIFT, MAX_MARK_COUNT, SPACE } from './cell.ts';
import type { TextRun } from './text-run.ts';
import { createDataView, encodeCodePoint } from './utf8.ts';

const MAX_CHARACTER_BYTES = 4;
const MIN_CAPACITY = 32;
/** Below this, a loop is faster. */
const MIN_NATIVE_COPY_LENGTH = 24;

const EMPTY_ARRAY = new Int32Array(0);

/** One row of cells, without colours. It distinguishes spaces from blanks, and allocates nothing once it has grown. */
export class Row {
  /** Whether its line continues in the next row. */
  isWrapped = false;
  /** Whether something refers to this row by its identity, so that it must not be reused. */
  isPinned = false;
  length = 0;
  private cells = EMPTY_ARRAY;
  /** The code points of the cells that have several. Overwritten ones stay until it is full. */
  private clusters = EMPTY_ARRAY;
  private clustersLength = 0;
  private cachedText: string | undefined;

  get text(): string {
    if (this.cachedText !== undefined) return this.cachedText;
    const bytes = Buffer.allocUnsafe(this.maxByteLength);
    return (this.cachedText = bytes.toString('utf8', 0, this.encode(createDataView(bytes), 0)));
  }

  get isEmpty(): boolean {
    return this.length === 0 && !this.isWrapped;
  }

  get maxByteLength(): number {
    return (this.length + this.clustersLength) * MAX_CHARACTER_BYTES;
  }

  /** `x` may be past the end, here and in the other accessors. */
  isBlank(x: number): boolean {
    return x >= this.length || this.cells[x] === BLANK;
  }

  isSpaceOrBlank(x: number): boolean {
    return this.isBlank(x) || this.cells[x] === SPACE;
  }

  isContinuation(x: number): boolean {
    return x < this.length && this.cells[x] === CONTINUATION;
  }

  /** A space for a blank, and an empty string for a continuation. */
  getCharacter(x: number): string {
    if (this.isBlank(x)) return ' ';
    const cell = this.cells[x]!;
    if (cell === CONTINUATION) return '';
    return cell <= CLUSTER_INDEX_MASK ? String.fromCodePoint(cell) : String.fromCodePoint(...this.getCodePoints(x));
  }

  /** Writes the text as UTF-8, and returns the offset after it. */
  encode(target: DataView, start: number): number {
    const { cells, clusters, length } = this;
    let offset = start | 0;
    for (let x = 0; x < length;) {
      const cell = cells[x++]!;
      if (cell > CLUSTER_INDEX_MASK) {
        let index = cell & CLUSTER_INDEX_MASK;
        for (const last = index + (cell >> MARK_COUNT_SHIFT); index <= last; index++)
          offset = encodeCodePoint(clusters[index]!, target, offset);
      } else if (cell >= 0x80) {
        offset = encodeCodePoint(cell, target, offset);
      } else if (cell !== CONTINUATION) {
        target.setUint8(offset++, cell === BLANK ? SPACE : cell);
        // Takes four cells at a time while all are ASCII.
        for (; x + 4 <= length; x += 4, offset += 4) {
          const a = cells[x]!;
          const b = cells[x + 1]!;
          const c = cells[x + 2]!;
          const d = cells[x + 3]!;
          if (((a - 1) | (b - 1) | (c - 1) | (d - 1)) & ~0x7f) break;
          target.setInt32(offset, a | (b << 8) | (c << 16) | (d << 24), true);
        }
      }
    }
    return offset;
  }

  /**
   * Writes the characters from `text.index` on that fit before `cols`, advances `text.index`, and returns the next
   * column. With `spacesErase`, a space over text is a blank, since that is how programs erase without a sequence.
   */
  write(text: TextRun, startX: number, cols: number, spacesErase: boolean): number {
    const source = text.cells;
    let x = startX;
    for (let { index } = text; index < text.length; text.index = index) {
      const first = source[index]!;
      if (first >= MARK) {
        if (!this.appendMark(x, first - MARK)) {
          if (x >= cols) break;
          this.writeCharacter(x++, first - MARK, 1);
        }
        index++;
        continue;
      }
      let end = Math.min(text.length, index + cols - x);
      if (end < text.length && source[end] === CONTINUATION) end--;
      if (end <= index) break;
      this.prepareWrite(x, x + end - index);
      const count =
        spacesErase && x < this.length ? this.overwrite(source, index, end, x) : this.copy(text, index, end, x);
      index += count;
      this.finishWrite((x += count));
    }
    return x;
  }

  /** Like `write`, but moves the cells from `startX` on to the right. */
  insert(text: TextRun, startX: number, cols: number): number {
    let x = startX;
    while (text.index < text.length) {
      const cell = text.cells[text.index]!;
      if (cell >= MARK && this.appendMark(x, cell - MARK)) {
        text.index++;
        continue;
      }
      const width = text.isAtWideCharacter ? 2 : 1;
      if (x + width > cols) break;
      this.insertBlanks(x, width);
      this.erase(cols);
      this.writeCharacter(x, cell & (MARK - 1), width);
      text.index += width;
      x += width;
    }
    return x;
  }

  /** Writes one character of any width, such as a tab. */
  writeCharacter(x: number, codePoint: number, width: number): void {
    this.prepareWrite(x, x + width);
    this.cells[x] = codePoint;
    for (let index = 1; index < width; index++) this.cells[x + index] = CONTINUATION;
    this.finishWrite(x + width);
  }

  /** Appends a zero-width character to the cell before `x`. Returns false if that cell is blank, missing or full. */
  appendMark(x: number, codePoint: number): boolean {
    const { cells } = this;
    if (x === 0 || x > this.length) return false;
    let baseX = x - 1;
    while (cells[baseX] === CONTINUATION) baseX--;
    const markCount = cells[baseX]! >> MARK_COUNT_SHIFT;
    if (cells[baseX] === BLANK || markCount === MAX_MARK_COUNT) return false;
    if (this.clustersLength + markCount + 2 > this.clusters.length) this.compactClusters();
    const { clusters } = this;
    const cell = cells[baseX]!;
    let start = this.clustersLength;
    if (markCount === 0) clusters[start] = cell;
    else if ((cell & CLUSTER_INDEX_MASK) + markCount + 1 === start) start -= markCount + 1;
    else clusters.set(this.getCodePoints(baseX), start);
    clusters[start + markCount + 1] = codePoint;
    this.clustersLength = start + markCount + 2;
    cells[baseX] = ((markCount + 1) << MARK_COUNT_SHIFT) | start;
    this.cachedText = undefined;
    return true;
  }

  /** Appends the cell `sourceX` of `source`. */
  appendCell(source: Row, sourceX: number): void {
    const [base = BLANK, ...marks] = source.isBlank(sourceX) ? [] : source.getCodePoints(sourceX);
    this.writeCharacter(this.length, base, 1);
    for (const mark of marks) this.appendMark(this.length, mark);
  }

  clear(): void {
    this.length = this.clustersLength = 0;
    this.isWrapped = false;
    this.cachedText = undefined;
  }

  erase(from: number, to: number = this.length): void {
    if (from >= this.length) return;
    this.cachedText = undefined;
    this.blankSplitCharacter(from);
    if (to >= this.length) {
      this.length = from;
      if (from === 0) this.clustersLength = 0;
    } else {
      this.blankSplitCharacter(to);
      this.cells.fill(BLANK, from, to);
    }
  }

  insertBlanks(x: number, count: number): void {
    if (x >= this.length) return;
    this.prepareWrite(x, this.length + count);
    this.cells.copyWithin(x + count, x, this.length).fill(BLANK, x, x + count);
    this.length += count;
  }

  delete(x: number, count: number): void {
    this.erase(x, x + count);
    if (x + count >= this.length) return;
    this.cells.copyWithin(x, x + count, this.length);
    this.length -= count;
  }

  /** Copies cells up to a mark, and returns their count. */
  private copy(text: TextRun, start: number, end: number, x: number): number {
    const { cells } = this;
    const source = text.cells;
    if (end - start >= MIN_NATIVE_COPY_LENGTH && !text.hasMarks) {
      cells.set(text.getCells(start, end), x);
      return end - start;
    }
    const shift = (x - start) | 0;
    let index = start | 0;
    for (; index < end; index = (index + 1) | 0) {
      const cell = source[index]!;
      if (cell >= MARK) break;
      cells[(index + shift) | 0] = cell;
    }
    return index - start;
  }

  /** Like `copy`, but a space over text becomes a blank. */
  private overwrite(source: Int32Array, start: number, end: number, x: number): number {
    const { cells, length } = this;
    const shift = (x - start) | 0;
    let index = start | 0;
    for (; index < end; index = (index + 1) | 0) {
      const cell = source[index]!;
      const target = (index + shift) | 0;
      const previous = cells[target]!;
      if (cell === previous) continue;
      if (cell >= MARK) break;
      cells[target] = cell === SPACE && target < length && previous > BLANK ? BLANK : cell;
    }
    return index - start;
  }

  private getCodePoints(x: number): Int32Array | number[] {
    const cell = this.cells[x]!;
    if (cell <= CLUSTER_INDEX_MASK) return [cell];
    const index = cell & CLUSTER_INDEX_MASK;
    return this.clusters.subarray(index, index + (cell >> MARK_COUNT_SHIFT) + 1);
  }

  private prepareWrite(x: number, capacity: number): void {
    this.cachedText = undefined;
    if (capacity > this.cells.length) this.cells = growArray(this.cells, capacity);
    if (x < this.length) this.blankSplitCharacter(x);
    else for (let index = this.length; index < x; index++) this.cells[index] = BLANK;
  }

  /** Blanks the rest of a wide character or tab whose first cells were overwritten. */
  private finishWrite(endX: number): void {
    if (endX >= this.length) this.length = endX;
    else for (let x = endX; this.isContinuation(x); x++) this.cells[x] = BLANK;
  }

  /** Blanks a wide character or tab that spans the boundary before `x`, since it cannot be split. */
  private blankSplitCharacter(x: number): void {
    if (!this.isContinuation(x)) return;
    let from = x;
    let to = x;
    while (this.isContinuation(from)) from--;
    while (this.isContinuation(to)) to++;
    this.cells.fill(BLANK, from, to);
  }

  /** Drops the overwritten clusters, and leaves space for at least one more of any size. */
  private compactClusters(): void {
    const { cells, clusters: previous } = this;
    let liveLength = 0;
    for (let x = 0; x < this.length; x++) liveLength += Math.max(cells[x]! >> MARK_COUNT_SHIFT, 0) + 1;
    this.clusters = new Int32Array(4 * liveLength + MAX_MARK_COUNT + 1);
    this.clustersLength = 0;
    for (let x = 0; x < this.length; x++) {
      const cell = cells[x]!;
      if (cell <= CLUSTER_INDEX_MASK) continue;
      let index = cell & CLUSTER_INDEX_MASK;
      cells[x] = cell - index + this.clustersLength;
      for (const last = index + (cell >> MARK_COUNT_SHIFT); index <= last; index++)
        this.clusters[this.clustersLength++] = previous[index]!;
    }
  }
}

/** A copy with at least `capacity` elements. It at least doubles, so that growth is rare. */
export function growArray(array: Int32Array, capacity: number): Int32Array<ArrayBuffer> {
  const grown = new Int32Array(Math.max(capacity, 2 * array.length, MIN_CAPACITY));
  grown.set(array);
  return grown;
}
