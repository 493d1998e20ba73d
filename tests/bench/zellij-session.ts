// A Zellij session with an attached client, and terminals that the plugin has spawned from its first pane.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawnEmulatedTerminal } from '../../scripts/emulated-terminal.ts';
import type { Sampler } from './sampler.ts';
import { createBenchSandbox, createBunCommand, prepareSession, SCREEN_SIZE, SESSION_NAME } from './sandbox.ts';

/** The delay before each sample, so that it starts from an idle session, as a user's keystroke does. */
const IDLE_DELAY_MS = 150;
const SPAWN_TIMEOUT_MS = 120_000;
const ACTION_TIMEOUT_MS = 30_000;

/** The first pane runs `cat`. Terminal number n prints `ready n.` and then runs `command`. */
export async function startZellijSession(
  terminalCount: number,
  placement: 'none' | 'split',
  command = 'sleep 600',
  lifetime: 'session' | 'persistent' = 'session',
) {
  using resources = new DisposableStack();
  const sandbox = resources.use(createBenchSandbox());
  const configFile = path.join(sandbox.ensureDirectory('config/opencode'), 'opencode-zellij.config.json');
  fs.writeFileSync(configFile, JSON.stringify({ pty: { placement } }));
  const pidFile = path.join(sandbox.root, 'pids');
  const spawnCommand = createBunCommand('spawn-terminals.ts', terminalCount, pidFile, command, lifetime);
  const args = prepareSession(sandbox, '"$@" & exec cat', spawnCommand);
  const client = resources.use(spawnEmulatedTerminal('zellij', args, { ...sandbox.spawnOptions, ...SCREEN_SIZE }));

  for (const deadline = Date.now() + SPAWN_TIMEOUT_MS; !fs.existsSync(pidFile); await sleep(100)) {
    if (Date.now() < deadline) continue;
    throw new Error(
      `Timed out after ${SPAWN_TIMEOUT_MS} ms waiting for ${terminalCount} terminals. Screen:\n${client.getScreen()}`,
    );
  }
  const pids = fs.readFileSync(pidFile, 'utf8').trim().split('\n').map(Number);
  const ownedResources = resources.move();
  return {
    sandbox,
    client,
    pids,
    runAction: (...actionArgs: string[]) =>
      execFileSync('zellij', ['--session', SESSION_NAME, 'action', ...actionArgs], {
        ...sandbox.spawnOptions,
        timeout: ACTION_TIMEOUT_MS,
      }),
    /** Takes a sample from `trigger` until the client's screen matches `pattern`. */
    async measureLatency(sampler: Sampler, trigger: () => void, pattern: RegExp) {
      await sleep(IDLE_DELAY_MS);
      await sampler.timeEvent(() => {
        trigger();
        return client.waitForText(pattern);
      });
    },
    [Symbol.dispose]: () => ownedResources.dispose(),
  };
}
