// Selects the lines of an excerpt that has no pattern.

import { needsDigest, selectDigest } from './excerpt-digest.ts';
import { getPartialLineNotes, type ExcerptOptions, type ExcerptSelection } from './excerpt-selection.ts';
import {
  clipRanges,
  countLines,
  getLineRange,
  groupLineNumbers,
  intersectRanges,
  mergeRanges,
  subtractRanges,
  type Range,
} from './ranges.ts';
import type { Transcript } from './transcript.ts';
import { truncateLines, type TruncatedLines } from './truncate.ts';

export function selectLines(transcript: Transcript, requested: Range[], options: ExcerptOptions): ExcerptSelection {
  const { reader, except, fromLine, quotedLine } = options;
  const retained = { from: transcript.firstLine, to: transcript.lineCount + 1 };
  const quoted = intersectRanges(quotedLine === undefined ? [] : [getLineRange(quotedLine)], [retained]);
  let ranges = intersectRanges(requested, [retained]);
  let backlog: Range[] = [];
  if (reader && except && fromLine === undefined) {
    // The excerpt continues where the previous one ended, even if a write requested only the lines after it.
    const undelivered = reader.delivered.getUnreadRanges(retained);
    const unreported = intersectRanges(undelivered, reader.reportedLines.getUnreadRanges(retained));
    backlog = subtractRanges(intersectRanges(ranges, undelivered), mergeRanges([...unreported, ...quoted]));
    ranges = mergeRanges([...subtractRanges(ranges, backlog), ...unreported]);
  }
  const dropped = clipRanges(requested, 1, retained.from);
  // Dropped lines that an earlier excerpt has covered are not digested again.
  const unreportedDropped =
    reader && except ? dropped.flatMap((range) => reader.reportedLines.getUnreadRanges(range)) : dropped;
  const covered = mergeRanges([...unreportedDropped, ...ranges]);
  const digest = needsDigest(transcript, covered, options) ? selectDigest(transcript, covered, options) : undefined;
  const content: TruncatedLines =
    digest ?? truncateLines(ranges, { formatLine: (line) => transcript.getLine(line), formatGap }, options);
  const included = groupLineNumbers(content.lineNumbers);
  const omitted = subtractRanges(ranges, included);

  if (reader && !options.isDiscarded?.(content.text)) {
    // A partial line counts only if `fromLine` named it, since no excerpt may be able to contain all of it.
    const isDelivered = content.partialLineBytes === undefined || content.lineNumbers[0] === fromLine;
    // A dropped line counts as delivered, so that it is reported once.
    reader.delivered.markRead(transcript, [...dropped, ...quoted, ...(isDelivered ? included : [])]);
    reader.reportedLines.markRead(transcript, [{ from: 1, to: (digest ? ranges : included).at(-1)?.to ?? 1 }]);
  }
  const truncationNotes = getPartialLineNotes(transcript, content, options);
  if (digest) truncationNotes.push(digest.note);
  else if (omitted[0])
    truncationNotes.push({ code: 'linesOmitted', firstLine: omitted[0].from, lastLine: omitted.at(-1)!.to - 1 });
  return {
    text: content.text,
    truncationNotes,
    orderNote: backlog[0] && { code: 'unreadBacklog', lineCount: countLines(backlog), firstLine: backlog[0].from },
  };
}

function formatGap({ from, to }: Range): string {
  return to - from === 1 ? `[line ${from} omitted]` : `[lines ${from}-${to - 1} omitted]`;
}
