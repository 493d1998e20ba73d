// Combines a program's blocking state, its tty's mode and the text at the cursor into its input state.
import { readTtyMode, type TtyMode } from '../../system/tty-mode.ts';
import type { Terminal } from '../terminal.ts';
import {
  type BlockingState,
  hasServerPort,
  inspectTty,
  listForegroundProcesses,
  type TtyInspection,
} from './blocking-state.ts';
import { type PromptEvidence, PromptReader } from './prompt-reader.ts';

export interface InputState {
  /** Whether the program waits for input. Null if the kernel does not show it. */
  isAwaiting: boolean | null;
  /** Only input on its tty can wake the program. */
  isBlockedOnTty: boolean;
  /** The program reads a line with echo off, or shows a password prompt in raw mode. */
  isSecret: boolean;
  /** The terminal shows a prompt, and the kernel does not contradict it. Silence and CPU use are not checked. */
  showsPrompt?: boolean;
}

export const NOT_WAITING: InputState = { isAwaiting: false, isBlockedOnTty: false, isSecret: false };

export class InputStateDetector {
  private readonly promptReader: PromptReader;
  private readonly readInspection: () => TtyInspection;
  /** The time of the last input that the program is known to have read. */
  private lastReadInputAt = -Infinity;

  constructor(private readonly terminal: Terminal) {
    this.promptReader = new PromptReader(terminal);
    this.readInspection = terminal.idleCache.memoize(() => inspectTty(terminal.pty.pid, terminal.pty.device));
  }

  getBlockingState(): BlockingState {
    return this.inspectTty()?.state ?? 'busy';
  }

  async detectState(): Promise<InputState> {
    const inspection = this.inspectTty();
    if (!inspection) return NOT_WAITING;
    const inputState = await this.classifyState(inspection, this.promptReader.readEvidence());
    return this.terminal.running ? inputState : NOT_WAITING;
  }

  private inspectTty(): TtyInspection | undefined {
    const { running, pty, lastInputAt } = this.terminal;
    if (!running || pty.pendingInputBytes > 0) return undefined;
    // The call also waits for input that is in transit.
    if (lastInputAt > this.lastReadInputAt && pty.hasReadAllInput()) this.lastReadInputAt = lastInputAt;
    return this.readInspection();
  }

  private async classifyState(inspection: TtyInspection, evidence: PromptEvidence): Promise<InputState> {
    const { state, device, inner, hasShortTimer } = inspection;
    if (inner) {
      // The relay may buffer input or output, or may not forward input at all.
      const { isBlockedOnTty, isSecret, showsPrompt } = await this.classifyState(inner, evidence);
      return {
        isAwaiting: null,
        isBlockedOnTty: isBlockedOnTty && isSecret,
        isSecret,
        showsPrompt: showsPrompt || isBlockedOnTty,
      };
    }
    const hasEvidence = evidence.kind !== 'none';
    if (state === 'busy' && (!hasEvidence || evidence.kind === 'text')) return NOT_WAITING;
    const { pty } = this.terminal;
    const mode = await (device === pty.device ? pty.readMode() : readTtyMode(device));
    const isRaw = mode?.isCanonical === false;
    const isRawSecret = isRaw && !!evidence.isSecret;
    // A prompt appears busy if it polls its tty, or is handling a timer at this moment.
    if (state === 'busy') return { isAwaiting: isRaw && null, isBlockedOnTty: false, isSecret: isRawSecret };
    if (state === 'delegating' && !isRaw) return NOT_WAITING;

    const readsHiddenLine = !!mode?.isCanonical && !mode.hasEcho;
    const isSecret = readsHiddenLine || isRawSecret;
    const showsPrompt = readsHiddenLine || this.indicatesPrompt(evidence, state, mode);
    if (readsHiddenLine || state === 'blockedOnTty' || state === 'readingTty') {
      const isBlockedOnTty = state === 'blockedOnTty' || state === 'unknown';
      return { isAwaiting: true, isBlockedOnTty, isSecret, showsPrompt };
    }
    // A working program reads its tty for hotkeys, or has left stdin open. A relay that listens only forwards ports.
    const isWorking = state === 'serving' ? !mode?.isTransparent : !isRaw && (state === 'supervising' || hasShortTimer);
    return { isAwaiting: isWorking && !hasEvidence ? false : null, isBlockedOnTty: false, isSecret, showsPrompt };
  }

  private indicatesPrompt({ kind }: PromptEvidence, state: BlockingState, mode: TtyMode | undefined): boolean {
    if (kind === 'prompt' || kind === 'none') return kind === 'prompt';
    // A server may show a dashboard, and a multiplexer is always full-screen.
    if (state === 'serving' || state === 'delegating') return false;
    if (state === 'unknown' && hasServerPort(listForegroundProcesses(this.terminal.pty.pid))) return false;
    if (kind === 'hint') return true;
    // A relay keeps the tty in raw mode whether or not the program behind it reads keys.
    return mode?.isCanonical === false && !mode.isTransparent && state !== 'connected' && state !== 'supervising';
  }
}
