// Selects the lines of an excerpt that has a pattern: the matches and their context, formatted as by `grep -n`.

import { findLines } from '../search/find-lines.ts';
import type { Pattern } from '../search/pattern.ts';
import { getPartialLineNotes, type ExcerptOptions, type ExcerptSelection } from './excerpt-selection.ts';
import { clipRanges, filterByRanges, groupLineNumbers, mergeRanges, subtractRanges, type Range } from './ranges.ts';
import type { Transcript } from './transcript.ts';
import { truncateLines, type LineFormat } from './truncate.ts';

export async function selectMatches(
  transcript: Transcript,
  ranges: Range[],
  pattern: Pattern,
  options: ExcerptOptions,
): Promise<ExcerptSelection> {
  const { context = 0, keep, maxLines, reader } = options;
  const { lines, matchedLines } = await findLines(transcript, ranges, pattern, context);
  // No more than `maxLines` matches can fit.
  const candidates = keep === 'start' ? matchedLines.slice(0, maxLines) : matchedLines.slice(-maxLines);
  const candidateSet = new Set(candidates);
  const format: LineFormat =
    context === 0
      ? { formatLine: (line) => lines.at(line) }
      : {
          formatLine: (line) => `${line}${candidateSet.has(line) ? ':' : '-'}${lines.at(line)}`,
          formatGap: () => '--',
        };
  const withContext = mergeRanges(candidates.map((line) => ({ from: line - context, to: line + context + 1 })));
  const groups = clipRanges(withContext, lines.from, lines.to);
  let content = truncateLines(groups, format, options);
  // If only context fits, paging makes no progress, because the note names the same match again.
  if (candidates[0] && !content.lineNumbers.some((line) => candidateSet.has(line))) {
    const [from, to] = keep === 'start' ? [candidates[0], Infinity] : [1, candidates.at(-1)! + 1];
    content = truncateLines(clipRanges(groups, from, to), format, options);
  }
  const included = groupLineNumbers(content.lineNumbers);
  const includedMatches = filterByRanges(candidates, included);
  const lastOldMatch = options.except && reader && includedMatches.findLast((line) => line < reader.delivered.lastLine);
  if (!options.isDiscarded?.(content.text)) reader?.delivered.markRead(transcript, included, lines);

  const truncationNotes = getPartialLineNotes(transcript, content, options);
  const matchCount = matchedLines.length - includedMatches.length;
  const [omittedContext] = subtractRanges(groups, included);
  if (matchCount > 0) {
    const side = keep === 'start' ? 'later' : 'earlier';
    const firstLine = matchedLines[side === 'later' ? includedMatches.length : 0]!;
    truncationNotes.push({ code: 'matchesOmitted', side, matchCount, firstLine });
  } else if (omittedContext) {
    truncationNotes.push({ code: 'contextOmitted', firstLine: omittedContext.from });
  }
  return {
    text: content.text,
    matched: matchedLines.length,
    truncationNotes,
    orderNote: lastOldMatch ? { code: 'matchesOutOfOrder', lastLine: lastOldMatch } : undefined,
  };
}
