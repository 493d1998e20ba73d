// A terminal's recent writes, so that a later probe can distinguish their echo from output.
import { clipRanges, type Range } from '../transcript/ranges.ts';
import { ReadTracker, type TranscriptPosition } from '../transcript/read-tracker.ts';
import type { Transcript } from '../transcript/transcript.ts';
import { BlockEcho } from './block-echo.ts';
import { type Delivery, EchoDetector, type EchoedWrite, isDeliveredToEditor } from './echo-detector.ts';
import { LateEchoFinder } from './late-echo.ts';
import type { Pattern } from './pattern.ts';

/** The echo of an older write is searched like any output. */
const MAX_WRITES = 64;

interface LoggedWrite extends EchoedWrite {
  delivery?: Delivery;
  sentUntilLine?: number;
  /** The program has read the text without displaying it. */
  isEchoMissing: boolean;
  /** Computed on first use. */
  lateEchoFinder?: LateEchoFinder;
  /** For the latest pattern, because a probe asks at each output. */
  prefilter?: { pattern: Pattern; mayMatch: boolean };
  /** The last line that can contain its echo. */
  lastLine: number;
  blockEcho?: BlockEcho;
  /** By `delivery`, which can change while the write is in progress. */
  readonly echoDetectors: Map<Delivery | undefined, EchoDetector>;
}

export class WriteLog {
  private readonly writes: LoggedWrite[] = [];

  constructor(private readonly transcript: Transcript) {}

  /** `isAwaitingInput` is whether the program has read all earlier writes. */
  recordWrite(position: TranscriptPosition, written: string, isAwaitingInput: boolean): LoggedWrite {
    for (const write of isAwaitingInput ? this.writes : []) {
      if (write.position.cursorLine < position.cursorLine)
        write.lastLine = Math.min(write.lastLine, position.cursorLine - 1);
    }
    const write = { position, written, isEchoMissing: false, lastLine: Infinity, echoDetectors: new Map() };
    if (this.writes.push(write) > MAX_WRITES) this.writes.shift();
    return write;
  }

  /** Call it before `text`, the rest of `write`, is sent at once. */
  recordBlocks(write: LoggedWrite, text: string): void {
    write.delivery = 'inBlocks';
    write.blockEcho = new BlockEcho(this.transcript, text, { from: this.transcript.cursorLine, to: Infinity });
  }

  /** Call it once all but `lastLine` has been echoed. That line is logged separately, so a split echo cannot hide it. */
  recordBlocksEnd(write: LoggedWrite, lastLine: string): void {
    const { transcript } = this;
    const { written, span } = write.blockEcho!;
    const echoedText = written.slice(0, -lastLine.length);
    write.blockEcho = new BlockEcho(transcript, echoedText, { from: span.from, to: transcript.cursorLine });
    this.recordWrite(ReadTracker.createAtEnd(transcript).position!, lastLine, false);
  }

  /** Call it when all input has been echoed. An echo whose end was never found then hides no later reply. */
  recordEchoComplete(): void {
    for (const { blockEcho } of this.writes) blockEcho?.limitEnd(this.transcript.cursorLine);
  }

  get hasBlocks(): boolean {
    return this.writes.some(({ blockEcho }) => blockEcho);
  }

  findWrite(position: TranscriptPosition): LoggedWrite | undefined {
    return this.writes.findLast((write) => write.position === position);
  }

  /** The lines from `fromLine` on in which `pattern` could match a fragment of an echo. */
  listAmbiguousRanges(pattern: Pattern, fromLine: number): Range[] {
    return this.writes.flatMap((write) => {
      const { blockEcho, lastLine } = write;
      if (!blockEcho || Math.min(blockEcho.span.to, lastLine + 1) <= fromLine) return [];
      return mayMatchWrite(pattern, write) ? clipRanges(blockEcho.getEchoRanges(), fromLine, lastLine + 1) : [];
    });
  }

  /** Whether `line`, which `pattern` matches, is an echo that `collectEchoRemainders` may have missed. */
  isLateEcho(pattern: Pattern, line: number): boolean {
    return this.writes.some((write) => {
      const { position, lastLine, written } = write;
      if (
        isDeliveredToEditor(write) ||
        line <= position.cursorLine ||
        line > lastLine ||
        !mayMatchWrite(pattern, write)
      )
        return false;
      return (write.lateEchoFinder ??= new LateEchoFinder(this.transcript, position, written)).isEcho(line);
    });
  }

  /** Whether `text` is a whole line of a write that was delivered in blocks. */
  isBlockLine(text: string): boolean {
    return this.writes.some(({ blockEcho }) => blockEcho?.isWrittenLine(text));
  }

  /**
   * Merges into `remainders` those of the writes whose echo can reach `fromLine`, except the write at
   * `currentPosition`. See `EchoDetector.getRemainders`.
   */
  collectEchoRemainders(remainders: Map<number, string>, fromLine: number, currentPosition?: TranscriptPosition): void {
    for (const write of this.writes) {
      if (write.position === currentPosition || write.lastLine < fromLine) continue;
      const mode = write.isEchoMissing ? 'never' : 'once';
      const echoDetector = write.echoDetectors.getOrInsertComputed(
        write.delivery,
        () => new EchoDetector(this.transcript, write, mode, true),
      );
      for (const [line, text] of echoDetector.getRemainders(fromLine, write !== this.writes.at(-1))) {
        if (line <= write.lastLine && text.length < (remainders.get(line)?.length ?? Infinity))
          remainders.set(line, text);
      }
    }
  }
}

function mayMatchWrite(pattern: Pattern, write: LoggedWrite): boolean {
  if (write.prefilter?.pattern !== pattern) write.prefilter = { pattern, mayMatch: pattern.mayMatch(write.written) };
  return write.prefilter.mayMatch;
}
