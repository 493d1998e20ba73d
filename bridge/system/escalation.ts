// Decides which of a terminal's processes receive which signal between Ctrl-C and the end of the grace period.
// A process that is running its handler receives no second signal, because many programs then exit immediately.
import { CpuSampler } from './cpu-sampler.ts';
import type { ProcessInfo } from './process-table.ts';
import { hasSignalHandler, isIgnoringSignal, processTable, sendSignal } from './processes.ts';
import { isShellName } from './shell-names.ts';

/** How long a process has to react to a signal before its state is evaluated. */
const RESPONSE_TIMEOUT_MS = 900;
/** Most processes have exited by then, and are never sampled. */
const FIRST_SAMPLE_DELAY_MS = 100;

export interface PromptCheck {
  /** Whether the foreground program waits for input again. `isIdle`: no process that received Ctrl-C uses the CPU. */
  isAtPrompt(isIdle: boolean): Promise<boolean>;
  /** Whether the terminal's only process has handled Ctrl-C, and does nothing more without input. */
  hasReturnedToPrompt(pid: number): Promise<boolean>;
}

interface TerminalState extends PromptCheck {
  session: number;
}

export class SignalEscalation {
  private readonly startedAt = processTable.getClockTime();
  private readonly cpuSampler = new CpuSampler();
  /** By pid, for processes that handle the signal that they received: its time, and the member pids at that time. */
  private readonly handledSignals = new Map<number, { at: number; pids: Set<number> }>();
  private readonly initialPids: Set<number>;
  /** The processes for which only SIGKILL is left. */
  private readonly finalizedPids = new Set<number>();

  /** With `terminal`, Ctrl-C has just been sent to the foreground group among `members`. */
  constructor(
    members: ProcessInfo[],
    private readonly terminal?: TerminalState,
  ) {
    this.initialPids = new Set(members.map(({ pid }) => pid));
    const signal = { at: this.startedAt, pids: this.initialPids };
    for (const info of members) {
      if (this.isInForeground(info) && hasSignalHandler(info, 'SIGINT')) this.handledSignals.set(info.pid, signal);
    }
  }

  /** Sends the signals that are due, and returns whether there were any. */
  async sendDueSignals(members: ProcessInfo[]): Promise<boolean> {
    const now = processTable.getClockTime();
    if (now - this.startedAt >= FIRST_SAMPLE_DELAY_MS) this.cpuSampler.sample(members);
    if (this.terminal && now - this.startedAt < RESPONSE_TIMEOUT_MS) {
      const [onlyMember] = members.length === 1 ? members : [];
      const isAtPrompt =
        onlyMember && this.isInForeground(onlyMember) && (await this.terminal.hasReturnedToPrompt(onlyMember.pid));
      return !!isAtPrompt && this.sendHangup(members);
    }
    const pending = members.filter(({ pid }) => !this.finalizedPids.has(pid));
    if (pending.length === 0) return false;

    const mayBeCleaningUp = ({ pid, session }: ProcessInfo): boolean =>
      this.handledSignals.has(pid) || session !== this.terminal?.session;
    const isAtPrompt =
      pending.some((info) => this.isInForeground(info)) &&
      (await this.terminal!.isAtPrompt(
        members.every((info) => !mayBeCleaningUp(info) || this.cpuSampler.isIdle(info)),
      ));
    // The foreground program of another tty is behind a relay, such as `script`, whose exit sends it SIGHUP anyway.
    const isInteractive = (info: ProcessInfo): boolean =>
      this.isInForeground(info) ? isAtPrompt : !!this.terminal && info.group === info.foregroundGroup;
    const nonInteractive = pending.filter((info) => !isInteractive(info));
    if (nonInteractive.some((info) => this.isShuttingDown(info, members, now))) return false;

    // A process that was started during the termination may be part of a program's cleanup.
    const isDue = ({ pid, started }: ProcessInfo): boolean =>
      !this.handledSignals.has(pid) && (this.initialPids.has(pid) || now - started >= RESPONSE_TIMEOUT_MS);
    const due = nonInteractive.filter(isDue);
    for (const info of due) this.requestExit(info, members, now);
    // A shell forwards SIGHUP to its jobs, so the jobs are signalled first.
    return due.length > 0 || this.sendHangup(pending.filter(isInteractive));
  }

  /** Sends SIGHUP and SIGTERM to the processes that have not received them, and returns whether there were any. */
  sendHangup(processes: ProcessInfo[]): boolean {
    const targets = processes.filter(({ pid }) => !this.finalizedPids.has(pid));
    for (const { pid } of targets) {
      this.finalizedPids.add(pid);
      for (const signal of ['SIGHUP', 'SIGTERM', 'SIGCONT'] as const) sendSignal(pid, signal);
    }
    return targets.length > 0;
  }

  /** SIGHUP is the last choice, because it would terminate a program during its SIGTERM or SIGINT handler. */
  private requestExit(info: ProcessInfo, members: ProcessInfo[], now: number): void {
    const handledSignal = (['SIGTERM', 'SIGINT'] as const).find((name) => hasSignalHandler(info, name));
    if (handledSignal) this.handledSignals.set(info.pid, { at: now, pids: new Set(members.map(({ pid }) => pid)) });
    else this.finalizedPids.add(info.pid);
    sendSignal(info.pid, handledSignal ?? (isIgnoringSignal(info, 'SIGTERM') ? 'SIGHUP' : 'SIGTERM'));
    sendSignal(info.pid, 'SIGCONT');
  }

  /** A shell has a handler whenever it waits for a child, and runs no trap until that child has exited. */
  private isShuttingDown(info: ProcessInfo, members: ProcessInfo[], now: number): boolean {
    const signal = this.handledSignals.get(info.pid);
    if (!signal || info.isStopped) return false;
    if (now - signal.at < RESPONSE_TIMEOUT_MS || !this.cpuSampler.isIdle(info)) return true;
    const hasOlderChild = members.some(({ pid, parent }) => parent === info.pid && signal.pids.has(pid));
    return !hasOlderChild || !isShellName(processTable.getExecutable(info.pid) ?? '');
  }

  private isInForeground({ session, group, foregroundGroup }: ProcessInfo): boolean {
    return session === this.terminal?.session && group === foregroundGroup;
  }
}
