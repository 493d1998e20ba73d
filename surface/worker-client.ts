// Calls the worker thread that owns the connections to the multiplexers. A synchronous call blocks the calling thread
// until the worker responds, which avoids spawning a process for each call.
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import type { MuxBackend } from '../bridge/protocol/backends.ts';
import { getErrorMessage } from '../common/errors.ts';
import { RpcError, type RpcMessage, RpcPeer } from '../common/rpc.ts';
import type { WorkerOperations } from './operations.ts';
import { prelaunchBridge } from './prelaunch.ts';
import type { PrelaunchedBridge, WorkerData, WorkerEnvelope, WorkerRequest } from './worker-protocol.ts';
import { getWorkingDirectory } from './working-directory.ts';

/** Only catches a hung worker: each step of an operation has a shorter timeout. */
const SYNC_RESPONSE_TIMEOUT_MS = 90_000;
/** A blocked thread cannot receive the `error` event of a worker that fails to load. */
const STARTUP_TIMEOUT_MS = 20_000;

type Method = keyof WorkerOperations;
type Result<M extends Method> = Awaited<ReturnType<WorkerOperations[M]>>;

/** Starts the worker on the first call, and again after it has exited. */
export class WorkerClient {
  private connection?: WorkerConnection;

  callSync<M extends Method>(backend: MuxBackend, method: M, ...args: Parameters<WorkerOperations[M]>): Result<M> {
    return this.ensureConnection(backend).requestSync(method, createRequest(backend, args)) as Result<M>;
  }

  /** Keeps the process alive until the call settles. */
  async callAsync<M extends Method>(
    backend: MuxBackend,
    signal: AbortSignal | undefined,
    method: M,
    ...args: Parameters<WorkerOperations[M]>
  ): Promise<Result<M>> {
    return (await this.ensureConnection(backend).requestAsync(
      method,
      createRequest(backend, args),
      signal,
    )) as Result<M>;
  }

  private ensureConnection(backend: MuxBackend): WorkerConnection {
    if (!this.connection || this.connection.isClosed)
      this.connection = new WorkerConnection(backend === 'zellij' ? prelaunchBridge(process.env) : undefined);
    return this.connection;
  }
}

class WorkerConnection {
  isClosed = false;
  private readonly worker: Worker;
  private readonly syncPort: MessagePort;
  private readonly wakeCounter = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  private readonly peer = new RpcPeer((message) => this.postMessage({ mode: 'async', message }));
  private syncRequestCount = 0;

  /** Blocks until the worker has started. */
  constructor(prelaunchedBridge: PrelaunchedBridge | undefined) {
    const { port1, port2 } = new MessageChannel();
    const file = new URL('surface-worker.js', import.meta.url);
    const workerData: WorkerData = { syncPort: port2, wakeCounter: this.wakeCounter, prelaunchedBridge };
    const onExit = (cause: unknown): void => {
      this.isClosed = true;
      this.peer.close(new Error(`The surface library's worker exited: ${getErrorMessage(cause)}`));
    };
    this.syncPort = port1;
    this.worker = new Worker(file, { workerData, transferList: [port2], execArgv: [] });
    this.worker.on('message', (message: RpcMessage) => this.peer.receive(message));
    this.worker.on('error', onExit).on('exit', onExit).unref();
    if (Atomics.wait(this.wakeCounter, 0, 0, STARTUP_TIMEOUT_MS) === 'timed-out') {
      throw new Error(`Timed out after ${STARTUP_TIMEOUT_MS} ms waiting for the worker ${file.href} to start.`);
    }
  }

  /** Reads the response directly, because a blocked thread cannot await `RpcPeer.request`. */
  requestSync(method: Method, params: WorkerRequest): unknown {
    const id = ++this.syncRequestCount;
    this.postMessage({ mode: 'sync', message: { type: 'request', id, method, params } });
    for (;;) {
      const wakeCount = Atomics.load(this.wakeCounter, 0);
      const response = receiveMessageOnPort(this.syncPort)?.message as RpcMessage | undefined;
      // A response with another id belongs to an earlier request that timed out.
      if (response?.type === 'result' && response.id === id) return response.result;
      if (response?.type === 'error' && response.id === id) throw new Error(response.message);
      if (!response && Atomics.wait(this.wakeCounter, 0, wakeCount, SYNC_RESPONSE_TIMEOUT_MS) === 'timed-out') {
        throw new Error(`Timed out after ${SYNC_RESPONSE_TIMEOUT_MS} ms waiting for ${params.backend} (${method}).`);
      }
    }
  }

  async requestAsync(method: Method, params: WorkerRequest, signal: AbortSignal | undefined): Promise<unknown> {
    this.worker.ref();
    try {
      return await this.peer.request(method, params, { signal });
    } catch (error) {
      // RPC error codes are not part of the public API.
      throw error instanceof RpcError ? new Error(error.message) : error;
    } finally {
      if (this.peer.pendingRequestCount === 0) this.worker.unref();
    }
  }

  private postMessage(envelope: WorkerEnvelope): void {
    this.worker.postMessage(envelope);
  }
}

function createRequest(backend: MuxBackend, args: unknown[]): WorkerRequest {
  return { backend, args, context: { pid: process.pid, env: { ...process.env }, cwd: getWorkingDirectory() } };
}
