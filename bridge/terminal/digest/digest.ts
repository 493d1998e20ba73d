// A digest of long output: its start, each distinct error with its context, unusual lines and its end.

import { clipRanges, countLines, type Range } from '../transcript/ranges.ts';
import type { Transcript } from '../transcript/transcript.ts';
import { AnalyzedLog } from './analyzed-log.ts';
import { DigestBuilder } from './digest-builder.ts';
import type { ErrorConfidence } from './error-lines.ts';
import { createLineBlock } from './line-block.ts';
import { LogLines } from './log-lines.ts';

/** As JSON. With its note and the other fields, a result stays within 3 KB. */
export const MAX_DIGEST_BYTES = 2500;
const START_LINE_COUNT = 4;
const END_LINE_COUNT = 12;
/** These last lines are never folded. */
const EXACT_END_LINE_COUNT = 3;
/** Errors that differ only in their values and positions. */
const MAX_VARIANTS = 10;
const MAX_PROBABLE_ERRORS = 8;
/** No more errors than this can fit. */
const MAX_ERRORS = 100;
const NEAR_CONTEXT_LINE_COUNT = 4;
/** A log with more unusual lines is not repetitive, so being unusual means nothing. */
const MAX_UNUSUAL_LINES = 30;

export interface Digest {
  readonly text: string;
  /** The lines that `text` contains whole. */
  readonly lineNumbers: number[];
  /** The retained lines of distinct explicit errors that did not fit. */
  readonly omittedErrorLines: number[];
}

/** `ranges` may include dropped lines. */
export function createDigest(transcript: Transcript, ranges: readonly Range[], maxBytes = MAX_DIGEST_BYTES): Digest {
  const log = new AnalyzedLog(collectLines(transcript, ranges), transcript.firstLineSinceClear);
  const builder = new DigestBuilder(log, maxBytes);
  selectLines(log, builder, transcript.lastScreen);
  const omittedErrorLines = log.errors
    .filter(({ index, confidence }) => confidence === 'explicit' && !builder.has(index))
    .map(({ index }) => log.lines.getNumber(index)!)
    .filter((number) => number >= transcript.firstLine);
  const text = builder.format(ranges, transcript.firstLine);
  return { text, lineNumbers: builder.wholeLineNumbers, omittedErrorLines };
}

/** Whether `ranges` have more than `maxLines` lines or `maxBytes` bytes. */
export function exceedsSize(
  transcript: Transcript,
  ranges: readonly Range[],
  maxLines: number,
  maxBytes: number,
): boolean {
  if (countLines(ranges) > maxLines) return true;
  // The last line has no newline.
  const blocks = ranges.flatMap((range) => transcript.getLineBlocks(range));
  return blocks.reduce((total, { offsets }) => total + offsets.at(-1)! - offsets[0]!, -1) > maxBytes;
}

function collectLines(transcript: Transcript, ranges: readonly Range[]): LogLines {
  const { firstLine } = transcript;
  const droppedRanges = clipRanges(ranges, 1, firstLine);
  const archivedLines = (droppedRanges.length > 0 ? transcript.getArchivedLines() : []).filter(({ number }) =>
    droppedRanges.some(({ from, to }) => from <= number && number < to),
  );
  const retainedBlocks = ranges.flatMap((range) => transcript.getLineBlocks(range));
  return new LogLines([...archivedLines.map(createLineBlock), ...retainedBlocks]);
}

/** Adds lines in the order of their importance. The shares keep one kind of line from displacing the others. */
function selectLines(log: AnalyzedLog, builder: DigestBuilder, lastScreen: Range | undefined): void {
  const { count } = log.lines;
  const getLastIndexes = (maxCount: number): number[] =>
    Array.from({ length: Math.min(maxCount, count) }, (_, distance) => count - 1 - distance);
  const start = log.findUnfolded(START_LINE_COUNT, 1);
  const getErrors = (confidence: ErrorConfidence, isVariant: boolean): number[] =>
    log.errors
      .filter((error) => error.confidence === confidence && error.variant > 0 === isVariant)
      .filter(({ variant }) => variant < MAX_VARIANTS)
      .slice(0, confidence === 'explicit' ? MAX_ERRORS : MAX_PROBABLE_ERRORS)
      .map(({ index }) => index);
  const [explicit, variants, probable] = [
    getErrors('explicit', false),
    getErrors('explicit', true),
    getErrors('probable', false),
  ];
  const primary = explicit.length > 0 ? explicit : probable;
  const getContexts = (errors: number[], lineCount?: number): number[] =>
    errors.filter((index) => builder.has(index)).flatMap((index) => log.getContext(index).slice(0, lineCount));

  builder.addLines(getLastIndexes(1));
  builder.addLines(primary.slice(0, 1));
  builder.addLines(start.slice(0, 1));
  builder.addLines(getLastIndexes(EXACT_END_LINE_COUNT), 0.15);
  builder.addLines(getContexts(primary.slice(0, 1)), 0.25);
  // The cause is usually the first error or, after errors that the program has survived, one of the last.
  builder.addLines(primary.slice(-2), 0.2);
  builder.addLines(primary, 0.45);
  builder.addLines(variants, 0.25);
  builder.addLines(getContexts(primary, NEAR_CONTEXT_LINE_COUNT));
  builder.addLines([...primary, ...variants]);
  builder.addLines(probable, 0.2);
  if (lastScreen) {
    const indexes = getLastIndexes((log.lines.getNumber(count - 1) ?? 0) - lastScreen.from + 1).reverse();
    builder.addLines(indexes.filter((index) => log.lines.getNumber(index)! >= lastScreen.from));
  }
  const unusual = log.findUnusual(builder.lineCount + MAX_UNUSUAL_LINES + 1).filter((index) => !builder.has(index));
  if (unusual.length <= MAX_UNUSUAL_LINES) builder.addLines(unusual, 0.3);
  builder.addLines(getContexts(primary));
  builder.addLines(getContexts(variants, NEAR_CONTEXT_LINE_COUNT), 0.1);
  builder.addLines(start, 0.1);
  const end = log.findUnfolded(END_LINE_COUNT, -1).reverse();
  const repetitionIndex = end.findLastIndex((index) =>
    log.errors.some(({ occurrences }) => occurrences.includes(index, 1)),
  );
  builder.addLines(end.slice(repetitionIndex + 1).reverse(), primary.length > 0 ? 0.1 : 0.4);
}
