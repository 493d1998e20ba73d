// The sudo review: the user decides, exactly the displayed scripts run, and the user's input is not recorded.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { MultiplexerFactory } from '../../bridge/mux/factory.ts';
import { RuntimeDirectory } from '../../bridge/system/runtime-directory.ts';
import { CHECKOUT } from '../../scripts/checkout.ts';
import { PASSWORD_NOTICE } from '../support/commands.ts';
import { connectMcpClient } from '../support/mcp.ts';
import { findProcesses } from '../support/processes.ts';
import { PROMPT, type Sandbox } from '../support/sandbox.ts';
import {
  answerReview,
  createSudoRequest,
  focusReview,
  REVIEW_PROMPT,
  submitAnswer,
  typeSeparateKey,
  UNFOCUSED_HINT,
} from '../support/sudo.ts';
import { findFilesContaining, writeSettings } from '../support/terminal-fixture.ts';
import { matchOutput } from '../support/tool-calls.ts';
import { createTestSandbox, startTools } from '../support/tools.ts';
import { startToolsInZellij, startZellij } from '../support/zellij.ts';

/** Below the tty's limit for one line, which is 1024 bytes on macOS. */
const MAX_REPEATED_KEYS = 1000;

const listCreatedFiles = ({ project }: Sandbox) => fs.readdirSync(project).filter((name) => name !== '.git');

test('a password reaches the script, and is in no result, wake-up or file', async () => {
  const zellij = await startToolsInZellij();
  const { agent, user, listFocusedPanes, sandbox, listPaneTitlesByTab } = zellij;
  const { session } = await agent.sudo(
    createSudoRequest(
      `read -rs -p 'Password: ' p; echo; echo \${#p}`,
      `read -r -p 'Echoed: ' e; echo "len \${#e}"; pwd`,
    ),
  );
  const { id } = session;
  expect(session.humanInputOnly).toBe(true);
  expect((await agent.list({ id })).sessions[0]).toMatchObject({
    command: 'zellij_pty_request_sudo',
    title: '⚠ sudo: Install 世界',
    status: 'running',
  });
  await user.waitForText(/Install 世界[^]*In \/[^]*1\. Step number 1.*\n.*\$ read -rs[^]*click here/);
  expect(await listFocusedPanes()).toEqual(['terminal_0']);
  expect(await agent.callTool('write', { id, data: 'y\n' })).toContain('human-input-only');

  await answerReview(zellij, 'y');
  await user.waitForText(/Password: +[│ ]*\n/);
  expect(await listFocusedPanes()).toEqual(['terminal_1']);
  expect(await agent.spawn({ command: 'echo later-$((1+1)); cat', title: 'later' })).toMatchObject({
    session: { paneId: null },
    warnings: [expect.stringContaining('review or a password')],
  });
  expect(await listFocusedPanes()).toEqual(['terminal_1']);
  await agent.endTurn();
  user.type('tulip42\r');
  await user.waitForText(/7.*\n.*Echoed:/);
  expect(user.getScreen()).not.toContain('tulip42');
  user.type('orchid99');
  await user.waitForText('orchid99');
  user.type('\r');

  await expect.poll(() => agent.wakeUps).toHaveLength(1);
  expect(agent.wakeUps[0]).toContain(`Password: \n7\nEchoed: len 8\n${sandbox.project}`);
  await user.waitForText('later-2');
  expect(await listPaneTitlesByTab()).toEqual({ 'Tab #1': ['later'] });
  expect(await listFocusedPanes()).toEqual(['terminal_0']);
  expect(findFilesContaining(sandbox, /tulip42|orchid99/)).toEqual([]);
  expect(agent.wakeUps[0] + (await agent.callTool('read', { id }))).not.toMatch(/tulip42|orchid99/);
});

test('over MCP, only the user answers a review and its password prompt, and the tab shows that they are needed', async () => {
  const zellij = await startZellij();
  const { user, sandbox, paneEnv: env } = zellij;
  const { callTool } = await connectMcpClient(sandbox, { env });
  const request = createSudoRequest(`read -rs -p 'Password: ' p; echo; echo \${#p}`);
  const { id } = (await callTool('request_sudo', request)).session;
  await user.waitForText('💬');
  expect((await callTool('write', { id, data: 'y\n' })).error).toContain('human-input-only');

  await answerReview(zellij, 'y');
  await user.waitForText(/Password: +[│ ]*\n/);
  user.type('tulip42\r');
  const { session, output } = await callTool('wait', { id, probe: { type: 'exit' }, timeoutSeconds: 40 });
  expect([session.exitCode, output.text]).toEqual([0, expect.stringContaining('Password: \n7')]);
  expect(findFilesContaining(sandbox, /tulip42/)).toEqual([]);
});

test('a review and its script show their prompts only while they have the focus', async () => {
  const { agent, user, focusPaneByClick } = await startToolsInZellij();
  const script = `read -rs -p 'Secret: ' p </dev/tty 2>/dev/tty; echo \${#p}`;
  const { id } = (await agent.sudo(createSudoRequest(script))).session;
  async function expectUnfocusedReview() {
    await user.waitForText(/Not focused: your keys go to another pane.*\n.*To answer, click here/);
    expect(user.getScreen()).not.toMatch(/▏|y\/n/);
  }
  await expectUnfocusedReview();
  await user.click(UNFOCUSED_HINT);
  await user.waitForText(`${REVIEW_PROMPT} ▏`);
  expect(user.getScreen()).not.toContain('Not focused');
  await focusPaneByClick('AGENT PANE', 'terminal_0');
  await expectUnfocusedReview();

  await user.click(UNFOCUSED_HINT);
  await user.waitForText(REVIEW_PROMPT);
  await submitAnswer(user, 'y');
  await user.waitForText('│Secret: ');
  await focusPaneByClick('AGENT PANE', 'terminal_0');
  await user.waitForText(PASSWORD_NOTICE);
  expect(user.getScreen()).not.toContain('Secret:');
  await focusPaneByClick(PASSWORD_NOTICE, 'terminal_1');
  await user.waitForText('│Secret: ');
  user.type('tulip42\r');
  expect((await agent.wait({ id })).output.text).toBe('7');
});

test('keys during the countdown and pasted text are ignored, invalid answers get hints, and N cancels', async () => {
  const { agent, user, sandbox, listFocusedPanes, getAgentColumns } = await startToolsInZellij({
    settings: { pty: { sudoPaneMode: 'fullscreen' } },
  });
  const agentColumns = await getAgentColumns();
  const countdown = new Set<string>();
  user.onScreen((screen) => {
    const seconds = /Read it first: (\d)/.exec(screen)?.[1];
    if (seconds && countdown.size === 0) user.type('y\r');
    if (seconds) countdown.add(seconds);
  });
  const { id } = (await agent.sudo(createSudoRequest('touch ran'))).session;
  await user.waitForText(REVIEW_PROMPT);
  expect([...countdown]).toEqual(['3', '2', '1']);
  expect(user.getScreen()).not.toContain('AGENT PANE');
  user.type('\x1b[200~y\r\x1b[201~');
  await submitAnswer(user, '');
  await user.waitForText('no default');
  await submitAnswer(user, 'yes');
  await user.waitForText('neither y nor n');
  await submitAnswer(user, 'N');
  const { session, warnings } = await agent.wait({ id });
  expect([session.exitCode, warnings.join(), listCreatedFiles(sandbox)]).toEqual([
    130,
    expect.stringContaining('did not approve'),
    [],
  ]);
  await user.waitForText('AGENT PANE');
  expect([await listFocusedPanes(), await getAgentColumns()]).toEqual([['terminal_0'], agentColumns]);
});

test.for(['floating', 'fullscreen'])(
  'with sudoPaneMode "%s", scripts run once and in order, receive type-ahead, and stop at exit code 4',
  async (sudoPaneMode) => {
    const zellij = await startToolsInZellij({ settings: { pty: { sudoPaneMode } } });
    const { agent, user, sandbox, listFocusedPanes } = zellij;
    const scripts = ['touch began; read a; echo "got $a"', 'echo second >&2; exit 4', 'touch ran'];
    const { id } = (await agent.sudo(createSudoRequest(...scripts))).session;
    await answerReview(zellij, 'Y');
    await expect.poll(user.getScreen, { interval: 1 }).not.toContain(REVIEW_PROMPT);
    // Key repeat, so that keys are in flight at each step from the review to the script.
    let repeatedKeys = '';
    for (; listCreatedFiles(sandbox).length === 0 && repeatedKeys.length < MAX_REPEATED_KEYS; repeatedKeys += 'a')
      await typeSeparateKey(user, 'a');
    await expect.poll(() => listCreatedFiles(sandbox)).toEqual(['began']);
    user.type('head\r');
    const text = `got ${repeatedKeys}head\nsecond`;
    expect(await agent.wait({ id })).toMatchObject({ session: { exitCode: 4 }, output: { text } });
    expect(listCreatedFiles(sandbox)).toEqual(['began']);
    await expect.poll(listFocusedPanes).toEqual(['terminal_0']);
    await user.waitForTextGone('sudo:');
  },
);

test('at 80x24 a long script must be scrolled to its end, and its control characters are escaped', async () => {
  const { agent, user, sandbox } = await startToolsInZellij({
    cols: 80,
    rows: 24,
    settings: { pty: { sudoPaneFloatingSize: { width: '60', height: '16' } } },
  });
  const command = `: '\x1b[8m\u202e\u200b\r${'界'.repeat(70)}'${'\n: filler'.repeat(30)}\ntouch ran`;
  const { id } = (await agent.sudo({ summary: 'a\n$ fake', scripts: [{ command, description: 'd\x1b[2J' }] })).session;
  await user.click(UNFOCUSED_HINT);
  await user.waitForText('more rows');
  expect(user.getScreen()).toMatch(/a<LF>\$ fake[^]*d<ESC>\[2J[^]*<ESC>\[8m<U\+202E><U\+200B><CR>/);
  expect(user.getScreen().match(/界/g)).toHaveLength(70);
  expect(/┌ ⚠ sudo.*?┐/.exec(user.getScreen())[0].length).toBe(60);
  user.type('y\r ');
  await user.waitForTextGone('a<LF>');
  user.type('  ');
  await user.waitForText(/> touch ran[^]*\[y\/n\]/);
  expect(listCreatedFiles(sandbox)).toEqual([]);
  await submitAnswer(user, 'y');
  expect([(await agent.wait({ id })).session.exitCode, listCreatedFiles(sandbox)]).toEqual([0, ['ran']]);
});

test('requests are queued, and closing the pane or a kill cancels one with exit code 130', async () => {
  const zellij = await startToolsInZellij();
  const { agent, user, sandbox, runAction } = zellij;
  const ids = [];
  for (const name of ['first', 'second', 'third'])
    ids.push((await agent.sudo(createSudoRequest(`touch ${name}`))).session.id);
  await focusReview(zellij);
  expect(user.getScreen().match(/touch \w+/g)).toEqual(['touch first']);
  await runAction('close-pane');
  expect((await agent.wait({ id: ids[0] })).session.exitCode).toBe(130);
  await user.waitForText('touch second');
  expect(await agent.kill({ id: ids[1] })).toMatchObject({ killed: true, exitCode: 130 });
  await user.waitForText('touch third');
  await agent.endTurn();
  await agent.deleteSession();
  await user.waitForTextGone('touch');
  expect(listCreatedFiles(sandbox)).toEqual([]);
});

test('an approval that is given while the push pipe is disconnected runs the script', async () => {
  const zellij = await startToolsInZellij();
  const { agent, user, sandbox } = zellij;
  const { session } = await agent.sudo(createSudoRequest('echo ran-$((1+1))'));
  await focusReview(zellij);
  const [{ pid }] = findProcesses(sandbox, /--name=push/);
  process.kill(pid, 'SIGSTOP');
  await submitAnswer(user, 'y');
  await user.waitForText('Approved.');
  process.kill(pid, 'SIGKILL');
  expect((await agent.wait({ id: session.id, probe: matchOutput('ran-2') })).probe.ok).toBe(true);
});

test('a layout from before the review, which Zellij delivers late, does not decline it', async () => {
  const zellij = await startZellij();
  const { sandbox, paneEnv, runAction } = zellij;
  const runtimeDirectory = new RuntimeDirectory(fs.mkdtempSync(path.join(sandbox.root, 'driver-')));
  const factory = new MultiplexerFactory(runtimeDirectory, () => path.join(CHECKOUT, 'dist/zellij-plugin.wasm'));
  const driver = factory.createDriver({ pid: process.pid, env: { ...sandbox.env, ...paneEnv } });
  onTestFinished(() => driver.release());
  const { signal } = new AbortController();
  await driver.waitUntilReady(signal);
  const { session } = driver.getSharedSession();
  await session.syncPanes();
  const earlierPush = { client: session.layout.servingClient, panes: session.layout.panes };

  const paneOptions = { mode: 'floating', width: '80%', height: '80%', pinned: true };
  let isFinished = false;
  const review = driver.showReview({ text: 'touch it', title: 'Review', cwd: sandbox.project, paneOptions, signal });
  void review.then(() => (isFinished = true));
  await expect.poll(() => session.layout.panes.some(({ title }) => title === 'Review')).toBe(true);
  session.connection.emit('push', earlierPush);
  session.connection.emit('change');
  await session.syncPanes();
  expect(isFinished).toBe(false);

  await focusReview(zellij);
  await runAction('close-pane');
  expect(await review).toBeUndefined();
});

test('neither a pipe message nor a y in a tab that syncs input approves a review', async () => {
  const zellij = await startToolsInZellij();
  const { agent, user, sandbox, runAction } = zellij;
  const getTabBar = () => user.getScreen().split('\n')[0];
  const { id } = (await agent.sudo(createSudoRequest('touch ran'))).session;
  await user.waitForText(UNFOCUSED_HINT);
  for (const name of ['approved', 'request', 'push', 'ocz-to-bridge', 'ocz-to-view'])
    await runAction('pipe', '--name', name, '--', '{"event":"approved"}');
  await runAction('toggle-active-sync-tab');
  await user.waitForText(/sync/i);
  await answerReview(zellij, 'y');
  await user.waitForText('this tab syncs input');
  expect([(await agent.read({ id })).session.status, listCreatedFiles(sandbox)]).toEqual(['running', []]);
  await runAction('toggle-active-sync-tab');
  await expect.poll(getTabBar).not.toMatch(/sync/i);
  await submitAnswer(user, 'y');
  expect([(await agent.wait({ id })).session.exitCode, listCreatedFiles(sandbox)]).toEqual([0, ['ran']]);
});

test('a review waits in the agent’s tab while the user is in another', async () => {
  const zellij = await startToolsInZellij({ cols: 200, rows: 50 });
  const { agent, user, runAction, listFocusedPanes } = zellij;
  await zellij.openTab(['--name', 'notes']);
  await user.waitForText(PROMPT);
  const { id } = (await agent.sudo(createSudoRequest('echo ran'))).session;
  await agent.wait({ id, probe: { type: 'sleep', seconds: 0.5 } });
  expect([await listFocusedPanes(), user.getScreen().includes('Install')]).toEqual([['terminal_1'], false]);
  await runAction('go-to-tab', '1');
  await answerReview(zellij, 'y');
  expect((await agent.wait({ id })).output.text).toBe('ran');
});

test('while the user types a password no pane opens or closes, and after a kill the focus stays', async () => {
  const { agent, user, focusPaneByClick, listFocusedPanes, listPaneTitlesByTab } = await startToolsInZellij();
  const finished = (await agent.runToExit('true', { title: 'done' })).session;
  const command = `trap 'stty echo; echo bye; sleep 0.3; exit 130' INT; read -rs -p 'Secret: '`;
  const { id, paneId } = (await agent.spawn({ command, title: 'login', probe: { type: 'input' } })).session;
  await focusPaneByClick(PASSWORD_NOTICE, paneId);
  await user.waitForText('Secret:');
  user.type('tul');
  expect(await agent.read({ id: finished.id })).toMatchObject({
    session: { tombstone: { paneClosedAt: null } },
    cleanup: { performed: false, warning: expect.stringContaining('once the user has answered') },
  });
  const deferred = await agent.spawn({
    command: 'echo deferred; cat',
    title: 'deferred',
    probe: matchOutput('deferred'),
  });
  expect(deferred.session.paneId).toBeNull();
  await expect.poll(listPaneTitlesByTab).toEqual({ 'Tab #1': ['done [exit 0]', 'login'] });
  expect((await agent.kill({ id })).killed).toBe(true);
  await expect.poll(listPaneTitlesByTab).toEqual({ 'Tab #1': ['deferred', 'login [exit 130]'] });
  expect(await listFocusedPanes()).toEqual([paneId]);
  await focusPaneByClick('AGENT PANE', 'terminal_0');
  await expect.poll(listPaneTitlesByTab).toEqual({ 'Tab #1': ['deferred'] });
});

test.for([
  ['allow', /needs Zellij/],
  ['deny', /sudo pane is disabled/],
  ['hide', /No such tool/],
] as const)('outside Zellij with sudoPane "%s", a request fails with %s', async ([sudoPane, message]) => {
  const sandbox = createTestSandbox();
  writeSettings(sandbox, { pty: { sudoPane } });
  const agent = await startTools({ sandbox });
  expect(await agent.callTool('request_sudo', createSudoRequest('true'))).toMatch(message);
});
