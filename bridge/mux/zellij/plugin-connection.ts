// The two long-lived `zellij pipe` processes between the bridge and its plugin in one session.
// `zellij pipe` either reads its input or prints, never both, so requests and pushes each have their own.
import type { ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { logError, writeDebugLog } from '../../../common/debug-log.ts';
import { getErrorMessage } from '../../../common/errors.ts';
import { waitForEvent } from '../../../common/events.ts';
import { LineSplitter } from '../../../common/line-splitter.ts';
import type { Environment } from '../../../common/paths.ts';
import { sanitizeLine } from '../../../common/text.ts';
import { runHelper, spawnHelper } from '../../system/helper-process.ts';
import { getProcessIdentity, isAlive } from '../../system/processes.ts';
import type { RuntimeDirectory } from '../../system/runtime-directory.ts';
import { addDisposableListener } from '../disposable-listener.ts';
import { findZellij, type SessionAddress } from './locate.ts';
import { type Action, ALL_INSTANCES, LIST_CLIENTS_ACTIONS, parsePush, type Push } from './messages.ts';
import { SessionExitMonitor } from './session-exit-monitor.ts';
import { getZellijCapabilities, MIN_ZELLIJ_VERSION, type ZellijCapabilities } from './version.ts';

/** A handshake that arrives before the plugin has its permission is lost, so it is repeated with exponential backoff. */
const MIN_HANDSHAKE_INTERVAL_MS = 4;
const MAX_HANDSHAKE_INTERVAL_MS = 500;
const HANDSHAKE_BACKOFF_FACTOR = 1.25;
/**
 * A pipe whose message Zellij has lost waits forever, and reads no more input. The permission prompt is equally silent,
 * so this doubles with each attempt.
 */
const MIN_CONNECT_TIMEOUT_MS = 3000;
/** For a `listClients` request on a ready connection. It is longer, because a restart interrupts all operations. */
const RESPONSE_TIMEOUT_MS = 8000;
/** When Zellij exits, the pipes close shortly before the exit monitor's FIFO does. */
const RECONNECT_DELAY_MS = 300;
/** Zellij occasionally disconnects a new process that was assigned the client id of one that has just exited. */
const MAX_RETRIES = 3;
/** A pipe cannot deliver the end of its input while the permission prompt is open. */
const DISCONNECT_TIMEOUT_MS = 1000;
/** A running Zellij responds within milliseconds, and the exit monitor reports an exit within about a second. */
const LIVENESS_TIMEOUT_MS = 5000;
const MAX_STDERR_LENGTH = 300;

/** Zellij 0.45 fails to find a session whose first message is a broadcast. The action has then not run. */
const SESSION_NOT_FOUND_ERROR = /There is no active session|Session '.*' not found/;
const PERMISSION_DENIED = 'Permission was refused at Zellij’s prompt. Restart the agent to be asked again.';

/** Files in `sharedDirectory`. zellij-plugin/src/bridge-connection.ts uses the same names. */
const EXIT_FIFO_FILE = 'exit-fifo';
const DENIED_FILE = 'denied';

export class PluginConnection extends EventEmitter<{ push: [Push]; change: [] }> {
  /** Identifies this connection's plugin instances, directory and panes. */
  readonly token = `ocz${randomBytes(6).toString('hex')}`;
  /** The plugin can access it too. */
  readonly sharedDirectory: string;
  /** Valid once the connection has been ready. */
  capabilities: ZellijCapabilities = getZellijCapabilities(MIN_ZELLIJ_VERSION);
  isReady = false;
  /** The start of the first connection attempt, or of the latest reconnection. */
  connectStartTime = Date.now();
  /** A push proves that the plugin has its permission. */
  hasReceivedPush = false;
  /** Set when the connection is permanently closed. */
  closeReason?: string;
  private readonly queuedRequests: [client: number, actions: Action[]][] = [];
  private binary = '';
  private exitMonitor?: SessionExitMonitor;
  private pushPipe?: ChildProcess;
  private requestPipe?: ChildProcess;
  /** For the next handshake or reconnection. */
  private retryTimer?: NodeJS.Timeout;
  /** Restarts the pipes, unless the plugin lists the clients first. */
  private responseTimer?: NodeJS.Timeout;
  private connectTimeoutMs = MIN_CONNECT_TIMEOUT_MS;
  private lastSerial = 0;
  private reconnectCount = 0;
  private hadSessionExitedAtClose = false;

  constructor(
    private readonly address: SessionAddress,
    private readonly runtimeDirectory: RuntimeDirectory,
    private readonly wasmPath: string,
  ) {
    super();
    this.setMaxListeners(0);
    this.sharedDirectory = path.join(address.temporaryDirectory, this.token);
    this.initialize().catch((error) => this.destroy(getErrorMessage(error)));
  }

  get isPermissionDenied(): boolean {
    return this.closeReason === PERMISSION_DENIED;
  }

  throwIfClosed(): void {
    if (this.closeReason) throw new Error(this.closeReason);
  }

  /** Runs `zellij action`, for operations that the plugin API lacks. */
  async runCliAction(args: string[], env: Environment, retriesLeft = MAX_RETRIES): Promise<void> {
    await runHelper(this.binary, this.getActionArguments(args), { env: { ...this.address.env, ...env } }).catch(
      (error) => {
        if (!SESSION_NOT_FOUND_ERROR.test(getErrorMessage(error)) || retriesLeft === 0) throw error;
        return this.runCliAction(args, env, retriesLeft - 1);
      },
    );
  }

  /** Only the plugin instance of `client` executes `actions`. They are queued until the connection is ready. */
  send(client: number, actions: Action[]): void {
    if (this.isReady) this.writeRequest(client, actions);
    else if (!this.closeReason) this.queuedRequests.push([client, actions]);
  }

  /** Queries Zellij first, because an exiting Zellij closes its panes before the exit monitor's FIFO. */
  async hasSessionExited(): Promise<boolean> {
    let hasResponded = false;
    using _listener = addDisposableListener(this, 'push', ({ attachedClients }: Push) => {
      hasResponded ||= !!attachedClients;
    });
    const timeout = AbortSignal.timeout(LIVENESS_TIMEOUT_MS);
    this.send(ALL_INSTANCES, LIST_CLIENTS_ACTIONS);
    const isPending = (): boolean => !hasResponded && !this.closeReason;
    while (isPending() && (await waitForEvent(this, ['change'], timeout)));
    return !hasResponded && (this.exitMonitor ? !this.exitMonitor.hasWriter : this.hadSessionExitedAtClose);
  }

  /** Makes the plugin close the bridge's panes and exit. */
  async close(reason = 'The connection to Zellij was closed.'): Promise<void> {
    if (this.closeReason) return;
    this.closeReason = reason;
    clearTimeout(this.retryTimer);
    this.clearResponseTimer();
    const pipe = this.requestPipe ?? this.pushPipe;
    pipe?.stdin?.end();
    if (pipe) await waitForEvent(pipe, ['exit'], undefined, DISCONNECT_TIMEOUT_MS);
    this.destroy(reason);
  }

  private getActionArguments(args: string[]): string[] {
    // None of these actions uses the config, and parsing the one that Zellij generates takes a third of their time.
    return ['--config=/dev/null', `--session=${this.address.getCurrentName()}`, 'action', ...args];
  }

  private writeRequest(client: number, actions: Action[]): void {
    this.requestPipe?.stdin?.write(`${JSON.stringify({ serial: ++this.lastSerial, client, actions })}\n`);
    if (actions.some(({ type }) => type === 'listClients')) this.startResponseTimer(RESPONSE_TIMEOUT_MS);
  }

  private startResponseTimer(timeoutMs: number): void {
    if (this.closeReason) return;
    this.responseTimer ??= setTimeout(() => {
      writeDebugLog(`zellij: restarting the pipes, because the plugin has not responded for ${timeoutMs} ms`);
      if (!this.isReady) this.connectTimeoutMs *= 2;
      this.reconnectCount = 0;
      this.killPipes();
      this.connect();
    }, timeoutMs);
  }

  private clearResponseTimer(): void {
    clearTimeout(this.responseTimer);
    this.responseTimer = undefined;
  }

  private async initialize(): Promise<void> {
    const fifoPath = path.join(this.sharedDirectory, EXIT_FIFO_FILE);
    this.runtimeDirectory.createExternalDirectory(this.sharedDirectory);
    const [{ binary, version }] = await Promise.all([findZellij(this.address.env), runHelper('mkfifo', [fifoPath])]);
    this.binary = binary;
    this.capabilities = getZellijCapabilities(version);
    if (this.closeReason) return;
    const server = this.address.serverPid ? getProcessIdentity(this.address.serverPid) : undefined;
    const onExit = (): void => this.destroy('The Zellij session has ended.');
    this.exitMonitor = new SessionExitMonitor(fifoPath, onExit, () => !!server && isAlive(server));
    this.connect();
  }

  private connect(): void {
    const pipe = (this.pushPipe = this.spawnPipe('push'));
    const splitter = new LineSplitter();
    pipe.stdout!.setEncoding('utf8').on('data', (text: string) => {
      // The last output of a killed pipe must not count as the response of its successor.
      if (pipe === this.pushPipe) for (const line of splitter.push(text)) this.onLine(line);
    });
    this.startResponseTimer(this.connectTimeoutMs);
    this.sendHandshake(MIN_HANDSHAKE_INTERVAL_MS);
  }

  private sendHandshake(intervalMs: number): void {
    if (fs.existsSync(path.join(this.sharedDirectory, DENIED_FILE))) {
      this.close(PERMISSION_DENIED).catch(logError('zellij'));
      return;
    }
    this.pushPipe?.stdin?.write('handshake\n');
    this.retryTimer = setTimeout(
      () => this.sendHandshake(Math.min(intervalMs * HANDSHAKE_BACKOFF_FACTOR, MAX_HANDSHAKE_INTERVAL_MS)),
      intervalMs,
    );
  }

  private onLine(line: string): void {
    const push = parsePush(line);
    if (this.closeReason || !push) return;
    if (!this.requestPipe) {
      clearTimeout(this.retryTimer);
      this.hasReceivedPush = true;
      // It starts only now, because two concurrent pipes can load the plugin twice. The first requests verify
      // the pipe. A pipe that has sent nothing would also keep the session running after the user quits.
      this.requestPipe = this.spawnPipe('request');
      // Zellij 0.45 can disconnect a new pipe and still deliver its first line, but such a pipe reads no second one.
      this.writeRequest(ALL_INSTANCES, []);
      this.writeRequest(ALL_INSTANCES, LIST_CLIENTS_ACTIONS);
    } else if (push.attachedClients) {
      this.clearResponseTimer();
      this.isReady = true;
      this.reconnectCount = 0;
      this.connectTimeoutMs = MIN_CONNECT_TIMEOUT_MS;
      for (const [client, actions] of this.queuedRequests.splice(0)) this.writeRequest(client, actions);
    }
    this.emit('push', push);
    this.emit('change');
  }

  private spawnPipe(name: 'push' | 'request'): ChildProcess {
    const args = this.getActionArguments([
      'pipe',
      `--name=${name}`,
      `--plugin=file:${this.wasmPath}`,
      `--plugin-configuration=ocz_link=${this.token}`,
      '--plugin-title=opencode-zellij-bridge',
      ...(this.isWasmNewerThanSession() ? ['--skip-plugin-cache'] : []),
    ]);
    const child = spawnHelper(this.binary, args, ['pipe', name === 'push' ? 'pipe' : 'ignore', 'pipe'], {
      env: this.address.env,
    });
    const identity = child.pid ? getProcessIdentity(child.pid) : undefined;
    if (identity) this.runtimeDirectory.recordProcess(identity);
    let errorOutput = '';
    child.stderr?.on('data', (data) => (errorOutput = sanitizeLine(errorOutput + data, MAX_STDERR_LENGTH)));
    child.stdin?.on('error', () => {});
    child.on('error', (error) => (errorOutput = error.message));
    child.once('close', () => {
      if (identity) this.runtimeDirectory.removeProcessRecord(identity);
      if (child === this.pushPipe || child === this.requestPipe) this.onPipeClose(errorOutput);
    });
    return child;
  }

  /** A session caches a module by its path, so after an upgrade it would run the old module for this bridge. */
  private isWasmNewerThanSession(): boolean {
    const changedAt = fs.statSync(this.wasmPath, { throwIfNoEntry: false })?.ctimeMs ?? 0;
    return changedAt > (this.address.startedAt ?? Infinity);
  }

  private onPipeClose(errorOutput: string): void {
    if (this.closeReason) return;
    const reason = `Zellij closed the connection${errorOutput ? `: ${errorOutput}` : '.'}`;
    const reconnect = (): void => {
      writeDebugLog(`zellij: ${reason}`);
      if (++this.reconnectCount > MAX_RETRIES || (this.hasReceivedPush && !this.exitMonitor?.hasWriter))
        this.destroy(reason);
      else this.connect();
    };
    const delayMs = this.isReady || this.reconnectCount > 0 ? RECONNECT_DELAY_MS : 0;
    this.killPipes();
    this.retryTimer = setTimeout(reconnect, delayMs);
  }

  private killPipes(): void {
    if (this.isReady) this.connectStartTime = Date.now();
    clearTimeout(this.retryTimer);
    this.clearResponseTimer();
    // A pipe process that is blocked or in a busy loop does not exit when its input closes.
    for (const pipe of [this.pushPipe, this.requestPipe]) pipe?.kill('SIGKILL');
    this.pushPipe = this.requestPipe = undefined;
    this.isReady = false;
  }

  private destroy(reason: string): void {
    if (!this.closeReason) writeDebugLog(`zellij: ${reason}`);
    this.closeReason ??= reason;
    this.killPipes();
    this.hadSessionExitedAtClose ||= this.exitMonitor?.hasWriter === false;
    this.exitMonitor?.close();
    this.exitMonitor = undefined;
    this.runtimeDirectory.removeExternalDirectory(this.sharedDirectory);
    this.emit('change');
  }
}
