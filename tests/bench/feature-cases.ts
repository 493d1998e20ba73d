// One call of each feature, on a small and on a large input, with a check of its result.
import assert from 'node:assert';
import {
  assertIncludes,
  createLogCommand,
  createShellCommand,
  IDLE_COMMAND,
  LARGE_WRITE,
  type ReplyingProgram,
  SED,
} from './rounds.ts';
import { findSandboxProcesses } from './sandbox.ts';

export interface FeatureContext {
  /** Returns the id of a new terminal, untimed. */
  spawn(args: object): Promise<string>;
  /** Takes a sample of one call. */
  time(tool: string, args: { id?: string; [name: string]: unknown }, check: (result) => unknown): Promise<void>;
}

export interface FeatureCase {
  name: string;
  isMissingInOcz?: boolean;
  /** Starts the terminals of one round, and returns a function that takes its sample number `n`. */
  prepare(context: FeatureContext): Promise<(n: number) => Promise<unknown>>;
}

const EXIT_PROBE = { type: 'exit' };
const READY_PROBE = { type: 'output', grep: 'ready' };
const PROCESS_COMMANDS = {
  'one process': IDLE_COMMAND,
  'a pipeline of 30': createShellCommand(`${'cat | '.repeat(29)}{ echo ready; cat; }`),
};
const SERVER_COMMAND = ['python3', '-m', 'http.server', '--bind', '127.0.0.1', '0'];
const LOG_LINE_COUNTS = [1000, 50_000];

const toSpawnArguments = ([command, ...args]: string[], probe: object, fields = {}) => ({
  command,
  args,
  probe,
  ...fields,
});
const IDLE_ARGUMENTS = toSpawnArguments(IDLE_COMMAND, READY_PROBE);
const createLogArguments = (lineCount: number) =>
  toSpawnArguments(createLogCommand(lineCount), EXIT_PROBE, { maxLines: 1 });
const formatCount = (count: number) => count.toLocaleString('en-US');
const expectText =
  (expected: string) =>
  ({ output }) =>
    assertIncludes(output.text, expected);
const spawnIdleTerminals = ({ spawn }: FeatureContext, length: number) =>
  Array.fromAsync({ length }, () => spawn(IDLE_ARGUMENTS));

function createSpawnCase(name: string, args: Record<string, unknown>, check: (result) => unknown): FeatureCase {
  return {
    name,
    prepare:
      async ({ time }) =>
      () =>
        time('spawn', args, check),
  };
}

function createReadCase(name: string, spawnArguments: object, args: object, check: (result) => unknown): FeatureCase {
  return {
    name,
    async prepare({ spawn, time }) {
      const id = await spawn(spawnArguments);
      return () => time('read', { id, ...args }, check);
    },
  };
}

function createWriteCase(name: string, { argv, createExchange }: ReplyingProgram): FeatureCase {
  return {
    name,
    async prepare({ spawn, time }) {
      const id = await spawn(toSpawnArguments(argv, READY_PROBE));
      return (n) => {
        const [data, grep] = createExchange(n);
        return time('write', { id, data, probe: { type: 'output', grep } }, expectText(`pong ${n}.`));
      };
    },
  };
}

/** Each sample has a new terminal, so that no digest is computed twice. */
function createDigestCase(lineCount: number): FeatureCase {
  function checkDigest({ output }) {
    assert.match(output.note, /^Digest/);
    for (const expected of ['ERROR request 997 ', `request ${lineCount} `]) assertIncludes(output.text, expected);
  }
  return {
    name: `read a digest of ${formatCount(lineCount)} lines`,
    isMissingInOcz: true,
    prepare:
      async ({ spawn, time }) =>
      async () =>
        time('read', { id: await spawn(createLogArguments(lineCount)) }, checkDigest),
  };
}

/** The last of the terminals has exited. */
const createWaitCase = (terminalCount: number): FeatureCase => ({
  name: `wait for an exit among ${terminalCount}`,
  async prepare(context) {
    const ids = await spawnIdleTerminals(context, terminalCount - 1);
    return async () => {
      const id = await context.spawn(toSpawnArguments(['true'], EXIT_PROBE));
      await context.time('wait', { ids: [...ids, id], probe: EXIT_PROBE }, ({ session }) =>
        assert.equal(session.exitCode, 0),
      );
    };
  },
});

const createListCase = (terminalCount: number): FeatureCase => ({
  name: `list ${terminalCount}`,
  async prepare(context) {
    const ids = await spawnIdleTerminals(context, terminalCount);
    return () =>
      context.time('list', {}, ({ sessions }) => ids.forEach((id) => assertIncludes(JSON.stringify(sessions), id)));
  },
});

const createReadIdsCase = (terminalCount: number): FeatureCase => ({
  name: `read ${terminalCount} \`ids\``,
  isMissingInOcz: true,
  async prepare(context) {
    const ids = await spawnIdleTerminals(context, terminalCount);
    const expected = ids.map((id) => [id, 'ready']);
    return () =>
      context.time('read', { ids }, ({ results }) =>
        assert.deepEqual(
          results.map(({ session, output }) => [session.id, output.text]),
          expected,
        ),
      );
  },
});

const REUSE_CASE: FeatureCase = {
  name: 'spawn that reuses a name',
  async prepare({ spawn, time }) {
    const args = { ...IDLE_ARGUMENTS, name: 'web' };
    const id = await spawn(args);
    return () => time('spawn', args, ({ reused, session }) => assert.deepEqual([reused, session.id], [true, id]));
  },
};

const createRestartCase = ([label, argv]: [string, string[]]): FeatureCase => ({
  name: `restart ${label} by name`,
  async prepare({ spawn, time }) {
    const id = await spawn(toSpawnArguments(argv, READY_PROBE, { name: 'web' }));
    return () => {
      const oldPids = new Set(findSandboxProcesses(/^cat$/).map(({ pid }) => pid));
      return time('spawn', { name: 'web', restart: true, probe: READY_PROBE }, ({ session, output }) => {
        assert.deepEqual([session.id, output.text], [id, 'ready']);
        assert(!findSandboxProcesses(/^cat$/).some(({ pid }) => oldPids.has(pid)));
      });
    };
  },
});

const createKillCase = ([label, argv]: [string, string[]]): FeatureCase => ({
  name: `kill ${label}`,
  prepare:
    async ({ spawn, time }) =>
    async () =>
      time('kill', { id: await spawn(toSpawnArguments(argv, READY_PROBE)) }, ({ killed }) =>
        assert.deepEqual([killed, findSandboxProcesses(/^cat$/)], [true, []]),
      ),
});

export const FEATURE_CASES: FeatureCase[] = [
  createSpawnCase('spawn to first output', IDLE_ARGUMENTS, expectText('ready')),
  createSpawnCase('spawn a service', { ...IDLE_ARGUMENTS, persist: true }, ({ session }) => assert(session.persistent)),
  createSpawnCase('spawn `echo`, without a probe', { command: 'echo', args: ['hello'] }, expectText('hello')),
  createSpawnCase('spawn bash to its prompt', toSpawnArguments(['bash', '--norc'], { type: 'input' }), ({ session }) =>
    assert(session.awaitingInput),
  ),
  createSpawnCase(
    "spawn Python's server to its port",
    toSpawnArguments(SERVER_COMMAND, { type: 'tcp' }),
    async ({ session }) => assert((await fetch(`http://127.0.0.1:${session.ports[0]}/`)).ok),
  ),
  createSpawnCase(
    'spawn to a digest of 50,000 lines',
    toSpawnArguments(createLogCommand(50_000), EXIT_PROBE),
    expectText('request 50000 '),
  ),
  REUSE_CASE,
  ...Object.entries(PROCESS_COMMANDS).map(createRestartCase),
  createWriteCase('write one line', SED),
  createWriteCase('write 60 KB', LARGE_WRITE),
  createReadCase('read one line', IDLE_ARGUMENTS, { maxLines: 10 }, expectText('ready')),
  createReadCase('read 200 of 50,000 lines', createLogArguments(50_000), { maxLines: 200 }, ({ output }) =>
    assert.match(output.text, /^.*request 49801 (.*\n){199}.*request 50000 /),
  ),
  ...[2, 16].map(createReadIdsCase),
  ...LOG_LINE_COUNTS.map((lineCount) =>
    createReadCase(
      `grep ${formatCount(lineCount)} lines`,
      createLogArguments(lineCount),
      { grep: 'ERROR' },
      ({ output }) => assert.equal(output.matched, Math.floor(lineCount / 997)),
    ),
  ),
  ...LOG_LINE_COUNTS.map(createDigestCase),
  createReadCase('the screen, one line', IDLE_ARGUMENTS, { screen: true }, expectText('ready')),
  createReadCase(
    'the screen, after 50,000 lines',
    createLogArguments(50_000),
    { screen: true },
    expectText('request 49970 '),
  ),
  ...[1, 40].map(createWaitCase),
  ...[1, 40].map(createListCase),
  ...Object.entries(PROCESS_COMMANDS).map(createKillCase),
];
