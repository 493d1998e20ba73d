// Finds the lines in which an editor draws type-ahead. `EchoDetector` stops shortly after the last echo, but an editor
// reads each line only after the output of the previous one, however long that is.
import type { TranscriptPosition } from '../transcript/read-tracker.ts';
import type { Transcript } from '../transcript/transcript.ts';
import { MAX_ECHO_DRIFT_LINES, MAX_REDRAW_SHIFT_LINES } from './echo-recognizer.ts';
import {
  endsWithAnyPrompt,
  endsWithEchoPrefix,
  endsWithEditorPrompt,
  endsWithSymbolPrompt,
  isBetweenPrompts,
  showsEchoPrefix,
} from './echo-text.ts';
import { splitWrittenLines } from './written-lines.ts';

/** A shorter start of a written line occurs in a prompt by chance. */
const DISTINCTIVE_LENGTH = 8;

interface ScanState {
  nextLine: number;
  /** The first written line that no editor has drawn. */
  index: number;
  lastEchoLine: number;
  readonly echoLines: Set<number>;
  /** The last of those lines for each written text. */
  readonly linesByEcho: Map<string, number>;
}

export class LateEchoFinder {
  private readonly echoes: string[];
  /** The scan of the immutable lines, which is not repeated. */
  private readonly state: ScanState;
  /** The scan of the other lines, at one revision. */
  private mutableScan?: ScanState & { revision: number };

  constructor(
    private readonly transcript: Transcript,
    private readonly position: TranscriptPosition,
    written: string,
  ) {
    this.echoes = splitWrittenLines(written).flatMap(({ echo }) => (echo.length > 1 ? echo : []));
    this.state = {
      nextLine: position.cursorLine,
      index: 0,
      lastEchoLine: -1,
      echoLines: new Set(),
      linesByEcho: new Map(),
    };
  }

  isEcho(line: number): boolean {
    const { transcript, state } = this;
    if (this.mutableScan?.revision !== transcript.revision) {
      this.scanLines(state, transcript.firstMutableLine);
      this.mutableScan = { ...state, echoLines: new Set(), linesByEcho: new Map(), revision: transcript.revision };
      this.scanLines(this.mutableScan, transcript.lineCount + 1);
    }
    // If an editor has read a written line, an earlier copy is the kernel's echo and not a reply.
    const text = transcript.getLine(line);
    return [state, this.mutableScan].some(
      ({ echoLines, linesByEcho }) => echoLines.has(line) || line < (linesByEcho.get(text) ?? 0),
    );
  }

  private scanLines(state: ScanState, to: number): void {
    const { echoes } = this;
    if (state.nextLine >= to || state.index >= echoes.length) return;
    const lines = this.transcript.getLines({ from: state.nextLine, to });
    for (let line = lines.from; line < lines.to && state.index < echoes.length; state.nextLine = ++line) {
      const text = lines.at(line);
      const candidates = echoes.slice(state.index, state.index + MAX_ECHO_DRIFT_LINES);
      // fish indents the further lines of a command, without a prompt.
      const isContinuation = line === state.lastEchoLine + 1 && text.startsWith(' ') && text.trim() === candidates[0];
      const offset = isContinuation ? 0 : candidates.findIndex((echo) => this.isDrawnByEditor(echo, line, text));
      if (offset >= 0) {
        state.index += offset + 1;
        state.lastEchoLine = line;
        state.echoLines.add(line);
        state.linesByEcho.set(candidates[offset]!, line);
      } else if (text.endsWith(candidates[0]!) && endsWithAnyPrompt(text.slice(0, -candidates[0]!.length))) {
        // A program has read it as the answer to a question.
        state.index++;
      }
    }
  }

  private isDrawnByEditor(echo: string, line: number, text: string): boolean {
    const { cursorLine, isFinished, isBracketedPasteEnabled, editorExits } = this.transcript;
    if (line === cursorLine && !isFinished) {
      if (endsWithEchoPrefix(echo, text, endsWithEditorPrompt)) return true;
      // While the editor draws, its right prompt can follow any part of the line.
      if (isBracketedPasteEnabled && text.includes(` ${echo.slice(0, DISTINCTIVE_LENGTH)}`)) return true;
      if (isBracketedPasteEnabled && showsEchoPrefix(echo, text)) return true;
    }
    const start = text.lastIndexOf(echo);
    const rest = text.slice(start + echo.length);
    if (start <= 0 || !/^(?: |$)/.test(rest)) return false;
    const prompt = text.slice(0, start);
    if (rest.trim() === '' ? endsWithEditorPrompt(prompt) : isBetweenPrompts(echo, text)) return true;
    // A transient prompt moves the text after the editor's exit.
    const maxDistance = endsWithSymbolPrompt(prompt) || endsWithEditorPrompt(prompt) ? MAX_REDRAW_SHIFT_LINES : 0;
    return editorExits.some(
      (exit) => exit.revision > this.position.revision && Math.abs(exit.line - line) <= maxDistance,
    );
  }
}
