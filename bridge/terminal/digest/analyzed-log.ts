// Finds the errors, the runs of similar lines and the unusual lines of a log. Lines are addressed by index.

import { createDataView } from '../transcript/utf8.ts';
import {
  classifyError,
  getErrorKey,
  isUnrelatedMessage,
  MAX_EXAMINED_LENGTH,
  type ErrorConfidence,
} from './error-lines.ts';
import { findKeyword } from './keyword-scanner.ts';
import { LINES_AFTER_ERROR, LINES_BEFORE_ERROR } from './line-archive.ts';
import type { LineBlock } from './line-block.ts';
import { getLineShape } from './line-shape.ts';
import type { LogLines } from './log-lines.ts';

const MIN_RUN_LENGTH = 5;
/** A shape that occurs more often is routine output. */
const MAX_UNUSUAL_COUNT = 3;
const MAX_STACK_FRAMES = 3;
/** One scan for keywords covers many short lines, or the start of a long one, of which no more is examined. */
const MAX_SCAN_BYTES = 4 * MAX_EXAMINED_LENGTH;
const STACK_FRAME = /^\W*(?:\w+ \w+ +)?at \S/;

export interface DistinctError {
  readonly index: number;
  readonly confidence: ErrorConfidence;
  /** How many distinct errors with the same shape precede it. */
  readonly variant: number;
  /** The indexes of all its occurrences. */
  readonly occurrences: number[];
}

export class AnalyzedLog {
  /** Explicit errors come first. */
  readonly errors: DistinctError[];
  private readonly shapes: Int32Array;
  private readonly shapeCounts = new Map<number, number>();
  /** For each line, the index at which its run of consecutive similar lines starts. */
  private readonly runStarts: Int32Array;

  /** Errors from `latestRunLine` on precede older ones, which a watcher's latest run may have outdated. */
  constructor(
    readonly lines: LogLines,
    latestRunLine: number,
  ) {
    this.shapes = new Int32Array(lines.count);
    this.runStarts = new Int32Array(lines.count);
    const confidences = new Map<number, ErrorConfidence>();
    let startIndex = 0;
    for (const block of lines.blocks) {
      this.analyzeBlock(block, startIndex, confidences);
      startIndex += block.offsets.length - 1;
    }
    this.countShapes();
    const getRank = ([index, confidence]: [number, ErrorConfidence]): number =>
      (lines.getNumber(index)! >= latestRunLine ? 0 : 2) + Number(confidence === 'probable');
    const indexesByRank = Map.groupBy(confidences, getRank);
    const indexes = [0, 1, 2, 3].flatMap((rank) => indexesByRank.get(rank)?.map(([index]) => index) ?? []);
    this.errors = this.groupErrors(indexes, confidences);
  }

  /** Whether no line between these two is missing from the log. */
  isContiguous(first: number, last: number): boolean {
    const [firstNumber, lastNumber] = [this.lines.getNumber(first), this.lines.getNumber(last)];
    return firstNumber !== undefined && lastNumber !== undefined && lastNumber - firstNumber === last - first;
  }

  /** Up to `maxCount` lines that are neither blank nor foldable, from the start or from the end, in that direction. */
  findUnfolded(maxCount: number, step: 1 | -1): number[] {
    const indexes: number[] = [];
    const { count } = this.lines;
    for (
      let index = step === 1 ? 0 : count - 1;
      index >= 0 && index < count && indexes.length < maxCount;
      index += step
    )
      if (!this.isFoldable(index) && !this.isBlank(index)) indexes.push(index);
    return indexes;
  }

  /** The first `maxCount` lines whose shape is rare. */
  findUnusual(maxCount: number): number[] {
    const indexes: number[] = [];
    const { shapes } = this;
    for (let index = 0, isRare = false; index < shapes.length && indexes.length < maxCount; index++) {
      if (index === 0 || shapes[index] !== shapes[index - 1])
        isRare = !this.isBlank(index) && this.getShapeCount(index) <= MAX_UNUSUAL_COUNT;
      if (isRare) indexes.push(index);
    }
    return indexes;
  }

  isSameRun(first: number, last: number): boolean {
    return this.runStarts[first] !== undefined && this.runStarts[first] === this.runStarts[last];
  }

  /** Whether the line is in a long run, and neither its first nor its last line. */
  isFoldable(index: number): boolean {
    const start = this.runStarts[index]!;
    return index > start && this.isSameRun(index, index + 1) && this.isSameRun(start, start + MIN_RUN_LENGTH - 1);
  }

  isBlank(index: number): boolean {
    return this.shapes[index] === 0;
  }

  /** The lines that belong to the error at `errorIndex`, nearest first. */
  getContext(errorIndex: number): number[] {
    const context = [
      ...this.extendContext(errorIndex, 1, LINES_AFTER_ERROR),
      ...this.extendContext(errorIndex, -1, LINES_BEFORE_ERROR),
    ];
    // A message usually continues below its first line.
    const getDistance = (index: number): number => (index > errorIndex ? index - errorIndex : 2 * (errorIndex - index));
    return context.sort((a, b) => getDistance(a) - getDistance(b));
  }

  private analyzeBlock(
    { bytes, offsets }: LineBlock,
    startIndex: number,
    confidences: Map<number, ErrorConfidence>,
  ): void {
    const { shapes, runStarts } = this;
    const view = createDataView(bytes);
    const lineCount = offsets.length - 1;
    const blockEnd = offsets[lineCount]!;
    let keywordOffset = -1;
    let scanEnd = -1;
    for (let line = 0, index = startIndex; line < lineCount; line++, index++) {
      const start = offsets[line]!;
      const end = offsets[line + 1]!;
      if (keywordOffset < start - 1 || (keywordOffset === scanEnd && scanEnd < end)) {
        scanEnd = Math.min(start + MAX_SCAN_BYTES, blockEnd);
        keywordOffset = findKeyword(view, Math.max(start - 1, 0), scanEnd);
      }
      // The scanner needs the bytes around a line, which the first and the last one may lack.
      const isCandidate = keywordOffset < Math.min(end - 1, scanEnd) || line === 0 || line === lineCount - 1;
      const confidence = isCandidate ? classifyError(this.lines.getStart(index)) : undefined;
      if (confidence) confidences.set(index, confidence);
      // An error is never similar to a line that is none.
      shapes[index] = getLineShape(view, start, end) ^ (confidence ? 1 : 0);
      const continuesRun = (line > 0 || this.isContiguous(index - 1, index)) && shapes[index - 1] === shapes[index];
      runStarts[index] = continuesRun ? runStarts[index - 1]! : index;
    }
  }

  private countShapes(): void {
    const { shapes, shapeCounts, runStarts } = this;
    for (let end = shapes.length; end > 0; end = runStarts[end - 1]!) {
      const shape = shapes[end - 1]!;
      shapeCounts.set(shape, (shapeCounts.get(shape) ?? 0) + end - runStarts[end - 1]!);
    }
  }

  private extendContext(errorIndex: number, step: 1 | -1, maxLineCount: number): number[] {
    const context: number[] = [];
    const errorIndent = this.getIndent(errorIndex);
    const maxShapeCount = this.getShapeCount(errorIndex) + MAX_UNUSUAL_COUNT;
    let frameCount = 0;
    for (let distance = 1; distance <= maxLineCount; distance++) {
      const index = errorIndex + distance * step;
      if (!this.isContiguous(errorIndex, index)) break;
      if (this.isBlank(index)) continue;
      const text = this.lines.getStart(index);
      const isContinuation = step === 1 && (this.getIndent(index) > errorIndent || /^\d+ /.test(text));
      const isRoutine = this.getShapeCount(index) > maxShapeCount;
      if (isUnrelatedMessage(text) || (isRoutine && (!isContinuation || this.isFoldable(index)))) break;
      if (!STACK_FRAME.test(text.slice(0, 40)) || ++frameCount <= MAX_STACK_FRAMES) context.push(index);
    }
    return context;
  }

  private groupErrors(indexes: number[], confidences: ReadonlyMap<number, ErrorConfidence>): DistinctError[] {
    const variantCounts = new Map<number, number>();
    const groups = Map.groupBy(indexes, (index) => getErrorKey(this.lines.getStart(index)));
    return Array.from(groups.values(), (occurrences) => {
      const index = occurrences[0]!;
      const variant = variantCounts.get(this.shapes[index]!) ?? 0;
      variantCounts.set(this.shapes[index]!, variant + 1);
      return { index, confidence: confidences.get(index)!, variant, occurrences };
    });
  }

  private getShapeCount(index: number): number {
    return this.shapeCounts.get(this.shapes[index]!)!;
  }

  private getIndent(index: number): number {
    return this.lines.getStart(index).search(/\S/);
  }
}
