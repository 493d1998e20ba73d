// The directories that the bridge and its clients use, and program lookup.
import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

export type Environment = Record<string, string | undefined>;

/** A socket's whole path must fit in 104 bytes on macOS, and it is also written into a URL. */
const VALID_BASE_DIRECTORY = /^\/[\w./+-]{0,56}$/;

/** The directory of this user's sockets, created if needed. Anyone who can enter it can run commands as the user. */
export function ensureRuntimeDirectory(env: Environment): string {
  const base = [env.XDG_RUNTIME_DIR, env.TMPDIR].find(
    (candidate) => candidate && VALID_BASE_DIRECTORY.test(candidate) && fs.existsSync(candidate),
  );
  return ensurePrivateDirectory(path.join(base ?? '/tmp', `ocz-${process.getuid?.()}`));
}

/** For the state that the surface library shares between processes. */
export function ensureSurfaceStateDirectory(env: Environment): string {
  return ensurePrivateDirectory(`${ensureRuntimeDirectory(env)}-state`);
}

/** The surface library's scripts and logs, which can be too large for a runtime directory in memory. */
export function ensureSurfaceFileDirectory(env: Environment): string {
  return ensurePrivateDirectory(path.resolve(env.TMPDIR || '/tmp', `ocz-${process.getuid?.()}-surfaces`), 'TMPDIR');
}

export function ensurePrivateDirectory(directory: string, variable = 'XDG_RUNTIME_DIR'): string {
  fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
  const stats = fs.lstatSync(directory);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || stats.mode & 0o077) {
    throw new Error(
      `${directory} must be a directory that belongs to you, with mode 700. Remove it, or set ${variable} to a private directory.`,
    );
  }
  return directory;
}

export function getHomeDirectory(env: Environment): string {
  return env.HOME || homedir();
}

export function getCacheHome(env: Environment): string {
  return env.XDG_CACHE_HOME || path.join(getHomeDirectory(env), '.cache');
}

export function getConfigHome(env: Environment): string {
  return path.resolve(env.XDG_CONFIG_HOME || path.join(getHomeDirectory(env), '.config'));
}

export function getDataHome(env: Environment): string {
  return path.resolve(env.XDG_DATA_HOME || path.join(getHomeDirectory(env), '.local/share'));
}

export function getCacheDirectory(env: Environment): string {
  return path.join(getCacheHome(env), 'opencode-zellij');
}

export function getBytecodePath(server: 'bridge' | 'mcp-server', env: Environment): string {
  return path.resolve(env.NODE_COMPILE_CACHE || getCacheDirectory(env), 'bytecode', server);
}

export function getHistoryPath(env: Environment): string {
  return path.join(getCacheDirectory(env), 'terminals.log');
}

/** The first executable file of this name on the PATH of `env`. A name with a slash is taken as a path. */
export function findProgram(name: string, env: Environment, cwd = '/'): string | undefined {
  const directories = name.includes('/') ? [''] : (env.PATH ?? '/usr/bin:/bin').split(':');
  return directories
    .map((directory) => path.resolve(cwd, directory, name))
    .find((file) => {
      try {
        const stats = fs.statSync(file, { throwIfNoEntry: false });
        return stats?.isFile() && stats.mode & 0o111;
      } catch {
        return false;
      }
    });
}

/** A project is a git worktree, or else a directory. */
export function getProject(directory: string): string {
  return findGitRoot(directory) ?? directory;
}

export function findGitRoot(directory: string): string | undefined {
  if (fs.existsSync(path.join(directory, '.git'))) return directory;
  return directory === path.dirname(directory) ? undefined : findGitRoot(path.dirname(directory));
}
