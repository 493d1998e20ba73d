import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { createTestSandbox } from '../tests/support/tools.ts';
import { ensurePackageSet, linkPackageSet, listPlatformPackages } from './pinned-packages.ts';

const SETS_DIRECTORY = path.join(import.meta.dirname, 'pinned');
const SET_NAME = 'linters';
/** Above the kernel's limit, so that no process has it. */
const UNUSED_PID = 2 ** 22 + 1;
const INSTALL_SCRIPT = `mkdir -p ${listPlatformPackages(SET_NAME).join(' ')}`;

beforeEach(() => void vi.spyOn(console, 'error').mockImplementation(() => {}));

function createFixture() {
  const sandbox = createTestSandbox();
  const cacheDirectory = sandbox.ensureDirectory('cache/opencode-zellij-bridge');
  const stubNpm = (script: string) =>
    fs.writeFileSync(path.join(sandbox.ensureDirectory('bin'), 'npm'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  stubNpm(INSTALL_SCRIPT);
  return { ...sandbox, cacheDirectory, stubNpm, listCache: () => fs.readdirSync(cacheDirectory) };
}

test('a set is installed once', () => {
  const { env, stubNpm } = createFixture();
  const directory = ensurePackageSet(SET_NAME, env);
  stubNpm('exit 1');
  expect(ensurePackageSet(SET_NAME, env)).toBe(directory);
  expect(fs.existsSync(directory)).toBe(true);
});

test.for([
  { script: `${INSTALL_SCRIPT}; exit 1`, expected: '`npm ci` failed for scripts/pinned/linters.' },
  { script: 'exit 0', expected: 'npm could not download node_modules/@' },
])('a failed installation leaves nothing in the cache: $expected', ({ script, expected }) => {
  const { env, stubNpm, listCache } = createFixture();
  stubNpm(script);
  expect(() => ensurePackageSet(SET_NAME, env)).toThrow(expected);
  expect(listCache()).toEqual([]);
});

test('an installation that finishes second uses the result of the first', () => {
  const { env, stubNpm, listCache } = createFixture();
  stubNpm(`${INSTALL_SCRIPT}; mkdir -p "\${PWD%.partial-*}/node_modules/first"`);
  expect(fs.readdirSync(ensurePackageSet(SET_NAME, env))).toEqual(['first']);
  expect(listCache()).toHaveLength(1);
});

test('an installation removes the files of interrupted ones, but not of running ones', () => {
  const { env, cacheDirectory, listCache } = createFixture();
  const [interrupted, running] = [UNUSED_PID, process.ppid].map((pid) => `other.partial-${pid}-abcdef`);
  for (const name of [interrupted, running])
    fs.mkdirSync(path.join(cacheDirectory, name, 'prefix'), { recursive: true });
  ensurePackageSet(SET_NAME, env);
  expect(listCache().filter((name) => name.includes('partial'))).toEqual([running]);
});

test('linking replaces outdated symlinks, and keeps the packages that npm has installed', () => {
  const { env, project, ensureDirectory } = createFixture();
  const getPath = (name: string) => path.join(project, 'node_modules', name);
  ensureDirectory('project/node_modules/knip');
  fs.symlinkSync('/deleted', getPath('prettier'));
  linkPackageSet(SET_NAME, env, project);
  for (const name of ['prettier', '.bin/prettier'])
    expect(fs.readlinkSync(getPath(name))).toBe(path.join(ensurePackageSet(SET_NAME, env), name));
  expect(fs.lstatSync(getPath('knip')).isDirectory()).toBe(true);
});

test.for(fs.readdirSync(SETS_DIRECTORY).filter((name) => !name.startsWith('.')))(
  'the lock file of %s matches its package.json, and names no registry',
  (setName) => {
    const readJson = (file: string) => JSON.parse(fs.readFileSync(path.join(SETS_DIRECTORY, setName, file), 'utf8'));
    const { private: _, ...dependencyLists } = readJson('package.json');
    const { packages } = readJson('package-lock.json');
    expect(packages['']).toEqual(dependencyLists);
    expect(Object.keys(packages).filter((directory) => packages[directory].resolved)).toEqual([]);
  },
);
