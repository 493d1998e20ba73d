// Starts the bridge from the calling thread, so that it loads while the library's worker does.
import fs from 'node:fs';
import { getCallerLimits, getIsolationKeySync, getSocketPath } from '../bridge/client/caller-context.ts';
import { spawnBridge, usesOwnRuntime } from '../bridge/client/launch.ts';
import { PROTOCOL_VERSION } from '../bridge/protocol/version.ts';
import { ensureRuntimeDirectory, type Environment } from '../common/paths.ts';
import type { PrelaunchedBridge } from './worker-protocol.ts';

/** Returns undefined if it has started none. The worker then starts one if necessary, and reports any error. */
export function prelaunchBridge(env: Environment): PrelaunchedBridge | undefined {
  try {
    // The exact name of the socket takes milliseconds to compute, which would delay a call to a running bridge.
    const hasSocket = fs
      .readdirSync(ensureRuntimeDirectory(env))
      .some((name) => name.startsWith(`${PROTOCOL_VERSION}-`));
    if (hasSocket || !usesOwnRuntime(env)) return undefined;
    const socketPath = getSocketPath(env, getIsolationKeySync(), getCallerLimits().key);
    const { pid } = spawnBridge(process.execPath, socketPath, env, 'ignore').on('error', () => {});
    return pid === undefined ? undefined : { pid, socketPath };
  } catch {
    return undefined;
  }
}
