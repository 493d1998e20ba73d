// The peer @microsoft/tui-test, in its fastest documented setup: in this process, without a screen history, and with
// the faster backend for each use. Its own waits poll every 50 ms, so `text()` and `state()` are polled instead.
import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  countMatches,
  EXIT_TIMEOUT_MS,
  type Implementation,
  pollUntil,
  TERMINAL_SIZE,
  toKeystrokes,
} from './implementation.ts';
import { importPeer } from './peer-packages.ts';

/** As many lines as we and opencode-pty retain. */
const SCROLLBACK_LINES = 50_000;
const POLL_INTERVAL_FRACTION = 0.05;

/** The default is the faster one for a spawn or a write, and `rio` for most output bursts. */
export type TuiTestBackend = 'alacritty' | 'rio';

export async function loadTuiTest(backend: TuiTestBackend = 'alacritty'): Promise<Implementation> {
  const { TuiTest, sessions } = await importPeer('@microsoft/tui-test');
  const terminals = new Map();

  async function spawn([command, ...args]: string[]): Promise<string> {
    const terminal = TuiTest.ephemeral('bench', {
      backend,
      screenHistoryLimit: 0,
      profile: { scrollback: SCROLLBACK_LINES },
    });
    terminals.set(terminal.session, terminal);
    await terminal.run(command, args, { ...TERMINAL_SIZE, waitReady: false });
    return terminal.session;
  }
  const waitForMatch = (id: string, pattern: string, matchCount = 1) =>
    pollUntil(async () => countMatches(await terminals.get(id).text(), pattern) >= matchCount, `/${pattern}/`);
  async function waitForExit(id: string, waitBetweenPolls?: () => Promise<void>) {
    let exitCode: number | null;
    const hasExited = async () => (exitCode = (await terminals.get(id).state()).exited) !== null;
    await pollUntil(hasExited, 'the exit', EXIT_TIMEOUT_MS, waitBetweenPolls);
    assert.equal(exitCode, 0);
  }
  const readLines = async (id: string, full: boolean): Promise<string[]> =>
    (await terminals.get(id).text({ full })).trimEnd().split('\n');

  return {
    async spawnUntil(argv, pattern) {
      const id = await spawn(argv);
      await waitForMatch(id, pattern);
      return id;
    },
    async runToExit(argv) {
      const id = await spawn(argv);
      const startTime = performance.now();
      // Each poll locks the emulator, so a long run is faster with fewer of them.
      await waitForExit(id, () => sleep((performance.now() - startTime) * POLL_INTERVAL_FRACTION));
      return id;
    },
    async writeUntil(id, data, pattern, matchCount) {
      await terminals.get(id).write(toKeystrokes(data));
      await waitForMatch(id, pattern, matchCount);
    },
    async writeUntilExit(id, data) {
      await terminals.get(id).write(toKeystrokes(data));
      await waitForExit(id);
    },
    readLastLines: async (id, lineCount) =>
      (await readLines(id, lineCount > TERMINAL_SIZE.rows)).slice(-lineCount).join('\n'),
    // A locator with `full` is slower, and returns positions instead of lines.
    async grep(id, pattern) {
      const regex = new RegExp(pattern);
      const lines = (await readLines(id, true)).filter((line) => regex.test(line));
      return { matchCount: lines.length, text: lines.slice(0, 200).join('\n') };
    },
    list: async () => JSON.stringify(await sessions()),
    kill: (id) => terminals.get(id).close(),
  };
}
