// `npm install` from a git URL, for which npm has to build the package itself.
import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { verifySetupAndMainJob } from '../../support/installed.ts';
import { copySource, execFileAsync } from '../../support/package.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import { startZellij } from '../../support/zellij.ts';

/** npm downloads the build tools and compiles the Zellij plugin. */
const TIMEOUT_MS = 400_000;
const MAX_DISK_USAGE_BYTES = 500e6;

/** The build tools come from the user's own registry. */
async function getRegistrySettings() {
  const getSetting = async (key: string) =>
    (await execFileAsync('npm', ['config', 'get', key], { cwd: homedir() })).stdout.trim();
  const keys = ['registry', 'userconfig'];
  const settings = await Promise.all(keys.map(async (key) => [`npm_config_${key}`, await getSetting(key)]));
  const network = Object.entries(process.env).filter(([name]) => /^(\w+_proxy|NODE_EXTRA_CA_CERTS)$/i.test(name));
  return Object.fromEntries([...network, ...settings]);
}

async function createRepository(sandbox: Sandbox) {
  const source = await copySource(sandbox);
  const runGit = (...args: string[]) => execFileAsync('git', args, { cwd: source, env: sandbox.env });
  await runGit('init');
  await runGit('add', '.');
  await runGit('-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Source');
  expect(fs.existsSync(path.join(source, 'dist'))).toBe(false);
  return `git+file://${source}`;
}

/**
 * Installs with an empty npm cache, and returns an upper bound of the disk usage. npm's temporary clone is in that
 * cache, and is largest when its build has finished, so the shell of npm's scripts measures the cache after each one.
 */
async function installFromGit(sandbox: Sandbox, installDirectory: string) {
  const [shell, sizeLog] = ['script-shell', 'sizes'].map((name) => path.join(sandbox.root, name));
  const cacheDirectory = sandbox.ensureDirectory('npm-cache');
  const script = `#!/bin/sh
sh "$@" || exit
[ "$npm_lifecycle_event" != prepare ] || du -sk '${cacheDirectory}' >>'${sizeLog}'`;
  fs.writeFileSync(shell, script, { mode: 0o755 });
  fs.writeFileSync(path.join(installDirectory, 'package.json'), '{}');
  const settings = { npm_config_cache: cacheDirectory, npm_config_script_shell: shell, npm_config_audit: 'false' };
  const env = { ...sandbox.env, ...(await getRegistrySettings()), ...settings };
  await execFileAsync('npm', ['install', await createRepository(sandbox)], { cwd: installDirectory, env });

  const parseSizes = (text: string) => text.match(/^\d+/gm).map((kibibytes) => Number(kibibytes) * 1024);
  const buildBytes = Math.max(...parseSizes(fs.readFileSync(sizeLog, 'utf8')));
  const [cacheBytes, installedBytes] = parseSizes(
    (await execFileAsync('du', ['-sk', cacheDirectory, installDirectory])).stdout,
  );
  expect(buildBytes, 'the measurement includes the temporary clone').toBeGreaterThan(cacheBytes);
  return buildBytes + installedBytes;
}

test(
  'an install from a git URL needs under 500 MB, and works when set up by ocz',
  { timeout: TIMEOUT_MS },
  async () => {
    const zellij = await startZellij();
    const installDirectory = zellij.sandbox.ensureDirectory('tools');
    expect(await installFromGit(zellij.sandbox, installDirectory)).toBeLessThan(MAX_DISK_USAGE_BYTES);
    await verifySetupAndMainJob(zellij, installDirectory);
  },
);
