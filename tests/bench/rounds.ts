// The programs and the rounds of samples that several tables share. Each runs on any implementation.
import assert from 'node:assert';
import type { BasicImplementation, Implementation } from './implementations/implementation.ts';
import { findSandboxProcesses } from './sandbox.ts';
import type { Sampler } from './sampler.ts';

export const createShellCommand = (script: string) => ['sh', '-c', script];
export const IDLE_COMMAND = createShellCommand('echo ready; exec cat');
/** Every 997th line has `ERROR`, and every second one ends in an even number of ms. */
export const createLogCommand = (lineCount: number) =>
  createShellCommand(
    `awk 'BEGIN { for (i = 1; i <= ${lineCount}; i++) printf "2027-01-05T10:00:00Z %s request %d took %d ms\\n", i % 997 ? "INFO" : "ERROR", i, i % 90 }'`,
  );

export interface ReplyingProgram {
  argv: string[];
  readyPattern: string;
  /** Returns input number `n`, and a pattern that matches its reply and no earlier line. */
  createExchange(n: number): [data: string, pattern: string, matchCount?: number];
}

export const SED: ReplyingProgram = {
  argv: createShellCommand('echo ready; exec sed s/ping/pong/'),
  readyPattern: 'ready',
  createExchange: (n) => [`ping ${n}.\n`, `pong ${n}\\.`],
};
export const LARGE_WRITE: ReplyingProgram = {
  argv: createShellCommand('echo ready; exec sed -n s/ping/pong/p'),
  readyPattern: 'ready',
  createExchange: (n) => [`${`${'x'.repeat(59)}\n`.repeat(1000)}ping ${n}.\n`, `pong ${n}\\.`],
};

export const assertIncludes = (text: string, expected: string) =>
  assert(
    text.includes(expected),
    `Expected "${expected}" in a text that ends with ${JSON.stringify(text.slice(-200))}`,
  );

/** Calls `use` with the id that `spawned` resolves to, and then kills that terminal. */
export async function withTerminal(
  tools: BasicImplementation,
  spawned: Promise<string>,
  use: (id: string) => Promise<unknown>,
) {
  const id = await spawned;
  await use(id).finally(() => tools.kill(id));
}

export async function spawnIdleTerminals(tools: BasicImplementation, terminalCount: number) {
  const ids: string[] = [];
  while (ids.length < terminalCount) ids.push(await tools.spawnUntil(IDLE_COMMAND, 'ready'));
  return ids;
}

export function timeReplies(
  tools: BasicImplementation,
  sampler: Sampler,
  program: ReplyingProgram,
  sampleCount: number,
) {
  return withTerminal(tools, tools.spawnUntil(program.argv, program.readyPattern), async (id) => {
    for (let n = 0; n < sampleCount; n++) {
      const exchange = program.createExchange(n);
      await sampler.time(() => tools.writeUntil(id, ...exchange));
    }
  });
}

/** Times `argv` from its spawn to its exit, and then checks that its output ends with `lastLine`. */
export function timeRunToExit(tools: BasicImplementation, sampler: Sampler, argv: string[], lastLine: string) {
  return sampler.time(
    () => tools.runToExit(argv),
    // opencode-pty splits a line at each read from the PTY, and adds an empty one.
    (id) =>
      withTerminal(tools, Promise.resolve(id), async () => assertIncludes(await tools.readLastLines(id, 3), lastLine)),
  );
}

export async function timeLists(tools: Implementation, sampler: Sampler, terminalCount: number) {
  const ids = await spawnIdleTerminals(tools, terminalCount);
  for (let n = 0; n < 30; n++) await sampler.time(tools.list, (text) => ids.forEach((id) => assertIncludes(text, id)));
  await Promise.all(ids.map(tools.kill));
}

/** Takes one sample, from the first kill to the end of the last. */
export async function timeKills(tools: Implementation, sampler: Sampler, terminalCount: number, isConcurrent = false) {
  const ids = await spawnIdleTerminals(tools, terminalCount);
  await sampler.time(
    async () => {
      if (isConcurrent) await Promise.all(ids.map(tools.kill));
      else for (const id of ids) await tools.kill(id);
    },
    () => assert.deepEqual(findSandboxProcesses(/^cat$/), []),
  );
}
