import type { LineAccess, Lines } from '../transcript/lines.ts';
import { countLines, filterByRanges, type Range } from '../transcript/ranges.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { Pattern } from './pattern.ts';

/** A string of this many lines fits in the CPU cache. Creating blocks is five times faster than one large string. */
const BLOCK_LINES = 1024;
/** Skipping fewer lines saves less than a block costs. */
const MIN_SKIPPED_LINES = 64;

interface SearchResult {
  /** The text as it was searched. It may be a view of the transcript, so read it before the next `await`. */
  readonly lines: LineAccess;
  /** The numbers of the matching lines, ascending. */
  readonly matchedLines: number[];
}

/** Searches `ranges` in one pass. `contextLineCount` more lines on each side are readable, but never match. */
export async function findLines(
  transcript: Transcript,
  ranges: readonly Range[],
  pattern: Pattern,
  contextLineCount = 0,
): Promise<SearchResult> {
  const from = ranges[0]?.from ?? 1;
  const to = ranges.at(-1)?.to ?? 1;
  const span = {
    from: Math.max(from - contextLineCount, transcript.firstLine),
    to: Math.min(to + contextLineCount, transcript.lineCount + 1),
  };
  const matchedLines = pattern.searchInline(iterateBlocks(transcript, ranges, pattern));
  if (matchedLines) return { lines: createLiveView(transcript, span), matchedLines };
  // Output can arrive during a background search, so it gets a copy.
  const lines = transcript.getLines(span);
  return { lines, matchedLines: filterByRanges(await pattern.searchInBackground(lines), ranges) };
}

/** Skips the lines that lack the pattern's literal. Blocks grow while that skips little, as it costs a call each. */
function* iterateBlocks(transcript: Transcript, ranges: readonly Range[], pattern: Pattern): Iterable<Lines> {
  const encoding = pattern.isBytewiseSafe ? 'latin1' : 'utf8';
  const literal = countLines(ranges) > BLOCK_LINES ? pattern.findRequiredBytes() : undefined;
  let blockLines = literal ? 1 : BLOCK_LINES;
  for (const { from: rangeStart, to } of ranges) {
    for (let from = Math.max(rangeStart, transcript.firstLine); from < to; from += blockLines) {
      if (literal) {
        const skippedCount = transcript.skipLinesWithout(literal, { from, to }) - from;
        blockLines = skippedCount < MIN_SKIPPED_LINES ? Math.min(blockLines * 2, BLOCK_LINES) : 1;
        from += skippedCount;
      }
      yield transcript.getLines({ from, to: Math.min(from + blockLines, to) }, encoding);
    }
  }
}

function createLiveView(transcript: Transcript, span: Range): LineAccess {
  return {
    ...span,
    revision: transcript.revision,
    at: (lineNumber) => transcript.getLine(lineNumber),
    slice: (range) => transcript.getText(range),
  };
}
