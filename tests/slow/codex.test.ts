// `ocz mcp` in real Codex, inside real Zellij.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { processTable } from '../../bridge/system/processes.ts';
import { shellEscape } from '../../common/text.ts';
import { prepareCodex } from '../support/codex.ts';
import { runMainJob } from '../support/main-job.ts';
import { OCZ } from '../support/ocz.ts';
import { BRIDGE_COMMAND, findCommands, findProcesses } from '../support/processes.ts';
import { PROMPT } from '../support/sandbox.ts';
import { getTtySize } from '../support/terminal-fixture.ts';
import { IMMEDIATE_PROBE, matchOutput } from '../support/tool-calls.ts';
import { startZellij } from '../support/zellij.ts';

const execFileAsync = promisify(execFile);
/** Exits with code 3 once a file named `exit` exists. */
const GATED_COMMAND = 'until [ -e exit ]; do sleep 0.1; done; echo "output $((6 * 7))"; exit 3';

async function startCodexFixture() {
  const zellij = await startZellij();
  const { sandbox, user } = zellij;
  const { command, createAgent, wrapper } = await prepareCodex(sandbox);

  /** Starts Codex in the focused pane, with `TAB_NAME` in its environment, and waits for its first turn. */
  async function startCodex(tabName: string, ...args: string[]) {
    const agent = createAgent();
    await user.waitForText(PROMPT);
    user.type(
      `cd ${sandbox.project}; TAB_NAME=${tabName} ${[...command, ...args, agent.prompt].map(shellEscape).join(' ')}\r`,
    );
    await agent.waitForTurn();
    const [{ pid }] = findProcesses(sandbox, new RegExp(`^\\S+/vendor/\\S+ .*${agent.prompt}`));
    return { ...agent, pid };
  }

  return {
    ...zellij,
    startCodex,
    runOcz: async (...args: string[]) =>
      (await execFileAsync(wrapper[0], [...wrapper.slice(1), OCZ, ...args], { env: sandbox.env, cwd: sandbox.project }))
        .stdout,
    releaseGatedCommand: () => fs.writeFileSync(path.join(sandbox.project, 'exit'), ''),
    waitForCommands: (pattern: RegExp, expected: string[]) =>
      expect.poll(() => findCommands(sandbox, pattern).sort()).toEqual(expected),
  };
}

test('two TUIs of one daemon each get their own tab, environment, wake-ups and lifetime', async () => {
  const fixture = await startCodexFixture();
  const { sandbox, user, startCodex, listPaneTitlesByTab, waitForTabNames, waitForCommands } = fixture;
  const first = await startCodex('first');
  // Between its fork and its exec, a child of the daemon has the same command line.
  await expect.poll(() => findCommands(sandbox, /app-server --listen/)).toHaveLength(1);
  const getAgentColumns = async () => (await getTtySize(processTable.getDescriptorPath(first.pid, 0)))[1];
  await runMainJob({ ...fixture, agent: first, getAgentColumns });

  await fixture.openTab();
  const second = await startCodex('second');
  const spawnSleep = async (agent, title: string, seconds: number) =>
    agent.spawn({ command: `echo "tab=$TAB_NAME"; exec sleep ${seconds}`, title, probe: matchOutput('tab=\\w*') });
  expect((await spawnSleep(second, 'two', 1002)).output.text).toBe('tab=second');
  expect((await spawnSleep(first, 'one', 1001)).output.text).toBe('tab=first');
  // On a busy machine, a command starts before its pane in another tab has opened.
  await expect.poll(listPaneTitlesByTab).toEqual({ 'Tab #1': ['one'], 'Tab #2': ['two'] });
  expect(await fixture.runOcz('list')).toMatch(/one[^]*two|two[^]*one/);

  // An exit that the agent has seen causes no wake-up: its message would start the next turn.
  const seen = await second.spawn({ command: 'sleep 0.2', title: 'seen', probe: IMMEDIATE_PROBE });
  await second.wait({ id: seen.session.id, probe: { type: 'exit' } });
  const { session } = await second.spawn({ command: GATED_COMMAND, title: 'untrusted', probe: IMMEDIATE_PROBE });
  second.endTurn();
  await waitForTabNames('Tab #1 ⚡', 'Tab #2 🟢');
  fixture.releaseGatedCommand();
  expect(await second.waitForTurn()).toMatch(/^\[ocz\] (?![^]*(untrusted|output 42))/);
  await waitForTabNames('Tab #1 ⚡', 'Tab #2 ⚡');
  const details = (await second.callToolForBlocks('list')).join('\n');
  expect(details).toContain(`exit=3 id=${session.id}`);
  expect(details).toContain('output 42');
  second.endTurn('second is done');
  await user.waitForText('second is done');

  // The first TUI started the daemon.
  process.kill(first.pid, 'SIGKILL');
  await waitForCommands(/^sleep 100/, ['sleep 1002']);
  await waitForTabNames('Tab #1', 'Tab #2 🟢');

  // Its turn goes on in the daemon, with no TUI.
  const orphanArgs = { command: 'echo "tab=$TAB_NAME$ZELLIJ_PANE_ID"; exec sleep 1003', probe: matchOutput('tab=') };
  const orphanBlocks = await first.callToolForBlocks('spawn', orphanArgs);
  expect(orphanBlocks.join()).toContain('the Codex TUI that loaded this thread has exited');
  expect(JSON.parse(orphanBlocks[0]).output.text).toBe('tab=');
  expect(JSON.parse(orphanBlocks[0]).session.paneId).toBeNull();
  first.endTurn();

  // Ctrl-C first clears the composer or interrupts a turn, and then quits.
  const pressInterrupt = () => (user.type('\x03'), processTable.getProcess(second.pid));
  await expect.poll(pressInterrupt, { interval: 300 }).toBeUndefined();
  await waitForCommands(/^sleep 100|ocz\.js mcp/, []);
  await waitForCommands(BRIDGE_COMMAND, []);
});

test('a TUI without the daemon opens panes, is woken, and ends its terminals at SIGKILL', async () => {
  const { sandbox, startCodex, releaseGatedCommand, listPaneTitlesByTab, waitForCommands } = await startCodexFixture();
  const agent = await startCodex('only', '--no-daemon');
  await agent.spawn({ command: 'sleep 1004', title: 'sleep', probe: IMMEDIATE_PROBE });
  await expect.poll(listPaneTitlesByTab).toEqual({ 'Tab #1': ['sleep'] });
  await agent.spawn({ command: GATED_COMMAND, probe: IMMEDIATE_PROBE });
  agent.endTurn();
  releaseGatedCommand();
  expect(await agent.waitForTurn()).toMatch(/^\[ocz\] /);
  expect(findCommands(sandbox, /app-server --listen/)).toEqual([]);
  process.kill(agent.pid, 'SIGKILL');
  await waitForCommands(/^sleep 100|ocz\.js mcp/, []);
});

test('the read-only sandbox refuses spawn, restart, write and request_sudo, and allows list', async () => {
  const { sandbox, startCodex } = await startCodexFixture();
  const agent = await startCodex('only', 'exec', '--sandbox', 'read-only');
  for (const [tool, args] of [
    ['spawn', { command: 'touch created' }],
    ['spawn', { name: 'dev', restart: true }],
    ['write', { id: 'dev', data: 'touch created\n' }],
    ['request_sudo', { summary: 'Create a file', scripts: [{ command: 'touch created', description: 'Create it' }] }],
  ] as const)
    expect(await agent.callTool(tool, args)).toContain("Codex's sandbox is read-only");
  expect(await agent.list()).toMatchObject({ sessions: [] });
  expect(fs.existsSync(path.join(sandbox.project, 'created'))).toBe(false);
});

test('codex exec opens panes, receives an exit with its next result, and ends its terminals', async () => {
  const { startCodex, releaseGatedCommand, listPaneTitlesByTab, waitForCommands } = await startCodexFixture();
  const agent = await startCodex('only', 'exec');
  const { session } = await agent.spawn({ command: 'sleep 1005', title: 'sleep', probe: IMMEDIATE_PROBE });
  await expect.poll(listPaneTitlesByTab).toEqual({ 'Tab #1': ['sleep'] });
  await agent.spawn({ command: GATED_COMMAND, probe: IMMEDIATE_PROBE });
  releaseGatedCommand();
  await expect.poll(async () => (await agent.callToolForBlocks('read', { id: session.id })).join()).toContain('exit=3');
  agent.endTurn();
  await waitForCommands(/^sleep 100|ocz\.js mcp/, []);
});
