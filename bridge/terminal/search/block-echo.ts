// Finds the lines in which the echo of a long write cannot be distinguished from output.
//
// The kernel echoes such a write in blocks, and the program replies to the first lines meanwhile. A block can end at any
// character, and Linux drops echo while the output queue is full. No rule separates such fragments from a reply, so
// the lines count as output only if every written line has an intact echo among them.

import { complementRanges, groupLineNumbers, type Range } from '../transcript/ranges.ts';
import type { Transcript } from '../transcript/transcript.ts';
import { findLeadingText, isBetweenPrompts } from './echo-text.ts';
import { splitWrittenLines } from './written-lines.ts';

export class BlockEcho {
  private nextLine: number;
  private maxEndLine = Infinity;
  private cachedEchoes?: { list: string[]; set: Set<string> };
  /** The intact echoes of the first written lines, in order. */
  private readonly echoLines: number[] = [];
  /** One of them has other text too, so it may be a reply that quotes the line. */
  private hasDecoratedEcho = false;
  /** How often the text of the last written line has yet to occur. */
  private remainingLastCount?: number;
  /** The lines that repeat a written line. Such a copy can replace a split echo in the count. */
  private readonly copyLines: number[] = [];

  /** `span` has the lines of the echo. If its end is Infinity, the echo of the last written line ends it. */
  constructor(
    private readonly transcript: Transcript,
    readonly written: string,
    public span: Range,
  ) {
    this.nextLine = span.from;
  }

  /** The lines that may contain echo. The result can shrink as output arrives. */
  getEchoRanges(): Range[] {
    this.scanLines();
    this.span = { from: this.span.from, to: Math.min(this.span.to, this.maxEndLine) };
    const { echoLines, copyLines, span } = this;
    if (echoLines.length < this.echoes.list.length || (copyLines.length > 0 && this.hasDecoratedEcho)) return [span];
    return copyLines.length > 0 ? complementRanges(groupLineNumbers(copyLines), span) : groupLineNumbers(echoLines);
  }

  /** Ends `span` before `line` at the latest. */
  limitEnd(line: number): void {
    this.maxEndLine = Math.min(this.maxEndLine, line);
  }

  isWrittenLine(text: string): boolean {
    return this.echoes.set.has(text.trim());
  }

  /** Computed on first use, which most writes never have. Ctrl-D has no echo. */
  private get echoes(): NonNullable<typeof this.cachedEchoes> {
    if (this.cachedEchoes) return this.cachedEchoes;
    const list = splitWrittenLines(this.written.replaceAll('\x04', '')).flatMap(({ echo }) => echo || []);
    return (this.cachedEchoes = { list, set: new Set(list) });
  }

  private scanLines(): void {
    const { transcript } = this;
    const to = Math.min(this.span.to, this.maxEndLine, transcript.cursorLine);
    if (this.nextLine >= to) return;
    const { list } = this.echoes;
    const lastEcho = list.at(-1) ?? '';
    this.remainingLastCount ??= list.filter((echo) => echo.endsWith(lastEcho)).length;
    const lines = transcript.getLines({ from: this.nextLine, to });
    for (this.nextLine = lines.from; this.nextLine < Math.min(lines.to, this.span.to); this.nextLine++) {
      const text = lines.at(this.nextLine);
      const expected = list[this.echoLines.length];
      if (expected !== undefined && containsEcho(text, expected)) {
        this.echoLines.push(this.nextLine);
        this.hasDecoratedEcho ||= text.trim() !== expected;
      } else if (this.isWrittenLine(text)) this.copyLines.push(this.nextLine);
      if (this.span.to === Infinity && containsEcho(text, lastEcho) && --this.remainingLastCount === 0)
        this.span = { from: this.span.from, to: this.nextLine + 1 };
    }
  }
}

/** A line editor echoes the lines that arrive after it has started. */
function containsEcho(text: string, echo: string): boolean {
  return findLeadingText(echo, text) !== undefined || isBetweenPrompts(echo, text);
}
