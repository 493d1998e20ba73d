import { type FinishedTerminal, MAX_FINISHED_IN_RESULT } from '../protocol/results.ts';
import type { AgentSession } from './agent-session.ts';
import type { ManagedTerminal } from './managed-terminal.ts';
import { getExitInfo, getExitSummary } from './terminal-info.ts';

/** Returns each exit of a terminal of `session` once, unless the session has received it. Its wake-up stays pending. */
export function takeUnreportedExits(terminals: ManagedTerminal[], session: AgentSession): FinishedTerminal[] {
  const unreported = terminals.filter((terminal) => {
    const exit = terminal.subscriptions.isOwnedBy(session) && getExitInfo(terminal, session);
    return exit && exit.exitedAt !== terminal.subscriptions.subscribe(session).reportedExitAt;
  });
  return unreported.slice(0, MAX_FINISHED_IN_RESULT).map((terminal) => {
    const summary = getExitSummary(terminal, session);
    terminal.subscriptions.recordReportedExit(session, summary.exit?.exitedAt);
    return summary;
  });
}
