// What the two kinds of excerpt share: a range of lines (excerpt-lines.ts) and a search (excerpt-matches.ts).

import type { OutputNote } from '../../protocol/output-notes.ts';
import type { Pattern } from '../search/pattern.ts';
import type { ReadTracker } from './read-tracker.ts';
import type { Transcript } from './transcript.ts';
import type { TruncatedLines, TruncateOptions } from './truncate.ts';

/** What earlier excerpts have returned to one reader. */
interface ReaderState {
  /** The lines that an excerpt contained. */
  readonly delivered: ReadTracker;
  /** All lines up to the last that an excerpt contained, omitted ones too. A later excerpt continues after them. */
  readonly reportedLines: ReadTracker;
}

export interface ExcerptOptions extends TruncateOptions {
  /** Lines to exclude. */
  readonly except?: ReadTracker;
  /** Lines are numbered from 1. */
  readonly fromLine?: number;
  readonly pattern?: Pattern;
  /** Long output becomes a digest, instead of being truncated. It has no effect with `pattern`. */
  readonly allowsDigest?: boolean;
  /** The number of lines to include on each side of a match. */
  readonly context?: number;
  /** The line that the result's probe message quotes, which counts as delivered. */
  readonly quotedLine?: number;
  /** The size, as JSON, of the longest text that any `maxBytes` can return. */
  readonly maxEncodedBytes?: number;
  /** Records what the excerpt contains, unless `isDiscarded` returns true for its text. */
  readonly reader?: ReaderState;
  readonly isDiscarded?: (text: string) => boolean;
}

export interface ExcerptSelection {
  text: string;
  matched?: number;
  /** What did not fit in this excerpt. */
  truncationNotes: OutputNote[];
  /** Concerns lines that precede the end of an earlier excerpt. */
  orderNote?: OutputNote;
}

/** Whether some `maxBytes` can return all of `text`. */
export function isRetrievable(
  text: string,
  { maxEncodedBytes = Infinity }: Pick<ExcerptOptions, 'maxEncodedBytes'>,
): boolean {
  return Buffer.byteLength(JSON.stringify(text)) <= maxEncodedBytes;
}

/** One note if the only line of the excerpt is partial, and otherwise none. */
export function getPartialLineNotes(
  transcript: Transcript,
  { lineNumbers, partialLineBytes: byteCount }: TruncatedLines,
  options: ExcerptOptions,
): OutputNote[] {
  if (byteCount === undefined) return [];
  const line = lineNumbers[0]!;
  return [{ code: 'lineTruncated', line, byteCount, isRetrievable: isRetrievable(transcript.getLine(line), options) }];
}
