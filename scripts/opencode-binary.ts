// Selects the OpenCode binary for each npm command.
import path from 'node:path';
import type { Environment } from '../common/paths.ts';
import { ensurePackageSet, listPlatformPackages } from './pinned-packages.ts';
import { SetupError } from './run-process.ts';

export type MajorVersion = 1 | 2;

/**
 * Returns the path of the pinned OpenCode, and installs it if it is missing. Its set lists one package for each OS and
 * CPU, whereas OpenCode's own package would install up to four. On x64 it is the build that does not need AVX2.
 */
export function ensureOpenCodeBinary(major: MajorVersion = 1, env: Environment = process.env): string {
  const setName = `opencode-${major}`;
  const [directory] = listPlatformPackages(setName);
  if (!directory)
    throw new SetupError(`scripts/pinned/${setName} has no build for ${process.platform} ${process.arch}.`);
  return path.join(ensurePackageSet(setName, env), '..', directory, 'bin/opencode');
}
