// Replaces a terminal's run with a new one, which has the same id, pane and owners, and a transcript of its own.
import { getErrorMessage } from '../../common/errors.ts';
import { createBridgeError } from '../protocol/errors.ts';
import type { Params } from '../protocol/methods.ts';
import type { RestartSource } from '../protocol/results.ts';
import { DEFAULT_GRACE_MS, type TerminationResult } from '../system/termination.ts';
import type { AgentSession } from './agent-session.ts';
import { launchCommand, type Launcher, type SpawnRequest } from './launch.ts';
import type { LaunchOptions, ManagedTerminal } from './managed-terminal.ts';
import type { TerminationCause } from './terminal-state.ts';
import { assertSoleClient } from './persistence.ts';

/** Only a spawn has a placement. An approved sudo request runs once, and a script holds a surface's handle. */
export function isRestartable(launch: LaunchOptions): launch is LaunchOptions & Params<'spawn'> {
  return launch.placement !== undefined;
}

/** It ignores an abort, so that no terminal is left terminated but not started. The caller holds `launchQueue`. */
export async function restartTerminal(
  previous: ManagedTerminal,
  request: SpawnRequest,
  launcher: Launcher,
  by: RestartSource,
): Promise<ManagedTerminal> {
  const { session } = launcher;
  const cause: TerminationCause = { code: 'restarted', by };
  const assertNotCancelled = (): void => {
    const { lastTerminationCause: latestCause = cause } = previous;
    if (latestCause === cause || latestCause.code === 'timeout') return;
    throw new Error('It was killed, or its pane was closed, during the restart.');
  };
  try {
    if (session && request.persist === false && previous.isPersistent) assertSoleClient(previous, session.client);
    // The old processes may hold a port or a lock.
    assertNoSurvivors(await previous.terminate(DEFAULT_GRACE_MS, cause));
    assertNotCancelled();
    const terminal = await launchCommand(request, launcher, { previous, beforeStart: assertNotCancelled });
    // A write that was approved for the previous run must be checked again.
    terminal.lastWrite = { revision: previous.lastWrite.revision + 1 };
    if (terminal.isShared) terminal.subscriptions.inheritSuspended(previous.subscriptions, by);
    moveSubscribers(previous, terminal, by === 'agent' ? session : undefined);
    return terminal;
  } catch (error) {
    const message = getErrorMessage(error);
    const { state, lastTerminationCause: latestCause } = previous;
    if ('cause' in state && state.cause === cause) {
      const failure: TerminationCause =
        by === 'user' ? { code: 'restartFailed', message } : { code: 'agent', sessionId: session?.id };
      previous.reportExitCause(latestCause && latestCause !== cause ? latestCause : failure);
    }
    throw createBridgeError('restartFailed', `Cannot restart ${previous.id}: ${message}`);
  }
}

export function assertNoSurvivors({ survivors }: TerminationResult): void {
  if (survivors.length > 0) throw new Error(`${survivors.length} of its processes could not be terminated.`);
}

/** Without `requester`, the user has restarted it. Read positions and pending notifications are not kept. */
function moveSubscribers(previous: ManagedTerminal, terminal: ManagedTerminal, requester?: AgentSession): void {
  for (const session of previous.subscriptions.subscribers) {
    // The new run is no longer persistent, so another client's reader has no access to it.
    if (!terminal.isShared && session.client !== terminal.client) continue;
    const isOwner = previous.subscriptions.unsubscribe(session);
    if (isOwner) terminal.subscriptions.addOwner(session, { matchesEarlierOutput: true });
    if (session === requester) continue;
    terminal.subscriptions.subscribe(session).unreportedRestart = requester ? 'agent' : 'user';
    if (isOwner && !requester) session.announceNotifications();
  }
}
