// One connection to the bridge, opened at the first request. When it closes, the bridge terminates its sessions' terminals.
import type WebSocket from 'ws';
import { writeDebugLog } from '../../common/debug-log.ts';
import { type Environment, getHistoryPath } from '../../common/paths.ts';
import type { RequestOptions, RpcPeer } from '../../common/rpc.ts';
import { createSocketPeer } from '../../common/socket.ts';
import type {
  BridgeEvent,
  ClientIdentity,
  Method,
  Params,
  RequestEnvelope,
  Result,
  SessionIdentity,
} from '../protocol/methods.ts';
import { MAX_MESSAGE_BYTES } from '../protocol/version.ts';
import { getCallerLimits, getIsolationKey, getSocketPath } from './caller-context.ts';
import { openSocket } from './open-socket.ts';
import { RESPONSE_TIMEOUT_MS, Watchdog } from './watchdog.ts';

/** A bridge that is shutting down can refuse one connection. */
const MAX_LAUNCHES = 3;

export class BridgeLostError extends Error {
  constructor() {
    super('The terminal bridge was killed or crashed, which ended all its commands. The next call starts a new one.');
  }
}

class ClientClosedError extends Error {
  constructor() {
    super('The terminal that the agent ran in has closed, which ended its commands.');
  }
}

export interface BridgeClientOptions {
  kind: ClientIdentity['kind'];
  /** Default: `process.env`. It locates the bridge. */
  env?: Environment;
  /** Resolves when a bridge that the caller has started listens, or has failed to start. */
  pendingLaunch?: Promise<void>;
  onEvent?: (event: BridgeEvent) => void;
  /** Called when the bridge has closed the connection, before the pending requests are rejected. */
  onLost?: () => void;
}

export interface CallOptions extends RequestOptions {
  session?: SessionIdentity;
}

interface Connection {
  socket: WebSocket;
  peer: RpcPeer;
  watchdog: Watchdog;
  /** The identity that was last sent for each session, as JSON. */
  sentSessions: Map<string, string>;
}

export class BridgeClient implements AsyncDisposable {
  private readonly env: Environment;
  private connection?: Promise<Connection>;
  private isClosed = false;

  constructor(private readonly options: BridgeClientOptions) {
    this.env = options.env ?? process.env;
  }

  /** If false, this client has no terminals, and a call would start a bridge. */
  get isConnected(): boolean {
    return this.connection !== undefined;
  }

  /** Returns false if no bridge listens on `socketPath`. */
  async connectIfRunning(socketPath: string): Promise<boolean> {
    const socket = await openSocket(socketPath);
    if (socket) this.connection = Promise.resolve(this.initialize(socket));
    return socket !== undefined;
  }

  /** Connects to the bridge that a call would use. Returns false if that is not running. */
  async connectWithoutLaunch(): Promise<boolean> {
    if (this.connection) return true;
    const { socketPath, contextScript } = await this.locateBridge();
    const socket = await openSocket(socketPath);
    // A call may have connected in the meantime.
    if (this.connection || this.isClosed) socket?.terminate();
    else if (socket) this.connection = Promise.resolve(this.initialize(socket, contextScript));
    return this.isConnected;
  }

  /** No later call connects again. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.isClosed = true;
    const connection = await this.connection?.catch(() => undefined);
    this.connection = undefined;
    connection?.peer.close(new ClientClosedError());
    connection?.socket.terminate();
  }

  /** An abort ends the wait for the result. It does not undo what the call has started. */
  async call<M extends Method>(method: M, params: Params<M>, options: CallOptions = {}): Promise<Result<M>> {
    if (this.isClosed) throw new ClientClosedError();
    const { peer, watchdog, sentSessions } = await (this.connection ??= this.connect());
    const { session, signal, onProgress } = options;
    if (session && sentSessions.get(session.id) !== JSON.stringify(session)) {
      sentSessions.set(session.id, JSON.stringify(session));
      peer.notify('openSession', session);
    }
    const envelope: RequestEnvelope = { params, sessionId: session?.id, expiresAt: Date.now() + RESPONSE_TIMEOUT_MS };
    return watchdog.watch(signal, (combined) =>
      peer.request(method, envelope, { signal: combined, onProgress }),
    ) as Promise<Result<M>>;
  }

  private async locateBridge(): Promise<{ socketPath: string; contextScript: string }> {
    const [isolationKey, limits] = await Promise.all([getIsolationKey(), Promise.try(getCallerLimits)]);
    return { socketPath: getSocketPath(this.env, isolationKey, limits.key), contextScript: limits.script };
  }

  private async connect(): Promise<Connection> {
    try {
      const { socketPath, contextScript } = await this.locateBridge();
      await this.options.pendingLaunch;
      for (let launchCount = 0; ; launchCount++) {
        const socket = await openSocket(socketPath);
        if (socket) return this.initialize(socket, contextScript);
        if (launchCount === MAX_LAUNCHES) throw new Error(`The terminal bridge is not listening on ${socketPath}.`);
        const { launchBridge } = await import('./launch.ts');
        await launchBridge(socketPath, this.env);
      }
    } catch (error) {
      this.connection = undefined;
      throw error;
    }
  }

  private initialize(socket: WebSocket, contextScript?: string): Connection {
    const { kind, onEvent, onLost } = this.options;
    const onNotification = (method: string, params: unknown): void => {
      if (method === 'event') onEvent?.(params as BridgeEvent);
    };
    const peer = createSocketPeer(socket, { onNotification }, MAX_MESSAGE_BYTES);
    const watchdog = new Watchdog(() => peer.notify('ping', null));
    socket.on('message', () => watchdog.reset());
    socket.once('close', () => {
      if (this.isClosed) return;
      writeDebugLog('lost the connection to the bridge');
      this.connection = undefined;
      onLost?.();
      peer.close(new BridgeLostError());
    });
    const historyFile = getHistoryPath(this.env);
    peer.notify('initialize', { kind, contextScript, historyFile } satisfies ClientIdentity);
    return { socket, peer, watchdog, sentSessions: new Map() };
  }
}
