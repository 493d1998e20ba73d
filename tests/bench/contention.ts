// A quiet terminal's reply while ten other terminals print output bursts, beside the same at rest.
import assert from 'node:assert';
import { createBarePty } from './implementations/bare-pty.ts';
import type { OurTools } from './implementations/ours.ts';
import { BURST_KINDS, ensureBurstFile } from './output-bursts.ts';
import { formatGoal, formatNumber, formatRatio, formatSamples, getRatio } from './report.ts';
import { createShellCommand, SED, timeReplies } from './rounds.ts';
import { Sampler } from './sampler.ts';
import type { ToolTable } from './tool-case.ts';

const BURST_COUNT = 10;
const SAMPLE_COUNT = 60;
const RATIO_GOAL = 2;
const MAXIMUM_GOAL_MS = 100;

/** Calls `measure` while BURST_COUNT terminals print `file` repeatedly. */
async function runBesideBursts(tools: OurTools, file: string, measure: () => Promise<void>) {
  // They wait for a line, so that they start together.
  const argv = createShellCommand(`echo ready; read x; while cat ${file}; do :; done`);
  const ids: string[] = [];
  while (ids.length < BURST_COUNT) ids.push(await tools.spawnUntil(argv, 'ready'));
  await Promise.all(
    ids.map((id) => tools.callTool('write', { id, data: '\n', probe: { type: 'output', grep: '\\S' } })),
  );
  await measure();
  const { sessions } = await tools.callTool('list', {});
  assert.equal(sessions.filter(({ id, status }) => ids.includes(id) && status === 'running').length, BURST_COUNT);
  await Promise.all(ids.map(tools.kill));
}

async function measureContention(tools: OurTools, kind: string) {
  const file = ensureBurstFile(kind, 10);
  const [atRest, underLoad, floor] = [new Sampler(), new Sampler(), new Sampler()];
  await timeReplies(tools, atRest, SED, SAMPLE_COUNT / 2);
  await runBesideBursts(tools, file, async () => {
    await timeReplies(tools, underLoad, SED, SAMPLE_COUNT);
    await timeReplies(createBarePty(), floor, SED, SAMPLE_COUNT / 2);
  });
  // The bridge has compiled more of its code by now, so earlier samples alone would understate the ratio.
  await timeReplies(tools, atRest, SED, SAMPLE_COUNT / 2);
  const ratio = getRatio(underLoad, atRest);
  const maximumMs = Math.max(...underLoad.values);
  return [
    ...[floor, atRest, underLoad].map(formatSamples),
    formatNumber(maximumMs),
    formatRatio(ratio),
    formatGoal(`${RATIO_GOAL}x, and ${MAXIMUM_GOAL_MS} at most`, ratio <= RATIO_GOAL && maximumMs <= MAXIMUM_GOAL_MS),
  ];
}

export const CONTENTION_TABLE: ToolTable = {
  title: 'A reply beside ten bursts',
  headers: ['Their output', 'Bare PTY, beside them', 'Ours, at rest', 'Ours, beside them', 'Maximum', 'Ratio', 'Goal'],
  cases: BURST_KINDS.map((kind) => ({ name: kind, measure: (tools) => measureContention(tools, kind) })),
};
