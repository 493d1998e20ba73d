// The bridge's CPU time for terminating the terminals of a deleted session.
import { setTimeout as sleep } from 'node:timers/promises';
import { readProc } from '../../common/procfs.ts';
import { pollUntil } from './implementations/implementation.ts';
import { formatLimit, formatNumber } from './report.ts';
import { spawnIdleTerminals } from './rounds.ts';
import { findBridgePid, findSandboxProcesses } from './sandbox.ts';
import type { ToolTable } from './tool-case.ts';

const TERMINAL_COUNT = 200;
const GOAL_MS = 500;
const MS_PER_CLOCK_TICK = 10;
/** For the bridge's work that follows the spawns, and the exits. */
const IDLE_DELAY_MS = 1000;

/** The sum of utime and stime, which include threads that have exited. */
function getCpuMs(pid: number) {
  const fields = readProc(`${pid}/stat`).split(' ');
  return (Number(fields[13]) + Number(fields[14])) * MS_PER_CLOCK_TICK;
}

export const TERMINATION_TABLE: ToolTable = {
  title: 'Termination',
  headers: ['Subject', 'Measured', 'Goal'],
  cases: [
    {
      name: `the bridge's CPU time to terminate ${TERMINAL_COUNT} terminals`,
      async measure(tools) {
        const bridgePid = findBridgePid();
        await spawnIdleTerminals(tools, TERMINAL_COUNT);
        await sleep(IDLE_DELAY_MS);
        const initialCpuMs = getCpuMs(bridgePid);
        await tools.deleteSession();
        await sleep(IDLE_DELAY_MS);
        await pollUntil(() => findSandboxProcesses(/^cat$/).length === 0, 'the terminals to exit');
        const cpuMs = getCpuMs(bridgePid) - initialCpuMs;
        return [`${formatNumber(cpuMs)} ms`, formatLimit(cpuMs, GOAL_MS, ' ms')];
      },
    },
  ],
};
