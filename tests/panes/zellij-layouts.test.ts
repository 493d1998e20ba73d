// In any layout, the agent stays visible, a command has 72 columns, and the sizes of the user's panes are restored.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { processTable } from '../../bridge/system/processes.ts';
import { CHECKOUT, WASM_PLUGIN } from '../../scripts/checkout.ts';
import { findProcesses } from '../support/processes.ts';
import { PROMPT } from '../support/sandbox.ts';
import { getTtySize } from '../support/terminal-fixture.ts';
import { matchOutput } from '../support/tool-calls.ts';
import { startZellij, waitForBridgeLayout } from '../support/zellij.ts';

const [ALT_F, ALT_N, CTRL_P] = ['\x1bf', '\x1bn', '\x10'];
const CELL_PIXELS = { width: 8, height: 16 };
const SIZES = [
  [120, 35],
  [160, 45],
  [200, 50],
];

const addBars = (panes: string) => `layout {
  default_tab_template {
    pane size=1 borderless=true { plugin location="tab-bar"; }
    children
    pane size=1 borderless=true { plugin location="status-bar"; }
  }
  tab { ${panes}; }
}`;
const readLayout = (name: string) =>
  fs
    .readFileSync(path.join(CHECKOUT, 'layouts', name), 'utf8')
    .replaceAll('$OPENCODE_ZELLIJ_WASM', WASM_PLUGIN)
    .replace('${OPENCODE_ZELLIJ_COMMAND:-opencode}', 'bash');

/** The agent runs in the focused pane. `keys` are typed before it starts, and add one pane. */
const LAYOUTS: Record<string, { layout?: string; keys?: string[] }> = {
  'one pane': {},
  'two panes from Alt n': { keys: [ALT_N] },
  'a stack from Ctrl p, s': { keys: [CTRL_P, 's'] },
  'a stack beside a pane': {
    layout: addBars('pane split_direction="vertical" { pane stacked=true { pane focus=true; pane; pane; }; pane; }'),
  },
  'two panes beside a tall one': {
    layout: addBars('pane split_direction="vertical" { pane { pane focus=true; pane; }; pane; }'),
  },
  'a tall pane beside two': {
    layout: addBars('pane split_direction="vertical" { pane size="65%" focus=true; pane { pane; pane; }; }'),
  },
  'a grid': {
    layout: addBars('pane split_direction="vertical" { pane { pane focus=true; pane; }; pane { pane; pane; }; }'),
  },
  'a pane of fixed height': { layout: addBars('pane size=26 focus=true; pane') },
  'a pane of fixed width': { layout: addBars('pane split_direction="vertical" { pane size=105 focus=true; pane; }') },
  'opencode.kdl': { layout: readLayout('opencode.kdl') },
  'opencode-manager.kdl': { layout: readLayout('opencode-manager.kdl') },
};

async function startToolsInLayout(name: string, options = {}) {
  const { layout, keys = [] } = LAYOUTS[name];
  const zellij = await startZellij({
    layout,
    settings: { tabTitle: { debounceMs: 0 } },
    cellPixels: CELL_PIXELS,
    ...options,
  });
  const { user, sandbox, listFocusedPanes } = zellij;
  // A layout's floating plugin has the focus until it has loaded.
  await user.waitForText('Ctrl +');
  await expect.poll(async () => (await listFocusedPanes())[0]).toMatch(/^terminal/);
  for (const key of keys) {
    user.type(key);
    if (key === CTRL_P) await user.waitForText(/New.*Move/);
  }
  if (keys.length > 0) await zellij.waitForFocus('terminal_1');
  const { agent, writeToAgentTty } = await zellij.startTools(user);
  await user.waitForText('AGENT PANE');
  // Zellij can drop an action that races with the bridge's connection.
  await user.waitForText('⚡');
  const serverPid = findProcesses(sandbox, zellij.serverPattern).at(-1).pid;

  /** Returns the tty size of each child of Zellij's server. */
  async function getUserPaneSizes() {
    const children = processTable.listDescendants(serverPid).filter(({ parent }) => parent === serverPid);
    const devices = children.map(({ pid }) => processTable.getDescriptorPath(pid, 0));
    const ttys = devices.filter((device) => /^\/dev\/(pts|tty)/.test(device)).sort();
    expect(ttys).not.toEqual([]);
    return Promise.all(ttys.map((tty) => getTtySize(tty).catch(() => 'closed')));
  }
  async function spawnCommand(title: string) {
    const command = `echo "$(stty size) ${title}-$((1+1))"; cat`;
    const { session, warnings, output } = await agent.spawn({ command, title, probe: matchOutput('-2') });
    const [rowCount, columnCount] = output.text.split(' ', 2).map(Number);
    expect(warnings).toBeUndefined();
    expect(columnCount).toBeGreaterThanOrEqual(72);
    expect(rowCount).toBeGreaterThanOrEqual(6);
    return session.id;
  }
  /** Prints `text` at the position of OpenCode's input box, and waits until it is on the screen. */
  async function expectInputBoxVisible(text: string) {
    writeToAgentTty(`\x1b[999;1H\x1b[4A${text}\x1b[K`);
    await user.waitForText(text);
  }
  async function resizeScreen(cols: number, rows: number) {
    user.resize(cols, rows);
    await expect.poll(() => user.getScreen().split('\n')[rows - 1]).toContain('Ctrl');
    // Zellij also resizes the ttys before it handles the bridge's requests.
    await waitForBridgeLayout({ agent, user });
  }
  return { ...zellij, resizeScreen, expectInputBoxVisible, agent, getUserPaneSizes, spawnCommand };
}

test.for(Object.keys(LAYOUTS))(
  '%s: the agent stays visible, commands have 72 columns, and the layout is restored',
  async (name) => {
    const { user, agent, listFocusedPanes, resizeScreen, getUserPaneSizes, spawnCommand, expectInputBoxVisible } =
      await startToolsInLayout(name);
    for (const [cols, rows] of SIZES) {
      await resizeScreen(cols, rows);
      await expectInputBoxVisible(`INPUT ${cols}`);
      const [sizes, focusedPanes] = [await getUserPaneSizes(), await listFocusedPanes()];
      const ids = [];
      for (const title of [`server${cols}`, `repl${cols}`]) {
        ids.push(await spawnCommand(title));
        await user.waitForText(`${title}-2`);
        await expectInputBoxVisible(`INPUT ${title}`);
      }
      expect(await listFocusedPanes()).toEqual(focusedPanes);
      for (const id of ids) await agent.kill({ id });
      await expect.poll(getUserPaneSizes).toEqual(sizes);
      expect(await listFocusedPanes()).toEqual(focusedPanes);
    }
  },
);

test.for(['a tall pane beside two', 'a grid', 'a stack from Ctrl p, s', 'opencode-manager.kdl'])(
  '%s: a pane that opens while the user is in another tab has 72 columns, and the layout is restored',
  async (name) => {
    const { user, agent, runAction, openTab, listFocusedPanes, getUserPaneSizes, expectInputBoxVisible } =
      await startToolsInLayout(name, {
        cols: 160,
        rows: 45,
      });
    const focusedPanes = await listFocusedPanes();
    await openTab();
    await user.waitForTextGone('AGENT PANE');
    await user.waitForText(PROMPT);
    const sizes = await getUserPaneSizes();
    const id = await agent.spawnUntil('echo away-$((1+1)); read; stty size', 'away', { title: 'away' });
    await runAction('go-to-tab', '1');
    await user.waitForText('away-2');
    await expectInputBoxVisible('INPUT');
    const { output } = await agent.write({ id, data: '\n', probe: { type: 'exit' } });
    expect(Number(output.text.split(' ').at(-1))).toBeGreaterThanOrEqual(72);
    await agent.kill({ id });
    await expect.poll(getUserPaneSizes).toEqual(sizes);
    expect(await listFocusedPanes()).toEqual(focusedPanes);
  },
);

test.for(['reorder', 'delay'])('a command in a grid has 72 columns despite the push fault %s', async (pushFault) => {
  // Zellij halves a pane of this grid to 40 columns, until the bridge has closed its filler panes.
  const { agent, spawnCommand, getUserPaneSizes } = await startToolsInLayout('a grid', {
    cols: 160,
    rows: 45,
    pushFault,
  });
  const sizes = await getUserPaneSizes();
  await agent.kill({ id: await spawnCommand('server') });
  await expect.poll(getUserPaneSizes).toEqual(sizes);
});

test('a pane that opens while the previous one closes has the size of the first', async () => {
  const { agent } = await startToolsInLayout('one pane');
  const measureSize = () => agent.runToExit('stty size');
  const first = await measureSize();
  expect(first.output.text).toMatch(/ (118|119|120)$/);
  let last = first;
  for (let round = 0; round < 5; round++) {
    await agent.read({ id: last.session.id });
    last = await measureSize();
    expect(last.output.text).toBe(first.output.text);
  }
});

test('the user’s floating pane keeps its size and the focus', async () => {
  const { user, agent, listFocusedPanes, getUserPaneSizes, spawnCommand } = await startToolsInLayout('one pane');
  user.type(ALT_F);
  await expect.poll(listFocusedPanes).toEqual(['terminal_1']);
  await user.waitForText(PROMPT);
  const sizes = await getUserPaneSizes();
  await agent.kill({ id: await spawnCommand('server') });
  await expect.poll(getUserPaneSizes).toEqual(sizes);
  expect(await listFocusedPanes()).toEqual(['terminal_1']);
});
