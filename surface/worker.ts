// The entry point of the library's worker thread, which runs each operation against a multiplexer's driver.
import { parentPort, workerData } from 'node:worker_threads';
import { type RpcHandlers, RpcPeer } from '../common/rpc.ts';
import { DriverFactory } from './driver-factory.ts';
import { createOperations, type WorkerOperations } from './operations.ts';
import type { WorkerData, WorkerEnvelope, WorkerRequest } from './worker-protocol.ts';

function serveRequests({ syncPort, wakeCounter, prelaunchedBridge }: WorkerData): void {
  const driverFactory = new DriverFactory(prelaunchedBridge);
  const handlers: RpcHandlers = {
    async onRequest(method, params, { signal }) {
      const { backend, context, args } = params as WorkerRequest;
      const driver = await driverFactory.createDriver(backend, context);
      const operations = createOperations(driver, backend, context, signal);
      return Reflect.apply(operations[method as keyof WorkerOperations], undefined, args);
    },
  };
  const wakeCaller = (): void => {
    Atomics.add(wakeCounter, 0, 1);
    Atomics.notify(wakeCounter, 0);
  };
  const peers = {
    async: new RpcPeer((message) => parentPort!.postMessage(message), handlers),
    sync: new RpcPeer((message) => {
      syncPort.postMessage(message);
      wakeCaller();
    }, handlers),
  };
  parentPort!.on('message', ({ mode, message }: WorkerEnvelope) => peers[mode].receive(message));
  wakeCaller();
}

serveRequests(workerData as WorkerData);
