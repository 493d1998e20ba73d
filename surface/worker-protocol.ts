// The types that the library's worker thread shares with the calling thread.
import type { MessagePort } from 'node:worker_threads';
import type { MuxBackend } from '../bridge/protocol/backends.ts';
import type { CallerContext } from '../bridge/protocol/surfaces.ts';
import type { RpcMessage } from '../common/rpc.ts';

export interface PrelaunchedBridge {
  pid: number;
  socketPath: string;
}

export interface WorkerData {
  /** Carries the responses to synchronous calls, which the blocked caller reads with `receiveMessageOnPort`. */
  syncPort: MessagePort;
  /** Incremented when the worker has started, and after each message on `syncPort`. */
  wakeCounter: Int32Array;
  prelaunchedBridge: PrelaunchedBridge | undefined;
}

/** Both kinds of call reach the worker through its own port, which preserves their order. */
export interface WorkerEnvelope {
  mode: 'sync' | 'async';
  message: RpcMessage;
}

/** The parameters of every request. Its method is a key of `WorkerOperations`. */
export interface WorkerRequest {
  backend: MuxBackend;
  context: CallerContext;
  args: unknown[];
}
