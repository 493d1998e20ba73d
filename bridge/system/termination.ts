// Terminates a terminal's processes: Ctrl-C, then SIGTERM or SIGHUP, then SIGKILL.
import { setTimeout as sleep } from 'node:timers/promises';
import { sanitizeLine } from '../../common/text.ts';
import type { ProcessInfo } from './process-table.ts';
import { processTable, sendSignal } from './processes.ts';
import { type PromptCheck, SignalEscalation } from './escalation.ts';
import type { ProcessTree } from './process-tree.ts';
import { type Partition, SharedDaemonFilter } from './shared-daemons.ts';

export const DEFAULT_GRACE_MS = 10_000;
/** After the grace period, a program that ignored Ctrl-C has at most this long to handle SIGTERM. */
const FINAL_SIGNAL_TIMEOUT_MS = 500;
/** SIGKILL takes effect immediately, unless the process is in uninterruptible sleep or belongs to another user. */
const KILL_TIMEOUT_MS = 2000;
/** The kernel reports only the exit of the bridge's own child, so the others are polled. */
const MIN_POLL_MS = 2;
const MAX_POLL_MS = 100;
const MAX_COMMAND_LENGTH = 100;

export interface TerminationOptions {
  tree: ProcessTree;
  /** The end of the grace period, as a value of `performance.now()`. The caller may decrease it at any time. */
  deadline: { at: number };
  /** The caller has already signalled the processes, so only SIGKILL is sent. */
  isExitRequested?: boolean;
  /** See `SharedDaemonFilter`. */
  isOwnPort?: (port: number) => boolean;
  /** Absent once the command has exited. */
  terminal?: {
    /** Sends Ctrl-C. */
    interrupt(): PromptCheck;
    /** Whether the command's exit code has not been received yet. */
    isExitPending(): boolean;
    /** Resolves at the command's exit or after `timeoutMs`. */
    waitForExit(timeoutMs: number): Promise<unknown>;
  };
}

/** Each entry is a pid and a command line. */
export interface TerminationResult {
  /** Processes that could not be terminated. */
  survivors: string[];
  /** Shared daemons, which were left running. */
  spared: string[];
}

/** Resolves as soon as no process is left, or `KILL_TIMEOUT_MS` after the first SIGKILL. */
export async function terminateTree({
  tree,
  deadline,
  terminal,
  isExitRequested,
  isOwnPort,
}: TerminationOptions): Promise<TerminationResult> {
  const { root } = tree;
  const daemonFilter = new SharedDaemonFilter(root.pid, isOwnPort);
  // A terminal's session leader is not signalled: it reports the exit code, and exits when the PTY is closed.
  const isCommand = ({ pid }: ProcessInfo): boolean => !root.fileLockMarker || pid !== root.pid;
  const pollProcesses = async (): Promise<Partition> => {
    const { members, snapshot } = await tree.poll();
    return daemonFilter.partition(members.filter(isCommand), snapshot);
  };
  const startedAt = performance.now();
  // Poll before Ctrl-C, while parents still link their children to the terminal.
  let { owned, daemons } = await pollProcesses();
  const escalation = new SignalEscalation(owned, terminal && { session: root.pid, ...terminal.interrupt() });
  let killAt: number | undefined;
  let wasExitPending = terminal?.isExitPending();
  for (let delayMs = MIN_POLL_MS; owned.length > 0 || terminal?.isExitPending();) {
    const now = performance.now();
    let hasSignalled = false;
    if (now < deadline.at) hasSignalled = !isExitRequested && (await escalation.sendDueSignals(owned));
    else if (killAt === undefined) {
      const graceMs = deadline.at - startedAt;
      hasSignalled = !isExitRequested && graceMs > 0 && escalation.sendHangup(owned);
      killAt = now + (hasSignalled ? Math.min(graceMs, FINAL_SIGNAL_TIMEOUT_MS) : 0);
      delayMs = MIN_POLL_MS;
    }
    if (killAt !== undefined && now > killAt + KILL_TIMEOUT_MS) break;
    if (killAt !== undefined && now >= killAt) {
      for (const { pid } of owned) sendSignal(pid, 'SIGKILL');
      if (owned.length === 0 && terminal?.isExitPending()) sendSignal(root.pid, 'SIGKILL');
    }
    if (hasSignalled) delayMs = MIN_POLL_MS;
    // An exit during the last poll has already emitted its event.
    const hasJustExited = wasExitPending && !terminal?.isExitPending();
    if (!hasJustExited) await (terminal?.waitForExit ?? sleep)(delayMs);
    wasExitPending = terminal?.isExitPending();
    delayMs = Math.min(delayMs * 2, MAX_POLL_MS);
    ({ owned, daemons } = await pollProcesses());
  }
  return { survivors: owned.map(formatProcess), spared: daemons.map(formatProcess) };
}

export function getCommandLine({ pid }: Pick<ProcessInfo, 'pid'>): string {
  return sanitizeLine(processTable.getArguments(pid).join(' '), MAX_COMMAND_LENGTH);
}

function formatProcess(info: ProcessInfo): string {
  return `${info.pid} ${getCommandLine(info)}`;
}
