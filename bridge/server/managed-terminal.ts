// A terminal in the registry: its process, its pane and its state.
import { EventEmitter } from 'node:events';
import { logError } from '../../common/debug-log.ts';
import { SerialQueue } from '../../common/serial-queue.ts';
import type { Multiplexer } from '../mux/multiplexer.ts';
import type { InputBuffer } from '../protocol/input-buffer.ts';
import type { ClientIdentity, Params, SpawnContext } from '../protocol/methods.ts';
import { DEFAULT_GRACE_MS, type TerminationResult } from '../system/termination.ts';
import { InputArbiter } from '../terminal/input/input-arbiter.ts';
import { type InputState, InputStateDetector, NOT_WAITING } from '../terminal/input/input-state.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type { ClientConnection } from './client-connection.ts';
import type { PaneController } from './pane-controller.ts';
import { PaneStatus } from './pane-status.ts';
import type { SharedRun } from './run/shared-run.ts';
import { SubscriptionTable } from './subscription-table.ts';
import { isCausedByAgent, type TerminalState, type TerminationCause } from './terminal-state.ts';

/** The exit code of a sudo request that was not approved, as for Ctrl-C. */
const DECLINED_EXIT_CODE = 130;

export type LaunchOptions = Partial<Params<'spawn'>> &
  SpawnContext & { command: string; title: string; humanInputOnly?: true };

export type Lifetime =
  /** Until its last owning session ends, or `client` disconnects. */
  | { type: 'session'; client: ClientConnection }
  /** Until it is killed or its pane closes. */
  | { type: 'persistent' }
  /** Until the `ocz run` that displays it in the user's own terminal exits. */
  | { type: 'attachment'; run: SharedRun }
  /** Until its pane closes. `sessionKey` identifies the multiplexer session, in which the pane's id is unique. */
  | { type: 'pane'; sessionKey: string };

export interface ManagedTerminalOptions {
  id: string;
  project: string;
  lifetime: Lifetime;
  /** The client that has started it, and that may have disconnected since. */
  clientIdentity: ClientIdentity;
  launch: LaunchOptions;
  process: Terminal;
  paneController: PaneController;
  /** The multiplexer whose managers list it, with or without a pane. */
  multiplexer: Multiplexer | undefined;
}

/** `change` is emitted for a new state, pane or input state, and not for output. */
export class ManagedTerminal extends EventEmitter<{ change: [] }> {
  readonly id: string;
  readonly project: string;
  readonly clientIdentity: ClientIdentity;
  readonly launch: LaunchOptions;
  readonly process: Terminal;
  readonly paneController: PaneController;
  /** Undefined for a headless terminal and for a surface. */
  readonly paneStatus: PaneStatus | undefined;
  readonly multiplexer: Multiplexer | undefined;
  readonly inputDetector: InputStateDetector;
  readonly inputArbiter: InputArbiter;
  readonly subscriptions = new SubscriptionTable(this);
  readonly writeQueue = new SerialQueue();
  readonly startedAt = new Date();
  /** Changed only by `setLifetime`. */
  lifetime: Lifetime;
  state: TerminalState;
  /** As last detected, which happens shortly after each burst of output or input. */
  inputState = NOT_WAITING;
  /** The latest write by an agent, with the unfinished input that it left. */
  lastWrite: { revision: number; buffer?: InputBuffer; sessionId?: string; isScript?: boolean } = { revision: 0 };
  /** The cause of the latest `terminate` call, whereas `state` has the first. */
  lastTerminationCause?: TerminationCause;

  constructor(options: ManagedTerminalOptions) {
    super();
    const { id, project, lifetime, clientIdentity, launch, process, paneController, multiplexer } = options;
    this.clientIdentity = clientIdentity;
    this.id = id;
    this.project = project;
    this.lifetime = lifetime;
    this.launch = launch;
    this.process = process;
    this.paneController = paneController;
    this.multiplexer = multiplexer;
    this.inputDetector = new InputStateDetector(process);
    this.inputArbiter = new InputArbiter(process, this.inputDetector);
    this.state = { type: launch.humanInputOnly ? 'inReview' : 'running' };
    if (launch.humanInputOnly) process.forcedExitCode = DECLINED_EXIT_CODE;

    const terminateFor = (cause: TerminationCause): void => {
      if (this.isRunning) this.terminate(DEFAULT_GRACE_MS, cause).catch(logError(`cannot terminate ${id}`));
    };
    this.paneStatus = paneController.mode.type === 'agent' ? new PaneStatus(this) : undefined;
    paneController.attach(process, {
      onInput: (bytes) => this.inputArbiter.writeUserInput(bytes),
      onClosedExternally: (code) => terminateFor({ code }),
      onChange: () => this.emitChange(),
    });
    const { timeoutSeconds } = launch;
    const timeout = timeoutSeconds && setTimeout(() => terminateFor({ code: 'timeout' }), timeoutSeconds * 1000);
    process.on('idle', () => {
      if (this.state.type !== 'terminating') this.detectInputState().catch(logError('cannot detect the input state'));
    });
    process.once('backgroundExit', () => this.onBackgroundExit());
    process.once('exit', () => {
      clearTimeout(timeout);
      this.onExit();
    });
  }

  /** The client whose disconnection terminates it. Undefined for a surface and for a shared terminal. */
  get client(): ClientConnection | undefined {
    return 'client' in this.lifetime ? this.lifetime.client : undefined;
  }

  get isPersistent(): boolean {
    return this.lifetime.type === 'persistent';
  }

  /** Every agent session of its project has access, through any connection. */
  get isShared(): boolean {
    return this.isPersistent || this.lifetime.type === 'attachment';
  }

  get isRunning(): boolean {
    return this.process.running;
  }

  /** The command runs, or processes that it has left behind. */
  get hasProcesses(): boolean {
    return this.isRunning || this.process.background.length > 0;
  }

  get needsUser(): boolean {
    return this.state.type === 'inReview' || this.inputState.isSecret;
  }

  /** The exit has interrupted a password prompt, and the user's keys still go to the pane. */
  get isUserTypingSecret(): boolean {
    const { state, paneController } = this;
    return state.type === 'exited' && state.hasInterruptedSecret && !!paneController.pane?.hasUserFocus;
  }

  setLifetime(lifetime: Lifetime): void {
    this.lifetime = lifetime;
    this.emit('change');
  }

  /** Changes the title in lists. It does not rename the pane. */
  setTitle(title: string): void {
    this.launch.title = title;
    this.emit('change');
  }

  approveReview(): void {
    if (this.state.type !== 'inReview') return;
    this.process.forcedExitCode = undefined;
    this.state = { type: 'running' };
    this.emitChange();
  }

  async detectInputState(): Promise<InputState> {
    const previous = this.inputState;
    const current = await this.inputDetector.detectState();
    this.inputState = current;
    const { state } = this;
    if (state.type === 'terminating') state.wasAtSecretPrompt ||= current.isSecret;
    else if (state.type === 'running' || state.type === 'atSecretPrompt') {
      const isTypingSecret = state.type === 'atSecretPrompt' && this.inputArbiter.userInputState === 'midline';
      this.state = { type: current.isSecret || isTypingSecret ? 'atSecretPrompt' : 'running' };
    }
    if (current.isSecret !== previous.isSecret) this.paneController.setPasswordPrompt(current.isSecret);
    if (current.isSecret !== previous.isSecret || current.isAwaiting !== previous.isAwaiting) this.emitChange();
    return current;
  }

  /** The first `cause` is kept. */
  terminate(graceMs: number, cause: TerminationCause): Promise<TerminationResult> {
    const { type } = this.state;
    this.lastTerminationCause = cause;
    if (type !== 'terminating' && type !== 'exited') {
      this.state = { type: 'terminating', cause, wasAtSecretPrompt: type === 'atSecretPrompt' };
    }
    return this.process.supervisor.terminate(graceMs);
  }

  /** Replaces the cause of an exit, and notifies the owners. */
  reportExitCause(cause: TerminationCause): void {
    if (this.state.type === 'terminating' || this.state.type === 'exited') this.state.cause = cause;
    if (this.state.type === 'exited') this.subscriptions.notifyExit(cause);
    this.emit('change');
  }

  /** Waits while the user may be typing a secret in the pane, because the remaining keys would go to the chat. */
  async closePane(): Promise<void> {
    if (this.isUserTypingSecret) this.paneController.closeWhenUnfocused();
    else await this.paneController.close();
  }

  private emitChange(): void {
    this.paneController.setLayoutLock(this.isRunning && (this.inputState.isSecret || !!this.launch.humanInputOnly));
    this.emit('change');
  }

  private onExit(): void {
    const { state, launch } = this;
    const cause = state.type === 'terminating' ? state.cause : this.findInterruptCause();
    const wasAtSecretPrompt = state.type === 'terminating' ? state.wasAtSecretPrompt : state.type === 'atSecretPrompt';
    const isInterrupted = this.inputArbiter.userInputState === 'midline' || isCausedByAgent(cause);
    this.state = {
      type: 'exited',
      exitedAt: new Date(),
      cause,
      wasPaneClosed: cause?.code === 'paneClosed' || cause?.code === 'multiplexerExited',
      hasInterruptedSecret: (wasAtSecretPrompt || !!launch.humanInputOnly) && isInterrupted,
      hasBackgroundExited: false,
    };
    this.inputState = NOT_WAITING;
    // The owners move to the next run. A restart that fails reports the exit itself.
    if (cause?.code !== 'restarted') this.subscriptions.notifyExit(cause);
    if (launch.humanInputOnly) this.closePane().catch(logError(`cannot close the pane of ${this.id}`));
    this.emitChange();
  }

  private findInterruptCause(): TerminationCause | undefined {
    const source = this.inputArbiter.getInterruptSource(this.process.exitCode ?? 0);
    if (source === 'agent') return { code: 'agent', sessionId: this.lastWrite.sessionId };
    return source && { code: 'userInterrupt' };
  }

  private onBackgroundExit(): void {
    if (this.state.type === 'exited') this.state.hasBackgroundExited = true;
    this.subscriptions.notifyBackgroundExit();
    this.emit('change');
  }
}
