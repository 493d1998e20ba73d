// Latencies on the user's screen. Samples alternate with the echo of a keystroke in a plain pane of the same session.
import { WASM_PLUGIN } from '../../scripts/checkout.ts';
import type { Comparison } from './comparison.ts';
import { Sampler } from './sampler.ts';
import { startZellijSession } from './zellij-session.ts';

const TERMINAL_COUNT = 100;
/** Each sample of an exit needs a row that is visible in the manager. */
const VISIBLE_MANAGER_ROWS = 19;

async function measureKeystrokeEcho() {
  using session = await startZellijSession(1, 'split', 'cat');
  const samples = { ours: new Sampler(), baseline: new Sampler() };
  for (let round = 0; round < 2; round++) {
    for (const [side, direction, key] of [
      ['ours', 'right', 'q'],
      ['baseline', 'left', 'z'],
    ]) {
      session.runAction('move-focus', direction);
      for (let n = 0; n < 10; n++) {
        const expectedEcho = new RegExp(`${key}{${samples[side].values.length + 1}} `);
        await session.measureLatency(samples[side], () => session.client.type(key), expectedEcho);
      }
    }
  }
  return samples;
}

async function measureExitInManager(placement: 'none' | 'split') {
  using session = await startZellijSession(TERMINAL_COUNT, placement);
  const { runAction, client, pids, measureLatency } = session;
  runAction('launch-plugin', '--floating', '-c', 'ocz_manager=floating', `file:${WASM_PLUGIN}`);
  await client.waitForText(/\b(\d+) of \1\b/);
  // The manager is pinned, so it stays visible while the pane behind it has the focus.
  runAction('toggle-floating-panes');
  const samples = { ours: new Sampler(), baseline: new Sampler() };
  for (let n = 0; n < VISIBLE_MANAGER_ROWS; n++) {
    await measureLatency(samples.baseline, () => client.type('z'), new RegExp(`^│?z{${n + 1}}`, 'm'));
    const expectedRow = new RegExp(`exit 137 .* ready ${TERMINAL_COUNT - n}\\.`);
    await measureLatency(samples.ours, () => process.kill(pids.pop(), 'SIGKILL'), expectedRow);
  }
  return samples;
}

const baseline = 'keystroke to echo in a plain pane';
export const UI_LATENCY_CASES: Comparison[] = [
  { name: 'keystroke to echo', baseline, goal: 1.1, measure: measureKeystrokeEcho },
  {
    name: `exit to manager update, ${TERMINAL_COUNT} headless terminals`,
    baseline,
    goal: 2,
    measure: () => measureExitInManager('none'),
  },
  {
    name: `exit to manager update, ${TERMINAL_COUNT} panes`,
    baseline,
    goal: 2,
    measure: () => measureExitInManager('split'),
  },
];
