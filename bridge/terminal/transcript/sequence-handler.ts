// Translates text, control characters and escape sequences into calls of the BufferEditor. While the alternate
// screen is active, only the modes reach it.

import type { BufferEditor } from './buffer-editor.ts';
import type { ControlSequence } from './control-sequence.ts';
import { ALTERNATE_MODES, type Modes } from './screen/modes.ts';
import type { TextRun } from './text-run.ts';

export class SequenceHandler {
  /** The cursor's line when the alternate screen was last entered. Unset once a line editor has prompted since. */
  alternateScreenLine: number | undefined;
  /** Moving home reopens the screen's lines, which is wasted if a clear follows. */
  private isHomePending = false;

  /** `modes` must already include the sequence that is handled. */
  constructor(
    private readonly editor: BufferEditor,
    private readonly modes: Modes,
  ) {}

  /** Call this at the end of each chunk. */
  flush(): void {
    if (!this.isHomePending) return;
    this.isHomePending = false;
    this.editor.moveTo(0, 0);
  }

  handleText(text: TextRun): void {
    if (this.modes.isAlternateScreen) return;
    this.flush();
    this.editor.print(text);
  }

  handleControl(character: string): void {
    if (this.modes.isAlternateScreen) return;
    this.flush();
    if (character === '\r') this.editor.moveToColumn(0);
    else if (character === '\n' || character === '\v' || character === '\f') this.editor.lineFeed();
    else if (character === '\t') this.editor.printTab();
    else if (character === '\b') this.editor.backspace();
  }

  handleSequence(sequence: ControlSequence): void {
    const { editor } = this;
    const { finalByte } = sequence;
    if (this.isHomePending && sequence.isPlainCsi && finalByte === 'J' && [0, 2].includes(sequence.getParameter(0))) {
      this.isHomePending = false;
      editor.clearScreen();
      return editor.moveToColumn(0);
    }
    this.flush();
    if (sequence.isPlainCsi || sequence.isSelectiveErase) {
      if (!this.modes.isAlternateScreen) this.handleCsi(finalByte, sequence.getParameter(0), sequence.getParameter(1));
    } else if (sequence.isPrivateModeChange) {
      for (let index = 0; index < sequence.parameterCount; index++)
        this.setPrivateMode(sequence.getParameter(index), finalByte === 'h');
    } else if (sequence.isSoftReset) {
      editor.resetModes();
    } else if (sequence.isFullReset) {
      editor.redraw.isLineEditorActive = false;
      editor.resetModes();
      editor.clearScreen();
      editor.moveToColumn(0);
    } else if (!sequence.isCsi && sequence.intermediates === '' && !this.modes.isAlternateScreen) {
      this.handleEscape(finalByte);
    }
  }

  private handleEscape(finalByte: string): void {
    const { editor } = this;
    if (finalByte === '7') editor.saveCursor();
    else if (finalByte === '8') editor.restoreCursor();
    else if (finalByte === 'M') editor.reverseLineFeed();
    else if (finalByte === 'D') editor.lineFeed();
    else if (finalByte === 'E') {
      editor.moveToColumn(0);
      editor.lineFeed();
    }
  }

  private handleCsi(finalByte: string, first: number, second: number): void {
    const { editor } = this;
    const count = first || 1;
    if (finalByte === 'E' || finalByte === 'F') editor.moveToColumn(0);
    switch (finalByte) {
      case 'A':
      case 'F':
        return editor.moveUp(count);
      case 'B':
      case 'E':
      case 'e':
        return editor.moveDown(count);
      case 'C':
      case 'a':
        return editor.moveRight(count);
      case 'D':
        return editor.moveLeft(count);
      case 'G':
      case '`':
        return editor.moveToColumn(count - 1);
      case 'd':
        return editor.moveToRow(count - 1);
      case 'H':
      case 'f':
        this.isHomePending = first <= 1 && second <= 1;
        return this.isHomePending ? undefined : editor.moveTo((second || 1) - 1, count - 1);
      case 'J':
        return editor.eraseInDisplay(first);
      case 'K':
        return editor.eraseInLine(first);
      case 'X':
        return editor.eraseCells(count);
      case '@':
        return editor.insertCells(count);
      case 'P':
        return editor.deleteCells(count);
      case 'L':
        return editor.insertRows(count);
      case 'M':
        return editor.deleteRows(count);
      case 'S':
        return editor.scrollUp(count);
      case 'T':
        return editor.scrollDown(count);
      case 'r':
        return editor.setScrollRegion(count - 1, (second || Infinity) - 1);
      case 's':
        return editor.saveCursor();
      case 'u':
        return editor.restoreCursor();
      case 'h':
      case 'l':
        if (first === 4) editor.isInserting = finalByte === 'h';
    }
  }

  private setPrivateMode(mode: number, isEnabled: boolean): void {
    if (mode === 7) this.editor.isWrapping = isEnabled;
    else if (isEnabled && ALTERNATE_MODES.includes(mode)) this.alternateScreenLine = this.editor.cursorLine;
    else if (mode === 2004) {
      // Line editors enable bracketed paste while they read.
      this.editor.redraw.isLineEditorActive = isEnabled;
      if (isEnabled) this.editor.endRepainting();
      if (isEnabled && !this.modes.isAlternateScreen) this.alternateScreenLine = undefined;
    }
  }
}
