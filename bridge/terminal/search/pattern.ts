// A client's regex, which must not stall the bridge. It runs on the event loop under a short timeout, and if that
// expires, again in a worker thread under a longer one.

import type { Lines } from '../transcript/lines.ts';
import {
  countOperators,
  createMultilineSource,
  createPrefilterSource,
  createStepEstimator,
  findRequiredLiteral,
  isBytewiseSafe,
  stripAssertions,
} from './regex-source.ts';
import { callInWorker, callWithTimeout, compilesWithin } from './timeouts.ts';

/** The longest that a search blocks the event loop. */
const INLINE_TIMEOUT_MS = 15;
/** Leaves time to report the error within a second. */
const SEARCH_TIMEOUT_MS = 800;
/**
 * A timeout starts a thread, which is slow on a busy machine. A search of at most this many steps, which take a few
 * milliseconds, therefore gets none.
 */
const MAX_STEPS_WITHOUT_TIMEOUT = 2_000_000;
/** Bounds the worst case of a search for bytes. */
const MAX_LITERAL_LENGTH = 16;
/** Compile time can be exponential in this count. Above it, a trial compilation comes first, which takes 50 ms. */
const MAX_UNCHECKED_OPERATORS = 12;
/** The total for all of V8's variants of the regex. They block the event loop when they are compiled again here. */
const MAX_COMPILE_CPU_MS = 100;

export class PatternTimeoutError extends Error {
  override readonly name = 'PatternTimeoutError';

  constructor(readonly source: string) {
    super(`The regex /${source}/ timed out.`);
  }
}

interface Regexes {
  readonly lineRegex: RegExp;
  /** Searches many lines at once, which is much faster than slicing each line. */
  readonly multilineRegex: RegExp | undefined;
  /** With the `m` flag, `^` and `$` also match at U+2028, so `lineRegex` must confirm such a match. */
  readonly hasAnchor: boolean;
}

export class Pattern {
  /** Whether it may be given UTF-8 bytes that were decoded as Latin-1. */
  readonly isBytewiseSafe: boolean;
  private readonly regexes: Regexes;
  private readonly estimateSteps: (length: number) => number;
  /** Created on first use. Null if the regex has none. */
  private prefilter?: RegExp | null;
  private needsTrialCompile: boolean;

  /** Throws a SyntaxError if `source` is not a JavaScript regex. */
  constructor(
    readonly source: string,
    ignoreCase: boolean,
  ) {
    const flags = ignoreCase ? 'i' : '';
    const lineRegex = new RegExp(source, flags);
    const multilineSource = createMultilineSource(source);
    const multilineRegex = multilineSource ? new RegExp(multilineSource, `${flags}gm`) : undefined;
    this.regexes = { lineRegex, multilineRegex, hasAnchor: /[$^]/.test(source) };
    this.estimateSteps = createStepEstimator(source);
    this.isBytewiseSafe = isBytewiseSafe(source);
    this.needsTrialCompile = countOperators(source) > MAX_UNCHECKED_OPERATORS;
  }

  /** The numbers of the lines that match, each tested alone. Rejects with a PatternTimeoutError. */
  async search(lines: Lines): Promise<number[]> {
    return this.searchInline([lines]) ?? this.searchInBackground(lines);
  }

  /** Returns undefined if the search needs `searchInBackground`. */
  searchInline(blocks: Iterable<Lines>): number[] | undefined {
    if (this.needsTrialCompile) return undefined;
    const matchedLines: number[] = [];
    const searchBlock = (lines: Lines): void => void appendMatchedLines(matchedLines, lines, this.regexes);
    const iterator = Iterator.from(blocks);
    let block = iterator.next().value;
    const deadline = performance.now() + INLINE_TIMEOUT_MS;
    while (block) {
      if (this.estimateSteps(block.text.length) <= MAX_STEPS_WITHOUT_TIMEOUT) searchBlock(block);
      else if (this.mayMatch(block.text)) break;
      block = iterator.next().value;
      if (block && performance.now() > deadline) return undefined;
    }
    if (!block) return matchedLines;
    const searchRemainingBlocks = (): number[] => {
      for (; block; block = iterator.next().value) searchBlock(block);
      return matchedLines;
    };
    return callWithTimeout(searchRemainingBlocks, Math.max(Math.ceil(deadline - performance.now()), 1));
  }

  /** Like `search`, but does not block the event loop. */
  async searchInBackground(lines: Lines): Promise<number[]> {
    if (lines.text === '') return [];
    const { lineRegex, multilineRegex } = this.regexes;
    if (this.needsTrialCompile) {
      const regexes = multilineRegex ? [lineRegex, multilineRegex] : [lineRegex];
      if (!(await compilesWithin(regexes, MAX_COMPILE_CPU_MS, SEARCH_TIMEOUT_MS)))
        throw new PatternTimeoutError(this.source);
      this.needsTrialCompile = false;
      return this.search(lines);
    }
    const matchedLines = await callInWorker(appendMatchedLines, [[], lines, this.regexes], SEARCH_TIMEOUT_MS);
    if (!matchedLines) throw new PatternTimeoutError(this.source);
    return matchedLines;
  }

  /** Returns bytes that each matching line contains, if there are any. */
  findRequiredBytes(): Buffer | undefined {
    const literal = this.regexes.lineRegex.ignoreCase ? undefined : findRequiredLiteral(this.source);
    return literal === undefined ? undefined : Buffer.from(literal.slice(0, MAX_LITERAL_LENGTH));
  }

  /** False if the prefilter, which runs in linear time, excludes a match in `text` and in every part of it. */
  mayMatch(text: string): boolean {
    if (this.prefilter === undefined) {
      const source = stripAssertions(createPrefilterSource(this.source) ?? '');
      this.prefilter = source ? new RegExp(source, this.regexes.lineRegex.flags) : null;
    }
    const { prefilter } = this;
    return !prefilter || text.length * prefilter.source.length > MAX_STEPS_WITHOUT_TIMEOUT || prefilter.test(text);
  }
}

/** It also runs in a worker, which receives only the fields of `lines`: see `callInWorker`. */
function appendMatchedLines(
  matchedLines: number[],
  { from, text, offsets }: Pick<Lines, 'from' | 'text' | 'offsets'>,
  { lineRegex, multilineRegex, hasAnchor }: Regexes,
): number[] {
  const base = offsets[0]!;
  for (let index = 0; index < offsets.length - 1; index++) {
    if (multilineRegex) {
      multilineRegex.lastIndex = offsets[index]! - base;
      if (!multilineRegex.test(text) || multilineRegex.lastIndex === text.length) break;
      for (const matchEnd = multilineRegex.lastIndex + base; offsets[index + 1]! <= matchEnd;) index++;
    }
    if (
      (multilineRegex && !hasAnchor) ||
      lineRegex.test(text.slice(offsets[index]! - base, offsets[index + 1]! - base - 1))
    ) {
      matchedLines.push(from + index);
    }
  }
  return matchedLines;
}
