// Describes a terminal, for agents, `ocz` and the manager alike. All text comes from the transcript, which never
// contains private input.
import { sanitizeLine, truncateText } from '../../common/text.ts';
import type { ExitInfo, FinishedTerminal, Sharing, TerminalInfo } from '../protocol/results.ts';
import { isAlive } from '../system/processes.ts';
import { getCommandLine } from '../system/termination.ts';
import { getPorts } from '../terminal/own-listeners.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type { AgentSession } from './agent-session.ts';
import type { ManagedTerminal } from './managed-terminal.ts';
import { getUserTerminalAccess } from './run/read-only.ts';
import { getExitCause } from './terminal-state.ts';

/** The agent wrote the command itself, and only needs to recognize it. */
const MAX_COMMAND_LENGTH = 500;
const MAX_BACKGROUND_PROCESSES = 10;
const MAX_LAST_LINE_LENGTH = 120;
/** The number of lines that are searched for the last non-blank one. */
const LAST_LINE_SEARCH_COUNT = 5;

export function getTerminalInfo(
  terminal: ManagedTerminal,
  session: AgentSession | undefined,
  inputState = terminal.inputState,
  requestedAt?: number,
): TerminalInfo {
  const { launch, process } = terminal;
  const exitCode = process.commands.lastCommand?.exitCode;
  const ports = getPorts(process.ownListeners.listSockets(requestedAt));
  return {
    ...getExitSummary(terminal, session),
    name: launch.name,
    title: launch.title,
    command: truncateText(launch.command, MAX_COMMAND_LENGTH),
    cwd: process.commands.cwd ?? launch.cwd,
    lastCommand: exitCode === undefined ? undefined : { exitCode },
    state: getDisplayState(terminal),
    // During a review, the process that reads the tty is not the user's command.
    isAwaitingInput: process.running && terminal.state.type !== 'inReview' && inputState.isAwaiting,
    lineCount: process.transcript.lineCount,
    humanInputOnly: launch.humanInputOnly,
    userTerminal: getUserTerminalAccess(terminal),
    persistent: terminal.isPersistent || undefined,
    sharing: getSharing(terminal),
    background: listBackgroundProcesses(process),
    ports: ports.length > 0 ? ports : undefined,
  };
}

export function getExitSummary(terminal: ManagedTerminal, session?: AgentSession): FinishedTerminal {
  const { pane, closedAt } = terminal.paneController;
  return {
    id: terminal.id,
    pane: pane ? { id: pane.id, closedAt: closedAt?.toISOString() ?? null } : null,
    exitCode: terminal.process.exitCode,
    exit: getExitInfo(terminal, session),
  };
}

export function getExitInfo(
  { state, lifetime }: ManagedTerminal,
  session: AgentSession | undefined,
): ExitInfo | undefined {
  if (state.type !== 'exited') return undefined;
  const { exitedAt, cause, wasPaneClosed, hasBackgroundExited } = state;
  const isCleanUp = cause?.code === 'agent' && cause.sessionId === undefined;
  const hasClientQuit = isCleanUp && lifetime.type === 'session' && lifetime.client.isClosed;
  return {
    exitedAt: exitedAt.toISOString(),
    cause: hasClientQuit ? { code: 'clientDisconnected' } : getExitCause(cause, session),
    wasPaneClosed,
    hasBackgroundExited,
  };
}

export function getSharing({ isShared, isPersistent }: ManagedTerminal): Sharing | undefined {
  return isPersistent ? 'service' : isShared ? 'user' : undefined;
}

/** Background processes count, except those that `ocz run` has left, which are the user's. */
export function isActive({ lifetime, isRunning, hasProcesses }: ManagedTerminal): boolean {
  return lifetime.type === 'attachment' ? isRunning : hasProcesses;
}

export function getDisplayState({ state, inputState, process }: ManagedTerminal): TerminalInfo['state'] {
  if (state.type === 'exited') return 'exited';
  // A review that is being cancelled has not been approved either.
  if (process.forcedExitCode !== undefined) return 'needs review';
  return inputState.isSecret ? 'needs password' : inputState.isAwaiting ? 'awaiting input' : 'running';
}

/** Returns the last `lineCount` lines, each with its newline, or the screen of a full-screen program. */
export function getTailText({ process: { transcript } }: ManagedTerminal, lineCount: number): string {
  const to = transcript.lineCount + 1;
  return transcript.isFullScreen ? transcript.getScreenText() : transcript.getText({ from: to - lineCount, to });
}

export function getLastLine(terminal: ManagedTerminal): string {
  const lines = getTailText(terminal, LAST_LINE_SEARCH_COUNT).split('\n');
  const line = lines.findLast((text) => text.trim()) ?? '';
  return sanitizeLine(line.trimStart().slice(0, 4 * MAX_LAST_LINE_LENGTH), MAX_LAST_LINE_LENGTH);
}

/** Oldest first. */
function listBackgroundProcesses({ running, background }: Terminal): TerminalInfo['background'] {
  const processes = (running ? [] : background)
    .toSorted((a, b) => a.started - b.started || a.pid - b.pid)
    .slice(0, MAX_BACKGROUND_PROCESSES)
    .filter(({ pid, started }) => isAlive({ pid, startedBy: started }))
    .map((info) => ({ pid: info.pid, command: getCommandLine(info) }));
  return processes.length > 0 ? processes : undefined;
}
