// Zellij's clients attach and detach, it prompts for the plugin's permission, and it quits or crashes.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { WASM_PLUGIN } from '../../scripts/checkout.ts';
import { createEchoCommand, DAEMONIZING_COMMAND, MANAGED_COMMANDS } from '../support/commands.ts';
import { startLibraryProcess } from '../support/library.ts';
import { findCommands, findProcesses } from '../support/processes.ts';
import { matchOutput } from '../support/tool-calls.ts';
import { startToolsInZellij, startZellij, type ZellijOptions } from '../support/zellij.ts';

const [CTRL_C, CTRL_O, CTRL_Q, CTRL_S] = ['\x03', '\x0f', '\x11', '\x13'];
const PERMISSION_PROMPT = 'Allow? (y/n)';
const DAEMON = { ...DAEMONIZING_COMMAND, probe: matchOutput('up') };

/** Without the status indicator, the bridge connects at the first spawn. */
const startDisconnected = (options: ZellijOptions = {}) =>
  startToolsInZellij({ ...options, settings: { tabTitle: { enabled: false } } });

async function editScrollback({ user, sandbox }) {
  fs.writeFileSync(path.join(sandbox.env.HOME, '.vimrc'), 'set laststatus=2 statusline=VIM-STATUS\n');
  user.type(CTRL_S);
  await user.waitForText(/Edit/);
  user.type('e');
  await user.waitForText('VIM-STATUS');
}

test('two attached clients share one pane, and panes open after the first has detached', async () => {
  const { agent, user, attach, listPaneTitlesByTab, listFocusedPanes } = await startDisconnected();
  const secondUser = await attach();
  await agent.spawn(createEchoCommand('one'));
  await Promise.all([user.waitForText('one-2'), secondUser.waitForText('one-2')]);
  await user.close();
  await expect.poll(listFocusedPanes).toHaveLength(1);
  expect((await agent.spawn(createEchoCommand('two'))).warnings).toBeUndefined();
  await secondUser.waitForText('two-2');
  expect(await listPaneTitlesByTab()).toEqual({ 'Tab #1': ['one', 'two'] });
});

test('plugin instances that start concurrently, one for each client, get their permission without a prompt', async () => {
  const { agent, user, attach, runAction } = await startToolsInZellij();
  await agent.spawn(createEchoCommand('one'));
  const terminals = [user, await attach()];
  for (let round = 0; round < 20; round++) {
    await runAction('launch-plugin', '--floating', '-c', 'ocz_manager=floating', `file:${WASM_PLUGIN}`);
    for (const terminal of terminals) await terminal.waitForText(/> one +(running|awaiting)/);
    user.type(CTRL_C);
    for (const terminal of terminals) await expect.poll(terminal.getScreen).not.toContain('Esc close');
  }
});

test.for([0, 1])('client %i of two grants the permission and detaches, and panes open for the other', async (index) => {
  const { agent, user, attach, listFocusedPanes } = await startDisconnected({ granted: false });
  const terminals = [user, await attach()];
  const [grantingUser, otherUser] = index ? terminals.toReversed() : terminals;
  const pendingSpawn = agent.spawn(createEchoCommand('one'));
  await grantingUser.click(PERMISSION_PROMPT);
  grantingUser.type('y');
  await pendingSpawn;
  await otherUser.waitForText('one-2');
  await grantingUser.close();
  await expect.poll(listFocusedPanes).toHaveLength(1);
  expect((await agent.spawn(createEchoCommand('two'))).warnings).toBeUndefined();
  await otherUser.waitForText('two-2');
});

test('a permission lock that another plugin instance never releases is taken over', async () => {
  const { agent, sandbox, serverPattern, user } = await startDisconnected();
  const serverPid = findProcesses(sandbox, serverPattern)[0].pid;
  const lockFile = path.join(sandbox.env.TMPDIR, `zellij-${process.getuid()}/ocz-permission-lock-${serverPid}`);
  fs.writeFileSync(lockFile, '');
  const refreshTimer = setInterval(() => fs.writeFileSync(lockFile, ''), 100);
  const pendingSpawn = agent.spawn(createEchoCommand('one'));
  try {
    await expect.poll(() => findCommands(sandbox, /action pipe/).length).toBeGreaterThan(0);
    await sleep(2000);
  } finally {
    clearInterval(refreshTimer);
  }
  await pendingSpawn;
  await user.waitForText('one-2');
  expect(fs.existsSync(lockFile)).toBe(false);
});

test('write, spawn and kill work while detached, and a reattach and a rename keep the same two pipes', async () => {
  const { agent, user, attach, renameSession, listPaneTitlesByTab, sandbox, focusPaneByClick } =
    await startToolsInZellij();
  const first = (await agent.spawn(createEchoCommand('one'))).session;
  const killed = (await agent.spawn(createEchoCommand('killed'))).session;
  const pipes = findProcesses(sandbox, /action pipe/);
  user.type(CTRL_O);
  await user.waitForText('Detach');
  user.type('d');
  await user.exited;

  await agent.write({ id: first.id, data: 'detached\n' });
  await expect.poll(async () => (await agent.read({ id: first.id })).output.text).toBe('one-2\ndetached\ndetached');
  expect((await agent.spawn(createEchoCommand('two'))).probe.ok).toBe(true);
  expect((await agent.kill({ id: killed.id })).killed).toBe(true);
  const reattached = await attach();
  await reattached.waitForText('two-2');
  await renameSession('renamed');
  expect((await agent.spawn(createEchoCommand('three'))).warnings).toBeUndefined();
  expect(await listPaneTitlesByTab()).toEqual({ 'Tab #1': ['one', 'three', 'two'] });
  await focusPaneByClick('one ', first.paneId, reattached);
  await reattached.waitForText('detached');
  expect(findProcesses(sandbox, /action pipe/)).toEqual(pipes);
  expect(pipes).toHaveLength(2);
});

test('a user who edits a scrollback counts as attached', async () => {
  const zellij = await startZellij({ config: 'scrollback_editor "vim"' });
  await zellij.openTab();
  await editScrollback(zellij);
  expect(await startLibraryProcess(zellij).renameCurrentTab('renamed')).toMatchObject({ status: 'renamed' });
});

test('a user who edits a scrollback counts as attached after a second client has left', async () => {
  const zellij = await startToolsInZellij({ config: 'scrollback_editor "vim"' });
  const secondUser = await zellij.attach();
  await expect.poll(zellij.listFocusedPanes).toHaveLength(2);
  await secondUser.close();
  await expect.poll(zellij.listFocusedPanes).toHaveLength(1);
  await editScrollback(zellij);
  // A request without a response makes the bridge poll every instance.
  const [{ pid }] = findProcesses(zellij.sandbox, /--name=request/);
  process.kill(pid, 'SIGSTOP');
  const result = zellij.agent.spawn(createEchoCommand('one'));
  await sleep(500);
  process.kill(pid, 'SIGCONT');
  expect((await result).warnings).toBeUndefined();
});

test('the indicator appears although the first reports of the layout are lost', async () => {
  const zellij = await startZellij({ pushFault: 'drop' });
  await zellij.startTools(zellij.user);
  expect(await zellij.user.waitForText('⚡')).toContain('Tab #1 ⚡');
});

test('a pipe that is silent from its start, and one that stops responding later, are replaced', async () => {
  const { agent, user, sandbox } = await startDisconnected({
    before({ ensureDirectory }) {
      const wrapper = path.join(ensureDirectory('wrapper'), 'zellij');
      const hangOnce = 'case "$*" in *--name=push*) mkdir "$0.ran" 2>/dev/null && exec sleep 601;; esac';
      fs.writeFileSync(wrapper, `#!/bin/sh\n${hangOnce}\nexec zellij "$@"\n`, { mode: 0o755 });
      return `export ZELLIJ_BIN=${wrapper}`;
    },
  });
  await agent.spawn(createEchoCommand('one'));
  await user.waitForText('one-2');
  expect(findCommands(sandbox, /^sleep 601/)).toEqual([]);

  const [requestPipe] = findProcesses(sandbox, /--name=request/);
  process.kill(requestPipe.pid, 'SIGSTOP');
  await agent.spawn(createEchoCommand('two'));
  await user.waitForText('two-2');
  expect(findProcesses(sandbox, /action pipe/)).not.toContainEqual(requestPipe);
});

test('a session that was renamed before the bridge connects is found', async () => {
  const { agent, user, renameSession } = await startDisconnected();
  await renameSession('renamed');
  expect((await agent.spawn(createEchoCommand('one'))).warnings).toBeUndefined();
  await user.waitForText('one-2');
});

test('U+2028 in a tab’s name does not split a pipe message', async () => {
  const { agent, user, runAction } = await startDisconnected();
  await runAction('rename-tab', 'a\u2028b');
  expect((await agent.spawn(createEchoCommand('one'))).warnings).toBeUndefined();
  await user.waitForText('one-2');
});

test.for(['quits', 'is killed'])('when Zellij %s, no process remains', async (cause) => {
  const { agent, user, sandbox, serverPattern } = await startToolsInZellij();
  await agent.spawn(DAEMON);
  if (cause === 'quits') user.type(CTRL_Q);
  else process.kill(findProcesses(sandbox, serverPattern)[0].pid, 'SIGKILL');
  const pattern = new RegExp(`${MANAGED_COMMANDS.source}|${serverPattern.source}`);
  await expect.poll(() => findCommands(sandbox, pattern)).toEqual([]);
});

test('when Zellij is killed and the agent survives, the pipes exit and commands run headless', async () => {
  const { agent, sandbox, serverPattern } = await startToolsInZellij({ before: () => 'WRAPPER="setsid -w"' });
  await agent.spawn(DAEMON);
  process.kill(findProcesses(sandbox, serverPattern)[0].pid, 'SIGKILL');
  await expect.poll(() => findCommands(sandbox, /sleep 60\d|pane\.sh|action pipe/)).toEqual([]);
  expect(await agent.spawn(createEchoCommand('later'))).toMatchObject({
    session: { paneId: null },
    output: { text: 'later-2' },
  });
});

test('an unanswered permission prompt is visible, and the pane opens once it is answered', async () => {
  const zellij = await startZellij({ granted: false });
  const { user, listFocusedPanes } = zellij;
  const { agent } = await zellij.startTools(user);
  const result = await agent.spawn(createEchoCommand('early'));
  await user.waitForText(PERMISSION_PROMPT);
  expect(result).toMatchObject({ session: { paneId: null }, output: { text: 'early-2' } });
  expect(result.warnings.join()).toContain('waiting for permission');
  await expect.poll(() => agent.toasts.join()).toContain('waiting for permission');
  user.type('y');
  await user.waitForText('early-2');
  expect((await agent.list()).sessions[0].paneId).toBe('terminal_1');
  expect(await listFocusedPanes()).toEqual(['terminal_0']);
});

test.for([
  ['y', 'terminal_1'],
  ['n', null],
])('after %s at the permission prompt, the pending spawn returns paneId %s', async ([answer, paneId]) => {
  const zellij = await startZellij({ granted: false });
  const { agent } = await zellij.startTools(zellij.user);
  const pendingSpawn = agent.spawn(createEchoCommand('one'));
  await zellij.user.waitForText(PERMISSION_PROMPT);
  zellij.user.type(answer);
  const { session, warnings = [] } = await pendingSpawn;
  expect([session.paneId, /refused/.test(warnings.join())]).toEqual([paneId, paneId === null]);
});

test('a command inherits the agent’s environment, which is in no process’s arguments', async () => {
  const { agent, sandbox, runAction } = await startToolsInZellij({
    listsCommands: true,
    before({ ensureDirectory }) {
      fs.writeFileSync(path.join(ensureDirectory('tools'), 'mytool'), '#!/bin/sh\necho tool ran\n', { mode: 0o755 });
      return `export FLAVOR=mint PATH=${ensureDirectory('tools')}:$PATH`;
    },
  });
  const { output } = await agent.spawn({
    command: 'echo $FLAVOR; mytool; cat',
    title: 'env',
    probe: { type: 'input' },
  });
  expect(output.text).toBe('mint\ntool ran');
  expect(findCommands(sandbox, /mint/)).toEqual([]);
  expect(await runAction('dump-layout')).not.toMatch(/mint|mytool/);
});

test.for([
  ['is too old', 'echo zellij 0.40.1', /Zellij 0\.40\.1 is too old\. Install/],
  ['is missing', undefined, /was not found\. Install Zellij/],
] as const)('when ZELLIJ_BIN %s, a command runs headless with an installation hint', async ([, script, message]) => {
  const { agent } = await startDisconnected({
    before({ ensureDirectory }) {
      if (script)
        fs.writeFileSync(path.join(ensureDirectory('old'), 'zellij'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      return `export ZELLIJ_BIN=${ensureDirectory('old')}/zellij`;
    },
  });
  const { warnings, session } = await agent.spawn(createEchoCommand('one'));
  expect(warnings.join()).toMatch(message);
  expect(session).toMatchObject({ paneId: null, status: 'running' });
});
