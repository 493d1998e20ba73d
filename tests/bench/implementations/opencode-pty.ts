// The peer opencode-pty, called as OpenCode calls it. It cannot wait, so it is polled at each iteration of the event
// loop, or each millisecond during an output burst.
import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { processTable } from '../../../bridge/system/processes.ts';
import { EXIT_TIMEOUT_MS, type Implementation, pollUntil, toKeystrokes } from './implementation.ts';
import { importPeer } from './peer-packages.ts';
import { createStubHost, type HostOptions } from './stub-host.ts';

export async function loadOpenCodePtyPlugin(options?: HostOptions) {
  const { input, context } = createStubHost(options);
  const { tool } = await (await importPeer('opencode-pty')).PTYPlugin(input);
  const execute = (name: string, args: object): Promise<string> => tool[`pty_${name}`].execute(args, context);
  return { tool, execute };
}

export async function loadOpenCodePty(options?: HostOptions): Promise<Implementation> {
  const { execute } = await loadOpenCodePtyPlugin(options);
  const terminals = new Map<string, { pid: number; lineCount?: number }>();

  async function spawn([command, ...args]: string[]) {
    const [, id, pid] = /ID: (\S+)[^]*PID: (\d+)/.exec(await execute('spawn', { command, args, description: 'bench' }));
    terminals.set(id, { pid: Number(pid) });
    return id;
  }
  async function grep(id: string, pattern: string) {
    const text = await execute('read', { id, pattern, limit: 200 });
    return { matchCount: Number(/^\((?:\d+ of )?(\d+) match/m.exec(text)?.[1] ?? 0), text };
  }
  const waitForMatch = (id: string, pattern: string, matchCount = 1) =>
    pollUntil(async () => (await grep(id, pattern)).matchCount >= matchCount, `/${pattern}/`);
  async function waitForExit(id: string, waitBetweenPolls?: () => Promise<void>) {
    const hasExited = async () => !(await execute('read', { id, limit: 1 })).includes('status="running"');
    await pollUntil(hasExited, 'the exit', EXIT_TIMEOUT_MS, waitBetweenPolls);
    assert.match(await execute('list', {}), new RegExp(`${id}.*\n.*\n.*exit: 0`));
  }

  return {
    // It splits a line at each read from the PTY, and evicts one old line for each such split.
    lostLineFraction: 0.1,
    async spawnUntil(argv, pattern) {
      const id = await spawn(argv);
      await waitForMatch(id, pattern);
      return id;
    },
    async runToExit(argv) {
      const id = await spawn(argv);
      await waitForExit(id, () => sleep(1));
      return id;
    },
    async writeUntil(id, data, pattern, matchCount) {
      await execute('write', { id, data: toKeystrokes(data) });
      await waitForMatch(id, pattern, matchCount);
    },
    async writeUntilExit(id, data) {
      await execute('write', { id, data: toKeystrokes(data) });
      await waitForExit(id);
    },
    async readLastLines(id, limit) {
      const terminal = terminals.get(id);
      terminal.lineCount ??= Number(/Total lines: (\d+)/.exec(await execute('read', { id, offset: 1e9 }))[1]);
      return execute('read', { id, offset: Math.max(0, terminal.lineCount - limit), limit });
    },
    grep,
    list: () => execute('list', {}),
    async kill(id) {
      await execute('kill', { id, cleanup: true });
      await pollUntil(() => !processTable.getProcess(terminals.get(id).pid), 'the process to exit');
    },
  };
}
