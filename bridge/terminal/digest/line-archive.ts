// The dropped lines that a digest still needs: the first ones, and errors with their context.

import { createDataView } from '../transcript/utf8.ts';
import { classifyError, type ErrorConfidence } from './error-lines.ts';
import { findKeyword } from './keyword-scanner.ts';
import { decodeLine, type LineBlock, type NumberedLine } from './line-block.ts';
import { getLineShape } from './line-shape.ts';

const FIRST_LINE_COUNT = 10;
export const LINES_BEFORE_ERROR = 4;
export const LINES_AFTER_ERROR = 12;
const MAX_ERRORS = 64;
/** These bound the work for a block that consists of errors. */
const MAX_BLOCK_ERRORS = MAX_ERRORS / 2;
const MAX_BLOCK_ERRORS_PER_SHAPE = 3;
/** A phrase that recurs in a block, such as `with 0 errors`, is classified only this often. */
const MAX_PHRASE_COUNT = 32;
const PHRASE_BYTES_BEFORE = 3;
const PHRASE_BYTES_AFTER = 16;
const LF = 0x0a;

interface ArchivedError {
  readonly number: number;
  readonly shape: number;
  readonly confidence: ErrorConfidence;
  /** The error and its context, which may continue in the next block. */
  readonly lines: NumberedLine[];
}

export class LineArchive {
  /** The first line of the next block. */
  end = 1;
  private readonly firstLines: NumberedLine[] = [];
  private readonly errors: ArchivedError[] = [];
  /** The context for an error at the start of the next block. */
  private lastLines: NumberedLine[] = [];

  /** `block` starts at line `end`. Keeps no reference to it. */
  addBlock(block: LineBlock): void {
    this.end = block.firstLine + block.offsets.length - 1;
    this.firstLines.push(...copyLines(block, 1, FIRST_LINE_COUNT + 1));
    for (const { number, lines } of this.errors)
      lines.push(...copyLines(block, number, number + LINES_AFTER_ERROR + 1));
    for (const error of findErrors(block)) {
      const from = error.number - LINES_BEFORE_ERROR;
      const earlierLines = this.lastLines.filter(({ number }) => number >= from);
      const lines = [...earlierLines, ...copyLines(block, from, error.number + LINES_AFTER_ERROR + 1)];
      if (this.errors.push({ ...error, lines }) > MAX_ERRORS) this.errors.splice(this.findEvictionIndex(), 1);
    }
    const lastLines = copyLines(block, this.end - LINES_BEFORE_ERROR, this.end);
    this.lastLines = [...this.lastLines, ...lastLines].slice(-LINES_BEFORE_ERROR);
  }

  /** In ascending order. */
  getLines(): NumberedLine[] {
    const lines = [...this.firstLines, ...this.errors.flatMap((error) => error.lines)];
    return [...new Map(lines.map((line) => [line.number, line])).values()].sort((a, b) => a.number - b.number);
  }

  /** A repetition, else a probable error, else the middle one, so that the first and the latest errors remain. */
  private findEvictionIndex(): number {
    const shapes = this.errors.map(({ shape }) => shape);
    const repetitionIndex = shapes.findIndex((shape, index) => shapes.indexOf(shape) < index);
    if (repetitionIndex >= 0) return repetitionIndex;
    const probableIndex = this.errors.findIndex(({ confidence }) => confidence === 'probable');
    return probableIndex >= 0 ? probableIndex : MAX_ERRORS / 2;
  }
}

function findErrors(block: LineBlock): Omit<ArchivedError, 'lines'>[] {
  const { bytes, offsets, firstLine } = block;
  const view = createDataView(bytes);
  // The last newline belongs to a keyword of the next block's first line, if to any.
  const end = offsets.at(-1)! - 1;
  const errors: Omit<ArchivedError, 'lines'>[] = [];
  const counts = { explicit: 0, probable: 0 };
  const phraseCounts = new Map<number, number>();
  let index = 0;
  for (let offset = findKeyword(view, offsets[0]!, end); offset < end; offset = findKeyword(view, offset + 1, end)) {
    const phraseHash = hashPhrase(bytes, offset, end);
    const phraseCount = phraseCounts.get(phraseHash) ?? 0;
    if (phraseCount >= MAX_PHRASE_COUNT) continue;
    phraseCounts.set(phraseHash, phraseCount + 1);
    while (offsets[index + 1]! <= offset + 1) index++;
    // The scan continues at this line's newline.
    offset = Math.max(offset, offsets[index + 1]! - 2);
    const { number, text } = decodeLine(block, firstLine + index);
    const confidence = classifyError(text);
    if (!confidence || counts[confidence] >= MAX_BLOCK_ERRORS) continue;
    const shape = getLineShape(view, offsets[index]!, offsets[index + 1]!);
    if (errors.filter((error) => error.shape === shape).length >= MAX_BLOCK_ERRORS_PER_SHAPE) continue;
    errors.push({ number, shape, confidence });
    if (++counts[confidence] === MAX_BLOCK_ERRORS && confidence === 'explicit') break;
  }
  return errors;
}

/** Hashes the keyword at `keywordOffset` with the text around it on its line, except for digits. */
function hashPhrase(bytes: Buffer, keywordOffset: number, end: number): number {
  const phraseEnd = Math.min(keywordOffset + PHRASE_BYTES_AFTER, end);
  let hash = 0;
  for (let offset = Math.max(keywordOffset - PHRASE_BYTES_BEFORE, 0); offset < phraseEnd; offset++) {
    const byte = bytes[offset]!;
    if (byte === LF && offset > keywordOffset) break;
    if (byte < 0x30 || byte > 0x39) hash = (Math.imul(hash, 31) + byte) & 0x3fffffff;
  }
  return hash;
}

/** Those lines from `from` up to `to` that are in `block`. */
function copyLines(block: LineBlock, from: number, to: number): NumberedLine[] {
  const first = Math.max(from, block.firstLine);
  const length = Math.max(Math.min(to, block.firstLine + block.offsets.length - 1) - first, 0);
  return Array.from({ length }, (_, index) => decodeLine(block, first + index));
}
