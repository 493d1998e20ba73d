// Passes each token of a program's output to the lines and to the screen. Nothing here allocates for a character, a
// colour or a cursor movement. Complete plain lines are copied to the store, and wait in the screen's backlog.

import type { BufferEditor } from './buffer-editor.ts';
import type { ControlSequence } from './control-sequence.ts';
import { ESC, type TokenizerInput, type TokenVisitor } from './escape-tokenizer.ts';
import type { LineStore } from './line-store.ts';
import { isQuery, mayBeQuery } from './queries.ts';
import type { ScreenWriter } from './screen/screen-writer.ts';
import type { SequenceHandler } from './sequence-handler.ts';
import { parseShellMark, type ShellMark } from './shell-marks.ts';
import { TextRun } from './text-run.ts';

interface OutputTargets {
  readonly store: LineStore;
  readonly editor: BufferEditor;
  readonly handler: SequenceHandler;
  readonly screenWriter: ScreenWriter;
  onQuery(query: string): void;
  onShellMark?(mark: ShellMark): void;
  /** Bracketed paste was disabled, as when a line editor accepts its input. */
  onEditorExit(): void;
}

export class OutputRouter implements TokenVisitor {
  /** The lines have no colours, so they take this text at once, when a token other than a colour follows. */
  private readonly text = new TextRun();
  /** The character that REP repeats, or 0 after a control character. */
  private lastCodePoint = 0;
  /** Plain lines are copied only directly after a line feed, so no byte is scanned more than twice. */
  private isAfterLineFeed = true;

  constructor(private readonly targets: OutputTargets) {}

  /** Call this at the end of each chunk. */
  flush(): void {
    this.flushText();
    this.targets.handler.flush();
  }

  visitText(input: TokenizerInput, start: number): number {
    const { bytes, view } = input;
    const { handler, screenWriter } = this.targets;
    const { text } = this;
    const { length } = bytes;
    let offset = this.isAfterLineFeed ? this.copyPlainLines(input, start) : start;
    while (offset < length && !this.isAfterLineFeed) {
      const byte = bytes[offset]!;
      if (byte >= 0x20 && byte !== 0x7f) {
        const textStart = text.length;
        const end = text.decode(view, offset, length);
        const isDeferred = screenWriter.deferText(bytes, offset, end);
        this.finishText(textStart, isDeferred);
        offset = end;
      } else if (byte === ESC) {
        break;
      } else {
        const control = String.fromCharCode(byte);
        this.flushText();
        screenWriter.writeControl(control, bytes, offset++);
        handler.handleControl(control);
        this.lastCodePoint = 0;
        this.isAfterLineFeed = control === '\n';
      }
    }
    return offset;
  }

  visitControlSequence(sequence: ControlSequence, input: TokenizerInput, start: number, end: number): void {
    const { editor, handler, screenWriter } = this.targets;
    const { finalByte, isPlainCsi } = sequence;
    if (isPlainCsi && finalByte === 'm') return screenWriter.writeStyle(sequence, input.bytes, start, end);
    this.flushText();
    this.isAfterLineFeed &&= finalByte === 'K';
    if (mayBeQuery(sequence)) {
      const text = input.latin1.slice(start, end);
      if (isQuery(text)) return this.targets.onQuery(text);
    }
    screenWriter.writeSequence(sequence, input.bytes, start, end);
    if (isPlainCsi && finalByte === 'b') return this.repeatCharacter(sequence.getParameter(0) || 1);
    const wasLineEditorActive = editor.redraw.isLineEditorActive;
    handler.handleSequence(sequence);
    if (wasLineEditorActive && !editor.redraw.isLineEditorActive) this.targets.onEditorExit();
  }

  /** Titles, links and images draw no text. */
  visitString(sequence: string): void {
    if (isQuery(sequence)) return this.targets.onQuery(sequence);
    const mark = parseShellMark(sequence);
    if (!mark) return;
    this.flush();
    this.targets.onShellMark?.(mark);
  }

  private copyPlainLines(input: TokenizerInput, start: number): number {
    const { editor, screenWriter, store } = this.targets;
    const { isAlternateScreen, isLineDrawing } = screenWriter.modes;
    const end = isAlternateScreen || isLineDrawing || !editor.isAppending ? start : store.pushPlainLines(input, start);
    this.isAfterLineFeed = end > start;
    if (end > start) screenWriter.deferLines(input.bytes, start, end);
    return end;
  }

  /** The cells from `start` on were just added to the run. */
  private finishText(start: number, isDeferred: boolean): void {
    const { text } = this;
    const { screenWriter } = this.targets;
    if (text.length === start) return;
    if (screenWriter.modes.isLineDrawing) text.mapToLineDrawing(start);
    this.lastCodePoint = text.getLastCodePoint();
    if (!isDeferred) screenWriter.print(text, start);
    if (text.isFull) this.flushText();
  }

  private flushText(): void {
    if (this.text.length === 0) return;
    this.targets.handler.handleText(this.text);
    this.text.clear();
  }

  /** Programs repeat a character to fill a row. The run's capacity keeps a few bytes from producing unbounded text. */
  private repeatCharacter(count: number): void {
    if (this.lastCodePoint === 0) return;
    this.text.repeat(this.lastCodePoint, count);
    this.finishText(0, false);
  }
}
