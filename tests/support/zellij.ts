// Real Zellij on a private socket, with a user attached. Its processes are killed when the test ends.
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { getZellijCapabilities, parseZellijVersion } from '../../bridge/mux/zellij/version.ts';
import { findProgram } from '../../common/paths.ts';
import { shellEscape } from '../../common/text.ts';
import { parseCommandPaneTitles, stripLiveState } from './pane-titles.ts';
import { findCommands } from './processes.ts';
import { prepareZellij, PROMPT, type Sandbox } from './sandbox.ts';
import { createTerminalFixture, type TerminalFixtureOptions } from './terminal-fixture.ts';
import { copyCompiledPlugins } from './zellij-cache.ts';

const execFileAsync = promisify(execFile);
const SERVER_PATTERN = /zellij --server/;
/** Zellij 0.45 misses a session whose first message to the new client is a broadcast. The command then has no effect. */
const SESSION_NOT_FOUND = /There is no active session|No session with the name/;
/** A command-line client that Zellij has disconnected (its issue 5546) can run its action and then wait forever. */
const ACTION_TIMEOUT_MS = 20_000;

export interface ZellijOptions extends TerminalFixtureOptions {
  /** Whether our plugin has its permissions at the start. Default: true. */
  granted?: boolean;
  /** Appended to Zellij's config.kdl. */
  config?: string;
  /** The session's layout, in KDL. */
  layout?: string;
  /** Whether Zellij sees the command line of each pane's process, for `dump-layout` and serialization. */
  listsCommands?: boolean;
  /** Injects a fault into the plugin's reports to the bridge. See push-faults.ts. */
  pushFault?: 'reorder' | 'delay' | 'drop';
}

export function canZellijReadPanes() {
  const version = parseZellijVersion(execFileSync(process.env.ZELLIJ_BIN, ['--version'], { encoding: 'utf8' }));
  return getZellijCapabilities(version).canReadPanes;
}

export async function startOpenCodeInZellij(options: ZellijOptions = {}) {
  const zellij = await startZellij(options);
  return { ...zellij, ...(await zellij.startOpenCode(zellij.user)) };
}

/**
 * Starts the tool host in the first pane, and waits for the tab's status indicator, because Zellij can drop an action
 * that races with the bridge's connection. With `tabTitle.enabled: false`, the bridge connects at the first spawn.
 */
export async function startToolsInZellij(options: ZellijOptions = {}) {
  const zellij = await startZellij(options);
  const tools = await zellij.startTools(zellij.user);
  const { enabled = true, emojiRunning = '⚡' } = options.settings?.['tabTitle'] ?? {};
  if (enabled) {
    await zellij.user.waitForText(emojiRunning).catch(async (cause) => {
      throw new Error(`The tab bar has no indicator. Zellij's tab names: ${await zellij.listTabNames()}`, { cause });
    });
  }
  return { ...zellij, ...tools };
}

/**
 * Resolves when the bridge has received the current layout, which Zellij 0.45 reports late after a resize.
 * The bridge requests the layout for each change of the status indicator.
 */
export async function waitForBridgeLayout({ agent, user }) {
  await agent.endTurn();
  await user.waitForText(/🟢|✅/);
  await agent.startTurn();
  await user.waitForText('⚡');
}

/** Zellij runs `ps` for each query and scans all processes of the machine, which is half of the query's CPU time. */
function stubProcessListing(sandbox: Sandbox) {
  const script = `#!/bin/sh\n[ "$*" = '-ao ppid,args' ] || exec ${findProgram('ps', process.env)} "$@"\n`;
  fs.writeFileSync(path.join(sandbox.ensureDirectory('bin'), 'ps'), script, { mode: 0o755 });
}

function injectPushFault(sandbox: Sandbox, fault: string) {
  const file = path.join(sandbox.ensureDirectory('bin'), 'zellij');
  const filter = [process.execPath, path.join(import.meta.dirname, 'push-faults.ts'), fault].map(shellEscape).join(' ');
  const script = `#!/bin/bash
[[ $* != *--name=push* ]] || exec > >(${filter})
exec -a zellij ${shellEscape(process.env.ZELLIJ_BIN)} "$@"`;
  fs.rmSync(file);
  fs.writeFileSync(file, script, { mode: 0o755 });
}

/** Prepares the sandbox, but starts no session. */
export function createZellijFixture(options: ZellijOptions = {}) {
  const fixture = createTerminalFixture(options);
  prepareZellij(fixture.sandbox, options.granted);
  fs.appendFileSync(path.join(fixture.sandbox.env.HOME, '.config/zellij/config.kdl'), options.config ?? '');
  copyCompiledPlugins(fixture.sandbox);
  if (!options.listsCommands) stubProcessListing(fixture.sandbox);
  if (options.pushFault) injectPushFault(fixture.sandbox, options.pushFault);
  return fixture;
}

/** Starts a session with a shell in its first pane. */
export async function startZellij(options: ZellijOptions = {}) {
  const { sandbox, terminals, spawnTerminal, startOpenCode, startTools } = createZellijFixture(options);
  let sessionName = 'test';
  const isServerRunning = () => findCommands(sandbox, SERVER_PATTERN).length > 0;

  async function startSession(...args: string[]) {
    const terminal = spawnTerminal('zellij', ['--session', sessionName, ...args]);
    await terminal.waitForText(PROMPT);
    return terminal;
  }
  const layoutFile = path.join(sandbox.root, 'layout.kdl');
  if (options.layout) fs.writeFileSync(layoutFile, options.layout);
  const user = await startSession(...(options.layout ? ['--new-session-with-layout', layoutFile] : []));

  async function runAction(...args: string[]): Promise<string> {
    const execution = execFileAsync('zellij', ['--session', sessionName, 'action', ...args], {
      env: sandbox.env,
      timeout: ACTION_TIMEOUT_MS,
    });
    execution.child.stdin.end();
    try {
      return (await execution).stdout;
    } catch (error) {
      // Each caller checks the action's effect.
      if (error.killed) return '';
      if (!SESSION_NOT_FOUND.test(error.stderr) || !isServerRunning()) throw error;
      return runAction(...args);
    }
  }
  /** Zellij sometimes disconnects a command-line client before it has sent the response (its issue 5546). */
  const runQuery = async (action: string): Promise<string> => (await runAction(action)) || runQuery(action);
  /** Returns the focused pane of each attached client. */
  const listFocusedPanes = async () =>
    [...(await runQuery('list-clients')).matchAll(/^\d+\s+(\S+)/gm)].map((match) => match[1]);
  /** Returns the sorted titles of our panes, by tab name. */
  async function listTitlesByTab(formatTitle: (title: string) => string) {
    const tabs = (await runQuery('dump-layout')).split(/^ {4}(?=\S)/m).filter((block) => block.startsWith('tab '));
    const parseTitles = (block: string) => parseCommandPaneTitles(block).map(formatTitle).sort();
    return Object.fromEntries(tabs.map((block) => [/name="(.*?)( [🟢⚡💬✅])?"/u.exec(block)[1], parseTitles(block)]));
  }
  const listPaneTitlesByTab = () => listTitlesByTab(stripLiveState);
  const listTabNames = async () => (await runQuery('query-tab-names')).split('\n').slice(0, -1);
  const waitForFocus = (paneId: string) => expect.poll(listFocusedPanes).toContain(paneId);
  /** Clicks on `text`, and waits until `paneId` has the focus. */
  async function focusPaneByClick(text: string, paneId: string, terminal = user) {
    await terminal.click(text);
    await waitForFocus(paneId);
  }
  /**
   * Opens a tab, and returns its focused pane. A new tab makes each attached client report its size, and Zellij 0.43
   * can deadlock if that coincides with the exit of a command-line client. The attached client is stopped until then.
   */
  async function openTab(flags: string[] = [], terminal = user) {
    const [previousPanes, previousScreen] = [await listFocusedPanes(), terminal.getScreen()];
    process.kill(terminal.pid, 'SIGSTOP');
    await runAction('new-tab', ...flags);
    await expect.poll(listFocusedPanes).not.toEqual(previousPanes);
    const [paneId] = await listFocusedPanes();
    // The server handles a client's exit asynchronously. It responds to this probe afterwards, and removes a probe safely.
    await execFileAsync('zellij', ['list-sessions'], { env: sandbox.env }).catch(() => {});
    process.kill(terminal.pid, 'SIGCONT');
    await expect.poll(terminal.getScreen).not.toBe(previousScreen);
    return paneId;
  }
  async function attach() {
    const terminal = spawnTerminal('zellij', ['attach', sessionName]);
    await terminal.waitForText(new RegExp(`Zellij|${SESSION_NOT_FOUND.source}`));
    return SESSION_NOT_FOUND.test(terminal.getScreen()) && isServerRunning() ? attach() : terminal;
  }

  return {
    sandbox,
    user,
    startOpenCode,
    startTools,
    firstPaneId: 'terminal_0',
    /** The variables of a program in the first pane. */
    paneEnv: { ZELLIJ_SESSION_NAME: sessionName, ZELLIJ_PANE_ID: '0' },
    serverPattern: SERVER_PATTERN,
    runAction,
    openTab,
    listFocusedPanes,
    waitForFocus,
    listPaneTitlesByTab,
    listFullPaneTitles: async () => Object.values(await listTitlesByTab(String)).flat(),
    listPaneTitles: async () => Object.values(await listPaneTitlesByTab()).flat(),
    /** Ignores the order, because Zellij 0.45 lists tabs in the order of their creation. */
    waitForTabNames: (...expected: string[]) =>
      expect.poll(async () => (await listTabNames()).sort()).toEqual(expected.sort()),
    closeFocusedPane: () => runAction('close-pane'),
    attach,
    /** Starts a session with the same name, after the server has exited. */
    restartSession: () => startSession(),
    async renameSession(newName: string) {
      await runAction('rename-session', newName);
      sessionName = newName;
      await terminals.at(-1).waitForText(newName);
    },
    focusPaneByClick,
    focusPane: focusPaneByClick,
  };
}
