// The checks that every install route must pass.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { CHECKOUT } from '../../scripts/checkout.ts';
import { openTurn } from './agent.ts';
import { PACKAGE_NAME } from './library.ts';
import { runMainJob } from './main-job.ts';
import { createCliRunner } from './ocz.ts';
import { MAJOR, startOpenCode } from './opencode.ts';
import { execFileAsync } from './package.ts';
import { spawnVirtualTerminal } from './virtual-terminal.ts';
import type { Sandbox } from './sandbox.ts';
import { onTestFinished } from './test-context.ts';
import type { startZellij } from './zellij.ts';

const SCRIPT = `import plugin from '${PACKAGE_NAME}';
import inspector from '${PACKAGE_NAME}/inspector';
import { closeSurface, createSurface, waitForOutput } from '${PACKAGE_NAME}/mux';
import { orcaSplitDirection } from '${PACKAGE_NAME}/orca';

const surface: string = createSurface('sum', { command: 'echo "sum $((40 + 2))"; sleep 600' });
const [, sum] = await waitForOutput(surface, /sum (\\d+)/);
closeSurface(surface);
console.log(surface, sum, orcaSplitDirection('left'), plugin.id, inspector.id);
// @ts-expect-error: this would pass if the types were \`any\`.
export const invalidCall = () => createSurface(1);
`;

type Zellij = Awaited<ReturnType<typeof startZellij>>;

/** `installDirectory` is the directory whose node_modules contains the package. */
const getBinPath = (installDirectory: string, name: string) => path.join(installDirectory, 'node_modules/.bin', name);

/** Makes the installed package read-only, as after a global installation by root, and uses it from `ocz setup` on. */
export async function verifySetupAndMainJob(zellij: Zellij, installDirectory: string) {
  const modulesDirectory = path.join(installDirectory, 'node_modules');
  await execFileAsync('chmod', ['-R', 'a-w', modulesDirectory]);
  onTestFinished(async () => void (await execFileAsync('chmod', ['-R', 'u+w', modulesDirectory])));
  const runOcz = createCliRunner(zellij.sandbox, getBinPath(installDirectory, 'ocz'));
  expect(await runOcz('setup')).toMatchObject({ code: 0, err: '' });
  await runFirstSession(zellij, { plugins: [] });
  await verifyInstalledPackage(zellij, installDirectory);
}

/** The user starts OpenCode, grants the plugin's permissions, and watches the main workflow. */
export async function runFirstSession(zellij: Zellij, options: Parameters<Zellij['startOpenCode']>[1]) {
  const { user, listFocusedPanes } = zellij;
  const started = await zellij.startOpenCode(user, options);
  const agent = await openTurn(started.opencode);
  // OpenCode 2 locates a session's tab at its first tool call.
  if (MAJOR === 2) await agent.list();
  await user.waitForText('Allow?');
  user.type('y');
  await user.waitForText('⚡');
  await expect.poll(listFocusedPanes).toEqual([zellij.firstPaneId]);
  await runMainJob({ ...zellij, ...started, agent });
}

export async function verifyInstalledPackage(zellij: Zellij, installDirectory: string) {
  const { sandbox } = zellij;
  // macOS starts every program through this file, so it must be executable without an install script.
  for (const build of ['darwin-arm64', 'darwin-x64']) {
    const helper = path.join(installDirectory, 'node_modules/node-pty/prebuilds', build, 'spawn-helper');
    expect(fs.statSync(helper).mode & 0o100, helper).toBe(0o100);
  }
  expect(
    fs.existsSync(path.join(installDirectory, 'node_modules/node-pty/build')),
    'node-pty was compiled from source',
  ).toBe(false);
  await Promise.all([verifyLibrary(zellij, installDirectory), verifyInspector(sandbox, installDirectory)]);
}

/** Compiles and runs a TypeScript script that opens a pane, and runs the round trip of `ocz doctor`. */
async function verifyLibrary({ sandbox, paneEnv }: Zellij, cwd: string) {
  fs.writeFileSync(path.join(cwd, 'script.mts'), SCRIPT);
  const tsc = path.join(CHECKOUT, 'node_modules/typescript/bin/tsc');
  const flags = ['--strict', '--module', 'nodenext', '--skipDefaultLibCheck'];
  const compiled = await execFileAsync('node', [tsc, ...flags, 'script.mts'], { cwd, env: sandbox.env }).catch(
    (error) => error,
  );
  expect(compiled.stdout + compiled.stderr).toBe('');
  const { stdout } = await execFileAsync('node', ['script.mjs'], { cwd, env: { ...sandbox.env, ...paneEnv } });
  expect(stdout).toMatch(new RegExp(`^terminal_\\d+ 42 vertical ${PACKAGE_NAME} ${PACKAGE_NAME}-inspector\n$`));

  const checkResults = JSON.parse((await createCliRunner(sandbox, getBinPath(cwd, 'ocz'))('doctor', '--json')).out);
  expect(checkResults).toContainEqual(expect.objectContaining({ check: 'Round trip', status: 'ok' }));
}

async function verifyInspector(sandbox: Sandbox, installDirectory: string) {
  const ohi = getBinPath(installDirectory, 'ohi');
  expect(await createCliRunner(sandbox, ohi)('link')).toMatchObject({ code: 0, err: '' });
  const user = spawnVirtualTerminal(ohi, ['--only', 'session.created'], {
    cwd: sandbox.project,
    env: sandbox.env,
    rows: 100,
  });
  onTestFinished(async () => void (await user.close()));
  const opencode = await startOpenCode({ sandbox, plugins: [] });
  onTestFinished(opencode.stop);
  await opencode.load();
  await user.waitForText('OpenCode connected');
  await opencode.createSession();
  await user.waitForText('[session.created]');
}
