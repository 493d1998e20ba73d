// In Zellij, surfaces are terminals of the bridge, because Zellij 0.43 does not let a plugin read a pane.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { BridgeClient } from '../bridge/client/client.ts';
import { START_TIMEOUT_MS } from '../bridge/client/launch.ts';
import type { Params } from '../bridge/protocol/methods.ts';
import type { BridgedSurfaces, CallerContext, SurfaceDriver, SurfaceSnapshot } from '../bridge/protocol/surfaces.ts';
import { processTable } from '../bridge/system/processes.ts';
import type { PrelaunchedBridge } from './worker-protocol.ts';

const LAUNCH_POLL_MS = 2;

export class BridgedDriverFactory {
  private readonly client: BridgeClient;

  constructor(prelaunchedBridge: PrelaunchedBridge | undefined) {
    this.client = new BridgeClient({
      kind: 'library',
      pendingLaunch: prelaunchedBridge && waitForLaunch(prelaunchedBridge),
    });
  }

  createDriver(context: CallerContext): SurfaceDriver {
    return createBridgedDriver(this.client, context);
  }
}

/** It polls, because only the calling thread, which is blocked, can receive the events of its child process. */
async function waitForLaunch({ pid, socketPath }: PrelaunchedBridge): Promise<void> {
  const deadline = performance.now() + START_TIMEOUT_MS;
  while (!fs.existsSync(socketPath) && processTable.getProcess(pid) && performance.now() < deadline)
    await sleep(LAUNCH_POLL_MS);
}

function createBridgedDriver(client: BridgeClient, context: CallerContext): SurfaceDriver {
  const bindMethod = <Name extends keyof BridgedSurfaces>(name: Name, signal?: AbortSignal): BridgedSurfaces[Name] =>
    ((...args: unknown[]) =>
      client.call(
        'surface',
        { context, call: [name, ...args] as Params<'surface'>['call'] },
        { signal },
      )) as BridgedSurfaces[Name];
  return {
    getScope: bindMethod('getScope'),
    split: bindMethod('split'),
    send: bindMethod('send'),
    findTty: bindMethod('findTty'),
    read: bindMethod('read'),
    getState: bindMethod('getState'),
    close: bindMethod('close'),
    rename: bindMethod('rename'),
    getTargetId: bindMethod('getTargetId'),
    renameTarget: bindMethod('renameTarget'),
    async *watch(surface, { lines, signal }) {
      const watchId = randomUUID();
      const retention = new AbortController();
      using resources = new DisposableStack();
      resources.defer(() => retention.abort());
      // It rejects when it is aborted. Any other error also fails `readSnapshot`.
      bindMethod('retainLines', retention.signal)(surface, watchId).catch(() => {});
      for (let snapshot: SurfaceSnapshot | undefined; ;) {
        snapshot = await bindMethod('readSnapshot', signal)(surface, lines, snapshot?.next ?? null, watchId);
        yield snapshot.text;
        if (snapshot.ended) return snapshot.ended.exitCode;
      }
    },
  };
}
