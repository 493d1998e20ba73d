// Delivers a write's `data` in the chunks that a program expects from a terminal: a paste, or text and then Enter.
import { waitForEvent } from '../../../common/events.ts';
import { ENTER } from '../../protocol/typed-text.ts';
import type { TtyMode } from '../../system/tty-mode.ts';
import { type Delivery, MIN_ROW_LENGTH } from '../search/echo-detector.ts';
import type { Terminal } from '../terminal.ts';
import { sendBlocks, sendCanonicalLines } from './canonical-lines.ts';
import type { InputStateDetector } from './input-state.ts';
import { BUSY_PAUSE_MS, ReadWaiter } from './read-waiter.ts';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

/** Output is complete after a pause of this length. Some editors treat an Enter within 30 ms as part of a paste. */
const PASTE_PAUSE_MS = 50;
/** Linux echoes in blocks of 256 bytes, in which a tab or a control character takes more than one. */
const MIN_SPLIT_ECHO_BYTES = 200;
/** Fits into the tty's input queue on macOS, and into one of the chunks in which Linux passes on a write. */
const MAX_BATCH_BYTES = 1000;
/** The text ends inside a block, a list or a continued line, so the next write continues it. */
const INCOMPLETE_SUFFIX = /[:,([{\\]\s*$/;
/** Only this many final characters are tested against `INCOMPLETE_SUFFIX`, which bounds its time. */
const MAX_SUFFIX_LENGTH = 80;
/** The prompt of a command interpreter, such as `(gdb)` or `(Pdb)`. */
const COMMAND_PROMPT = /^\([\w+-]+\)$/;
const TRIPLE_QUOTES = ['"""', "'''"];

export interface PacerOptions {
  terminal: Terminal;
  inputDetector: InputStateDetector;
  sendText: (text: string) => Promise<void>;
  /** A shell is at its prompt. It reads byte by byte, so a short text needs no pacing. */
  isShellPrompt: boolean;
  /** Whether the write's `output` probe could match a part of the text. Without one it is unset, as a wait may follow. */
  mayMatchEcho?: () => boolean;
  /** Called if the program reads text without displaying it. */
  onMissingEcho: () => void;
  /** Called before the text is sent. */
  onDelivery: (delivery: Delivery) => void;
  /** Called before `text` is sent at once. */
  onBlocks: (text: string) => void;
  /** Called if the echo of that text is complete, before `lastLine` is sent. */
  onBlocksEchoed: (lastLine: string) => void;
  /** Called if the lines after a password are not sent. */
  onDiscard: () => void;
  signal?: AbortSignal;
}

/** One instance for each write. Its methods take text whose newlines are encoded as `ENTER`. */
export class InputPacer {
  private readonly waiter: ReadWaiter;

  constructor(private readonly options: PacerOptions) {
    this.waiter = new ReadWaiter(options.terminal, options.inputDetector, options.signal);
  }

  async typeText(text: string): Promise<void> {
    const { terminal, inputDetector, sendText, isShellPrompt, onMissingEcho } = this.options;
    const hasSeveralLines = stripEnter(text).includes(ENTER);
    const isLong = Buffer.byteLength(text) >= MIN_SPLIT_ECHO_BYTES;
    if (!(isLong && hasSeveralLines) && (isShellPrompt || text === ENTER || !text.includes(ENTER)))
      return sendText(text);
    const mode = await terminal.pty.readMode();
    if (mode?.isCanonical && hasSeveralLines) return this.typeCanonicalLines(splitLines(text), isLong && mode.hasEcho);
    if (isShellPrompt) return mode ? this.sendBatches(text) : sendText(text);
    if (mode?.isCanonical) {
      if (mode.hasEcho) return isLong ? sendBlocks([text], this.waiter, this.options) : sendText(text);
      // A busy program may still change the mode before it reads.
      if (inputDetector.getBlockingState() !== 'busy') {
        onMissingEcho();
        return sendText(text);
      }
    }
    await this.sendLines(splitLines(text), (line) => line);
  }

  async pasteText(text: string): Promise<void> {
    const { terminal, sendText, isShellPrompt, onDelivery } = this.options;
    const { transcript } = terminal;
    const prompt = this.waiter.getCursorText();
    if (!isShellPrompt && (await this.isSingleCommandReader(prompt, text))) {
      return this.sendLines(splitLines(text), (line) => (line.includes('\t') ? encodePaste(line) : line));
    }
    const body = stripEnter(text);
    if (isShellPrompt && body !== text) onDelivery('shellCommand');
    await sendText(encodePaste(body));
    // A shell separates the paste from an Enter that follows at once.
    if (!isShellPrompt || body === text) await this.waitUntilPasteRead();
    if (body === text) return;
    const { cursorLine } = transcript;
    if ((await this.submitInput()) || isShellPrompt || !body.includes(ENTER) || isIncomplete(body)) return;
    // The line editors of Python and IPython end an indented block only at a blank line.
    const continuation = this.getLine(cursorLine + 1);
    const isContinued = transcript.cursorLine === cursorLine + 1 && !transcript.isFullScreen;
    if (!isContinued || !continuation || continuation === prompt) return;
    // The editor may have wrapped the last line, and then only its first row has the prompt.
    const rowCount = Math.ceil((body.length - body.lastIndexOf(ENTER)) / MIN_ROW_LENGTH);
    const rows = transcript.getText({ from: cursorLine - rowCount, to: cursorLine + 1 }).split('\n');
    if (rows.some((row) => row.trimStart().startsWith(continuation))) await this.submitInput();
  }

  private async typeCanonicalLines(lines: string[], hasLongEcho: boolean): Promise<void> {
    const { terminal, sendText } = this.options;
    const remaining = await sendCanonicalLines(lines, hasLongEcho, this.waiter, this.options);
    if (remaining.length === 0) return;
    if (remaining.length < lines.length && (await terminal.pty.readMode())?.isCanonical === false)
      return this.sendLines(remaining, (line) => line);
    await (hasLongEcho ? sendBlocks(remaining, this.waiter, this.options) : sendText(remaining.join('')));
  }

  /**
   * The kernel delivers a long text in parts, and echoes those that arrive while a command runs, in fragments that a
   * probe would match. So each batch is one part, and waits for the line editor.
   */
  private async sendBatches(text: string): Promise<void> {
    for (const [index, batch] of groupLines(splitLines(text), MAX_BATCH_BYTES).entries()) {
      if (index > 0) await this.waiter.waitForNextPrompt();
      await this.options.sendText(batch);
    }
  }

  /** Python's editor takes an Enter for a part of a paste that it is still reading, which it draws only afterwards. */
  private async waitUntilPasteRead(): Promise<void> {
    const { terminal, signal } = this.options;
    const hasPaused = this.waiter.createPauseCheck();
    // Without a blocking state, as on macOS, silence cannot be told from a slow read.
    if (this.waiter.canWait) await waitForEvent(terminal, ['output', 'exit'], signal, BUSY_PAUSE_MS);
    await this.waiter.waitUntilRead(PASTE_PAUSE_MS, hasPaused);
  }

  /** Whether the program would parse a multi-line paste as one command and reject it, as debuggers do. */
  private async isSingleCommandReader(prompt: string, text: string): Promise<boolean> {
    if (COMMAND_PROMPT.test(prompt) && !/\r[ \t]/.test(text)) return true;
    return !!(await this.options.terminal.pty.readMode())?.isReadline;
  }

  /** Ink treats text and Enter in one read as a paste, and prompt libraries discard what follows the first answer. */
  private async sendLines(lines: string[], encodeLine: (line: string) => string): Promise<void> {
    const { terminal, sendText, onDelivery } = this.options;
    const { transcript } = terminal;
    onDelivery('byLine');
    const mode = lines.length > 1 ? await terminal.pty.readMode() : undefined;
    const prompts = new Set<string>();
    let prompt = '';
    let promptLine = 0;
    // A REPL that shows one of its prompts again has finished the previous line.
    const isReady = (): boolean =>
      transcript.cursorLine > promptLine && prompts.has(this.waiter.getCursorText()) && this.isReading(mode);
    for (const [index, line] of lines.entries()) {
      if (index > 0) await this.waiter.waitForNextPrompt({ isReady, hasPrompts: prompt !== '' });
      prompt = this.waiter.getCursorText();
      if (prompt !== '') prompts.add(prompt);
      const text = stripEnter(line);
      const { revision } = transcript;
      await sendText(encodeLine(text));
      if (text === line) continue;
      if (text !== '') await this.waiter.waitUntilRead(0);
      if (index === 0 && text !== '' && revision === transcript.revision) await this.detectMissingEcho();
      promptLine = transcript.cursorLine;
      await sendText(ENTER);
    }
  }

  /**
   * Whether a program that has printed its prompt is past any flush or mode change, which would discard input. A line
   * editor sets the mode first. A relay, such as ssh, hides the state of the program behind it.
   */
  private isReading(mode: TtyMode | undefined): boolean {
    const { terminal, inputDetector } = this.options;
    if (terminal.transcript.isBracketedPasteEnabled || mode?.isReadline) return true;
    return mode?.isTransparent === false && !['busy', 'unknown'].includes(inputDetector.getBlockingState());
  }

  /** Reports nothing behind a relay such as ssh, where the echo may only be delayed. */
  private async detectMissingEcho(): Promise<void> {
    const { terminal, inputDetector, onMissingEcho } = this.options;
    const { revision } = terminal.transcript;
    const mode = await terminal.pty.readMode();
    if (!mode || mode.hasEcho || !(mode.isCanonical || inputDetector.getBlockingState() === 'blockedOnTty')) return;
    terminal.pty.drain();
    if (revision === terminal.transcript.revision) onMissingEcho();
  }

  /** Sends Enter, and returns whether the line editor has accepted its buffer. */
  private async submitInput(): Promise<boolean> {
    const { transcript } = this.options.terminal;
    const lastEditorExit = transcript.editorExits.at(-1);
    const hasEditorExited = (): boolean => transcript.editorExits.at(-1) !== lastEditorExit;
    const hasPaused = this.waiter.createPauseCheck();
    await this.options.sendText(ENTER);
    await this.waiter.waitUntilRead(PASTE_PAUSE_MS, () => hasEditorExited() || hasPaused());
    return hasEditorExited();
  }

  private getLine(line: number): string {
    return this.options.terminal.transcript.getLine(line).trim();
  }
}

function encodePaste(text: string): string {
  return PASTE_START + text + PASTE_END;
}

/** Each line keeps its Enter. */
function splitLines(text: string): string[] {
  return text.split(/(?<=\r)/);
}

/** Joins consecutive lines up to `maxBytes`. A longer line is a group by itself. */
function groupLines(lines: string[], maxBytes: number): string[] {
  const groups: string[] = [];
  let byteCount = Infinity;
  for (const line of lines) {
    byteCount += Buffer.byteLength(line);
    if (byteCount <= maxBytes) groups[groups.length - 1] += line;
    else {
      groups.push(line);
      byteCount = Buffer.byteLength(line);
    }
  }
  return groups;
}

function stripEnter(text: string): string {
  return text.endsWith(ENTER) ? text.slice(0, -1) : text;
}

function isIncomplete(text: string): boolean {
  const hasOpenString = TRIPLE_QUOTES.some((quote) => text.split(quote).length % 2 === 0);
  return hasOpenString || INCOMPLETE_SUFFIX.test(text.slice(-MAX_SUFFIX_LENGTH));
}
