// The floor of this product's design: the least that a separate Node process must do for each call.
import assert from 'node:assert';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CHECKOUT } from '../../../scripts/checkout.ts';
import { type BasicImplementation, type Implementation, toKeystrokes } from './implementation.ts';
import { createLinePeer } from './line-peer.ts';

/** In the checkout, so that the bundle finds node-pty. */
const SERVER_BUNDLE = path.join(CHECKOUT, 'tests/.build/minimal-server.mjs');
/** A preforked shell is ready after this time, which is not part of a sample. */
const PREFORK_MS = 5;

/** The server exits when this process does. */
async function startServer() {
  const source = path.join(import.meta.dirname, 'minimal-server.ts');
  const options = ['--bundle', '--platform=node', '--format=esm', '--log-level=warning', `--outfile=${SERVER_BUNDLE}`];
  execFileSync(path.join(CHECKOUT, 'node_modules/.bin/esbuild'), [source, ...options]);
  const socketPath = path.join(fs.mkdtempSync(path.join(tmpdir(), 'minimal-')), 'socket');
  const server = spawn('node', [SERVER_BUNDLE, socketPath], { stdio: ['ignore', 'pipe', 'inherit'] });
  await once(server.stdout, 'data');
  return createLinePeer(net.connect(socketPath));
}

export async function loadMinimalBridge(): Promise<BasicImplementation & Pick<Implementation, 'grep'>> {
  const peer = await startServer();
  const call = (method: string, ...args: unknown[]) => peer.request(method, args) as Promise<never>;
  return {
    spawnUntil: async (argv, pattern) => (await call('spawnUntil', argv, pattern))[0],
    async runToExit(argv) {
      const [id, exitCode] = await call('runToExit', argv);
      assert.equal(exitCode, 0);
      return id;
    },
    // Permission rules must see the foreground program before anything is written.
    async writeUntil(id, data, pattern, matchCount) {
      await call('getTarget', id);
      await call('writeUntil', id, toKeystrokes(data), pattern, matchCount);
    },
    readLastLines: (id) => call('readTail', id),
    grep: (id, pattern) => call('grep', id, pattern),
    kill: (id) => call('kill', id).then(() => sleep(PREFORK_MS)),
  };
}
