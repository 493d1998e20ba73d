// Finds the processes that a test has started, by the sandbox path in their environment or arguments.
import fs from 'node:fs';
import { processTable, sendSignal } from '../../bridge/system/processes.ts';
import type { Sandbox } from './sandbox.ts';

export const BRIDGE_COMMAND = /^\S*node .*bridge\.js \S+\.sock$/;

function listSandboxProcesses(sandbox: Sandbox, pattern = /^/) {
  const isInSandbox = (pid: number, command: string) =>
    command.includes(`${sandbox.root}/`) || processTable.getEnvironment(pid).includes(`HOME=${sandbox.env.HOME}`);
  return [...processTable.listProcesses()]
    .map((info) => ({ ...info, command: processTable.getArguments(info.pid).join(' ') }))
    .filter(({ pid, command }) => pattern.test(command) && isInSandbox(pid, command));
}

/**
 * Returns the oldest first, which the order of pids does not give after they have wrapped around. It omits a fork
 * that still has its parent's command line, as the bridge's has for some milliseconds after each spawn.
 */
export function findProcesses(sandbox: Sandbox, pattern?: RegExp) {
  const processes = listSandboxProcesses(sandbox, pattern);
  return processes
    .filter(({ parent, command }) => !processes.some((other) => other.pid === parent && other.command === command))
    .sort((a, b) => a.started - b.started || a.pid - b.pid)
    .map(({ pid, command }) => ({ pid, command }));
}

export function findCommands(sandbox: Sandbox, pattern?: RegExp) {
  return findProcesses(sandbox, pattern).map(({ command }) => command);
}

/** Repeats the search, because a process can start another one between the search and its own termination. */
export function killProcesses(sandbox: Sandbox) {
  const killedPids = new Set<number>();
  for (;;) {
    const pids = listSandboxProcesses(sandbox).flatMap(({ pid }) => (killedPids.has(pid) ? [] : pid));
    if (pids.length === 0) return;
    for (const pid of pids) {
      killedPids.add(pid);
      sendSignal(pid, 'SIGKILL');
    }
  }
}

export function signalBridge(sandbox: Sandbox, signal: NodeJS.Signals) {
  process.kill(findProcesses(sandbox, BRIDGE_COMMAND)[0].pid, signal);
}

/** Reads a size from /proc/<pid>/status. */
export function getMemoryBytes(pid: number, field: 'VmData' | 'VmHWM' | 'VmRSS') {
  const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`${field}:\\s*(\\d+) kB`).exec(status)[1]) * 1024;
}
