// What a child process would inherit from the caller, and what a command therefore has to get through the bridge.
// The bridge inherits from the client that starts it, so clients that differ in what a process cannot undo get
// bridges of their own.
import fs from 'node:fs';
import { getPriority } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
// Loading node:crypto would take a fifth of the time of an `ocz` call.
import { sha256 } from '@noble/hashes/sha2.js';
import { getErrorCode } from '../../common/errors.ts';
import { ensureRuntimeDirectory, type Environment } from '../../common/paths.ts';
import { readProc } from '../../common/procfs.ts';
import { PROTOCOL_VERSION } from '../protocol/version.ts';

/** The soft limits whose option is the same in dash and bash. */
const SOFT_LIMIT_OPTIONS = ['c', 'd', 'f', 'l', 'm', 'n', 's', 't', 'v'];
/** The bridge inherits these too, and one client's low value could crash it for all. */
const BRIDGE_LIMIT_OPTIONS = ['d', 'f', 't', 'v'];
/** dash calls the limit on processes -p, and bash -u. */
const LIMITS_SCRIPT = `umask; for option in ${SOFT_LIMIT_OPTIONS.join(' ')}; do ulimit -S -$option; done
for option in ${BRIDGE_LIMIT_OPTIONS.join(' ')}; do ulimit -S -$option; done
ulimit -H -a; ulimit -S -u || ulimit -S -p`;
/** The rows of /proc/self/limits that dash does not show. */
const OTHER_LIMITS = /^Max (pending signals|msgqueue size|nice priority|realtime).*/gm;
const CREDENTIALS = /^(Uid|Gid|Groups|Cap\w+):.*/gm;
const FILTERS = /^(NoNewPrivs|Seccomp\w*):.*/gm;
const NAMESPACES = ['cgroup', 'ipc', 'mnt', 'net', 'pid', 'time', 'user', 'uts'];
const SANDBOX_EXEC = '/usr/bin/sandbox-exec';
const SANDBOX_EXEC_ARGUMENTS = ['-p', '(version 1)(allow default)', '/usr/bin/true'];
/** The exit code of `sandbox-exec` when it cannot apply a profile, as inside another sandbox. */
const EX_OSERR = 71;
/** The socket's path can hold 11 characters of keys. */
const ISOLATION_KEY_LENGTH = 6;
const LIMITS_KEY_LENGTH = 5;

/** On Linux, `ocz list` starts no process, and so does not load it. */
const loadChildProcess = (): typeof import('node:child_process') => process.getBuiltinModule('node:child_process');

/** The same for two processes in the same sandbox, or in none. */
export async function getIsolationKey(): Promise<string> {
  if (process.platform === 'linux') return createIsolationKey();
  const probe = promisify(loadChildProcess().execFile)(SANDBOX_EXEC, SANDBOX_EXEC_ARGUMENTS);
  return createIsolationKey(
    await probe.then(
      () => 0,
      ({ code }) => code,
    ),
  );
}

export function getIsolationKeySync(): string {
  if (process.platform === 'linux') return createIsolationKey();
  const { error, status } = loadChildProcess().spawnSync(SANDBOX_EXEC, SANDBOX_EXEC_ARGUMENTS);
  return createIsolationKey(error ? getErrorCode(error) : status);
}

export function getSocketPath(env: Environment, isolationKey: string, limitsKey: string): string {
  return path.join(ensureRuntimeDirectory(env), `${PROTOCOL_VERSION}-${isolationKey}-${limitsKey}.sock`);
}

/** `script` sets the umask and the soft limits in a shell. `key` stands for the other limits and the priority. */
export function getCallerLimits(): { script: string; key: string } {
  // The script has only builtins, and the streams of an asynchronous call would take longer than the shell does.
  const stdout = loadChildProcess().execFileSync('/bin/sh', ['-c', LIMITS_SCRIPT], {
    cwd: '/',
    env: {},
    encoding: 'utf8',
    stdio: 'pipe',
  });
  const [umask, ...values] = stdout.split('\n');
  const softLimits = SOFT_LIMIT_OPTIONS.map((option) => `ulimit -S -${option} ${values.shift()}`);
  const cpus = /^Cpus_allowed:.*/m.exec(readProc('self/status') ?? '');
  return {
    script: [`umask ${umask}`, ...softLimits].join(';'),
    key: createKey(
      [values, (readProc('self/limits') ?? '').match(OTHER_LIMITS), getPriority(), cpus],
      LIMITS_KEY_LENGTH,
    ),
  };
}

function getLinuxIsolation(): unknown[] {
  const status = readProc('self/status') ?? '';
  const getInode = (file: string): string => {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return `${stats?.dev}:${stats?.ino}`;
  };
  return [
    ['/', ...NAMESPACES.map((name) => `/proc/self/ns/${name}`)].map(getInode),
    status.match(CREDENTIALS),
    status.match(FILTERS),
    findFilterRoot(status),
    // The label of AppArmor or SELinux.
    readProc('self/attr/current') ?? '',
  ];
}

/**
 * The kernel does not show what a seccomp filter or a Landlock ruleset allows, so such a sandbox is identified by its
 * outermost process. A filter that process 1 has too is the whole container's.
 */
function findFilterRoot(ownStatus: string): number | undefined {
  const filters = String(ownStatus.match(FILTERS));
  if (!/[1-9]/.test(filters) || String((readProc('1/status') ?? '').match(FILTERS)) === filters) return undefined;
  for (let pid = process.pid, status = ownStatus; ;) {
    const parent = Number(/^PPid:\s*(\d+)/m.exec(status)?.[1]);
    status = readProc(`${parent}/status`) ?? '';
    if (String(status.match(FILTERS)) !== filters) return pid;
    pid = parent;
  }
}

/**
 * macOS does not show which sandbox a process is in, so a sandboxed one shares its bridge with no other.
 * `sandboxExecResult` is the exit code or the spawn error's code.
 */
function createIsolationKey(sandboxExecResult?: unknown): string {
  const isSandboxed = sandboxExecResult === EX_OSERR || sandboxExecResult === 'EPERM';
  const isolation =
    process.platform === 'linux' ? getLinuxIsolation() : [process.getegid?.(), isSandboxed && process.pid];
  return createKey(isolation, ISOLATION_KEY_LENGTH);
}

/** In lower case, because file names on macOS ignore case. */
function createKey(values: unknown[], length: number): string {
  const digest = Buffer.from(sha256(Buffer.from(JSON.stringify(values))));
  return digest.readBigUInt64BE().toString(36).slice(-length);
}
