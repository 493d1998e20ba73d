// Finds the echo of a write in the output that follows it.
//
// The kernel echoes each written line immediately, wherever the cursor is. A line editor echoes it when it reads it,
// after a prompt. Input that arrives before the editor starts is echoed by both. Each written line is therefore
// expected in one output line, in order, and possibly a second time if the first echo did not follow a prompt. All of
// an editor's line counts as echo, including the left and right prompts and an autosuggestion.

import { isPasteable } from '../../protocol/typed-text.ts';
import { getLineRange } from '../transcript/ranges.ts';
import type { TranscriptPosition } from '../transcript/read-tracker.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { BlockEcho } from './block-echo.ts';
import {
  type EchoMode,
  EchoRecognizer,
  type EditorState,
  isEditingPaste,
  MAX_ECHO_DISTANCE_LINES,
  MAX_REDRAW_SHIFT_LINES,
  type OutputLine,
  type ScanState,
} from './echo-recognizer.ts';
import { stripLayout } from './echo-text.ts';
import { splitWrittenLines, type WrittenLine } from './written-lines.ts';

/** The width of the narrowest pane. It bounds the number of rows that a written line can occupy. */
export const MIN_ROW_LENGTH = 20;
/** Enough characters to distinguish the end of a paste from an earlier line such as `end`. */
const PASTE_END_LENGTH = 40;

/** How a write of several lines was sent, if that affects its echo. */
export type Delivery =
  /** One line at a time, so replies may lie between the echoes even if bracketed paste is on. */
  | 'byLine'
  /** At once, and the kernel echoes it in several blocks: see `BlockEcho`. */
  | 'inBlocks'
  /** As a paste with an Enter, at a shell's prompt. */
  | 'shellCommand';

export interface EchoedWrite {
  readonly position: TranscriptPosition;
  readonly written: string;
  readonly delivery?: Delivery;
  /** The cursor's line when the last part was sent. A long reply to an earlier part can precede that echo. */
  readonly sentUntilLine?: number;
  /** Set if the delivery is `inBlocks`. */
  readonly blockEcho?: BlockEcho;
}

/** Whether a line editor was reading at the write, and has received all of it at once. */
export function isDeliveredToEditor({ position, delivery }: EchoedWrite): boolean {
  return position.isBracketedPasteEnabled && delivery !== 'byLine' && delivery !== 'inBlocks';
}

export class EchoDetector {
  private readonly position: TranscriptPosition;
  private readonly delivery: Delivery | undefined;
  private readonly written: WrittenLine[];
  /** The scan of the immutable lines, which is not repeated. */
  private readonly state: ScanState;
  private readonly immutableRemainders = new Map<number, string>();
  private readonly editor: EditorState;
  private readonly recognizer: EchoRecognizer;
  private compactPaste?: string;

  /** `isEarlierWrite` marks a write before the probe's own. Its old prompt is excluded only if it has echo. */
  constructor(
    private readonly transcript: Transcript,
    private readonly write: EchoedWrite,
    mode: EchoMode,
    private readonly isEarlierWrite = false,
  ) {
    const { position, written, delivery } = write;
    this.position = position;
    this.delivery = delivery;
    this.written = splitWrittenLines(written);
    this.editor = { isPaste: isDeliveredToEditor(write) && this.written.length > 1 && isPasteable(written) };
    this.recognizer = new EchoRecognizer(transcript, position, this.written, mode, this.editor);
    const line = position.cursorLine - position.linesAbove.length;
    this.state = { line, firstEchoIndex: 0, secondEchoIndex: 0, lastEchoLine: position.cursorLine, wrappedUntil: 0 };
  }

  /**
   * Maps each line that contains echo or the old prompt to its remainder, the text that the program printed. Lines
   * before `fromLine` may be omitted. `hasLaterWrite` is whether another write has followed this one.
   */
  getRemainders(fromLine = 1, hasLaterWrite = false): Map<number, string> {
    const { transcript, position } = this;
    if (position.isBracketedPasteEnabled) {
      // fish 4 also disables bracketed paste for a moment before it draws a paste.
      const minLine = this.editor.isPaste ? position.cursorLine + 1 : 0;
      this.editor.exitLine ??= transcript.editorExits.find(
        ({ revision, line }) => revision >= position.revision && line >= minLine,
      )?.line;
    }
    // Without an Enter, the editor's last line is still the cursor's.
    const isUnsubmitted = !this.written.at(-1)?.hasNewline && !hasLaterWrite;
    const editorLine = this.editor.exitLine ?? (isUnsubmitted ? transcript.cursorLine : undefined);
    if (this.editor.isPaste && editorLine !== undefined && this.state.line <= editorLine + MAX_REDRAW_SHIFT_LINES)
      this.editor.pasteEndLine = this.findPasteEnd(editorLine);
    this.scanLines(this.state, transcript.firstMutableLine, this.immutableRemainders);
    const remainders = new Map<number, string>();
    const topLine = position.cursorLine - position.linesAbove.length;
    for (let line = Math.max(fromLine, topLine); line < this.state.line; line++) {
      const remainder = this.immutableRemainders.get(line);
      if (remainder !== undefined) remainders.set(line, remainder);
    }
    const state = { ...this.state };
    this.scanLines(state, Infinity, remainders);
    this.scanDistantEditorLines(state, remainders);
    return remainders;
  }

  private scanLines(state: ScanState, to: number, remainders: Map<number, string>): void {
    if (state.line >= to || this.isScanComplete(state)) return;
    // A wrapped echo may continue beyond `to`.
    const lines = this.transcript.getLines({ from: state.line, to: to + MAX_ECHO_DISTANCE_LINES });
    const editorLines = new Set(this.listEditorLines());
    const end = Math.min(to, lines.to);
    for (state.line = lines.from; state.line < end && !this.isScanComplete(state); state.line++) {
      const outputLine = this.getOutputLine(state.line, lines.at(state.line), editorLines.has(state.line));
      if (!outputLine) continue;
      // A reply must not be taken for an echo that was split or dropped.
      if (state.line >= (this.write.blockEcho?.span.to ?? Infinity)) state.firstEchoIndex = this.written.length;
      const { firstEchoIndex } = state;
      const remainder = state.line <= state.wrappedUntil ? '' : this.recognizer.stripEcho(state, outputLine, lines);
      if (remainder !== undefined) state.lastEchoLine = state.line;
      if (remainder !== undefined || (outputLine.oldPrefix && !this.isEarlierWrite))
        remainders.set(state.line, remainder ?? outputLine.text);
      const isEchoComplete = state.line === this.editor.pasteEndLine || this.isUnrecognizedEcho(state);
      // An editor that has scrolled a paste may start with a part of a line.
      const hasScrolled = isEditingPaste(this.editor) && state.firstEchoIndex > firstEchoIndex + 1;
      if (isEchoComplete || hasScrolled)
        for (let line = this.findFirstRedrawnLine(); line <= state.line; line++) remainders.set(line, '');
      else if (this.isPasteDrawing(state.line) || this.continuesPaste(state.line, outputLine.text, remainders))
        remainders.set(state.line, '');
      if (isEchoComplete) state.firstEchoIndex = state.secondEchoIndex = this.written.length;
    }
  }

  /**
   * A shell runs nothing before its editor's exit. A transient prompt draws the paste again after that, and its last
   * line may not have arrived yet.
   */
  private isPasteDrawing(line: number): boolean {
    const { isPaste, exitLine = this.delivery === 'shellCommand' ? Infinity : 0, pasteEndLine } = this.editor;
    return isPaste && pasteEndLine === undefined && line <= exitLine;
  }

  /** After its editor's exit, fish 4 draws a tall paste in full, beyond the editor's last line. */
  private continuesPaste(line: number, text: string, remainders: Map<number, string>): boolean {
    const { isPaste, exitLine, pasteEndLine } = this.editor;
    if (!isPaste || exitLine === undefined || pasteEndLine !== undefined) return false;
    if (!remainders.has(line - 1) && !this.immutableRemainders.has(line - 1)) return false;
    this.compactPaste ??= this.written.map(({ compactEcho }) => compactEcho).join('');
    const hasEnded = this.getCompactText(line - MAX_REDRAW_SHIFT_LINES, line - 1).endsWith(
      this.compactPaste.slice(-PASTE_END_LENGTH),
    );
    return !hasEnded && this.compactPaste.includes(stripLayout(text));
  }

  /** Type-ahead during a command with a long output is echoed at the following prompts. */
  private scanDistantEditorLines(state: ScanState, remainders: Map<number, string>): void {
    let index = state.secondEchoIndex;
    if (index >= this.written.length) return;
    let fromLine = state.line;
    for (const editorLine of this.listEditorLines()) {
      const written = this.written[index];
      if (!written || editorLine < fromLine) continue;
      const line = listMovedLines(editorLine, fromLine).find((candidate) =>
        this.recognizer.isSecondEcho(written, {
          text: this.transcript.getLine(candidate),
          isEditorLine: candidate === editorLine,
        }),
      );
      if (line === undefined) continue;
      remainders.set(line, '');
      fromLine = line + 1;
      index++;
    }
  }

  private getCompactText(from: number, to = from): string {
    return stripLayout(this.transcript.getText({ from, to: to + 1 }));
  }

  private listEditorLines(): number[] {
    const { editorExits, isBracketedPasteEnabled, cursorLine } = this.transcript;
    const exits = editorExits.slice(editorExits.findLastIndex(({ revision }) => revision < this.position.revision) + 1);
    return [...exits.map(({ line }) => line), ...(isBracketedPasteEnabled ? [cursorLine] : [])];
  }

  /** Returns undefined for a line above the cursor that has not changed since the write. */
  private getOutputLine(line: number, lineText: string, isEditorLine: boolean): OutputLine | undefined {
    const { cursorLine, cursorText, linesAbove } = this.position;
    if (line < cursorLine) {
      return lineText === linesAbove.at(line - cursorLine)
        ? undefined
        : { oldPrefix: '', text: lineText, isRedrawn: true, isEditorLine };
    }
    const oldText = line === cursorLine ? cursorText : '';
    const oldPrefix = lineText.startsWith(oldText) ? oldText : '';
    return { oldPrefix, text: lineText.slice(oldPrefix.length), isRedrawn: oldPrefix !== oldText, isEditorLine };
  }

  private findFirstRedrawnLine(): number {
    const { cursorLine, linesAbove } = this.position;
    const topLine = cursorLine - linesAbove.length;
    const index = linesAbove.findIndex(
      (text, offset) => this.transcript.getText(getLineRange(topLine + offset)) !== `${text}\n`,
    );
    return index < 0 ? cursorLine : topLine + index;
  }

  /**
   * The last line of a multi-line paste. Everything that the editor drew up to it is echo, even if it scrolled. A
   * transient prompt can move it after the editor's exit.
   */
  private findPasteEnd(editorLine: number): number | undefined {
    const lastEcho = this.written.findLast(({ compactEcho }) => compactEcho !== '')!.compactEcho;
    const topLine = this.position.cursorLine - this.position.linesAbove.length;
    // The editor may have wrapped the last line itself.
    return (
      listMovedLines(editorLine, topLine).find((line) => this.getCompactText(line).includes(lastEcho)) ??
      (this.getCompactText(editorLine - 2, editorLine).includes(lastEcho.slice(-MIN_ROW_LENGTH))
        ? editorLine
        : undefined)
    );
  }

  /** Whether the editor has accepted one long line whose echo was not recognized, as with horizontal scrolling. */
  private isUnrecognizedEcho({ line, firstEchoIndex }: ScanState): boolean {
    const [firstLine, secondLine] = this.written;
    if (line !== this.editor.exitLine || !firstLine?.hasNewline || secondLine || firstEchoIndex > 0) return false;
    return (
      firstLine.echo.length >= MIN_ROW_LENGTH &&
      line - this.position.cursorLine <= firstLine.echo.length / MIN_ROW_LENGTH
    );
  }

  private isScanComplete({ line, firstEchoIndex, secondEchoIndex, lastEchoLine, wrappedUntil }: ScanState): boolean {
    if (line <= Math.max(this.position.cursorLine, wrappedUntil)) return false;
    if (line <= (this.editor.pasteEndLine ?? 0) || this.isPasteDrawing(line)) return false;
    const mayHaveEcho = !this.isEarlierWrite || line <= (this.write.sentUntilLine ?? 0) + MAX_REDRAW_SHIFT_LINES;
    if (firstEchoIndex < this.written.length && mayHaveEcho) return false;
    return secondEchoIndex >= this.written.length || line > lastEchoLine + MAX_ECHO_DISTANCE_LINES;
  }
}

/** The lines from `fromLine` on to which a transient prompt may have moved the text of `editorLine`, earlier ones first. */
function listMovedLines(editorLine: number, fromLine: number): number[] {
  const offsets = Array.from({ length: MAX_REDRAW_SHIFT_LINES }, (_, index) => index + 1);
  const shifts = [0, ...offsets.map((offset) => -offset), ...offsets];
  return shifts.map((shift) => editorLine + shift).filter((line) => line >= fromLine);
}
