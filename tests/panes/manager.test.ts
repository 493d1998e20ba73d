// The pane manager: what it lists, and what the user can do from it.
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { CHECKOUT, WASM_PLUGIN } from '../../scripts/checkout.ts';
import { findFreePort } from '../support/ports.ts';
import { findCommands, findProcesses } from '../support/processes.ts';
import { PROMPT } from '../support/sandbox.ts';
import { startTools } from '../support/tools.ts';
import { matchOutput } from '../support/tool-calls.ts';
import { createZellijFixture, startToolsInZellij, type ZellijOptions } from '../support/zellij.ts';

const MANAGER_TITLE = 'Agent terminals';
const EMPTY_LIST = /No terminals yet[^]*will appear here/;
const [ESC, HOME, END, ALT_M, CTRL_G] = ['\x1b[27u', '\x1b[H', '\x1b[F', '\x1bm', '\x07'];
/** Over the manager's list on a 200x50 screen. */
const WHEEL_DOWN = '\x1b[<65;100;8M';
const LARGE_SCREEN = { cols: 200, rows: 50 };
const WITHOUT_PANES = { settings: { pty: { placement: 'none' } } };

async function startManagerFixture(options: ZellijOptions) {
  const zellij = await startToolsInZellij(options);
  const { user, runAction, listFocusedPanes } = zellij;
  const launchManager = (kind: string, ...flags: string[]) =>
    runAction('launch-plugin', ...flags, '-c', `ocz_manager=${kind}`, `file:${WASM_PLUGIN}`);
  return {
    ...zellij,
    openSideManager: () => launchManager('side'),
    async openManager() {
      await launchManager('floating', '--floating');
      await user.waitForText(MANAGER_TITLE);
      await expect.poll(async () => (await listFocusedPanes())[0]).toMatch(/^plugin/);
    },
    /** Waits for the effect of each key, because Zellij 0.43 can reorder a plugin's events. */
    async pressKey(key: string, expectedText: string | RegExp) {
      user.type(key);
      await user.waitForText(expectedText);
    },
    waitForManagerClosed: () => user.waitForTextGone(MANAGER_TITLE),
  };
}

test('it lists terminals live, and the agent is notified of a restart, a kill and an interrupt', async () => {
  const { agent, user, openManager, pressKey, sandbox, listPaneTitlesByTab, listFocusedPanes, waitForManagerClosed } =
    await startManagerFixture(LARGE_SCREEN);
  await openManager();
  await user.waitForText(EMPTY_LIST);
  const serverId = await agent.spawnUntil('echo run >>runs; echo "up $(wc -l <runs)"; sleep 601', 'up', {
    title: '世界 server',
  });
  await agent.spawnUntil('echo watching; sleep 602', 'watching', { title: 'watcher' });
  const failed = await agent.runToExit(String.raw`printf '  first\n\033[31m"red\\\302\233\342\200\256 🙂\n'; exit 3`, {
    title: 'tests',
  });
  await agent.spawnUntil(`read -p 'Name? ' n; sleep 603`, 'Name', { title: 'prompt' });
  await agent.endTurn();
  await user.waitForText(/> 世界 server +running +\d+[sm]\S* +Tab #1 +\S*project +up 1/);
  await user.waitForText(/tests +exit 3 .*"red\\ *🙂.*\n.*prompt +awaiting input .*Name\?/);
  // The theme's text color can be unreadable on the terminal's own background.
  const [selected, plain, ...others] = ['> 世界', 'close', 'exit 3  ', 'Esc close'].map(user.getBackground);
  expect(others).toEqual([plain, plain]);
  expect(new Set([selected, plain, -1]).size).toBe(3);

  /** A wake-up starts a turn, and the next one is queued until that turn ends. */
  async function waitForWakeUp(pattern: RegExp) {
    await expect.poll(() => agent.wakeUps.join('\n')).toMatch(pattern);
    await agent.startTurn();
    await agent.endTurn();
  }
  await pressKey('r', 'Restart 世界 server?');
  await pressKey('y', /> 世界 server +running .*up 2/);
  await waitForWakeUp(new RegExp(`id=${serverId} .*\\nThe user restarted it. It has the same id`));
  await expect.poll(() => findCommands(sandbox, /^sleep 601/)).toHaveLength(1);

  await pressKey(END, '> prompt');
  await pressKey('x', 'Kill prompt?');
  await pressKey('n', 'x kill');
  await user.waitForText(/prompt +awaiting input/);
  await user.click('x kill');
  await user.click('y kill');
  await user.waitForText(/prompt +exit \d+/);
  await waitForWakeUp(/prompt.*The user killed it/);

  await pressKey('/', 'Filter:');
  await pressKey('\x1b[200~EXIT 3\x1b[201~', /> tests[^]*── tests · Tab #1 .*\n.*│  first[^]*\(1 of 5\)/);
  await pressKey(ESC, /watcher +running/);
  await user.click('  watcher   ');
  await user.waitForText('> watcher');
  await pressKey('i', /watcher +exit 130/);
  await waitForWakeUp(/watcher.*The user ended it/);

  await pressKey('c', /Last line.*\n.*Agent: .*\n.*> 世界 server.*\n.*── 世界/);
  await expect.poll(listPaneTitlesByTab).toEqual({ 'Tab #1': ['世界 server'] });

  // The port opens and closes without output, and without a tool call.
  const port = await findFreePort();
  const server = `import socket; open('gate').read(); s = socket.create_server(('127.0.0.1', ${port})); open('gate2').read(); s.close(); input()`;
  execFileSync('mkfifo', ['gate', 'gate2'], { cwd: sandbox.project });
  await agent.spawn({ command: 'python3', args: ['-Sc', `print('up'); ${server}`], title: 'silent' });
  await fs.promises.writeFile(path.join(sandbox.project, 'gate'), '');
  await user.waitForText(new RegExp(`Age +Ports +Tab[^]*silent +running +\\S+ +${port} `));
  await fs.promises.writeFile(path.join(sandbox.project, 'gate2'), '');
  await user.waitForText(/Age +Tab/);
  user.type(ESC);
  await waitForManagerClosed();
  expect(await listFocusedPanes()).toEqual(['terminal_0']);
  expect((await agent.read({ id: failed.session.id })).output.text).toContain('first');
});

test('it hides, shows and focuses panes, also from another tab', async () => {
  const { agent, user, sandbox, openManager, pressKey, waitForManagerClosed, ...zellij } =
    await startManagerFixture(LARGE_SCREEN);
  const paneIds: Record<string, string> = {};
  for (const title of ['one', 'two', 'three']) {
    const command = `mkfifo ${title}; echo in-${title}; cat ${title}; read -rs -p 'Secret: '`;
    paneIds[title] = (await agent.spawn({ command, title, probe: matchOutput('in-') })).session.paneId;
  }
  const waitForPanes = (...titles: string[]) =>
    expect.poll(async () => (await zellij.listPaneTitlesByTab())['Tab #1']).toEqual(titles);
  await openManager();
  await user.waitForText('> three');
  await pressKey('h', /three +running +\S+ +hidden/);
  await waitForPanes('one', 'two');
  await pressKey(HOME, '> Agent: ');
  await pressKey('j', '> one');
  await pressKey('h', /one +running +\S+ +hidden/);
  await waitForPanes('two');
  await pressKey('h', /one +running +\S+ +Tab #1/);
  await waitForPanes('one', 'two');
  await pressKey(WHEEL_DOWN, '> two');
  user.type('\r');
  await waitForManagerClosed();
  await expect.poll(zellij.listFocusedPanes).toEqual([paneIds.two]);

  await zellij.openTab();
  await user.waitForText(PROMPT);
  await openManager();
  // The rows move when the manager grows to fit them.
  await user.waitForText(/Agent: [^]*> three[^]*in-three/);
  await user.click('> three');
  await expect.poll(zellij.listFocusedPanes).toEqual([paneIds.three]);
  await waitForPanes('one', 'three', 'two');

  // A hidden pane is shown again when its command prompts for a password.
  await openManager();
  await user.waitForText(/> three +running +\S+ +Tab #1/);
  await pressKey('h', /three +running +\S+ +hidden/);
  await fs.promises.writeFile(path.join(sandbox.project, 'three'), '');
  await user.waitForText(/three +needs password +\S+ +Tab #1/);
  await waitForPanes('one', 'three', 'two');
  await pressKey('h', 'A pane that needs your input cannot be hidden.');
});

test('a command that is given while the push pipe is disconnected runs once', async () => {
  const { agent, user, sandbox, openManager, pressKey } = await startManagerFixture(WITHOUT_PANES);
  await agent.spawnUntil('echo run >>runs; echo "up $(wc -l <runs)"; sleep 601', 'up', { name: 'web' });
  await openManager();
  await user.waitForText(/> web[^]*── web/);
  await pressKey('r', 'Restart web?');
  const findPushPipe = () => findProcesses(sandbox, /--name=push/)[0]?.pid;
  const pid = findPushPipe();
  process.kill(pid, 'SIGSTOP');
  await pressKey('y', 'r restart');
  process.kill(pid, 'SIGKILL');
  await user.waitForText(/> web +running .*up 2/);

  process.kill(findPushPipe(), 'SIGKILL');
  await agent.spawnUntil('echo up; sleep 602', 'up', { name: 'api' });
  await user.waitForText(/api +running/);
  await pressKey('p', /── web · persistent/);
  expect(fs.readFileSync(path.join(sandbox.project, 'runs'), 'utf8')).toBe('run\nrun\n');
});

test('a hidden pane is listed as hidden although an older report of the layout arrives late', async () => {
  const { agent, user, openManager, pressKey, listPaneTitles } = await startManagerFixture({
    ...LARGE_SCREEN,
    pushFault: 'reorder',
  });
  await agent.spawnUntil('echo up; sleep 601', 'up', { name: 'web' });
  await openManager();
  await user.waitForText(/> web[^]*── web/);
  user.type('h');
  await expect.poll(listPaneTitles).toEqual([]);
  await pressKey('p', /web +running +\S+ +hidden[^]*── web · persistent/);
});

test('a pane is hidden although the request is lost when the pipes are restarted', async () => {
  const { agent, user, sandbox, openManager, listPaneTitles } = await startManagerFixture(LARGE_SCREEN);
  await agent.spawnUntil('echo up; sleep 601', 'up', { name: 'web' });
  await openManager();
  await user.waitForText(/> web[^]*── web/);
  const [{ pid }] = findProcesses(sandbox, /--name=request/);
  process.kill(pid, 'SIGSTOP');
  user.type('h');
  // The indicator's request expects a response, and without one the bridge replaces the pipes.
  await agent.endTurn();
  await user.waitForText(/web +running +\S+ +hidden/);
  await expect.poll(listPaneTitles).toEqual([]);
});

test('it lists each agent with its state, and Enter goes to the one that needs the user', async () => {
  const { agent, user, openManager, openTab, sandbox, paneEnv, listFocusedPanes } =
    await startManagerFixture(WITHOUT_PANES);
  await agent.spawnUntil('echo up; cat', 'up', { name: 'web', title: 'dev server' });
  const paneId = await openTab();
  await startTools({ sandbox, env: { ...paneEnv, ZELLIJ_PANE_ID: paneId.replace('terminal_', '') } });
  await user.waitForText('Tab #2 ⚡');
  await agent.sendEvent('asked', { request: 'permission' });
  await user.waitForText('Tab #1 💬');
  await openManager();
  await user.waitForText(
    /Name +State.*\n.*> Agent: .* needs input +\S+ +Tab #1.*\n.* Agent: .* working +\S+ +Tab #2.*\n.* web +(running|awaiting)/,
  );
  // Below the rows are the tail's heading, its one line, the status line and the hints.
  await user.waitForText(/ web +(running|awaiting).*\n(.*\n){3}.*Esc close.*\n.*[└╰]─/);
  await agent.sendEvent('answered', { request: 'permission' });
  await agent.endTurn();
  await user.waitForText(/> Agent: .* done +\S+ +Tab #1/);
  user.type('\r');
  await expect.poll(listFocusedPanes).toEqual(['terminal_0']);
});

test('Enter on a terminal without a pane opens its whole output in a pager, which leaves no file or process', async () => {
  const { agent, user, sandbox, openManager, pressKey, waitForManagerClosed, waitForFocus, closeFocusedPane } =
    await startManagerFixture(WITHOUT_PANES);
  await agent.runToExit(`seq -f 'row-%g.' 500; echo 世界; exit 2`, { name: 'build' });
  async function openPager() {
    await openManager();
    await user.waitForText(/> build +exit 2[^]*Enter output/);
    await pressKey('\r', /Output of build \[exit 2\][^]*row-500\.[^]*世界[^]*q close/);
    await waitForManagerClosed();
  }
  async function waitForPagerClosed() {
    await user.waitForTextGone('Output of build');
    await expect.poll(() => findCommands(sandbox, /\/less \+G/)).toEqual([]);
  }
  await openPager();
  expect(findCommands(sandbox, /\/less \+G/)).not.toEqual([]);
  expect(fs.globSync('**/pager-*', { cwd: sandbox.root })).toEqual([]);
  await pressKey('g', 'row-1.');
  await pressKey('/row-250\r', 'row-251.');
  user.type('q');
  await waitForPagerClosed();
  await waitForFocus('terminal_0');

  await openPager();
  await closeFocusedPane();
  await waitForPagerClosed();
});

test('at 80x24 it selects a pending review, which can be killed but not restarted', async () => {
  const { agent, user, openManager, pressKey, listFocusedPanes, waitForManagerClosed, sandbox, signalAgent } =
    await startManagerFixture({ cols: 80, rows: 24 });
  await agent.spawnUntil('echo 日本語の長い行がここに続きます; sleep 600', '日本語', {
    title: '日本語🙂のとても長いタイトルです',
  });
  await openManager();
  await user.waitForText(/> 日本語\S*… +running/);
  // The command's pane floats too, and by default Zellij would focus it.
  user.type(ESC);
  await waitForManagerClosed();
  await expect.poll(listFocusedPanes).toEqual(['terminal_0']);

  const { session } = await agent.sudo({ summary: 'Install', scripts: [{ command: 'touch ran', description: 'Go' }] });
  await user.waitForText('To answer, click here');
  await agent.spawnUntil('echo newer; cat', 'newer', { title: 'newer' });
  await openManager();
  await user.waitForText(/> ⚠ sudo: Install +needs review +\S+ +Tab #1[^]*newer +awaiting input +\S+ +no pane/);
  await pressKey('r', 'cannot be restarted');

  user.type('\r');
  await waitForManagerClosed();
  await user.waitForText('[y/n]:');
  await pressKey('n', '[y/n]: n');
  await openManager();
  await user.waitForText('> ⚠ sudo');
  await pressKey('x', 'Kill ⚠ sudo: Install?');
  await pressKey('y', /Install +exit 130/);
  expect((await agent.read({ id: session.id })).warnings.join()).toContain('The user killed it');
  expect(fs.existsSync(path.join(sandbox.project, 'ran'))).toBe(false);
  await user.waitForText(/newer +awaiting input +\S+ +Tab #1 /);
  signalAgent('SIGKILL');
  await user.waitForText(EMPTY_LIST);
});

test('the bridge sends nothing to the manager while only the ages change', async () => {
  const { agent, user, openManager, sandbox } = await startManagerFixture({
    // This wrapper records everything that the bridge writes to Zellij's pipes.
    before: ({ root }) => {
      const script = `#!/usr/bin/env bash\nexec zellij "$@" < <(tee -a '${root}/sent')\n`;
      fs.writeFileSync(path.join(root, 'recording-zellij'), script, { mode: 0o755 });
      return `export ZELLIJ_BIN='${root}/recording-zellij'`;
    },
    settings: { tabTitle: { enabled: false } },
  });
  await agent.spawnUntil('echo quiet; cat', 'quiet', { title: 'idle' });
  await openManager();
  await user.waitForText(/> idle +awaiting input[^]*── idle.*\n.*quiet/);
  const readSent = () => fs.readFileSync(path.join(sandbox.root, 'sent'), 'utf8');
  const getAge = () => /awaiting input +(\S+)/.exec(user.getScreen())?.[1];
  const waitForAgeChange = (previousAge = getAge()) => expect.poll(getAge).not.toBe(previousAge);
  await waitForAgeChange();
  await waitForAgeChange();
  const sentBefore = readSent();
  expect(sentBefore).toContain('quiet');
  await waitForAgeChange();
  await waitForAgeChange();
  expect(readSent()).toBe(sentBefore);
});

test('a side manager lists all terminals after each of 6 attaches', async () => {
  const { agent, user, openSideManager, attach } = await startManagerFixture(WITHOUT_PANES);
  await openSideManager();
  await agent.spawnUntil('echo up; cat', 'up', { title: 'alpha' });
  let terminal = user;
  // Zellij restarts the manager's and the bridge's plugin instances in any order.
  for (let round = 0; round < 6; round++) {
    await terminal.close();
    terminal = await attach();
    const title = `round${round}`;
    await agent.spawnUntil('echo up; cat', 'up', { title });
    await expect.poll(terminal.getScreen).toMatch(new RegExp(`alpha[^]*${title} +(running|awaiting)`));
  }
});

test('in a tab that syncs input, keys are ignored and the mouse works', async () => {
  const { agent, user, openSideManager, runAction } = await startManagerFixture(WITHOUT_PANES);
  await openSideManager();
  const id = await agent.spawnUntil('echo up; cat', 'up', { title: 'alpha' });
  await user.waitForText('> alpha');
  await runAction('toggle-active-sync-tab');
  // `z` is unbound, so it is harmless until the manager has received the change.
  await expect.poll(() => (user.type('z'), user.getScreen())).toContain('This tab syncs input');
  user.type('xy');
  await user.click('x kill');
  await user.waitForText('Kill alpha?');
  expect((await agent.read({ id })).session.status).toBe('running');
});

test('a side manager lists headless terminals, and each client has its own selection', async () => {
  const { agent, user, openSideManager, attach } = await startManagerFixture(WITHOUT_PANES);
  await openSideManager();
  await user.waitForText(EMPTY_LIST);
  await agent.spawnUntil('echo tail-a; cat', 'tail-a', { title: 'alpha' });
  await user.waitForText('> alpha');
  await agent.spawnUntil('echo tail-b; cat', 'tail-b', { title: 'beta' });
  const secondUser = await attach();
  await secondUser.waitForText(/> beta[^]*── beta · no pane.*\n.*tail-b/);
  await user.waitForText(/> alpha[^]*── alpha · no pane.*\n.*tail-a/);
  // The first click only focuses the manager.
  await secondUser.click('h hide');
  await secondUser.click('h hide');
  await secondUser.waitForText('The terminal has no pane.');
  expect(user.getScreen()).not.toContain('The terminal has no pane.');
});

test.for([
  ['opencode.kdl', 0],
  ['opencode-manager.kdl', 1],
] as const)('in %s, Alt m opens one floating manager, also in locked mode', async ([name, sideManagerCount]) => {
  const { sandbox, spawnTerminal } = createZellijFixture();
  const user = spawnTerminal('zellij', ['--new-session-with-layout', path.join(CHECKOUT, 'layouts', name)], {
    OPENCODE_ZELLIJ_WASM: WASM_PLUGIN,
    OPENCODE_ZELLIJ_COMMAND: 'bash',
  });
  const countManagers = () => user.getScreen().split('No terminals yet').length - 1;
  async function countFloatingManagers() {
    const { stdout } = await promisify(execFile)('zellij', ['action', 'dump-layout'], { env: sandbox.env });
    return stdout.split('ocz_manager "floating"').length - 1;
  }
  await user.waitForText(PROMPT);
  await expect.poll(countManagers).toBe(sideManagerCount);
  await user.waitForText('PANE');
  user.type(CTRL_G);
  await user.waitForTextGone('PANE');
  user.type(ALT_M);
  await user.waitForText('Esc close');
  user.type('/');
  await user.waitForText('Filter:');
  // The second manager replaces the first.
  user.type(ALT_M);
  await user.waitForText('Esc close');
  await expect.poll(countFloatingManagers).toBe(1);
  user.type(ESC);
  await user.waitForTextGone(/Esc close|Filter:/);
  await expect.poll(countManagers).toBe(sideManagerCount);
});
