// The CPU usage of our processes while they are idle, and the size of the Zellij plugin.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listProc, readProc } from '../../common/procfs.ts';
import { WASM_PLUGIN } from '../../scripts/checkout.ts';
import { BRIDGE_COMMAND, findProcesses } from '../support/processes.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { type Benchmark, formatLimit, formatNumber } from './report.ts';
import { createBenchSandbox, createBunCommand } from './sandbox.ts';
import { startZellijSession } from './zellij-session.ts';

const TERMINAL_COUNT = 20;
const IDLE_SAMPLE_MS = 10_000;
/** V8 runs one memory-reducing garbage collection, up to 30 s after the last activity. */
const GC_DELAY_MS = 45_000;
/** The command lines of the bridge and its helper processes. */
const OUR_PROCESSES = new RegExp(`${BRIDGE_COMMAND.source}|action pipe|pane\\.sh|ocz-terminal|--reap`);

const formatCells = (name: string, value: number, goal: number, unit: string) => [
  name,
  formatNumber(value) + unit,
  formatLimit(value, goal, unit),
];

/** The sum over the running threads. schedstat has nanosecond resolution, unlike stat. */
function getThreadCpuMs(pid: number) {
  const threadIds = listProc(`${pid}/task`);
  return threadIds.reduce((sum, id) => sum + parseInt(readProc(`${pid}/task/${id}/schedstat`)) / 1e6, 0);
}

async function measureCpuPercent(sandbox: Sandbox) {
  const processes = findProcesses(sandbox, OUR_PROCESSES);
  if (!processes.some(({ command }) => BRIDGE_COMMAND.test(command))) throw new Error('The bridge has exited.');
  const getTotalCpuMs = () => processes.reduce((sum, { pid }) => sum + getThreadCpuMs(pid), 0);
  const initialCpuMs = getTotalCpuMs();
  await sleep(IDLE_SAMPLE_MS);
  return ((getTotalCpuMs() - initialCpuMs) / IDLE_SAMPLE_MS) * 100;
}

/** The three setups are idle at the same time, so that they share one delay. */
async function measureIdleCpu() {
  using panes = await startZellijSession(TERMINAL_COUNT, 'split');
  using services = await startZellijSession(TERMINAL_COUNT, 'split', 'sleep 600', 'persistent');
  using headless = createBenchSandbox();
  const pidFile = path.join(headless.root, 'pids');
  const [file, ...args] = createBunCommand('spawn-terminals.ts', TERMINAL_COUNT, pidFile, 'sleep 600', 'persistent');
  execFileSync(file, args, headless.spawnOptions);
  await sleep(GC_DELAY_MS);
  const sandboxes = {
    panes: panes.sandbox,
    'services in panes, no client': services.sandbox,
    'headless services, no client': headless,
  };
  return await Promise.all(
    Object.entries(sandboxes).map(async ([name, sandbox]) =>
      formatCells(`idle CPU of one core, ${TERMINAL_COUNT} ${name}`, await measureCpuPercent(sandbox), 0.1, '%'),
    ),
  );
}

const WASM_SIZE_NAME = 'the size of the `.wasm`';

export const FOOTPRINT_BENCHMARKS: Benchmark[] = [
  { name: 'idle CPU', measure: measureIdleCpu },
  {
    name: WASM_SIZE_NAME,
    measure: async () => [formatCells(WASM_SIZE_NAME, fs.statSync(WASM_PLUGIN).size / 1000, 250, ' KB')],
  },
];
