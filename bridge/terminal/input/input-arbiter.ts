// Writes the user's and the agent's input to a terminal, so that their lines do not interleave.
import { setTimeout as sleep } from 'node:timers/promises';
import { waitForEvent } from '../../../common/events.ts';
import type { Probe } from '../../protocol/arguments.ts';
import { createBridgeError } from '../../protocol/errors.ts';
import { encodeKey } from '../../protocol/keys.ts';
import type { InputTarget } from '../../protocol/methods.ts';
import { encodeNewlines, ENTER, isPasteable } from '../../protocol/typed-text.ts';
import { Pattern } from '../search/pattern.ts';
import { WriteLog } from '../search/write-log.ts';
import { CTRL_C, type Terminal } from '../terminal.ts';
import { getLineRange } from '../transcript/ranges.ts';
import { ReadTracker } from '../transcript/read-tracker.ts';
import { InputPacer } from './input-pacer.ts';
import type { InputStateDetector } from './input-state.ts';
import { CTRL_D, LongLineSplitter } from './long-lines.ts';
import { RESPONSE_TIMEOUT_MS } from './read-waiter.ts';

/** After a pause of this length, the user is assumed to have stopped typing. */
const TYPING_PAUSE_MS = 1500;
const USER_PAUSE_TIMEOUT_MS = 60_000;
/**
 * A busy program is expected to start reading within this time after its launch or the last submitted line.
 * The cost is that a write to a program that never reads is delayed.
 */
const STARTUP_TIMEOUT_MS = 3000;
/** How long text with a tab waits for a shell's prompt, where it can be pasted. A typed tab triggers completion. */
const PROMPT_TIMEOUT_MS = 10_000;
const READER_POLL_MS = 10;
/** Longer than vim's default `ttimeoutlen`, so that Escape and the next key are not parsed as one sequence. */
const ESCAPE_DELAY_MS = 120;
/** Bounds the input that is queued for a program that does not read. */
const MAX_PENDING_INPUT_BYTES = 1024 * 1024;
/** Any exit within this time after Ctrl-C, Ctrl-D or Ctrl-\ is attributed to that key. */
const INTERRUPT_WINDOW_MS = 1000;
/** After Ctrl-C or Ctrl-\, so is an exit with one of `SHUTDOWN_EXIT_CODES` within this time. */
const SHUTDOWN_WINDOW_MS = 15_000;
const SHUTDOWN_EXIT_CODES = [0, 130, 131, 143];
/** A pane sends these without a keystroke. */
const FOCUS_AND_MOUSE_REPORTS = /\x1b\[(?:[IO]|<[\d;]+[Mm]|M[^]{3})/g;
/** A real terminal's replies to queries: attributes, status, cursor, modes, window, keyboard, and OSC, DCS or APC. */
const QUERY_REPLIES = /\x1b(?:\[(?:[?>=]?[\d;]+(?:[cnRt]|\$y)|\?[\d;]+[uS])|[\]P_][^\x07\x1b]+(?:\x07|\x1b\\))/g;
/** The first control character is a newline. */
const STARTS_WITH_LINE = /^[^\p{Cc}]*[\r\n]/u;

type InputSource = 'user' | 'agent';

interface AgentInput {
  data: string;
  keys?: string[];
  /** By default, `data` is typed into a program that is not a shell. */
  target?: InputTarget;
  /** The last detected `InputState.isAwaiting`. */
  awaitingInput?: boolean | null;
  /** The probe that follows the write. */
  probe?: Probe;
  signal?: AbortSignal;
}

export class InputArbiter {
  readonly writeLog: WriteLog;
  userInputState: InputTarget['userInputState'] = 'none';
  /** A value of `performance.now()`. */
  lastUserInputAt = -Infinity;
  /** Set if the last input ended with a key that may terminate the program. */
  private interruptKey?: { source: InputSource; at: number; sendsSignal: boolean };
  private readonly lineSplitter = new LongLineSplitter();
  /** The time of the spawn or of the last submitted line. A prompt may soon follow either. */
  private promptExpectedAt = performance.now();

  constructor(
    private readonly terminal: Terminal,
    private readonly inputDetector: InputStateDetector,
  ) {
    this.writeLog = new WriteLog(terminal.transcript);
  }

  /** Call it at the exit. Returns who sent the key that caused it, if a key did. */
  getInterruptSource(exitCode: number): InputSource | undefined {
    const key = this.interruptKey;
    if (!key) return undefined;
    const isShutdown = key.sendsSignal && SHUTDOWN_EXIT_CODES.includes(exitCode);
    return performance.now() - key.at < (isShutdown ? SHUTDOWN_WINDOW_MS : INTERRUPT_WINDOW_MS)
      ? key.source
      : undefined;
  }

  writeUserInput(bytes: Buffer): void {
    const typed = bytes.toString('latin1').replace(FOCUS_AND_MOUSE_REPORTS, '').replace(QUERY_REPLIES, '');
    this.terminal.commands.recordInput(typed, 'user');
    if (typed === CTRL_C) this.terminal.interrupt();
    else if (this.terminal.pty.pendingInputBytes < MAX_PENDING_INPUT_BYTES) this.terminal.write(bytes);
    if (typed === '') return;
    this.lastUserInputAt = performance.now();
    this.recordInterruptKey(typed, 'user');
    this.userInputState = typed.endsWith(CTRL_C) ? 'cancelled' : /[\r\n]$/.test(typed) ? 'submitted' : 'midline';
  }

  /** Rejects with the code `userTyping` after `USER_PAUSE_TIMEOUT_MS`. */
  async waitForUserPause(signal: AbortSignal): Promise<void> {
    const deadline = performance.now() + USER_PAUSE_TIMEOUT_MS;
    while (this.terminal.running) {
      const remainingMs = this.lastUserInputAt + TYPING_PAUSE_MS - performance.now();
      if (remainingMs <= 0) return;
      if (performance.now() > deadline) {
        const message = `The user has been typing in this terminal for ${USER_PAUSE_TIMEOUT_MS / 1000} s, so nothing was written.`;
        throw createBridgeError('userTyping', message);
      }
      await waitForEvent(this.terminal, ['exit'], signal, remainingMs);
      signal.throwIfAborted();
    }
  }

  /**
   * Waits for a starting program to read its tty. Until its line editor has started, the kernel translates Enter into
   * a line feed, and bracketed paste is off.
   */
  async waitForReader(data: string, isShell: () => boolean, signal: AbortSignal): Promise<void> {
    const { terminal, inputDetector } = this;
    const { transcript } = terminal;
    const hasPastedTab = data.includes('\t') && isPasteable(data);
    if (!hasPastedTab && !STARTS_WITH_LINE.test(data)) return;
    const isStarting = async (): Promise<boolean> =>
      terminal.running &&
      !transcript.isBracketedPasteEnabled &&
      !transcript.isFullScreen &&
      transcript.getText(getLineRange(transcript.cursorLine)).trim() === '' &&
      (await inputDetector.detectState()).isAwaiting === false;
    const deadline =
      hasPastedTab && isShell() ? performance.now() + PROMPT_TIMEOUT_MS : this.promptExpectedAt + STARTUP_TIMEOUT_MS;
    while (performance.now() < deadline && (await isStarting())) {
      await waitForEvent(terminal, ['exit'], signal, READER_POLL_MS);
      signal.throwIfAborted();
      terminal.pty.drain();
    }
  }

  /** Whether `data` would now be sent as a bracketed paste. */
  async willPaste(data: string): Promise<boolean> {
    const { transcript, pty } = this.terminal;
    if (!isPasteable(data)) return false;
    pty.drain();
    if (!transcript.isBracketedPasteEnabled) return false;
    // A killed program leaves bracketed paste enabled, and the next one may read in canonical mode.
    const isRaw = (await pty.readMode())?.isCanonical === false;
    return isRaw && transcript.isBracketedPasteEnabled;
  }

  /**
   * Sends `data`, and then each key in a separate write, like a user's keystrokes. Returns the fields of a
   * `ProbeContext` that exclude earlier output and the echo, and whether the input after a password was discarded.
   * Rejects with the code `inputQueueFull`.
   */
  async writeAgentInput(input: AgentInput): Promise<{ except: ReadTracker; written: string; isPartial: boolean }> {
    const { data, keys = [], target, awaitingInput = false, probe, signal } = input;
    const { terminal, inputDetector } = this;
    const { pendingInputBytes } = terminal.pty;
    if (data !== CTRL_C && keys[0] !== 'C-c' && pendingInputBytes > MAX_PENDING_INPUT_BYTES) {
      const message = `The program has not read ${pendingInputBytes} bytes of earlier input, so nothing more was written.`;
      throw createBridgeError('inputQueueFull', message, { pendingInputBytes });
    }
    this.userInputState = 'none';
    const isEchoComplete = this.writeLog.hasBlocks && terminal.pty.hasEchoedAllInput();
    terminal.pty.drain();
    if (isEchoComplete) this.writeLog.recordEchoComplete();
    const except = ReadTracker.createAtEnd(terminal.transcript);
    const text = encodeNewlines(data);
    const written = text + keys.map((key) => encodeKey(key, false)).join('');
    const logEntry = this.writeLog.recordWrite(except.position!, written, !!awaitingInput);
    const isShellPrompt = !!target?.shell && target.program === null;
    let isPartial = false;
    const pacer = new InputPacer({
      terminal,
      inputDetector,
      sendText: (chunk) => {
        logEntry.sentUntilLine = terminal.transcript.cursorLine;
        return this.sendText(chunk);
      },
      isShellPrompt,
      mayMatchEcho:
        probe?.type === 'output'
          ? () => new Pattern(probe.grep ?? '', !!probe.ignoreCase).mayMatch(written)
          : undefined,
      onMissingEcho: () => (logEntry.isEchoMissing = true),
      onDelivery: (delivery) => (logEntry.delivery = delivery),
      onBlocks: (blocks) => this.writeLog.recordBlocks(logEntry, blocks),
      onBlocksEchoed: (lastLine) => this.writeLog.recordBlocksEnd(logEntry, lastLine),
      onDiscard: () => (isPartial = true),
      signal,
    });
    await (target?.pastes ? pacer.pasteText(text) : pacer.typeText(text));
    if (!isPartial) await this.sendKeys(keys, text);
    if ((isShellPrompt || awaitingInput !== false) && written.includes(ENTER)) {
      this.promptExpectedAt = performance.now();
    }
    return { except, written, isPartial };
  }

  private async sendKeys(keys: string[], precedingText: string): Promise<void> {
    const { terminal } = this;
    let previous = precedingText;
    for (const key of keys) {
      if (previous.endsWith('\x1b')) await sleep(ESCAPE_DELAY_MS);
      else if (previous !== '' && terminal.running) {
        await waitForEvent(terminal, ['output', 'exit'], undefined, RESPONSE_TIMEOUT_MS);
      }
      previous = encodeKey(key, terminal.transcript.applicationCursorKeys);
      await this.sendText(previous);
    }
  }

  private async sendText(text: string): Promise<void> {
    if (text === '') return;
    this.recordInterruptKey(text, 'agent');
    const bytes = Buffer.from(text);
    const chunks = this.lineSplitter.splitInput(bytes);
    const needsSplit = chunks.length > 1 && (await this.terminal.pty.readMode())?.isCanonical;
    this.terminal.commands.recordInput(text, 'agent');
    if (text === CTRL_C) this.terminal.interrupt();
    else this.terminal.write(needsSplit ? Buffer.concat(chunks) : bytes);
  }

  private recordInterruptKey(text: string, source: InputSource): void {
    const sendsSignal = /[\x03\x1c]$/.test(text);
    // The agent sends Ctrl-D to end a program's input, whose processing may only begin then.
    const isInterrupt = sendsSignal || (source === 'user' && text.endsWith(CTRL_D));
    this.interruptKey = isInterrupt ? { source, at: performance.now(), sendsSignal } : undefined;
  }
}
