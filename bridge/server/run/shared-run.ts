// One `ocz run`: a command that runs on the user's own tty, and that the project's agents can access.
import { isDeepStrictEqual } from 'node:util';
import { logError } from '../../../common/debug-log.ts';
import { shellEscape } from '../../../common/text.ts';
import type { Params } from '../../protocol/methods.ts';
import { runHelper } from '../../system/helper-process.ts';
import { isForegroundProcess, processTable, sendSignal } from '../../system/processes.ts';
import { DEVICE_FLAG } from '../../system/tty-mode.ts';
import { injectShellIntegration } from '../../terminal/shell/injection.ts';
import type { ClientConnection } from '../client-connection.ts';
import { startTerminal } from '../launch.ts';
import type { LaunchOptions, ManagedTerminal } from '../managed-terminal.ts';
import type { TerminationCause } from '../terminal-state.ts';
import { getLaunchKey } from '../named-launch.ts';
import { PaneController } from '../pane-controller.ts';
import { createSpawnTitle } from '../title.ts';
import { hangUpJob, isSuspended, resumeJob, signalJob } from './job-control.ts';
import { UserTty } from './user-tty.ts';

/** The user asks about an error after the command has failed, and may start the agent only then. */
const RETENTION_MS = 15 * 60_000;
const RESTART_NOTICE = Buffer.from('\x18\x1b[0m\r\n[ocz run: restarted by an agent]\r\n');

export class SharedRun {
  readonly isWritable: boolean;
  private readonly tty: UserTty;
  private readonly userLaunch: LaunchOptions;
  /** Disposed of when the command no longer uses the tty. */
  private readonly resources = new DisposableStack();
  private readonly keepAlive = new DisposableStack();
  private terminal: ManagedTerminal;
  private ttyModes: Params<'run'>['ttyModes'];
  /** The client has been notified of a stop, and has not resumed the command yet. */
  private isStopReported = false;

  constructor(
    private readonly client: ClientConnection,
    private readonly params: Params<'run'>,
    private readonly project: string,
  ) {
    this.isWritable = params.isWritable;
    this.ttyModes = params.ttyModes;
    this.userLaunch = createUserLaunch(params);
    using resources = new DisposableStack();
    this.tty = resources.use(new UserTty(params.device));
    this.terminal = this.start(this.userLaunch);
    this.tty.once('close', () => this.hangUp());
    if (params.ttyModes) this.tty.startInput();
    const onChildSignal = (): void => this.detectStop();
    process.on('SIGCHLD', onChildSignal);
    resources.defer(() => process.off('SIGCHLD', onChildSignal));
    this.resources.use(resources.move());
    this.keepAlive.use(client.server.acquireKeepAlive());
  }

  /** Starts the next run, after the previous one has exited. */
  restart(launch: LaunchOptions): ManagedTerminal {
    if (this.resources.disposed || this.tty.isClosed) throw new Error('The user has closed its terminal.');
    this.tty.write(RESTART_NOTICE);
    if (this.ttyModes && !this.isStopReported) this.tty.startInput();
    return (this.terminal = this.start({ ...launch, placement: undefined, persist: undefined }, this.terminal.id));
  }

  async update({ resume, signal }: Params<'updateRun'>): Promise<void> {
    if (this.resources.disposed) return;
    const { process } = this.terminal;
    const { size } = this.tty;
    if (size) process.resize(size);
    if (resume) {
      this.ttyModes = resume.ttyModes;
      this.isStopReported = false;
      resumeJob(process);
      if (resume.ttyModes && process.running) this.tty.startInput();
      else this.tty.stopInput();
    }
    if (signal) await signalJob(process, signal);
  }

  /** Called when the client has disconnected. If it was killed, it has left the tty in raw mode. */
  async onDisconnect(): Promise<void> {
    if (this.resources.disposed) return;
    const { ttyModes, isStopReported } = this;
    this.tty[Symbol.dispose]();
    if (!ttyModes || isStopReported) return;
    const runStty = (argument: string): Promise<string> =>
      runHelper('stty', [DEVICE_FLAG, this.tty.device, argument]).catch(() => '');
    // An interactive shell has set its own mode by now.
    if ((await runStty('-g')).trim() === ttyModes.raw) await runStty(ttyModes.original);
  }

  private start(launch: LaunchOptions, id?: string): ManagedTerminal {
    const { client, params, userLaunch, project, tty } = this;
    const env = { ...params.env, ...launch.env, ...(launch.cwd !== params.cwd && { PWD: launch.cwd }) };
    const { command, args = [] } = launch;
    const injected = injectShellIntegration(launch, () => env, client.server.terminalRuntime.directory);
    const isUserCommand = command === userLaunch.command && isDeepStrictEqual(args, userLaunch.args);
    const agentArgv = args.length > 0 ? [command, ...args] : [launch.shell, '-c', command];
    const [file = '', ...programArgs] = isUserCommand ? params.argv : agentArgv;
    const terminal = startTerminal(
      client,
      {
        ...(injected ? { ...injected, hasShellIntegration: true } : { file, args: programArgs }),
        env,
        size: tty.size,
        passthrough: {
          ttyMode: params.ttyModes?.original,
          // A background job of an earlier run must not print into this one.
          onOutput: (chunk) => terminal === this.terminal && tty.write(chunk),
        },
      },
      {
        id,
        project,
        lifetime: { type: 'attachment', run: this },
        launch,
        paneController: new PaneController({ type: 'headless' }),
        multiplexer: undefined,
      },
    );
    tty.connect(terminal);
    terminal.process.on('idle', () => this.detectStop()).on('idle', () => this.checkClientForeground());
    // The exit is reported later if there are background jobs, and the next key is for the user's shell.
    terminal.process.once('commandExit', () => terminal.state.type !== 'terminating' && tty.stopInput());
    terminal.process.once('exit', () => void this.onExit(terminal).catch(logError(`cannot finish ${terminal.id}`)));
    return terminal;
  }

  private detectStop(): void {
    if (this.isStopReported || this.resources.disposed || !isSuspended(this.terminal.process)) return;
    if (this.terminal.state.type === 'terminating') return resumeJob(this.terminal.process);
    this.isStopReported = true;
    this.tty.stopInput();
    this.tty
      .flush()
      .then(() => this.client.sendEvent({ type: 'runStopped' }))
      .catch(logError('cannot report a stopped job'));
  }

  /** The client cannot report that SIGSTOP, or the death of its parent, has returned the tty to the user's shell. */
  private checkClientForeground(): void {
    const info = this.tty.isReading ? processTable.getProcess(this.params.pid) : undefined;
    if (!info || (!info.isStopped && isForegroundProcess(info))) return;
    this.tty.stopInput();
    // It then waits for the foreground, as after `bg`.
    if (!info.isStopped) sendSignal(info.pid, 'SIGCONT');
  }

  private hangUp(): void {
    const { terminal } = this;
    if (this.resources.disposed) return;
    const cause: TerminationCause = { code: 'userTerminalClosed' };
    // A kill or a restart that is in progress terminates the processes itself.
    if (terminal.state.type === 'terminating' || !terminal.isRunning) return;
    terminal.state = { type: 'terminating', cause, wasAtSecretPrompt: false };
    hangUpJob(terminal.process).catch(logError(`cannot hang up ${terminal.id}`));
  }

  private async onExit(terminal: ManagedTerminal): Promise<void> {
    const { registry } = this.client.server;
    const { state, launch, process } = terminal;
    const cause = 'cause' in state ? state.cause?.code : undefined;
    if (cause === 'restarted') {
      // The restart holds the queue until it has succeeded or failed.
      await registry.launchQueue.run(getLaunchKey(this.project, launch.name ?? terminal.id), async () => {});
      if (this.terminal !== terminal) return;
    }
    process.supervisor.disownProcesses();
    this.tty.stopInput();
    await this.tty.flush();
    this.resources.dispose();
    const isShell = process.commands.isIntegrated;
    this.client.sendEvent({ type: 'runExited', exitCode: process.exitCode ?? 0, isShell, cause });
    // The agent that has terminated it has its output, so the bridge need not outlive that agent.
    if (cause === 'agent') this.keepAlive.dispose();
    setTimeout(() => {
      registry.forget(terminal);
      process.supervisor.release();
      this.keepAlive.dispose();
    }, RETENTION_MS);
  }
}

function createUserLaunch({ argv, name, cwd, env, pid, maxBufferLines }: Params<'run'>): LaunchOptions {
  const [file = '', ...args] = argv;
  // Without `args`, `command` is a command line.
  const command = args.length > 0 || /^[\w@%+:,./-]+$/.test(file) ? file : shellEscape(file);
  const launch = { command, args, name, cwd, origin: { pid, env }, pluginEnv: {}, maxBufferLines, shell: '/bin/sh' };
  return { ...launch, title: createSpawnTitle({ ...launch, title: name }) };
}
