// The states of a terminal in the registry, and the causes of its exit.
import type { ExitCause } from '../protocol/results.ts';
import type { AgentSession } from './agent-session.ts';

/** `agent` is a kill or Ctrl-C from a session, or without `sessionId` a clean-up. */
export type TerminationCause = ExitCause | { code: 'agent'; sessionId?: string };

export type TerminalState =
  /** A sudo request that the user has not answered. */
  | { type: 'inReview' }
  | { type: 'running' }
  /** It lasts until the user submits the line, because an interrupted program turns echo on before it exits. */
  | { type: 'atSecretPrompt' }
  | { type: 'terminating'; cause: TerminationCause; wasAtSecretPrompt: boolean }
  | {
      type: 'exited';
      exitedAt: Date;
      cause?: TerminationCause;
      wasPaneClosed: boolean;
      /** The user may still be typing a secret. */
      hasInterruptedSecret: boolean;
      hasBackgroundExited: boolean;
    };

export function isCausedByAgent(cause: TerminationCause | undefined): boolean {
  return cause?.code === 'agent' || (cause?.code === 'restarted' && cause.by === 'agent');
}

/** Returns the cause as `session` sees it. */
export function getExitCause(
  cause: TerminationCause | undefined,
  session: AgentSession | undefined,
): ExitCause | undefined {
  if (cause?.code !== 'agent') return cause;
  return cause.sessionId === undefined || cause.sessionId === session?.id ? undefined : { code: 'otherSession' };
}
