// The OpenCode that `npm start` runs: the user's own if there is one, and otherwise the pinned one.
import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { type Environment, findProgram } from '../../common/paths.ts';
import { shellEscape } from '../../common/text.ts';
import { ensureOpenCodeBinary, type MajorVersion } from '../opencode-binary.ts';
import { getToolCacheDirectory } from '../pinned-packages.ts';

const VERSION_PATTERN = /^(?:opencode )?v?([12])\./m;

export interface OpenCodeBinary {
  file: string;
  major: MajorVersion;
}

/**
 * `env` must be without npm's additions to PATH. `homeEnv` has the variables that differ when OpenCode runs, because a
 * version manager's shim may not work in another home.
 */
export function resolveOpenCode(env: Environment, homeEnv: Environment = {}): OpenCodeBinary {
  const file = findProgram('opencode', env);
  if (file) {
    const { stdout } = spawnSync(file, ['--version'], { env: { ...env, ...homeEnv }, encoding: 'utf8' });
    const major = VERSION_PATTERN.exec(stdout ?? '')?.[1];
    if (major) return { file, major: Number(major) as MajorVersion };
    console.error(`${file} does not run as OpenCode 1 or 2, so this run uses the pinned OpenCode.`);
  }
  return { file: ensureOpenCodeBinary(1, env), major: 1 };
}

/** Returns a shell script that runs OpenCode with `args`. A layout's command cannot take arguments from a variable. */
export function formatLauncherScript({ file, major }: OpenCodeBinary, args: string[] = []): string {
  // OpenCode 2's shared service would ignore our environment if it is running, and otherwise keep it after the exit.
  const command = [file, ...(major === 2 ? ['--standalone'] : []), ...args];
  return `#!/bin/sh\nexec ${command.map(shellEscape).join(' ')}\n`;
}

/** Returns the path of that script. It is in the cache, because a detached session outlives `npm start`. */
export function writeLauncherScript(opencode: OpenCodeBinary, env: Environment): string {
  const script = formatLauncherScript(opencode);
  const file = path.join(getToolCacheDirectory(env), 'links', hash('sha256', script).slice(0, 12), 'opencode');
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, script, { mode: 0o755 });
  return file;
}
