// Our calls on a large workload, beside the same on a small one.
import type { Comparison } from './comparison.ts';
import type { OurTools } from './implementations/ours.ts';
import { ensureBurstFile, LAST_LINE } from './output-bursts.ts';
import { spawnIdleTerminals, timeKills, timeLists, timeRunToExit } from './rounds.ts';
import { collectSamples, type Sampler } from './sampler.ts';

type MeasureSize = (tools: OurTools, sampler: Sampler, size: number) => Promise<unknown>;

const compareSizes =
  (roundCount: number, largeSize: number, smallSize: number, measureSize: MeasureSize) => (tools: OurTools) =>
    collectSamples(roundCount, {
      ours: (sampler) => measureSize(tools, sampler, largeSize),
      baseline: (sampler) => measureSize(tools, sampler, smallSize),
    });

const timeSpawns: MeasureSize = (tools, sampler, terminalCount) =>
  sampler.time(
    () => spawnIdleTerminals(tools, terminalCount),
    (ids) => Promise.all(ids.map(tools.kill)),
  );
const timeConcurrentKills: MeasureSize = (tools, sampler, terminalCount) =>
  timeKills(tools, sampler, terminalCount, true);
const timeLog: MeasureSize = (tools, sampler, megabytes) =>
  timeRunToExit(tools, sampler, ['cat', ensureBurstFile('coloured log', megabytes)], LAST_LINE);

export const SCALING_CASES: Comparison<[OurTools]>[] = [
  { name: 'list 40', baseline: 'list 1', goal: 3, measure: compareSizes(3, 40, 1, timeLists) },
  { name: 'kill 60, one by one', baseline: 'kill 6', goal: 10, measure: compareSizes(5, 60, 6, timeKills) },
  { name: 'kill 60, concurrently', baseline: 'kill 6', goal: 10, measure: compareSizes(5, 60, 6, timeConcurrentKills) },
  { name: 'spawn 100', baseline: 'spawn 10', goal: 10, measure: compareSizes(3, 100, 10, timeSpawns) },
  { name: 'a log of 70 MB', baseline: '7 MB', goal: 10, measure: compareSizes(3, 70, 7, timeLog) },
];
