// A tmux or Zellij session with an attached client, or no multiplexer, in which measure-surfaces.ts runs.
import { execFile, execFileSync } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { spawnEmulatedTerminal } from '../../scripts/emulated-terminal.ts';
import { prepareTmux, prepareZellij, PROMPT } from '../support/sandbox.ts';
import type { Samples } from './sampler.ts';
import { createBenchSandbox, createBunCommand, SCREEN_SIZE, SESSION_NAME } from './sandbox.ts';

const SCRIPT_TIMEOUT_MS = 60_000;

export type Backend = 'tmux' | 'zellij' | undefined;

export async function startBackend(backend: Backend) {
  using resources = new DisposableStack();
  const sandbox = resources.use(createBenchSandbox());
  const { spawnOptions } = sandbox;
  const tmuxFlags = prepareTmux(sandbox);
  prepareZellij(sandbox);
  if (backend) {
    const args = backend === 'tmux' ? tmuxFlags : ['--session', SESSION_NAME];
    const client = resources.use(spawnEmulatedTerminal(backend, args, { ...spawnOptions, ...SCREEN_SIZE }));
    await client.waitForText(new RegExp(PROMPT));
  }

  // The script runs outside the multiplexer, with the variables that a process in the first pane would have.
  const env = { ...sandbox.env };
  if (backend === 'zellij') Object.assign(env, { ZELLIJ_SESSION_NAME: SESSION_NAME, ZELLIJ_PANE_ID: '0' });
  if (backend === 'tmux') {
    const query = [...tmuxFlags, 'display-message', '-p', '#{socket_path},#{pid},0'];
    env.TMUX = execFileSync('tmux', query, { ...spawnOptions, encoding: 'utf8' }).trim();
    env.TMUX_PANE = '%0';
  }
  const ownedResources = resources.move();
  return {
    sandbox,
    /** Runs one group of cases in a new process. */
    async runScript(
      group: string,
      { script = 'measure-surfaces.ts', usesBun = false } = {},
    ): Promise<Record<string, Record<'ours' | 'baseline', Samples>>> {
      const [file, ...args] = usesBun
        ? createBunCommand(script, group)
        : [process.execPath, path.join(import.meta.dirname, script), group];
      const { stdout } = await promisify(execFile)(file, args, { ...spawnOptions, env, timeout: SCRIPT_TIMEOUT_MS });
      return JSON.parse(stdout);
    },
    [Symbol.dispose]: () => ownedResources.dispose(),
  };
}
