// Installs on demand the packages that the build does not need. Each directory in scripts/pinned is one package set,
// with its own package.json and lock file. A set is installed into the user's cache, which all checkouts share.
// This module imports no package, because it also runs before `npm ci`.
import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { type Environment, getCacheHome } from '../common/paths.ts';
import { isProcessAlive } from '../common/process.ts';
import { CHECKOUT } from './checkout.ts';
import { SetupError } from './run-process.ts';

const SETS_DIRECTORY = path.join(import.meta.dirname, 'pinned');
const NPM_FLAGS = ['--include=optional', '--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];
/** The suffix of an incomplete installation, with the pid of its installer. */
const STAGING_SUFFIX = /\.partial-(\d+)-\w+$/;

interface LockEntry {
  dependencies?: Record<string, string>;
  bin?: Record<string, string>;
  os?: string[];
  cpu?: string[];
  libc?: string[];
}

export function getToolCacheDirectory(env: Environment): string {
  return path.join(getCacheHome(env), 'opencode-zellij-bridge');
}

/** Returns the `node_modules` directory of scripts/pinned/`setName`, and installs it if it is missing. */
export function ensurePackageSet(setName: string, env: Environment = process.env): string {
  const lockHash = hash('sha256', readLockFile(setName)).slice(0, 12);
  const prefix = path.resolve(getToolCacheDirectory(env), `${setName}-${lockHash}`);
  if (!fs.existsSync(prefix)) installPackageSet(setName, prefix, env);
  return path.join(prefix, 'node_modules');
}

/** Symlinks the set's direct dependencies and their executables into the `node_modules` of `checkout`. */
export function linkPackageSet(setName: string, env: Environment = process.env, checkout = CHECKOUT): void {
  const modulesDirectory = ensurePackageSet(setName, env);
  const lockEntries = readLockEntries(setName);
  for (const name of Object.keys(lockEntries['']!.dependencies ?? {})) {
    // npm owns a real directory.
    if (fs.lstatSync(path.join(checkout, 'node_modules', name), { throwIfNoEntry: false })?.isDirectory()) continue;
    const executables = Object.keys(lockEntries[`node_modules/${name}`]!.bin ?? {}).map((file) => `.bin/${file}`);
    for (const entry of [name, ...executables])
      replaceSymlink(path.join(modulesDirectory, entry), path.join(checkout, 'node_modules', entry));
  }
}

function readLockFile(setName: string): string {
  return fs.readFileSync(path.join(SETS_DIRECTORY, setName, 'package-lock.json'), 'utf8');
}

/** The keys are directories relative to the set. That of the set itself is empty. */
function readLockEntries(setName: string): Record<string, LockEntry> {
  return JSON.parse(readLockFile(setName)).packages;
}

/** Atomic, because a concurrent command may be resolving `link`. */
function replaceSymlink(target: string, link: string): void {
  const temporaryLink = `${link}.${process.pid}`;
  fs.mkdirSync(path.dirname(link), { recursive: true });
  fs.rmSync(temporaryLink, { force: true });
  fs.symlinkSync(target, temporaryLink);
  fs.renameSync(temporaryLink, link);
}

/** `prefix` appears by a rename, so it is complete whenever it exists. */
function installPackageSet(setName: string, prefix: string, env: Environment): void {
  console.error(`Installing ${setName} into ${prefix}`);
  fs.mkdirSync(path.dirname(prefix), { recursive: true });
  removeInterruptedInstallations(path.dirname(prefix));
  using staging = fs.mkdtempDisposableSync(`${prefix}.partial-${process.pid}-`);
  const stagedPrefix = path.join(staging.path, 'prefix');
  for (const file of ['package.json', 'package-lock.json'])
    fs.cpSync(path.join(SETS_DIRECTORY, setName, file), path.join(stagedPrefix, file));

  // With `--prefix`, npm would ignore the global npmrc, which may name the user's registry or certificates.
  const args = ['ci', ...NPM_FLAGS, '--loglevel=error'];
  const { status } = spawnSync('npm', args, { cwd: stagedPrefix, env, stdio: ['ignore', 'ignore', 'inherit'] });
  if (status !== 0) throw new SetupError(`\`npm ci\` failed for scripts/pinned/${setName}.`);
  // npm ignores a failed download of an optional dependency.
  const missing = listPlatformPackages(setName).find((entry) => !fs.existsSync(path.join(stagedPrefix, entry)));
  if (missing) throw new SetupError(`npm could not download ${missing} for scripts/pinned/${setName}. Try again.`);
  try {
    fs.renameSync(stagedPrefix, prefix);
  } catch (error) {
    // A concurrent installation has finished first.
    if (!fs.existsSync(prefix)) throw error;
  }
}

function removeInterruptedInstallations(cacheDirectory: string): void {
  for (const name of fs.readdirSync(cacheDirectory)) {
    const installerPid = STAGING_SUFFIX.exec(name)?.[1];
    if (installerPid && !isProcessAlive(Number(installerPid)))
      fs.rmSync(path.join(cacheDirectory, name), { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Returns the directories of the set's packages that are built for this machine's OS, CPU and libc. */
export function listPlatformPackages(setName: string): string[] {
  const platformEntries = Object.entries(readLockEntries(setName)).filter(
    ([, { os, cpu }]) => os?.includes(process.platform) && cpu?.includes(process.arch),
  );
  return platformEntries.filter(([, { libc }]) => libc?.includes(detectLibc()) ?? true).map(([directory]) => directory);
}

function detectLibc(): string {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return header.glibcVersionRuntime ? 'glibc' : 'musl';
}
