// The surface library's calls in tmux, beside a `tmux` process for each, and the same in Zellij and headless.
import { formatLimit, formatMedian, formatMedianAndRatio, getRatio, type Table } from './report.ts';
import { type Backend, startBackend } from './surface-backend.ts';

/** The upper bounds for the ratio in tmux, by group. */
const GOALS = { readScreen: 0.2, sendCommand: 0.2, createSurface: 1, exit: 0.1 };
/** The baseline for detecting an exit. */
const POLL_INTERVAL = { values: [250] };

async function measureBackend(group: string, backend: Backend, usesBun?: boolean) {
  using session = await startBackend(backend);
  return await session.runScript(group, { usesBun });
}

async function measureGroup(group: string, goal: number) {
  const tmuxRuns = [await measureBackend(group, 'tmux'), await measureBackend(group, 'tmux', true)];
  const otherRuns = [await measureBackend(group, 'zellij'), await measureBackend(group, undefined)];
  return Object.entries(tmuxRuns[0]).map(([name, { ours }]) => {
    const baselines = tmuxRuns.map((run) => (group === 'exit' ? POLL_INTERVAL : run[name].baseline));
    return [
      name,
      formatMedian(baselines[0]),
      ...tmuxRuns.map((run, index) => formatMedianAndRatio(run[name].ours, baselines[index])),
      ...otherRuns.map((run) => (run[name] ? formatMedian(run[name].ours) : '')),
      formatLimit(getRatio(ours, baselines[0]), goal),
    ];
  });
}

export const SURFACES_TABLE: Table = {
  title: 'The surface library',
  headers: ['Call', 'A `tmux` process', 'tmux', 'tmux, under Bun', 'Zellij', 'Headless', 'Goal, tmux'],
  benchmarks: Object.entries(GOALS).map(([name, goal]) => ({ name, measure: () => measureGroup(name, goal) })),
};
