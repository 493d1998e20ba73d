// What the tests and the benchmark need from the machine. A missing program fails the run; nothing is skipped.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { type Environment, findProgram } from '../common/paths.ts';
import { NODE_COMPILE_CACHE } from './checkout.ts';
import { resolveZellijForTests } from './find-zellij.ts';
import { linkPackageSet } from './pinned-packages.ts';
import { SetupError } from './run-process.ts';

/** Each line is a program and its Debian package. `.ci/run` reads it too. */
const PROGRAM_LIST_URL = new URL('test-programs.txt', import.meta.url);

/** Debian installs sshd here, which is on the PATH of root only. */
const SYSTEM_DIRECTORY = '/usr/sbin';

export function findTestProgram(name: string, env: Environment): string | undefined {
  return findProgram(name, env) ?? findProgram(name, { PATH: SYSTEM_DIRECTORY });
}

export function requireTestPrograms(env: Environment): void {
  const lines = readFileSync(PROGRAM_LIST_URL, 'utf8').trim().split('\n');
  const missing = lines
    .map((line) => line.split(' ') as [string, string])
    .filter(([program]) => !findTestProgram(program, env));
  if (!missing.length) return requireRecentPython(env);
  const programs = missing.map(([program]) => program).join(', ');
  const packages = missing.map(([, debianPackage]) => debianPackage).join(' ');
  throw new SetupError(
    `The tests need programs that are not on PATH: ${programs}. On Debian or Ubuntu: apt-get install ${packages}`,
  );
}

/** The tests paste blocks into the REPL that Python has had since 3.13. */
function requireRecentPython(env: Environment): void {
  const script = 'import sys; sys.exit(sys.version_info < (3, 13))';
  if (spawnSync('python3', ['-c', script], { env }).status === 0) return;
  throw new SetupError('The tests need Python 3.13 or later as `python3` on PATH.');
}

/** Installs the test packages, and returns this process's environment with ZELLIJ_BIN and NODE_COMPILE_CACHE set. */
export function createTestEnvironment(findZellij: (env: Environment) => string = resolveZellijForTests): Environment {
  linkPackageSet('development');
  const zellij = findZellij(process.env);
  console.log(`Using ${zellij}`);
  return { ...process.env, ZELLIJ_BIN: zellij, NODE_COMPILE_CACHE };
}
