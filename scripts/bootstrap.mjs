// The first step of every npm command that must work in a fresh clone: checks Node, installs and builds.
// With --no-build, it does not update an outdated dist/.
// It is plain JavaScript with no dependencies, because nothing is installed yet.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const MIN_NODE_MAJOR = 26;
/** The build writes this file last. */
const LAST_BUILD_OUTPUT = 'dist/plugin.js';
/** Paths that the build does not read. Everything else counts as an input, so a new source directory needs no entry. */
const NON_INPUTS = /^(\.|(dist|docs|tests)$)|(^|\/)node_modules$|\.(md|test\.ts|tgz)$/;

/** @param {string} lockFile */
function readPackages(lockFile) {
  return existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, 'utf8')).packages : {};
}

/** Compares versions, not timestamps: a checkout rewrites the lock file, and an install takes long. */
function matchesLockFile() {
  const installed = readPackages('node_modules/.package-lock.json');
  return Object.entries(readPackages('package-lock.json')).every(([directory, { version, optional }]) => {
    // The root is the project itself, and an optional package may be for another platform.
    if (!installed[directory]) return directory === '' || optional;
    return installed[directory].version === version && existsSync(directory);
  });
}

/**
 * Uses ctime, which a rename also updates. A deletion updates the ctime of its directory.
 * @param {string} directory
 * @param {number} timeMs
 * @returns {boolean}
 */
function hasInputChangedSince(directory, timeMs) {
  return readdirSync(directory, { withFileTypes: true }).some((entry) => {
    const path = join(directory, entry.name);
    if (NON_INPUTS.test(path)) return false;
    const changeTimeMs = statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
    return changeTimeMs >= timeMs || (entry.isDirectory() && hasInputChangedSince(path, timeMs));
  });
}

function getBuildTime() {
  return statSync(LAST_BUILD_OUTPUT, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** @param {string[]} args */
function runNpm(...args) {
  const { status } = spawnSync('npm', args, { stdio: 'inherit' });
  if (status !== 0) exitWithError(`Setup stopped, because \`npm ${args.join(' ')}\` failed.`);
}

/** @param {string} message */
function exitWithError(message) {
  console.error(message);
  process.exit(1);
}

if (parseInt(process.versions.node, 10) < MIN_NODE_MAJOR) {
  exitWithError(
    `Node ${process.versions.node} is too old. Install Node ${MIN_NODE_MAJOR} or newer from https://nodejs.org.`,
  );
}
const buildTimeMs = getBuildTime();
const needsInstall = !matchesLockFile();
// The build tools and their binaries are needed even where NODE_ENV or .npmrc would omit them.
if (needsInstall) runNpm('ci', '--include=dev', '--include=optional');
// In a fresh clone the install has built already, unless npm is configured to run no scripts.
const hasInstallBuilt = getBuildTime() !== buildTimeMs;
const mayBuild = !hasInstallBuilt && !process.argv.includes('--no-build');
if (mayBuild && (needsInstall || hasInputChangedSince('.', buildTimeMs))) runNpm('run', 'build');
