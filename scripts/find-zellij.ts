// Selects the Zellij binary for each npm command, and installs one into the user's cache if needed.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { isSupportedZellijVersion, MIN_ZELLIJ_VERSION, parseZellijVersion } from '../bridge/mux/zellij/version.ts';
import { type Environment, findProgram } from '../common/paths.ts';
import { getToolCacheDirectory } from './pinned-packages.ts';
import { SetupError } from './run-process.ts';

const CONDA_CLIENTS = ['micromamba', 'mamba', 'conda'];
const INSTALL_HINT = `Install Zellij ${MIN_ZELLIJ_VERSION} or newer with your package manager or \`cargo install --locked zellij\` (see https://zellij.dev/documentation/installation)`;

interface ZellijBinary {
  file: string;
  version: string;
}

/** Prefers the user's own Zellij, because only that version can connect to their sessions. */
export function resolveZellijForStart(env: Environment): string {
  return requireSupported(findConfiguredZellij(env) ?? findZellijOnPath(env) ?? installFromCondaForge(env)).file;
}

/** Prefers the oldest supported release, so that every machine tests the same version. */
export function resolveZellijForTests(env: Environment): string {
  const configured = findConfiguredZellij(env);
  if (configured) return requireSupported(configured).file;
  const onPath = findZellijOnPath(env);
  const oldest = onPath?.version === MIN_ZELLIJ_VERSION ? onPath : installFromCondaForge(env);
  if (oldest) return oldest.file;
  const { file, version } = requireSupported(onPath);
  console.error(
    `Zellij ${MIN_ZELLIJ_VERSION} could not be installed from conda-forge, so this run uses ${version} (${file}).`,
  );
  return file;
}

/** Cargo builds only when there is a newer release than the cached one. */
export function installLatestZellij(env: Environment): string {
  const cargo = findProgram('cargo', env);
  if (!cargo)
    throw new SetupError(
      'The newest Zellij is built with cargo, which is not on PATH. Install Rust from https://rustup.rs.',
    );
  const prefix = path.join(getToolCacheDirectory(env), 'zellij-latest');
  const installed = runInstaller(cargo, ['install', '--locked', 'zellij', '--root', prefix], prefix, env);
  if (!installed)
    throw new SetupError(
      'Cargo could not build the newest Zellij. It needs a current Rust (`rustup update`), a C compiler, make and perl.',
    );
  return installed.file;
}

function findConfiguredZellij(env: Environment): ZellijBinary | undefined {
  const name = env.ZELLIJ_BIN;
  if (!name) return undefined;
  // npm runs scripts in the checkout, and passes the user's working directory as INIT_CWD.
  const zellij = inspectBinary(findProgram(name, env, env.INIT_CWD ?? process.cwd()), env);
  if (!zellij) throw new SetupError(`ZELLIJ_BIN is "${name}", which does not run as Zellij. Correct it or unset it.`);
  return zellij;
}

function findZellijOnPath(env: Environment): ZellijBinary | undefined {
  return inspectBinary(findProgram('zellij', env), env);
}

function installFromCondaForge(env: Environment): ZellijBinary | undefined {
  const prefix = path.join(getToolCacheDirectory(env), `zellij-${MIN_ZELLIJ_VERSION}`);
  const cached = inspectBinary(path.join(prefix, 'bin/zellij'), env);
  if (cached) return cached;
  for (const client of CONDA_CLIENTS.flatMap((name) => findProgram(name, env) ?? [])) {
    console.error(`Installing Zellij ${MIN_ZELLIJ_VERSION} from conda-forge into ${prefix}`);
    // The client rejects a prefix that an interrupted install has left behind.
    fs.rmSync(prefix, { recursive: true, force: true });
    const args = [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      `zellij=${MIN_ZELLIJ_VERSION}`,
    ];
    const installed = runInstaller(client, args, prefix, env);
    if (installed) return installed;
  }
  return undefined;
}

function runInstaller(installer: string, args: string[], prefix: string, env: Environment): ZellijBinary | undefined {
  const { status } = spawnSync(installer, args, { env, stdio: ['ignore', 'inherit', 'inherit'] });
  return status === 0 ? inspectBinary(path.join(prefix, 'bin/zellij'), env) : undefined;
}

function inspectBinary(file: string | undefined, env: Environment): ZellijBinary | undefined {
  if (!file) return undefined;
  const { stdout } = spawnSync(file, ['--version'], { env, encoding: 'utf8' });
  const version = parseZellijVersion(stdout ?? '');
  return version ? { file, version } : undefined;
}

function requireSupported(zellij: ZellijBinary | undefined): ZellijBinary {
  if (!zellij) {
    const condaHint = `With a working ${CONDA_CLIENTS.join(' or ')} on PATH, this command installs it from conda-forge itself.`;
    throw new SetupError(`No working Zellij is on PATH. ${INSTALL_HINT}. ${condaHint}`);
  }
  if (!isSupportedZellijVersion(zellij.version)) {
    throw new SetupError(
      `Zellij ${zellij.version} (${zellij.file}) is too old. ${INSTALL_HINT}, or set ZELLIJ_BIN to a newer one.`,
    );
  }
  return zellij;
}
