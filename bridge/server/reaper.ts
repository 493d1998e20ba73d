// Terminates the processes of a killed bridge. While the bridge runs, the reaper is only a shell that reads a pipe.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawnHelper } from '../system/helper-process.ts';
import { isAlive, type ProcessIdentity, processTable, sendSignal } from '../system/processes.ts';
import type { TreeRoot, RuntimeDirectory } from '../system/runtime-directory.ts';
import { ProcessMonitor } from '../system/process-snapshot.ts';
import { ProcessTree } from '../system/process-tree.ts';
import { DEFAULT_GRACE_MS, terminateTree } from '../system/termination.ts';
import { releaseSocket } from './socket-link.ts';

// The bridge's code is read from a file descriptor, because an upgrade may have replaced or deleted its file.
const SCRIPT = `trap '' HUP INT TERM; read -r _; [ -d "$1" ] && exec "$0" --input-type=commonjs - --reap "$1" "$2" <&3`;
/**
 * A `zellij pipe` must notify the plugin that its input has ended, which closes the panes. In a busy Zellij that waits
 * behind the requests that are still queued.
 */
const HELPER_EXIT_TIMEOUT_MS = 5000;
const HELPER_POLL_MS = 100;

export function startReaper(script: string, runtimeDirectory: RuntimeDirectory, socket: string): void {
  const args = ['-c', SCRIPT, process.execPath, runtimeDirectory.directory, socket];
  const scriptDescriptor = fs.openSync(script, 'r');
  spawnHelper('/bin/sh', args, ['pipe', 'ignore', 'ignore', scriptDescriptor], { detached: true });
  fs.closeSync(scriptDescriptor);
}

export async function reapProcesses(runtimeDirectory: RuntimeDirectory, socket: string): Promise<void> {
  releaseSocket(socket, runtimeDirectory);
  const monitor = new ProcessMonitor();
  await Promise.all(
    runtimeDirectory
      .listProcessRecords()
      .map((record) => ('marker' in record ? terminateTerminal(record, monitor) : terminateHelper(record))),
  );
  runtimeDirectory.remove();
}

async function terminateTerminal(root: TreeRoot, monitor: ProcessMonitor): Promise<void> {
  const tree = new ProcessTree({ exitedBy: processTable.getClockTime(), ...root }, monitor);
  await terminateTree({ tree, deadline: { at: performance.now() + DEFAULT_GRACE_MS } });
  // On macOS the leader outlives its command, and has already received SIGHUP.
  if (isAlive(root)) sendSignal(root.pid, 'SIGKILL');
}

async function terminateHelper(helper: ProcessIdentity): Promise<void> {
  const deadline = performance.now() + HELPER_EXIT_TIMEOUT_MS;
  while (isAlive(helper) && performance.now() < deadline) await sleep(HELPER_POLL_MS);
  if (isAlive(helper)) sendSignal(helper.pid, 'SIGKILL');
}
