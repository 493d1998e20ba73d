// The calls that are timed beside the peers. Each case runs unchanged on every side.
import assert from 'node:assert';
import { spawn } from 'node:child_process';
import type { Implementation } from './implementations/implementation.ts';
import { BOTH_FLOORS, type PeerCase } from './peer-table.ts';
import {
  assertIncludes,
  createLogCommand,
  createShellCommand,
  IDLE_COMMAND,
  LARGE_WRITE,
  type ReplyingProgram,
  SED,
  timeKills,
  timeLists,
  timeReplies,
  timeRunToExit,
  withTerminal,
} from './rounds.ts';
import type { Sampler } from './sampler.ts';

const REPLYING_PROGRAMS: Record<string, ReplyingProgram> = {
  '`sed`': SED,
  // Its reply equals the echo, and is the second match.
  '`cat`': { argv: IDLE_COMMAND, readyPattern: 'ready', createExchange: (n) => [`ping ${n}.\n`, `ping ${n}\\.`, 2] },
  bash: {
    argv: ['env', 'PS1=ready>', 'bash', '--norc'],
    readyPattern: 'ready>',
    createExchange: (n) => [`echo pong ${n} "done"\n`, `pong ${n} done`],
  },
  Python: {
    argv: ['python3', '-q'],
    readyPattern: '>>>',
    createExchange: (n) => [`${n} + 70000 * 100\n`, String(n + 7_000_000)],
  },
};

/** A shell receives several lines as a paste, and a REPL without bracketed paste one line at each prompt. */
const MULTILINE_PROGRAMS: Record<string, ReplyingProgram> = {
  bash: {
    ...REPLYING_PROGRAMS.bash,
    createExchange: (n) => [`${'true\n'.repeat(19)}echo pong ${n} "done"\n`, `pong ${n} done`],
  },
  '`sqlite3`': {
    argv: ['sqlite3'],
    readyPattern: 'sqlite>',
    createExchange: (n) => [`${'select 1;\n'.repeat(19)}select ${n} + 70000 * 100;\n`, String(n + 7_000_000)],
  },
};

async function timeSpawns(tools: Implementation, sampler: Sampler) {
  for (let n = 0; n < 10; n++) await sampler.time(() => tools.spawnUntil(IDLE_COMMAND, 'ready'), tools.kill);
}

async function timeSpawnsBesideBusyCores(tools: Implementation, sampler: Sampler) {
  const busyLoops = [1, 2].map(() => spawn('sh', ['-c', 'while :; do :; done'], { stdio: 'ignore' }));
  await timeSpawns(tools, sampler).finally(() => busyLoops.forEach((child) => child.kill('SIGKILL')));
}

/** Returns a round that times calls on a terminal that has run `argv`. */
function timeReads<Result>(
  argv: string[],
  read: (tools: Implementation, id: string) => Promise<Result>,
  check: (result: Result, tools: Implementation) => void,
): PeerCase['measureRound'] {
  return (tools, sampler) =>
    withTerminal(tools, tools.runToExit(argv), async (id) => {
      for (let n = 0; n < 40 && !sampler.isOverBudget; n++)
        await sampler.time(
          () => read(tools, id),
          (result) => check(result, tools),
        );
    });
}

const timeGrep = (pattern: string, expectedCount: number) =>
  timeReads(
    createLogCommand(50_000),
    (tools, id) => tools.grep(id, pattern),
    ({ matchCount, text }, { lostLineFraction = 0 }) => {
      const isCountRight = matchCount <= expectedCount && matchCount >= expectedCount * (1 - lostLineFraction);
      assert(isCountRight, `Expected ${expectedCount} matches of /${pattern}/, but got ${matchCount}.`);
      assert.match(text, new RegExp(pattern));
    },
  );

export const PEER_CASES: PeerCase[] = [
  { name: 'spawn to first output', goal: 0.4, roundCount: 6, floors: BOTH_FLOORS, measureRound: timeSpawns },
  {
    name: 'spawn to first output, two busy cores',
    goal: 0.5,
    roundCount: 6,
    floors: BOTH_FLOORS,
    measureRound: timeSpawnsBesideBusyCores,
  },
  ...[false, true].flatMap((hasDenyRules) =>
    Object.entries(REPLYING_PROGRAMS).map(([name, program]): PeerCase => ({
      name: `write to reply, ${name}${hasDenyRules ? ', deny rules' : ''}`,
      goal: 0.25,
      floorMarginMs: 0.5,
      floors: BOTH_FLOORS,
      hasDenyRules,
      roundCount: 3,
      measureRound: (tools, sampler) => timeReplies(tools, sampler, program, 30),
    })),
  ),
  ...Object.entries(MULTILINE_PROGRAMS).map(([name, program]): PeerCase => ({
    name: `write 20 lines to reply, ${name}`,
    floors: BOTH_FLOORS,
    roundCount: 3,
    measureRound: (tools, sampler) => timeReplies(tools, sampler, program, 10),
  })),
  {
    name: 'write 60 KB to reply',
    baseline: 'opencode-pty',
    goal: 1,
    floors: BOTH_FLOORS,
    roundCount: 5,
    measureRound: (tools, sampler) => timeReplies(tools, sampler, LARGE_WRITE, 6),
  },
  {
    name: 'grep 50,000 lines, 50 matches',
    baseline: 'opencode-pty',
    goal: 0.5,
    floors: ['minimal bridge'],
    roundCount: 2,
    measureRound: timeGrep('ERROR', 50),
  },
  {
    name: 'grep 50,000 lines, 25,000 matches',
    baseline: 'opencode-pty',
    goal: 1,
    floors: ['minimal bridge'],
    roundCount: 2,
    measureRound: timeGrep('[02468] ms', 25_000),
  },
  {
    name: 'spawn `echo` to exit',
    floors: BOTH_FLOORS,
    roundCount: 25,
    measureRound: (tools, sampler) => timeRunToExit(tools, sampler, ['echo', 'hello'], 'hello'),
  },
  {
    name: 'write to exit',
    roundCount: 20,
    measureRound: (tools, sampler) =>
      withTerminal(tools, tools.spawnUntil(createShellCommand('echo ready; read x'), 'ready'), (id) =>
        sampler.time(() => tools.writeUntilExit(id, '\n')),
      ),
  },
  {
    name: 'read one line',
    roundCount: 2,
    measureRound: timeReads(
      ['echo', 'hello'],
      (tools, id) => tools.readLastLines(id, 10),
      (text) => assertIncludes(text, 'hello'),
    ),
  },
  {
    name: 'read the last 500 of 50,000 lines',
    roundCount: 2,
    measureRound: timeReads(
      createLogCommand(50_000),
      (tools, id) => tools.readLastLines(id, 500),
      (text) => assert.match(text, /request 49510 [^]*request 50000 /),
    ),
  },
  { name: 'list 1', roundCount: 2, measureRound: (tools, sampler) => timeLists(tools, sampler, 1) },
  { name: 'kill 1', roundCount: 20, measureRound: (tools, sampler) => timeKills(tools, sampler, 1) },
];
