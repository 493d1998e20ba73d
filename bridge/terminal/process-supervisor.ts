// The lifetime of a terminal's processes: the command's exit, the jobs that it leaves, and their termination.
import { writeDebugLog } from '../../common/debug-log.ts';
import { getErrorMessage } from '../../common/errors.ts';
import { waitForEvent } from '../../common/events.ts';
import type { ProcessInfo } from '../system/process-table.ts';
import { ProcessTree } from '../system/process-tree.ts';
import { getProcessIdentity, processTable, sendSignal } from '../system/processes.ts';
import type { TreeRoot } from '../system/runtime-directory.ts';
import { terminateTree, type TerminationOptions, type TerminationResult } from '../system/termination.ts';
import { type BackgroundJobHandlers, BackgroundJobMonitor } from './background-jobs.ts';
import { createPromptCheck } from './input/prompt-return.ts';
import type { TerminalRuntime } from './terminal-runtime.ts';
import type { Terminal } from './terminal.ts';

/** A server prints its URL at startup, so only these lines are searched. */
const URL_SEARCH_LINES = { from: 1, to: 2000 };

interface SupervisorOptions
  extends Pick<TreeRoot, 'marker' | 'fileLockMarker'>, Pick<BackgroundJobHandlers, 'onOutputDrained' | 'onTtyUnused'> {
  /** A stopped command stays stopped. */
  isSuspendable: boolean;
}

export class ProcessSupervisor {
  readonly tree: ProcessTree;
  /** Set as soon as the command's process has exited, unlike `Terminal.exitCode`. */
  commandExitCode?: number;
  isTerminationRequested = false;
  private readonly root: TreeRoot;
  private readonly backgroundJobs: BackgroundJobMonitor;
  /** Set while a termination is in progress. */
  private termination?: { result: Promise<TerminationResult>; deadline: { at: number } };

  constructor(
    private readonly terminal: Terminal,
    private readonly runtime: TerminalRuntime,
    private readonly options: SupervisorOptions,
  ) {
    const { marker, fileLockMarker } = options;
    this.root = { ...getProcessIdentity(terminal.pty.pid), marker, fileLockMarker };
    this.tree = new ProcessTree(this.root, runtime.processMonitor);
    this.backgroundJobs = new BackgroundJobMonitor(terminal);
    runtime.directory.recordProcess(this.root);
  }

  get backgroundProcesses(): ProcessInfo[] {
    return this.backgroundJobs.processes;
  }

  async listProcesses(): Promise<ProcessInfo[]> {
    return (await this.tree.poll()).members.filter(({ pid }) => pid !== this.root.pid);
  }

  listPidsSync(): number[] {
    if (!this.terminal.hasProcesses) return [];
    return this.tree.listMembersSync().flatMap(({ pid }) => (pid === this.root.pid ? [] : pid));
  }

  /** Terminates the terminal's processes. A second call can shorten the grace period. */
  terminate(graceMs: number): Promise<TerminationResult> {
    const deadline = this.termination?.deadline ?? { at: Infinity };
    deadline.at = Math.min(deadline.at, performance.now() + graceMs);
    this.isTerminationRequested = true;
    this.backgroundJobs.stop();
    if (this.options.isSuspendable && this.commandExitCode === undefined) sendSignal(this.root.pid, 'SIGCONT');
    this.termination ??= { deadline, result: this.runTermination(deadline) };
    return this.termination.result;
  }

  /** The processes that the command has left running then outlive the bridge. */
  disownProcesses(): void {
    this.runtime.directory.removeProcessRecord(this.root);
  }

  /** Stops monitoring an exited command's background jobs, and closes the PTY. */
  release(): void {
    this.backgroundJobs.stop();
    this.options.onTtyUnused();
  }

  /** The leader resumes a stopped job, but a non-interactive bash 3.2 does not detect one. */
  resumeStoppedJob(): void {
    if (this.commandExitCode !== undefined || this.options.isSuspendable) return;
    const leader = processTable.getProcess(this.root.pid);
    const job = leader && processTable.getProcess(leader.foregroundGroup);
    if (job?.isStopped && job.parent === this.root.pid) sendSignal(-job.group, 'SIGCONT');
  }

  onCommandExit(code: number): void {
    if (this.commandExitCode !== undefined) return;
    const { terminal, runtime } = this;
    const { onOutputDrained, onTtyUnused } = this.options;
    this.commandExitCode = code;
    terminal.idleCache[Symbol.dispose]();
    this.root.exitedBy = processTable.getClockTime();
    terminal.emit('commandExit');
    // During a termination the PTY stays open, because child processes may print while they shut down.
    if (this.termination) return;
    if (this.isTerminationRequested) return onTtyUnused();
    this.backgroundJobs
      .run(runtime.pollSchedule, {
        // The record now includes `exitedBy`.
        onJobsFound: () => runtime.directory.recordProcess(this.root),
        onOutputDrained,
        onTtyUnused,
        onAllExited: () => this.onAllProcessesExited(),
      })
      .catch((error: unknown) => {
        writeDebugLog(`cannot monitor the background jobs of process ${this.root.pid}: ${getErrorMessage(error)}`);
        onTtyUnused();
      });
  }

  private async runTermination(deadline: { at: number }): Promise<TerminationResult> {
    const { terminal } = this;
    const isExitPending = (): boolean => this.commandExitCode === undefined;
    const controls: TerminationOptions['terminal'] = {
      interrupt: () => {
        terminal.pty.drain();
        const promptCheck = createPromptCheck(terminal);
        terminal.interrupt();
        return promptCheck;
      },
      isExitPending,
      waitForExit: (timeoutMs) => waitForEvent(terminal, ['commandExit'], undefined, timeoutMs),
    };
    let result: TerminationResult;
    try {
      result = await terminateTree({
        tree: this.tree,
        deadline,
        terminal: isExitPending() ? controls : undefined,
        isOwnPort: (port) => this.isOwnPort(port),
      });
    } finally {
      this.termination = undefined;
    }
    if (result.survivors.length === 0) {
      this.backgroundJobs.processes = [];
      this.runtime.directory.removeProcessRecord(this.root);
    }
    this.options.onTtyUnused();
    return result;
  }

  private isOwnPort(port: number): boolean {
    const { ports, transcript } = this.terminal;
    const urlPattern = new RegExp(`https?://[^\\s/]{1,255}:${port}\\b`);
    return ports.probedPorts.has(port) || urlPattern.test(transcript.getText(URL_SEARCH_LINES));
  }

  private onAllProcessesExited(): void {
    const wasExitReported = !this.terminal.running;
    this.runtime.directory.removeProcessRecord(this.root);
    this.options.onTtyUnused();
    if (wasExitReported) this.terminal.emit('backgroundExit');
  }
}
