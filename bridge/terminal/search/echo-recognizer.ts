// Decides which part of one output line is the echo of a write. `EchoDetector` passes it the lines in order.

import type { Lines } from '../transcript/lines.ts';
import type { TranscriptPosition } from '../transcript/read-tracker.ts';
import type { Transcript } from '../transcript/transcript.ts';
import {
  countWrappedRows,
  endsWithAnyPrompt,
  endsWithEditorPrompt,
  endsWithEchoPrefix,
  findLeadingText,
  isBetweenPrompts,
  showsEchoPrefix,
  stripLayout,
} from './echo-text.ts';
import type { WrittenLine } from './written-lines.ts';

/** Beyond this distance from the last echo only editor lines are scanned, which keeps an output burst cheap. */
export const MAX_ECHO_DISTANCE_LINES = 200;
/** How far a redraw of the prompt may move the text after it. */
export const MAX_REDRAW_SHIFT_LINES = 12;
/** How far the echo may drift from the written lines: a password has none, and an editor may repeat a line. */
export const MAX_ECHO_DRIFT_LINES = 8;

/** `once` and `never` are the tty's ECHO flag in canonical mode. A line editor may have echoed before that mode. */
export type EchoMode = 'unknown' | 'once' | 'never';

export interface ScanState {
  /** The next output line to scan. */
  line: number;
  /** The indexes of the written lines whose first and second echoes are expected next. */
  firstEchoIndex: number;
  secondEchoIndex: number;
  lastEchoLine: number;
  /** The lines up to this one continue a wrapped echo. */
  wrappedUntil: number;
}

export interface OutputLine {
  /** Its text before the write, if it still starts with that text. */
  oldPrefix: string;
  /** The text after `oldPrefix`. */
  text: string;
  /** Its text from before the write was replaced. */
  isRedrawn: boolean;
  /** A line editor is reading in this line, or has accepted its input there. */
  isEditorLine: boolean;
}

/** The line editor that was active at the write, if there was one. */
export interface EditorState {
  /** It has received several lines as one bracketed paste. */
  readonly isPaste: boolean;
  /** Its last line. Set once it has accepted its input. */
  exitLine?: number;
  pasteEndLine?: number;
}

export function isEditingPaste({ isPaste, exitLine }: EditorState): boolean {
  return isPaste && exitLine === undefined;
}

export class EchoRecognizer {
  constructor(
    private readonly transcript: Transcript,
    private readonly position: TranscriptPosition,
    private readonly written: readonly WrittenLine[],
    private readonly mode: EchoMode,
    private readonly editor: Readonly<EditorState>,
  ) {}

  /** Returns the remainder of `outputLine`, or undefined if it contains no echo. */
  stripEcho(state: ScanState, outputLine: OutputLine, lines: Lines): string | undefined {
    const next = this.written[state.firstEchoIndex];
    if (next) {
      if (this.consumeEditorEcho(state, next, outputLine, lines)) {
        state.secondEchoIndex = ++state.firstEchoIndex;
        return '';
      }
      const remainder = this.stripPlainEcho(state, next, outputLine);
      if (remainder !== undefined) return remainder;
    }
    if (next && this.skipScrolledLines(state, outputLine)) return '';
    const repeated = state.secondEchoIndex < state.firstEchoIndex ? this.written[state.secondEchoIndex] : undefined;
    if (repeated && (this.isSecondEcho(repeated, outputLine) || this.consumeWrappedEcho(state, repeated, lines))) {
      state.secondEchoIndex++;
      return '';
    }
    if (next && this.consumeNearbyEcho(state, outputLine)) return '';
    const isUnfinished = state.line === this.transcript.cursorLine && !this.transcript.isFinished;
    if ((isUnfinished || outputLine.isRedrawn) && this.isEchoIncomplete(state, outputLine)) return '';
    // A prompt library redraws its question above the answer.
    return outputLine.isRedrawn && this.isRedrawnQuestion(state.line, outputLine.text) ? '' : undefined;
  }

  /** Whether `outputLine` belongs to a line editor and contains `line`, with any decoration. */
  private consumeEditorEcho(state: ScanState, line: WrittenLine, outputLine: OutputLine, lines: Lines): boolean {
    const { position, transcript } = this;
    const lineText = outputLine.oldPrefix + outputLine.text;
    if (this.mode !== 'never' && this.consumeWrappedEcho(state, line, lines)) return true;
    if (isBetweenPrompts(line.echo, lineText)) return true;
    if (state.line === position.cursorLine && this.isAtEditorPrompt(lineText)) {
      // Any text counts, such as an expanded abbreviation or a command from the history.
      return state.line < transcript.cursorLine;
    }
    if (this.mode === 'never') return false;
    const isInPaste =
      this.editor.isPaste &&
      state.firstEchoIndex > 0 &&
      state.line <= (this.editor.pasteEndLine ?? this.editor.exitLine ?? Infinity);
    if (outputLine.isEditorLine || isInPaste || (outputLine.isRedrawn && line.compactEcho.length > 1)) {
      return line.compactEcho !== '' && stripLayout(outputLine.text).includes(line.compactEcho);
    }
    // Any further text is an autosuggestion, since the reply to a line starts in the next line.
    const hasPrompt = line.hasNewline
      ? endsWithAnyPrompt(outputLine.oldPrefix)
      : endsWithEditorPrompt(outputLine.oldPrefix);
    return (
      hasPrompt && line.echo.length > 1 && outputLine.text.trimStart().startsWith(line.echo) && line.compactEcho !== ''
    );
  }

  /**
   * An editor draws only a part of a paste that is taller than the pane. If the output line echoes a later written
   * line, advances past that line and returns true.
   */
  private skipScrolledLines(state: ScanState, { text }: OutputLine): boolean {
    if (!isEditingPaste(this.editor) || state.line > state.lastEchoLine + MAX_REDRAW_SHIFT_LINES) return false;
    const compactText = stripLayout(text);
    const index = this.written.findIndex(
      ({ compactEcho }, candidateIndex) =>
        candidateIndex > state.firstEchoIndex && compactEcho.length > 1 && compactText.endsWith(compactEcho),
    );
    if (index >= 0) state.firstEchoIndex = state.secondEchoIndex = index + 1;
    return index >= 0;
  }

  /** Whether a prompt is followed by a written line near the expected one. If that is a later one, advances past it. */
  private consumeNearbyEcho(state: ScanState, { oldPrefix, text }: OutputLine): boolean {
    const index = this.findNearbyLine(state.firstEchoIndex, (echo) => {
      const leading = findLeadingText(echo, text);
      return leading !== undefined && endsWithEditorPrompt(oldPrefix + leading);
    });
    // The line may be output that quotes a session, so the skipped lines are still expected, as second echoes.
    if (index > state.firstEchoIndex) state.firstEchoIndex = index + 1;
    return index >= 0;
  }

  /** The index of the written line nearest to `expectedIndex` whose echo `isMatch` accepts, or -1. */
  private findNearbyLine(expectedIndex: number, isMatch: (echo: string) => boolean): number {
    for (let distance = 1; distance <= MAX_ECHO_DRIFT_LINES; distance++) {
      for (const index of [expectedIndex - distance, expectedIndex + distance]) {
        const echo = this.written[index]?.echo ?? '';
        if (echo.length > 1 && isMatch(echo)) return index;
      }
    }
    return -1;
  }

  private consumeWrappedEcho(state: ScanState, written: WrittenLine, lines: Lines): boolean {
    const { line } = state;
    if (line > state.lastEchoLine + MAX_ECHO_DISTANCE_LINES || lines.at(line).trim() === written.echo) return false;
    const rowCount = countWrappedRows(written.compactEcho, (index) =>
      line + index < lines.to ? lines.at(line + index) : undefined,
    );
    if (rowCount > 0) state.wrappedUntil = line + rowCount - 1;
    return rowCount > 0;
  }

  /** Whether a line editor was active at the write, and `lineText` still starts with its prompt's first word. */
  private isAtEditorPrompt(lineText: string): boolean {
    const [firstWord] = this.position.cursorText.trim().split(' ');
    return this.position.isBracketedPasteEnabled && !!firstWord && lineText.trimStart().startsWith(firstWord);
  }

  /** Whether `text` differs from its line's text before the write only in symbols, such as `?` and `✔`. */
  private isRedrawnQuestion(line: number, text: string): boolean {
    const getWords = (source = ''): string => source.replace(/[^\p{L}\p{N}]/gu, '');
    const offset = line - this.position.cursorLine;
    return offset < 0 && getWords(text) === getWords(this.position.linesAbove.at(offset));
  }

  /** Like `stripEcho`, for an undecorated echo, which may follow the program's own text. */
  private stripPlainEcho(
    state: ScanState,
    next: WrittenLine,
    { oldPrefix, text, isRedrawn }: OutputLine,
  ): string | undefined {
    let leading = findLeadingText(next.echo, text);
    if (leading === undefined && next.hasEditingKeys && next.hasNewline) {
      // An editor displays the effect of the keys, such as a command from the history.
      if (endsWithEditorPrompt(oldPrefix) || (state.firstEchoIndex > 0 && /^\S*[>$#%] /.test(text))) leading = '';
    }
    if (leading === undefined) {
      // Without a newline, the reply follows in the same line. A single character may also be the reply's first.
      const isDistinctive = next.echo.length > 1 ? this.mode !== 'never' : this.mode === 'once';
      if (next.hasNewline || !isDistinctive || !text.startsWith(next.echo)) return undefined;
      state.secondEchoIndex = ++state.firstEchoIndex;
      return text.slice(next.echo.length);
    }

    const isEditorLine = endsWithEditorPrompt(oldPrefix + leading);
    if (this.mode === 'never' && !isEditorLine) return undefined;
    // An empty or one-character echo matches the end of many lines by chance.
    const isAfterText = isRedrawn && next.echo !== '' ? !leading.endsWith(' ') : leading.trim() !== '';
    if (next.echo.length <= 1 && isAfterText && !isEditorLine) return undefined;
    state.firstEchoIndex++;
    if (isRedrawn || endsWithAnyPrompt(oldPrefix + leading)) state.secondEchoIndex = state.firstEchoIndex;
    return isEditorLine || isRedrawn ? '' : leading;
  }

  isSecondEcho(
    { echo, compactEcho }: WrittenLine,
    { text, isEditorLine }: Pick<OutputLine, 'text' | 'isEditorLine'>,
  ): boolean {
    if ((isEditorLine && compactEcho !== '' && stripLayout(text).includes(compactEcho)) || isBetweenPrompts(echo, text))
      return true;
    const prompt = findLeadingText(echo, text);
    return !!prompt && (endsWithEditorPrompt(prompt) || (this.mode === 'unknown' && !!echo && prompt.endsWith(' ')));
  }

  /** Whether the unfinished line is a partial echo, or a prompt at which an editor is about to echo. */
  private isEchoIncomplete(
    { line, firstEchoIndex, secondEchoIndex }: ScanState,
    { oldPrefix, text, isRedrawn, isEditorLine }: OutputLine,
  ): boolean {
    const next = this.written[firstEchoIndex];
    if (next && line === this.position.cursorLine && this.isAtEditorPrompt(oldPrefix + text)) return true;
    if (this.mode === 'never') return false;
    const canPrecede = (leading: string): boolean =>
      leading === '' ||
      isEditorLine ||
      (isRedrawn && leading.endsWith(' ')) ||
      endsWithEditorPrompt(oldPrefix + leading);
    if (next && endsWithEchoPrefix(next.echo, isRedrawn ? text.trimEnd() : text, canPrecede)) return true;
    const isPartialEcho = (echo: string): boolean => endsWithEchoPrefix(echo, text, endsWithEditorPrompt);
    if (next && this.findNearbyLine(firstEchoIndex, isPartialEcho) >= 0) return true;
    const repeated = secondEchoIndex < firstEchoIndex ? this.written[secondEchoIndex] : undefined;
    if (repeated && isEditorLine && showsEchoPrefix(repeated.echo, text)) return true;
    if (this.mode === 'once') return false;
    if (repeated && endsWithEchoPrefix(repeated.echo, text, endsWithEditorPrompt)) return true;
    const wasStarting = this.position.cursorLine === 1 && this.position.cursorText === '';
    return (
      endsWithEditorPrompt(text) &&
      ((next !== undefined && firstEchoIndex > 0) || (repeated !== undefined && wasStarting))
    );
  }
}
