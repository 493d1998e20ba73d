// The bridge's resident size under several workloads. Each row has a new bridge.
import { setTimeout as sleep } from 'node:timers/promises';
import { getMemoryBytes } from '../support/processes.ts';
import type { OurTools } from './implementations/ours.ts';
import { ensureBurstFile, LAST_LINE } from './output-bursts.ts';
import { formatLimit, formatNumber } from './report.ts';
import { assertIncludes, createShellCommand, spawnIdleTerminals } from './rounds.ts';
import { findBridgePid } from './sandbox.ts';
import type { ToolCase, ToolTable } from './tool-case.ts';

const BRIDGE_GOAL_MB = 80;
const IDLE_TERMINAL_GOAL_MB = 3;
const BURST_GOAL_MB = 25;
const RECOVERY_SECONDS = 10;
const FILE_MB = 10;

/** The terminal stays in the bridge, with its retained lines. */
async function printBurst(tools: OurTools, kind: string, megabytes: number) {
  const script = `cat ${`${ensureBurstFile(kind, FILE_MB)} `.repeat(megabytes / FILE_MB)}`;
  assertIncludes(await tools.readLastLines(await tools.runToExit(createShellCommand(script)), 1), LAST_LINE);
}

function createCase(
  name: string,
  additionalGoalMb: number,
  runWorkload: (tools: OurTools) => Promise<unknown>,
  measuresRecovery = false,
): ToolCase {
  async function measure(tools: OurTools) {
    const bridgePid = findBridgePid();
    const getMegabytes = (field: 'VmRSS' | 'VmHWM') => getMemoryBytes(bridgePid, field) / 2 ** 20;
    const initialMb = getMegabytes('VmRSS');
    await runWorkload(tools);
    const peakMb = getMegabytes('VmHWM');
    const finalCell = measuresRecovery
      ? await sleep(RECOVERY_SECONDS * 1000).then(() => formatNumber(getMegabytes('VmRSS')))
      : '';
    const goalCell = formatLimit(peakMb, BRIDGE_GOAL_MB + additionalGoalMb, ' MB');
    return [formatNumber(initialMb), formatNumber(peakMb), finalCell, goalCell];
  }
  return { name, measure };
}

export const MEMORY_TABLE: ToolTable = {
  title: 'Memory',
  headers: ['Workload', 'Before', 'Peak', `${RECOVERY_SECONDS} s later`, 'Goal for the peak'],
  cases: [
    createCase('at rest', 0, () => sleep(1000)),
    createCase('100 idle terminals', 100 * IDLE_TERMINAL_GOAL_MB, (tools) => spawnIdleTerminals(tools, 100)),
    ...['long lines', 'combining marks', 'progress bars that overwrite', 'frames that clear the screen'].map((kind) =>
      createCase(`30 MB of ${kind}`, BURST_GOAL_MB, (tools) => printBurst(tools, kind, 30)),
    ),
    createCase('ten concurrent logs of 10 MB', 10 * BURST_GOAL_MB, (tools) =>
      Promise.all(Array.from({ length: 10 }, () => printBurst(tools, 'coloured log', 10))),
    ),
    createCase('a log of 500 MB', BURST_GOAL_MB, (tools) => printBurst(tools, 'coloured log', 500), true),
  ],
};
