import { Lines } from '../transcript/lines.ts';
import {
  complementRanges,
  countLines,
  intersectRanges,
  getLineRange,
  filterByRanges,
  type Range,
  subtractRanges,
} from '../transcript/ranges.ts';
import { ReadTracker, type TranscriptPosition } from '../transcript/read-tracker.ts';
import type { Transcript } from '../transcript/transcript.ts';
import { EchoDetector, type EchoedWrite } from './echo-detector.ts';
import type { EchoMode } from './echo-recognizer.ts';
import { findLines } from './find-lines.ts';
import type { Pattern } from './pattern.ts';
import type { WriteLog } from './write-log.ts';

interface OutputMatcherOptions {
  /** Lines to exclude. With `written`, this is `ReadTracker.createAtEnd` from just before the write. */
  readonly except?: ReadTracker;
  readonly fromLine?: number;
  /** Input whose echo is excluded. */
  readonly written?: string;
  /** The echo of the other writes in its log is excluded too. */
  readonly inputArbiter?: { readonly writeLog: WriteLog };
}

export interface OutputMatch {
  readonly text: string;
  /** Unset for a row of a full-screen program. */
  readonly line?: number;
}

const INITIAL_POSITION: TranscriptPosition = {
  revision: 0,
  cursorLine: 1,
  cursorText: '',
  linesAbove: [],
  isBracketedPasteEnabled: false,
};

/** Searches output for a pattern as it arrives. */
export class OutputMatcher {
  private readonly except: ReadTracker;
  /** The lines that are excluded or were already searched. */
  private searched: ReadTracker;
  private readonly write: EchoedWrite | undefined;
  private echoDetector: EchoDetector | undefined;
  private echoMode: EchoMode = 'unknown';
  private searchedRows: string[] = [];

  constructor(
    private readonly transcript: Transcript,
    private readonly pattern: Pattern,
    private readonly options: OutputMatcherOptions = {},
  ) {
    const { except, written } = options;
    this.except = except?.clone() ?? (written === undefined ? new ReadTracker() : ReadTracker.createAtEnd(transcript));
    this.searched = this.except.clone();
    const position = this.except.position ?? INITIAL_POSITION;
    const loggedWrite = options.inputArbiter?.writeLog.findWrite(position);
    if (loggedWrite?.isEchoMissing) this.echoMode = 'never';
    this.write = written === undefined ? undefined : (loggedWrite ?? { position, written });
    this.echoDetector = this.createEchoDetector();
    if (transcript.isFullScreen && (except || written !== undefined))
      this.searchedRows = transcript.getScreenText().split('\n');
  }

  /** The last matching line among those that changed since the previous call. Calls must not overlap. */
  async findNewMatch(): Promise<OutputMatch | undefined> {
    // After the exit, no line editor can echo a second time.
    if (this.transcript.isFinished && this.echoMode === 'unknown') this.setCanonicalMode(true);
    return (await this.searchLines()) ?? (await this.searchScreen());
  }

  /**
   * Reports that the tty is in canonical mode. A line that was excluded as a possible echo may then be a reply, so the
   * next search starts again from the beginning.
   */
  setCanonicalMode(isEchoEnabled: boolean): void {
    const mode = isEchoEnabled ? 'once' : 'never';
    if (!this.echoDetector || mode === this.echoMode || this.echoMode === 'never') return;
    this.echoMode = mode;
    this.echoDetector = this.createEchoDetector();
    this.searched = this.except.clone();
  }

  /** The last match that does not count, because it may be a fragment of an echo. */
  async findAmbiguousMatch(): Promise<Required<OutputMatch> | undefined> {
    const unread = this.except.getUnreadRanges(this.getSpan());
    const ranges = intersectRanges(this.listAmbiguousRanges(unread), unread);
    const { lines, matchedLines } = await findLines(this.transcript, ranges, this.pattern);
    const writeLog = this.options.inputArbiter?.writeLog;
    const line = matchedLines.findLast((matchedLine) => !writeLog?.isBlockLine(lines.at(matchedLine)));
    return line === undefined ? undefined : { text: lines.at(line), line };
  }

  private getSpan(): Range {
    const { firstLine, lineCount } = this.transcript;
    return { from: Math.max(this.options.fromLine ?? 1, firstLine), to: lineCount + 1 };
  }

  private listAmbiguousRanges(unread: Range[]): Range[] {
    return this.options.inputArbiter?.writeLog.listAmbiguousRanges(this.pattern, unread[0]?.from ?? Infinity) ?? [];
  }

  private createEchoDetector(): EchoDetector | undefined {
    return this.write && new EchoDetector(this.transcript, this.write, this.echoMode);
  }

  private async searchLines(): Promise<OutputMatch | undefined> {
    const { transcript } = this;
    const span = this.getSpan();
    const unread = this.searched.getUnreadRanges(span);
    const ambiguous = this.listAmbiguousRanges(unread);
    const changed = subtractRanges(unread, ambiguous);
    if (changed.length === 0) return undefined;
    // A line that was erased and redrawn with the same text is still excluded.
    const ranges = intersectRanges(changed, this.except.getUnreadRanges(span));
    const fromLine = ranges[0]?.from ?? Infinity;
    const remainders =
      this.echoDetector?.getRemainders(Math.min(fromLine, transcript.cursorLine)) ?? new Map<number, string>();
    const writeLog = this.options.inputArbiter?.writeLog;
    writeLog?.collectEchoRemainders(remainders, fromLine, this.except.position);
    const echoLines = filterByRanges(getSortedLineNumbers(remainders), ranges);
    // An apparent partial echo can prove to be output while its text stays the same, so it is searched again.
    const undecided = remainders.has(transcript.cursorLine) ? [getLineRange(transcript.cursorLine)] : [];
    this.searched.markRead(transcript, complementRanges([...undecided, ...ambiguous], span));

    const { lines, matchedLines } = await findLines(transcript, ranges, this.pattern);
    const matchedLine = matchedLines.findLast(
      (line) => !remainders.has(line) && !writeLog?.isLateEcho(this.pattern, line),
    );
    const match = matchedLine === undefined ? undefined : { text: lines.at(matchedLine), line: matchedLine };
    const laterEchoLines = echoLines.filter((line) => line > (matchedLine ?? 0) && remainders.get(line) !== '');
    return (await this.findLastMatch(laterEchoLines.map((line) => ({ text: remainders.get(line)!, line })))) ?? match;
  }

  private async searchScreen(): Promise<OutputMatch | undefined> {
    const previousRows = this.searchedRows;
    this.searchedRows = this.transcript.isFullScreen ? this.transcript.getScreenText().split('\n') : [];
    return this.findLastMatch(
      this.searchedRows.filter((row, index) => row !== previousRows[index]).map((text) => ({ text })),
    );
  }

  private async findLastMatch(candidates: OutputMatch[]): Promise<OutputMatch | undefined> {
    if (candidates.length === 0) return undefined;
    const matchedLine = (await this.pattern.search(Lines.fromStrings(candidates.map(({ text }) => text)))).at(-1);
    return matchedLine === undefined ? undefined : candidates[matchedLine - 1];
  }
}

function getSortedLineNumbers(remainders: Map<number, string>): number[] {
  return [...remainders.keys()].sort((a, b) => a - b);
}

/** Whether there is output besides the echo of `written`. `except` is `ReadTracker.createAtEnd` from before it. */
export function hasOutputAfterEcho(transcript: Transcript, except: ReadTracker, written: string): boolean {
  const position = except.position ?? INITIAL_POSITION;
  if (transcript.isFullScreen) return transcript.revision > position.revision;
  const remainders = new EchoDetector(transcript, { position, written }, 'once').getRemainders();
  const changed = except.getUnreadRanges({ from: 1, to: transcript.lineCount + 1 });
  const echoLines = filterByRanges(getSortedLineNumbers(remainders), changed);
  return (
    countLines(changed) > echoLines.length || echoLines.some((lineNumber) => remainders.get(lineNumber)!.trim() !== '')
  );
}
