// Writes tokens to the Screen, or to its backlog while a log is printed.

import type { ControlSequence } from '../control-sequence.ts';
import { EscapeTokenizer, type TokenizerInput, type TokenVisitor } from '../escape-tokenizer.ts';
import type { Size } from '../queries.ts';
import { TextRun } from '../text-run.ts';
import { ScreenBacklog } from './backlog.ts';
import type { Modes } from './modes.ts';
import { Screen } from './screen.ts';
import { applySequence } from './sequences.ts';
import { RESET_PANE, serializeScreen } from './serializer.ts';

export class ScreenWriter {
  /** These are current, because nothing in the backlog changes them. */
  readonly modes: Modes;
  private readonly screen: Screen;
  private readonly backlog: ScreenBacklog;
  private backlogReader?: BacklogReader;

  constructor(size: Size) {
    const screen = (this.screen = new Screen(size));
    this.modes = screen.modes;
    this.backlog = new ScreenBacklog(screen, (bytes) => (this.backlogReader ??= new BacklogReader(screen)).read(bytes));
  }

  /** The screen after all output so far. */
  getScreen(): Screen {
    this.backlog.flush();
    return this.screen;
  }

  /** The sequences that bring a pane of the current size from any state to the current one. */
  serialize(): string {
    return RESET_PANE + (this.backlog.replayableText ?? serializeScreen(this.getScreen()));
  }

  resize(size: Size): void {
    (this.backlog.hasAllOutput ? this.screen : this.getScreen()).resize(size);
  }

  finish(): void {
    this.backlog.shrink();
  }

  deferLines(bytes: Buffer, start: number, end: number): void {
    this.backlog.appendLines(bytes, start, end);
  }

  /** Returns false if the caller must `print` the text instead. */
  deferText(bytes: Buffer, start: number, end: number): boolean {
    if (!this.backlog.isActive) return false;
    this.backlog.appendFragment(bytes, start, end);
    return true;
  }

  print(text: TextRun, start: number): void {
    text.index = start;
    this.screen.print(text);
  }

  writeControl(character: string, bytes: Buffer, offset: number): void {
    // SO and SI select a character set.
    if (character === '\x0e' || character === '\x0f') this.backlog.flush();
    if (!this.deferText(bytes, offset, offset + 1)) this.screen.handleControl(character);
  }

  writeStyle(sequence: ControlSequence, bytes: Buffer, start: number, end: number): void {
    if (!this.deferText(bytes, start, end)) this.screen.style.apply(sequence);
  }

  writeSequence(sequence: ControlSequence, bytes: Buffer, start: number, end: number): void {
    if (this.backlog.isActive) {
      const { isPlainCsi, finalByte, intermediates } = sequence;
      // `tput sgr0` also selects the default character set.
      const isNoOp = finalByte === 'B' && intermediates === '(' && this.modes.charsets === 0;
      if (isNoOp || (isPlainCsi && finalByte === 'K')) return this.backlog.appendFragment(bytes, start, end);
    }
    applySequence(this.getScreen(), sequence);
  }
}

/** Applies the contents of the backlog, which are complete tokens. */
class BacklogReader implements TokenVisitor {
  private readonly tokenizer = new EscapeTokenizer();
  private readonly text = new TextRun();

  constructor(private readonly screen: Screen) {}

  read(bytes: Buffer): void {
    this.tokenizer.tokenizeComplete(bytes, this);
  }

  visitText({ bytes, view }: TokenizerInput, start: number): number {
    const { screen, text } = this;
    text.clear();
    const end = text.decode(view, start, bytes.length);
    if (end > start) screen.print(text);
    else screen.handleControl(String.fromCharCode(bytes[start]!));
    return Math.max(end, start + 1);
  }

  visitControlSequence(sequence: ControlSequence): void {
    if (sequence.finalByte === 'm') this.screen.style.apply(sequence);
    else applySequence(this.screen, sequence);
  }

  visitString(): void {}
}
