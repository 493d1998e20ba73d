// The sandbox of a benchmark, and the commands that run in it.
import fs from 'node:fs';
import path from 'node:path';
import { ensureOpenCodeBinary } from '../../scripts/opencode-binary.ts';
import { ensurePackageSet } from '../../scripts/pinned-packages.ts';
import { BRIDGE_COMMAND, findProcesses, killProcesses } from '../support/processes.ts';
import { createSandbox, prepareZellij, type Sandbox } from '../support/sandbox.ts';
import { PEERS_VARIABLE } from './implementations/peer-packages.ts';

export const SESSION_NAME = 'bench';
export const SCREEN_SIZE = { cols: 200, rows: 50 };

/** Disposal, or else the exit of this process, kills the sandbox's processes and removes its files. */
export function createBenchSandbox() {
  const sandbox = createSandbox();
  function dispose() {
    process.off('exit', dispose);
    killProcesses(sandbox);
    sandbox.remove();
  }
  process.on('exit', dispose);
  return { ...sandbox, spawnOptions: { cwd: sandbox.project, env: sandbox.env }, [Symbol.dispose]: dispose };
}

/** For a script that runs inside a sandbox. */
export const findSandboxProcesses = (pattern: RegExp) =>
  findProcesses({ root: path.dirname(process.env.HOME), env: process.env } as Sandbox, pattern);
export const findBridgePid = () => findSandboxProcesses(BRIDGE_COMMAND)[0].pid;

/** Returns the argv that runs a script of this directory under the Bun that OpenCode's binary contains. */
export function createBunCommand(script: string, ...args: (string | number)[]): string[] {
  const variables = ['BUN_BE_BUN=1', `${PEERS_VARIABLE}=${ensurePackageSet('peers')}`];
  if (process.env.BENCH_RECORDINGS) variables.push(`BENCH_RECORDINGS=${path.resolve(process.env.BENCH_RECORDINGS)}`);
  return ['env', ...variables, ensureOpenCodeBinary(), path.join(import.meta.dirname, script), ...args.map(String)];
}

/** Returns Zellij's arguments for a new session whose only pane runs `shellScript`, with `argv` as its `"$@"`. */
export function prepareSession(sandbox: Sandbox, shellScript: string, argv: string[]): string[] {
  prepareZellij(sandbox);
  const layoutFile = path.join(sandbox.root, 'bench.kdl');
  const args = ['-c', shellScript, 'sh', ...argv].map((arg) => JSON.stringify(arg));
  fs.writeFileSync(layoutFile, `layout { pane command="sh" { args ${args.join(' ')}; }; }`);
  return ['--session', SESSION_NAME, '--new-session-with-layout', layoutFile];
}
