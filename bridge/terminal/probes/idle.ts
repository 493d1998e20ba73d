// The probes that end when a program stops printing or starts to read input.
import { waitForEvent } from '../../../common/events.ts';
import type { ProbeOutcome } from '../../protocol/probe-outcomes.ts';
import { type InputState, NOT_WAITING } from '../input/input-state.ts';
import { PromptConfirmer } from '../input/prompt-confirmer.ts';
import { hasOutputAfterEcho } from '../search/output-matcher.ts';
import type { ProbeContext, WaitResult } from './context.ts';

/** After a pause of this length, a program's initial output counts as complete. */
export const OUTPUT_PAUSE_MS = 100;
const MIN_POLL_MS = 1;
const MAX_POLL_MS = 100;
/** Slower than `MAX_POLL_MS`, because a wait without a probe may last an hour and cover many terminals. */
const IDLE_PROMPT_POLL_MS = 250;
/** Until the kernel has delivered written input, the program still appears blocked on its tty. */
export const INPUT_DELIVERY_MS = 30;
const NEWLINE = /[\r\n]/;

export async function waitForQuiet(ms: number, { terminal, signal }: ProbeContext): Promise<WaitResult> {
  const startedAt = performance.now();
  while (terminal.running && !signal.aborted) {
    const remainingMs = Math.max(startedAt, terminal.lastOutputAt) + ms - performance.now();
    if (remainingMs <= 0) return { ok: true, outcome: { code: 'quiet', ms } };
    await waitForEvent(terminal, ['exit'], signal, remainingMs);
  }
  return {};
}

export function waitForInputPrompt(context: ProbeContext): Promise<WaitResult> {
  const confirmer = new PromptConfirmer(context.terminal);
  return pollWhileIdle(context, async (isInputDelivered) => {
    if (!isInputDelivered()) return undefined;
    const state = await context.inputDetector.detectState();
    const isWaiting = state.isAwaiting || (confirmer.isConfirmed(state) && !isResponsePending(context));
    return isWaiting ? { code: 'awaitingInput', isCertain: !!state.isAwaiting } : undefined;
  });
}

/**
 * For a wait without a probe. It requires more evidence than `waitForInputPrompt`, because a build may have a thread
 * that reads hotkeys. `shouldComplete` is called on every poll.
 */
export function waitForIdlePrompt(
  context: ProbeContext,
  shouldComplete: (isWaiting: boolean, state: InputState) => boolean,
): Promise<WaitResult> {
  const { terminal, inputDetector } = context;
  const confirmer = new PromptConfirmer(terminal);
  let wasBlocked = false;
  const poll = async (): Promise<ProbeOutcome | undefined> => {
    // A poll between two lines of a log need not read the kernel's state.
    const isPaused = performance.now() - Math.max(terminal.lastInputAt, terminal.lastOutputAt) >= OUTPUT_PAUSE_MS;
    const state = isPaused ? await inputDetector.detectState() : NOT_WAITING;
    // The processes of a pipeline are not inspected atomically, so two consecutive polls must agree.
    const isWaiting = (wasBlocked && state.isBlockedOnTty) || confirmer.isConfirmed(state);
    wasBlocked = state.isBlockedOnTty;
    return shouldComplete(isWaiting, state) ? { code: 'awaitingInput', isCertain: !!state.isAwaiting } : undefined;
  };
  return pollWhileIdle(context, poll, IDLE_PROMPT_POLL_MS);
}

export function waitForInitialOutput(context: ProbeContext): Promise<WaitResult> {
  const { terminal, inputDetector, written } = context;
  return pollWhileIdle(context, async (isInputDelivered) => {
    if (isInputDelivered() && inputDetector.getBlockingState() === 'blockedOnTty') {
      return { code: 'awaitingInput', isCertain: true };
    }
    if (performance.now() - terminal.lastOutputAt < OUTPUT_PAUSE_MS) return undefined;
    if (hasResponse(context)) return { code: 'outputPaused', isAtPrompt: false };
    // Text that is typed at a prompt without Enter produces only its echo.
    const isEchoed = written !== undefined && !NEWLINE.test(written) && terminal.lastOutputAt > terminal.lastInputAt;
    const isAtPrompt = isEchoed && (await inputDetector.detectState()).showsPrompt;
    return isAtPrompt ? { code: 'outputPaused', isAtPrompt } : undefined;
  });
}

/** Over a slow connection, the cursor is still at the prompt where the line was submitted. */
function isResponsePending(context: ProbeContext): boolean {
  const { terminal, written = '', except } = context;
  const isAtPreviousPrompt = terminal.transcript.cursorLine === except?.position?.cursorLine;
  return NEWLINE.test(written) && isAtPreviousPrompt && !hasResponse(context);
}

/** Whether the program has printed anything besides the echo of `written`. */
function hasResponse({ terminal: { transcript }, except, written }: ProbeContext): boolean {
  if (except && written !== undefined) return hasOutputAfterEcho(transcript, except, written);
  return transcript.lineCount > 0 || transcript.isFullScreen;
}

/** Calls `poll` with exponential backoff while there is no new output, until it returns an outcome. */
async function pollWhileIdle(
  context: ProbeContext,
  poll: (isInputDelivered: () => boolean) => Promise<ProbeOutcome | undefined>,
  maxDelayMs = MAX_POLL_MS,
): Promise<WaitResult> {
  const { terminal, signal, written } = context;
  const startedAt = performance.now();
  const isInputDelivered = (): boolean =>
    written === undefined || performance.now() - startedAt >= INPUT_DELIVERY_MS || hasResponse(context);
  for (let delayMs = MIN_POLL_MS; terminal.running && !signal.aborted;) {
    const { revision } = terminal.transcript;
    await waitForEvent(terminal, ['exit'], signal, delayMs);
    if (revision !== terminal.transcript.revision) {
      delayMs = MIN_POLL_MS * 2;
      continue;
    }
    const outcome = await poll(isInputDelivered);
    // The result must include what the program printed just before it blocked.
    if (outcome) terminal.pty.drain();
    if (outcome && terminal.running) return { ok: true, outcome };
    const remainingPauseMs = terminal.lastOutputAt + OUTPUT_PAUSE_MS - performance.now();
    delayMs = Math.min(delayMs * 2, remainingPauseMs > 0 ? remainingPauseMs + 1 : maxDelayMs);
  }
  return {};
}
