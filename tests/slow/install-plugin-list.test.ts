// The tarball from `npm pack`: its content, and its installation by OpenCode 1.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { verifyInstalledPackage, runFirstSession } from '../support/installed.ts';
import { PACKAGE_NAME } from '../support/library.ts';
import { packTarball, execFileAsync, startRegistry } from '../support/package.ts';
import { createSandbox } from '../support/sandbox.ts';
import { startZellij } from '../support/zellij.ts';

let tarball: string;
let registry: Awaited<ReturnType<typeof startRegistry>>;

beforeAll(async () => {
  const sandbox = createSandbox();
  [tarball, registry] = await Promise.all([packTarball(sandbox), startRegistry(sandbox)]);
  return () => {
    registry.close();
    sandbox.remove();
  };
});

test('the tarball contains the build, the docs and the notices of bundled code, and no source', async () => {
  const files = (await execFileAsync('tar', ['-tzf', tarball])).stdout.trim().replaceAll('package/', '').split('\n');
  expect(files.filter((file) => !/^(dist|docs|layouts)\//.test(file)).sort()).toEqual([
    '.ohi.example.json',
    'CHANGELOG.md',
    'LICENSE',
    'README.md',
    'inspector/index.js',
    'inspector/package.json',
    'inspector/tui.js',
    'package.json',
  ]);
  expect(files.filter((file) => /(?<!\.d)\.ts$|\.map$/.test(file))).toEqual([]);
  const { stdout: notices } = await execFileAsync('tar', ['-xzOf', tarball, 'package/dist/THIRD-PARTY-NOTICES.txt']);
  for (const name of ['ws', 'zod', '@xterm/addon-unicode11', 'unbash', 'assemblyscript']) {
    expect(notices).toMatch(new RegExp(`^${name} \\d.*\n[^=]*(Copyright|License)`, 'm'));
  }
});

test('the package works when it is only listed in OpenCode’s plugin config', async () => {
  const zellij = await startZellij();
  await runFirstSession(zellij, { plugins: [`${PACKAGE_NAME}@file:${tarball}`], env: registry.env });
  const packages = zellij.sandbox.ensureDirectory('cache/opencode/packages');
  const ocz = fs.readdirSync(packages, { recursive: true, encoding: 'utf8' }).find((file) => file.endsWith('.bin/ocz'));
  await verifyInstalledPackage(zellij, path.join(packages, ocz, '../../..'));
});
