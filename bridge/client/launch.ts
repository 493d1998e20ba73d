// Starts the bridge, as a Node process that does not depend on the client that started it.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { getDebugLogPath } from '../../common/debug-log.ts';
import { readInstallation } from '../../common/installation.ts';
import { getBytecodePath, getDataHome, type Environment, findProgram } from '../../common/paths.ts';
import { BRIDGE_VARIABLE } from '../../common/environment.ts';
import { PACKAGE_CHANGED } from '../protocol/startup.ts';

export const MIN_NODE_MAJOR = 26;
const NODE_HINT = `Install Node ${MIN_NODE_MAJOR} or later from nodejs.org and put it first on the PATH that the agent starts with.`;
/** A cold start on a busy machine takes a second or two. */
export const START_TIMEOUT_MS = 20_000;

function findNodeProgram(env: Environment): string {
  // A project may pin another Node. The one on PATH is used only if `ocz setup` has recorded none that still exists.
  const node = findProgram(readInstallation(env)?.node ?? 'node', env) ?? findProgram('node', env);
  if (!node) throw new Error(`Terminals need Node, and there is no \`node\` on PATH. ${NODE_HINT}`);
  return node;
}

/** Whether the bridge runs on this process's own executable, whose version is known without starting it. */
export function usesOwnRuntime(env: Environment): boolean {
  const isSupported = !process.versions.bun && parseInt(process.versions.node) >= MIN_NODE_MAJOR;
  return isSupported && fs.realpathSync(findNodeProgram(env)) === process.execPath;
}

async function findNode(env: Environment): Promise<string> {
  if (usesOwnRuntime(env)) return process.execPath;
  const node = findNodeProgram(env);
  // A version manager's shim needs the client's environment, which the bridge does not inherit.
  const args = ['-p', 'process.version + " " + process.execPath'];
  const options = { env: { ...env, NODE_OPTIONS: '', BUN_BE_BUN: '' }, timeout: START_TIMEOUT_MS };
  const { stdout } = await promisify(execFile)(node, args, options).catch((error: Error) => {
    throw new Error(`${node} does not run: ${error.message.trim()}. ${NODE_HINT}`);
  });
  const [, version, major, binary] = /(v(\d+)\S*) ?(.*)/.exec(stdout) ?? [];
  if (!binary || Number(major) < MIN_NODE_MAJOR) {
    throw new Error(
      `Terminals need Node ${MIN_NODE_MAJOR}, but ${node} is ${version ?? 'something else'}. ${NODE_HINT}`,
    );
  }
  return binary;
}

/** The bridge writes to stdout once `socket` accepts connections, or else its error to stderr. */
export function spawnBridge(node: string, socket: string, env: Environment, output: 'pipe' | 'ignore'): ChildProcess {
  // The build puts the bridge beside each client's bundle.
  const script = fileURLToPath(new URL('bridge.js', import.meta.url));
  if (!fs.existsSync(script)) throw new Error(PACKAGE_CHANGED);
  // A small young generation keeps the process small, which makes each fork for a terminal quicker.
  const child = spawn(node, ['--max-semi-space-size=2', script, socket], {
    cwd: '/',
    detached: true,
    stdio: ['ignore', output, output],
    env: {
      PATH: `/usr/bin:/bin:${env.PATH ?? ''}`,
      OPENCODE_ZELLIJ_DEBUG_LOG: getDebugLogPath(env),
      OCZ_BYTECODE_FILE: getBytecodePath('bridge', env),
      XDG_DATA_HOME: getDataHome(env),
      [BRIDGE_VARIABLE]: '1',
    },
  });
  child.unref();
  return child;
}

/** Resolves once a bridge listens on the socket: this one, or one that won a race with it. */
export async function launchBridge(socket: string, env: Environment): Promise<void> {
  const child = spawnBridge(await findNode(env), socket, env, 'pipe');
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise<void>((resolve, reject) => {
      const fail = (cause: string): void => reject(new Error(`The terminal bridge did not start: ${cause}`));
      const stderr = text(child.stderr!).catch(() => '');
      child.stdout!.once('data', () => resolve());
      child.once('error', (error) => fail(error.message));
      child.once(
        'close',
        (code, signal) =>
          void stderr.then((message) => fail(message.trim() || `it exited with ${signal ?? code}`), reject),
      );
      timer = setTimeout(() => {
        fail(`it was not ready within ${START_TIMEOUT_MS / 1000} s`);
        child.kill('SIGKILL');
      }, START_TIMEOUT_MS);
    });
  } finally {
    clearTimeout(timer);
    child.stdout!.destroy();
    child.stderr!.destroy();
  }
}
