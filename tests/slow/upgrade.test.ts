// An older build keeps running while a newer one starts in the same multiplexer session.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { PROTOCOL_VERSION } from '../../bridge/protocol/version.ts';
import { FULL_BUNDLE, PARTIAL_BUNDLES } from '../../cli/bundles.ts';
import { CHECKOUT, PLUGIN_SPEC } from '../../scripts/checkout.ts';
import { BASE_PERMISSIONS, openTurn } from '../support/agent.ts';
import { createEchoCommand, DAEMONIZING_COMMAND } from '../support/commands.ts';
import { createCliRunner } from '../support/ocz.ts';
import { startOpenCode } from '../support/opencode.ts';
import { BRIDGE_COMMAND, findCommands, findProcesses } from '../support/processes.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { startTmux } from '../support/tmux.ts';
import { matchOutput } from '../support/tool-calls.ts';
import { createTestSandbox, startTools } from '../support/tools.ts';
import { startZellij } from '../support/zellij.ts';

const OLD_PROTOCOL_VERSION = 'v0';
/** The manager's title shows which module Zellij has loaded. */
const [OLD_TITLE, NEW_TITLE] = ['Older terminals', 'Agent terminals'];
/** Long enough for two bridges to overwrite each other's indicator several times. */
const OBSERVATION_MS = 8000;
const [UP_KEY, DOWN_KEY] = ['\x1b[A', '\x1b[B'];
const RESTART_MESSAGE = /upgraded or removed since this program started/;

/** Replaces the directory, as npm does. */
function installCurrentBuild(directory: string) {
  fs.rmSync(directory, { recursive: true, force: true });
  const nodePty = ['package.json', 'lib', `prebuilds/${process.platform}-${process.arch}`];
  for (const name of ['package.json', 'dist', 'layouts', ...nodePty.map((part) => `node_modules/node-pty/${part}`)]) {
    fs.cpSync(path.join(CHECKOUT, name), path.join(directory, name), { recursive: true });
  }
}

function installOlderBuild(sandbox: Sandbox, protocolVersion: string) {
  const directory = sandbox.ensureDirectory('package');
  installCurrentBuild(directory);
  function patchFile(name: string, original: string, replacement: string) {
    const file = path.join(directory, 'dist', name);
    const content = fs.readFileSync(file, 'latin1');
    expect(content.includes(original)).toBe(true);
    fs.writeFileSync(file, content.replaceAll(original, replacement), 'latin1');
  }
  for (const name of ['bridge-main.cjs', FULL_BUNDLE, ...Object.keys(PARTIAL_BUNDLES)]) {
    patchFile(name, `"${PROTOCOL_VERSION}"`, `"${protocolVersion}"`);
  }
  patchFile('plugin.js', `PROTOCOL_VERSION = "${PROTOCOL_VERSION}"`, `PROTOCOL_VERSION = "${protocolVersion}"`);
  const encodeUtf16 = (text: string) => Buffer.from(text, 'utf16le').toString('latin1');
  patchFile('zellij-plugin.wasm', encodeUtf16(NEW_TITLE), encodeUtf16(OLD_TITLE));
  return directory;
}

/** Starts a second OpenCode in the first one's tab. */
async function startSecondOpenCode({ sandbox, paneEnv }, plugins: string[]) {
  const opencode = await startOpenCode({ sandbox, env: paneEnv, plugins, config: { permission: BASE_PERMISSIONS } });
  onTestFinished(opencode.stop);
  return opencode;
}

async function expectReply(agent: Awaited<ReturnType<typeof openTurn>>, id: string, word: string) {
  const { probe } = await agent.write({ id, data: `${word}\n`, probe: matchOutput(word) });
  expect(probe.ok).toBe(true);
}

/** The name may change once more, for the event that preceded the call. */
async function expectStableTabName(getTabName: () => Promise<string>, title: string) {
  const names = [];
  for (const deadline = Date.now() + OBSERVATION_MS; Date.now() < deadline; await sleep(100)) {
    const name = (await getTabName()).replaceAll('\u200b', '');
    if (name !== names.at(-1)) names.push(name);
  }
  expect(names.length, names.join()).toBeLessThanOrEqual(2);
  for (const name of names) expect(name).toMatch(new RegExp(`^${title} (⚡|🟢)$`));
}

function killOlderBridge(sandbox: Sandbox) {
  const { pid } = findProcesses(sandbox, BRIDGE_COMMAND).find(({ command }) =>
    command.includes(`/${OLD_PROTOCOL_VERSION}-`),
  );
  process.kill(pid, 'SIGKILL');
}

test('a build with the same protocol version uses the running bridge, and ocz reaches both terminals', async () => {
  const tmux = await startTmux({ cols: 200, rows: 50 });
  const { sandbox, user, listPaneTitles } = tmux;
  const directory = installOlderBuild(sandbox, PROTOCOL_VERSION);
  const plugins = [pathToFileURL(directory).href];
  const older = await openTurn((await tmux.startOpenCode(user, { plugins })).opencode);
  const { id: oldId } = (await older.spawn(createEchoCommand('old'))).session;
  const bridges = findProcesses(sandbox, BRIDGE_COMMAND);

  installCurrentBuild(directory);
  const newer = await openTurn(await startSecondOpenCode(tmux, plugins));
  const { id: newId } = (await newer.spawn(createEchoCommand('new'))).session;
  expect(findProcesses(sandbox, BRIDGE_COMMAND)).toEqual(bridges);
  await expectReply(older, oldId, 'still');
  await expectReply(newer, newId, 'fresh');
  expect(await listPaneTitles()).toEqual(['new', 'old']);
  const { out } = await createCliRunner(sandbox, path.join(directory, 'dist/ocz.js'))('list', '--json');
  expect(JSON.parse(out).map(({ id }) => id)).toEqual([oldId, newId]);
});

test(
  'in Zellij, a new protocol version starts a second bridge, and the manager serves both',
  { timeout: 240_000 },
  async () => {
    const zellij = await startZellij({ cols: 200, rows: 50 });
    const { sandbox, user, paneEnv, listPaneTitles, runAction } = zellij;
    const directory = installOlderBuild(sandbox, OLD_PROTOCOL_VERSION);
    const runOcz = createCliRunner(
      { ...sandbox, env: { ...sandbox.env, ...paneEnv } },
      path.join(directory, 'dist/ocz.js'),
    );
    const getTabName = async () => (await runAction('query-tab-names')).trim() || getTabName();
    await runAction('rename-tab', 'work');
    expect(await runOcz('setup')).toMatchObject({ code: 0 });
    const older = await openTurn((await zellij.startOpenCode(user, { plugins: [] })).opencode);
    await user.waitForText('Allow? (y/n)');
    user.type('y');
    await user.waitForText('⚡');
    const { id: oldId } = (await older.spawn(createEchoCommand('old'))).session;
    await older.spawnUntil(DAEMONIZING_COMMAND.command, 'up', DAEMONIZING_COMMAND);

    installCurrentBuild(directory);
    const opencode = await startSecondOpenCode(zellij, []);
    const newer = await openTurn(opencode);
    const { id: newId } = (await newer.spawn(createEchoCommand('new'))).session;
    expect(findCommands(sandbox, BRIDGE_COMMAND)).toHaveLength(2);
    await expectReply(older, oldId, 'still');
    await expectReply(newer, newId, 'fresh');
    const { probe, warnings = [] } = await older.spawn(createEchoCommand('late'));
    expect([probe.ok, warnings]).toEqual([true, []]);
    expect(await listPaneTitles()).toEqual(['job', 'late', 'new', 'old']);

    expect(JSON.parse((await runOcz('list', '--json')).out)).toHaveLength(4);
    expect(await runOcz('read', newId)).toMatchObject({ code: 0, out: expect.stringContaining('fresh') });
    expect(await runOcz('read', oldId)).toMatchObject({ code: 0, out: expect.stringContaining('still') });
    await expectReply(older, oldId, 'alive');

    await newer.endTurn();
    await expectStableTabName(getTabName, 'work');

    await runOcz('manager');
    await user.waitForText(NEW_TITLE);
    for (const title of ['old', 'job', 'new', 'late'])
      await user.waitForText(new RegExp(`${title} +(running|awaiting)`));
    // Either bridge's rows can come first.
    const rows = [...user.getScreen().matchAll(/([> ]) (old|job|new|late) +(running|awaiting)/g)];
    const distance = rows.findIndex((row) => row[2] === 'old') - rows.findIndex((row) => row[1] === '>');
    // Only one kind of key, because Zellij 0.43 can reorder keys that wait for a busy plugin.
    user.type((distance < 0 ? UP_KEY : DOWN_KEY).repeat(Math.abs(distance)));
    await user.waitForText(/> old/);
    user.type('x');
    await user.waitForText('Kill old?');
    user.type('y');
    await user.waitForText(/old +exit/);

    // Each bridge's reaper terminates only its own processes.
    killOlderBridge(sandbox);
    await expect.poll(() => findCommands(sandbox, /sleep 60\d/)).toEqual([]);
    await expect.poll(listPaneTitles).toEqual(['new']);
    await expect(older.spawn(createEchoCommand('again'))).rejects.toThrow(RESTART_MESSAGE);
    await expectReply(await openTurn(opencode), newId, 'last');
    expect(await runOcz('kill', newId)).toMatchObject({ code: 0 });
  },
);

test('in tmux, a bridge keeps serving after its package is deleted', async () => {
  const tmux = await startTmux({ cols: 200, rows: 50 });
  const { sandbox, user, listPaneTitles, expandFormat } = tmux;
  const directory = installOlderBuild(sandbox, OLD_PROTOCOL_VERSION);
  await tmux.runTmux('rename-window', 'work');
  const older = await openTurn((await tmux.startOpenCode(user, { plugins: [pathToFileURL(directory).href] })).opencode);
  const { id } = (await older.spawn(createEchoCommand('old'))).session;

  fs.rmSync(directory, { recursive: true });
  const newer = await openTurn(await startSecondOpenCode(tmux, [PLUGIN_SPEC]));
  await newer.spawn(createEchoCommand('new'));
  await expectReply(older, id, 'still');
  await older.spawnUntil(DAEMONIZING_COMMAND.command, 'up', DAEMONIZING_COMMAND);
  expect(await listPaneTitles()).toEqual(['job', 'new', 'old']);

  await newer.endTurn();
  await expectStableTabName(() => expandFormat('#{window_name}'), 'work');

  killOlderBridge(sandbox);
  await expect.poll(() => findCommands(sandbox, /sleep 60\d/)).toEqual([]);
  await expect.poll(listPaneTitles).toEqual(['new']);
  await expect(older.spawn(createEchoCommand('again'))).rejects.toThrow(RESTART_MESSAGE);
});

/** Starts a service from an older build's OpenCode, which then quits. Its package is deleted. */
async function startServiceOfDeletedBuild(sandbox: Sandbox, protocolVersion: string) {
  const directory = installOlderBuild(sandbox, protocolVersion);
  const opencode = await startSecondOpenCode({ sandbox, paneEnv: {} }, [pathToFileURL(directory).href]);
  const { session } = await (
    await openTurn(opencode)
  ).spawn({ ...createEchoCommand('old'), name: 'web', persist: true });
  await opencode.stop();
  fs.rmSync(directory, { recursive: true });
  return session.id as string;
}

test('a service outlives its package, and its bridge opens a Zellij pane for the next build', async () => {
  const zellij = await startZellij({ cols: 200, rows: 50 });
  const { sandbox, user } = zellij;
  const id = await startServiceOfDeletedBuild(sandbox, PROTOCOL_VERSION);
  const bridges = findProcesses(sandbox, BRIDGE_COMMAND);

  const { agent } = await zellij.startTools(user);
  expect((await agent.write({ id: 'web', data: 'still\n', probe: matchOutput('still') })).probe.ok).toBe(true);
  // The bridge's copy of the .wasm has a path for which Zellij has no permission yet.
  await user.waitForText('Allow? (y/n)');
  user.type('y');
  const { session, probe } = await agent.spawn({ name: 'web', restart: true, probe: matchOutput('old-2') });
  expect([session.id, session.persistent, probe.ok]).toEqual([id, true, true]);
  await expect.poll(zellij.listPaneTitles).toEqual(['web']);
  expect(findProcesses(sandbox, BRIDGE_COMMAND)).toEqual(bridges);
});

test('after a change of the protocol version, ocz lists, reads and kills an older service', async () => {
  const sandbox = createTestSandbox();
  const id = await startServiceOfDeletedBuild(sandbox, OLD_PROTOCOL_VERSION);
  const agent = await startTools({ sandbox });
  await agent.spawn(createEchoCommand('new'));
  const runOcz = createCliRunner(sandbox);
  expect((await runOcz('list')).out).toMatch(new RegExp(`${id} .*persistent`));
  expect((await runOcz('read', 'web')).out).toContain('old-2');
  expect(await runOcz('kill', 'web')).toMatchObject({ code: 0 });
  await expect.poll(() => findCommands(sandbox, new RegExp(`/${OLD_PROTOCOL_VERSION}-`))).toEqual([]);
});
