// One running command: its PTY, and the transcript of its output. It is independent of panes and agent sessions.
import { randomInt } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { TERMINAL_ID_VARIABLE } from '../../common/environment.ts';
import { shellEscape } from '../../common/text.ts';
import type { ProcessInfo } from '../system/process-table.ts';
import { processTable } from '../system/processes.ts';
import { IdleCache } from './idle-cache.ts';
import { getLeaderParameters, type LeaderOptions } from './leader.ts';
import type { OutputPipe } from './output-pipe.ts';
import { OwnListeners } from './own-listeners.ts';
import { LISTENER_RECORD_DELAY_MS, PortOwners } from './probes/port-owners.ts';
import { ProcessSupervisor } from './process-supervisor.ts';
import type { Pty, PtyOptions } from './pty.ts';
import { CommandTracker } from './shell/command-tracker.ts';
import type { TerminalRuntime } from './terminal-runtime.ts';
import { CANCEL } from './transcript/escape-tokenizer.ts';
import type { Size } from './transcript/queries.ts';
import { SequenceTimeout } from './transcript/sequence-timeout.ts';
import { Transcript } from './transcript/transcript.ts';

export const CTRL_C = '\x03';
/** Bounds the memory used by a program that sends terminal queries and never reads the replies. */
const MAX_PENDING_REPLY_BYTES = 64 * 1024;
const IDLE_MS = 100;
const MAX_PAUSE_LINES = 100;

export interface TerminalOptions extends PtyOptions, Pick<LeaderOptions, 'contextScript' | 'variables'> {
  id: string;
  maxLines: number;
  runtime: TerminalRuntime;
  /** If set, only its data is recorded. The tty's output is emitted as `unrecorded`. */
  privateOutput?: OutputPipe;
  /** The command is a shell that loads a script from `shell/scripts.ts`. */
  hasShellIntegration?: boolean;
  /**
   * Set if a real terminal receives the unchanged output and replies to its queries. A stopped command then stays
   * stopped. `ttyMode` is the output of `stty -g`.
   */
  passthrough?: { ttyMode?: string; onOutput: (chunk: Buffer) => void };
}

interface TerminalEvents {
  /** The chunk is valid only during the call. */
  output: [Buffer];
  /** Output from the tty of a terminal with `privateOutput`. */
  unrecorded: [Buffer];
  /** The running command has had no input or output for `IDLE_MS`. */
  idle: [];
  /** The command's process has exited. */
  commandExit: [];
  /** `exitCode` is set. Background jobs may still print. */
  exit: [];
  /** The transcript is final. It follows `exit`. */
  close: [];
  /** The last background job has exited by itself, after `exit`. */
  backgroundExit: [];
  /** A shell has printed its prompt, and waits for input. */
  shellIdle: [];
  /** The command that an agent typed into a shell has ended. */
  typedCommandEnd: [];
  /** A read of `ownListeners` has found other ports than the previous one. */
  portsChange: [];
}

export class Terminal extends EventEmitter<TerminalEvents> {
  readonly transcript: Transcript;
  readonly pty: Pty;
  readonly commands: CommandTracker;
  readonly supervisor: ProcessSupervisor;
  /** Null until the command has exited and all its output is in the transcript. */
  exitCode: number | null = null;
  /** If set at the exit, it replaces the command's own exit code. */
  forcedExitCode?: number;
  /** Both are values of `performance.now()`. */
  lastOutputAt = performance.now();
  lastInputAt = -Infinity;
  readonly ports: PortOwners;
  readonly idleCache = new IdleCache(
    () => this.supervisor.tree.readMembers(),
    () => Math.max(this.lastInputAt, this.lastOutputAt),
  );
  readonly ownListeners = new OwnListeners(
    this.idleCache.memoize(() => processTable.listTcpListenersOf(this.supervisor.listPidsSync())),
    () => this.emit('portsChange'),
  );
  /** The last line before each of the latest pauses in the output, in ascending order. */
  readonly pauseLines: number[] = [];
  private readonly privateOutput?: OutputPipe;
  private readonly idleTimer: NodeJS.Timeout;
  private readonly sequenceTimeout = new SequenceTimeout(
    () => this.transcript.openSequence,
    () => this.cancelSequence(),
  );
  private size: Size;

  constructor({ id, maxLines, runtime, privateOutput, contextScript, file, args, ...options }: TerminalOptions) {
    super();
    const { variables, hasShellIntegration = false, passthrough, ...launch } = options;
    this.commands = new CommandTracker(this, hasShellIntegration);
    this.setMaxListeners(0);
    this.ports = new PortOwners(() => this.listProcesses(), runtime);
    const { leaderPool, exitFifo } = runtime;
    const fileLockMarker = randomInt(2 ** 40, 2 ** 47);
    const env = { ...launch.env, [TERMINAL_ID_VARIABLE]: id };
    const onExit = (code: number): void => {
      exitFifo?.off(String(this.pty.pid), onExit);
      this.supervisor.onCommandExit(code);
    };
    const onData = (chunk: Buffer): void => {
      passthrough?.onOutput(chunk);
      if (privateOutput) this.onUnrecordedData(chunk);
      else this.onData(chunk);
    };
    const ttyScript = passthrough?.ttyMode && `command -p stty ${shellEscape(passthrough.ttyMode)}`;
    this.pty = leaderPool.startLeader(
      getLeaderParameters(env, {
        fileLockMarker,
        contextScript: [contextScript, ttyScript].filter(Boolean).join('\n'),
        isSuspendable: !!passthrough,
        variables,
        exitFifoPath: exitFifo?.getPath(),
        file,
        args,
      }),
      { ...launch, env },
      { onData, onExit },
    );
    exitFifo?.on(String(this.pty.pid), onExit);
    this.idleTimer = setTimeout(() => this.onIdle(), IDLE_MS);
    const onReply = (reply: string): void => {
      if (!passthrough && this.pty.pendingInputBytes < MAX_PENDING_REPLY_BYTES) this.pty.write(reply);
    };
    this.size = { cols: launch.cols, rows: launch.rows };
    this.transcript = new Transcript({
      ...this.size,
      maxLines,
      onReply,
      onShellMark: (mark) => this.commands.recordMark(mark),
    });
    this.supervisor = new ProcessSupervisor(this, runtime, {
      marker: `${TERMINAL_ID_VARIABLE}=${id}`,
      fileLockMarker,
      isSuspendable: !!passthrough,
      onOutputDrained: () => this.reportExit(),
      onTtyUnused: () => this.close(),
    });
    setTimeout(() => this.recordListeners(), LISTENER_RECORD_DELAY_MS);
    this.privateOutput = privateOutput;
    privateOutput?.listen((chunk) => this.onData(chunk));
  }

  get running(): boolean {
    return this.exitCode === null;
  }

  /** The processes that the command has left running, as of the last poll. */
  get background(): ProcessInfo[] {
    return this.supervisor.backgroundProcesses;
  }

  get hasProcesses(): boolean {
    return this.running || this.background.length > 0;
  }

  /** Returns every process except the session leader, including orphans. */
  listProcesses(): Promise<ProcessInfo[]> {
    return this.supervisor.listProcesses();
  }

  write(data: Buffer | string): void {
    this.lastInputAt = performance.now();
    this.transcript.recordInput(data);
    this.pty.writeInteractive(data);
    this.idleTimer.refresh();
  }

  resize(size: Size): void {
    if (!this.running || (size.cols === this.size.cols && size.rows === this.size.rows)) return;
    this.size = size;
    // Output that is still in the PTY was laid out for the old size.
    this.pty.drain();
    this.transcript.resize(size.cols, size.rows);
    this.pty.resize(size);
  }

  /** Sends Ctrl-C. Pending input is discarded, as the kernel discards the tty's own input queue. */
  interrupt(): void {
    this.pty.discardPendingInput();
    this.pty.drain();
    this.write(CTRL_C);
  }

  private recordListeners(): void {
    if (this.supervisor.isTerminationRequested || !this.hasProcesses) return;
    // The promise is cached, so a network probe reports the error.
    this.ports.recordListeners().catch(() => {});
  }

  private onData(chunk: Buffer): void {
    this.lastOutputAt = performance.now();
    this.idleTimer.refresh();
    this.transcript.write(chunk);
    this.sequenceTimeout.update();
    this.emit('output', chunk);
  }

  /** Aborts an unterminated escape sequence, in the pane too, so that the text after it becomes visible. */
  private cancelSequence(): void {
    if (this.transcript.openSequence) this.onData(CANCEL);
  }

  private onUnrecordedData(chunk: Buffer): void {
    this.idleTimer.refresh();
    this.emit('unrecorded', chunk);
  }

  private onIdle(): void {
    this.supervisor.resumeStoppedJob();
    const { pauseLines, transcript } = this;
    if (pauseLines.at(-1) !== transcript.lineCount) pauseLines.push(transcript.lineCount);
    if (pauseLines.length > MAX_PAUSE_LINES) pauseLines.shift();
    this.emit('idle');
  }

  private reportExit(): void {
    const { commandExitCode } = this.supervisor;
    if (!this.running || commandExitCode === undefined) return;
    clearTimeout(this.idleTimer);
    this.pty.drain();
    this.cancelSequence();
    this.exitCode = this.forcedExitCode ?? commandExitCode;
    this.transcript.recordExit(this.exitCode);
    this.emit('exit');
  }

  private close(): void {
    if (this.transcript.isFinished || this.supervisor.commandExitCode === undefined) return;
    this.pty.close();
    this.privateOutput?.close();
    this.cancelSequence();
    this.transcript.finish();
    this.reportExit();
    this.emit('close');
  }
}
