import { isDeepStrictEqual } from 'node:util';
import type { Probe } from '../../protocol/arguments.ts';
import { createBridgeError } from '../../protocol/errors.ts';
import type { InputBuffer } from '../../protocol/input-buffer.ts';
import { encodeKey } from '../../protocol/keys.ts';
import type { InputTarget, Params, Result } from '../../protocol/methods.ts';
import type { ProbeResult } from '../../protocol/probe-outcomes.ts';
import type { InputContext, WriteWarning } from '../../protocol/results.ts';
import { isPasteable } from '../../protocol/typed-text.ts';
import { getInputTarget } from '../../terminal/input/target.ts';
import type { ProbeContext } from '../../terminal/probes/context.ts';
import { checkPortBeforeStart } from '../../terminal/probes/network.ts';
import { runProbe } from '../../terminal/probes/run.ts';
import { CTRL_C } from '../../terminal/terminal.ts';
import type { ManagedTerminal } from '../managed-terminal.ts';
import { assertWritable } from '../run/read-only.ts';
import { buildTerminalResult } from '../terminal-result.ts';
import { createProbeContext, type RequestContext } from './context.ts';
import { watchTypedCommand } from './typed-command.ts';

export async function getInputContext(
  params: Params<'getInputContext'>,
  context: RequestContext,
): Promise<InputContext> {
  const { id, data = '' } = params;
  const terminal = getWritableTerminal(id, context);
  const { inputArbiter, inputState } = terminal;
  if (!inputState.isAwaiting || isPasteable(data)) {
    await inputArbiter.waitForReader(data, () => getForegroundTarget(terminal).shell, context.signal);
  }
  await inputArbiter.waitForUserPause(context.signal);
  return readInputContext(terminal, data);
}

export async function write(params: Params<'write'>, context: RequestContext): Promise<Result<'write'>> {
  const { id, data = '', keys = [], approved, buffer, maxLines, maxBytes } = params;
  const { session, signal } = context;
  const terminal = getWritableTerminal(id, context);
  const { inputArbiter } = terminal;
  const keystrokes = data + keys.map((key) => encodeKey(key, false)).join('');
  const isInterrupt = keystrokes === CTRL_C;
  const isScript = context.client.identity.kind === 'script';
  const outcome = await terminal.writeQueue.run(async () => {
    await inputArbiter.waitForUserPause(signal);
    const current = await readInputContext(terminal, data);
    const { target, revision } = current;
    // Ctrl-C alone needs no approval, and must get through while a loop keeps changing the foreground program.
    if (!isInterrupt && !isDeepStrictEqual({ target, revision }, approved)) return { changed: current };
    if (isScript && !keystrokes.startsWith(CTRL_C) && hasUncheckedLine(terminal, target)) {
      throw createBridgeError('unfinishedAgentLine', `${terminal.id} has an agent's unfinished line.`, {
        id: terminal.id,
      });
    }
    const warnings = listWarnings(terminal, data, target);
    // At a shell's prompt a write starts a command, as a spawn does.
    if (target.shell && target.program === null) {
      (await checkPortBeforeStart(params.probe))(terminal.process);
      terminal.process.ownListeners.recordEarlierSockets();
    }
    signal.throwIfAborted();
    const subscription = terminal.subscriptions.addOwner(session);
    terminal.lastWrite = { ...terminal.lastWrite, sessionId: session?.id };
    const input = { data, keys, target, awaitingInput: terminal.inputState.isAwaiting, probe: params.probe, signal };
    const unreported = subscription.notifications?.finishedCommand;
    let extent: 'none' | 'partial' | 'complete' = 'none';
    try {
      const { isPartial, ...echo } = await inputArbiter.writeAgentInput(input);
      extent = isPartial ? 'partial' : 'complete';
      if (isPartial) warnings.push('discardedAfterPassword');
      const typedCommand = watchTypedCommand(terminal, subscription);
      const unreportedExitCode = typedCommand === unreported ? undefined : unreported?.end?.exitCode;
      return { echo, warnings, typedCommand, unreportedExitCode };
    } finally {
      // Other errors are thrown before anything is written.
      if (extent !== 'none' || signal.aborted) {
        const remaining = extent === 'partial' || (signal.aborted && !isInterrupt) ? markUnknown(buffer) : buffer;
        terminal.lastWrite = { revision: revision + 1, buffer: remaining, sessionId: session?.id, isScript };
      }
    }
  });
  if (outcome.changed) return { changed: outcome.changed };
  context.onProgress();

  const { echo, warnings, typedCommand, unreportedExitCode } = outcome;
  const probe = await waitForReply(terminal, params, session?.id, {
    ...createProbeContext(terminal, context),
    ...echo,
    typedCommand,
  });
  const reportedCommand = probe.outcome.code === 'commandFinished' ? typedCommand : undefined;
  const options = { ...echo, maxLines, maxBytes, quotedLine: probe.line, reportedCommand, screen: 'auto' as const };
  return { ...(await buildTerminalResult(terminal, options, context)), probe, warnings, unreportedExitCode };
}

/** An agent's rules check a shell's line when it is submitted, so a client without rules must not submit it. */
function hasUncheckedLine({ lastWrite }: ManagedTerminal, { shell, userInputState }: InputTarget): boolean {
  const { buffer, isScript } = lastWrite;
  if (!shell || !buffer || isScript || userInputState === 'cancelled') return false;
  return buffer.entered !== '' || (userInputState !== 'submitted' && buffer.line.typed !== '');
}

/** An aborted write may have stopped in the middle of a line. */
function markUnknown(buffer: InputBuffer | undefined): InputBuffer | undefined {
  return buffer && { ...buffer, line: { ...buffer.line, unknownReason: 'an earlier write was aborted' } };
}

function getWritableTerminal(id: string, context: RequestContext): ManagedTerminal {
  const terminal = context.server.registry.getTerminal(id, context);
  assertWritable(terminal, context);
  if (!terminal.launch.humanInputOnly) return terminal;
  throw createBridgeError('humanInputOnly', `${terminal.id} accepts input only from its pane.`, { id: terminal.id });
}

function getForegroundTarget({ process, launch }: ManagedTerminal): ReturnType<typeof getInputTarget> {
  const { command, args = [], cwd } = launch;
  return getInputTarget(process.pty, {
    command: [command, ...args].join(' '),
    cwd,
    isShell: process.commands.isIntegrated,
  });
}

async function readInputContext(terminal: ManagedTerminal, data: string): Promise<InputContext> {
  const { id, inputArbiter, process } = terminal;
  const pastes = await inputArbiter.willPaste(data);
  const { exitCode } = process;
  if (!terminal.isRunning) throw createBridgeError('terminalExited', `${id} has exited.`, { id, exitCode });
  const target = { ...getForegroundTarget(terminal), userInputState: inputArbiter.userInputState, pastes };
  return { target, buffer: terminal.lastWrite.buffer, revision: terminal.lastWrite.revision };
}

function listWarnings({ process }: ManagedTerminal, data: string, target: InputTarget): WriteWarning[] {
  const { isBracketedPasteEnabled, editorExits, isFullScreen } = process.transcript;
  const hasLineEditor = isBracketedPasteEnabled || editorExits.length > 0;
  const hasTypedTab = target.shell && hasLineEditor && !target.pastes && data.includes('\t') && data.trim() !== '';
  const warnings: WriteWarning[] = [];
  if (target.userInputState === 'midline') warnings.push('unfinishedUserLine');
  if (hasTypedTab) warnings.push('typedTab');
  if (target.pastes && isFullScreen) warnings.push('fullScreenPaste');
  return warnings;
}

/** With `interruptAfterSeconds`, sends Ctrl-C unless the command has exited or the probe has succeeded by then. */
async function waitForReply(
  terminal: ManagedTerminal,
  { probe, interruptAfterSeconds: seconds }: Params<'write'>,
  sessionId: string | undefined,
  context: ProbeContext,
): Promise<ProbeResult> {
  if (seconds === undefined) return runProbe(probe, context);
  const boundedProbe: Probe =
    probe && probe.type !== 'sleep' ? { ...probe, timeoutSeconds: seconds } : { type: 'sleep', seconds };
  const result = await runProbe(boundedProbe, { ...context, ignorePrompts: 'always' });
  context.signal.throwIfAborted();
  if (!terminal.isRunning || (result.ok && boundedProbe.type !== 'sleep') || result.outcome.code === 'noCommand')
    return result;
  const echo = await terminal.writeQueue.run(() => {
    // Ctrl-C discards the unfinished input.
    terminal.lastWrite = { revision: terminal.lastWrite.revision + 1, sessionId };
    return terminal.inputArbiter.writeAgentInput({ data: CTRL_C });
  });
  const afterInterrupt = await runProbe(undefined, { ...context, ...echo });
  return {
    ...result,
    outcome: { code: 'interrupted', seconds, reaction: afterInterrupt.outcome },
    elapsedMs: result.elapsedMs + afterInterrupt.elapsedMs,
  };
}
