// A scripted turn in real OpenCode: without the inspector's plugin, with it, and while `ohi` prints to a terminal.
import assert from 'node:assert';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pty from 'node-pty';
import { CHECKOUT, INSPECTOR_SPEC } from '../../scripts/checkout.ts';
import { startOpenCode } from '../support/opencode.ts';
import { formatLimit, formatMedian, formatMedianAndRatio, getRatio, type Table } from './report.ts';
import { Sampler } from './sampler.ts';
import { createBenchSandbox } from './sandbox.ts';

const STEP_COUNT = 20;
const ROUND_COUNT = 5;
const WARM_UP_TURNS = 2;
/** The OpenCode process of the previous turn is still collecting garbage. */
const GC_DELAY_MS = 300;
/** About 50 KB. */
const HISTORY_MESSAGE = 'const value = compute(input, { retries: 3 }); // as before\n'.repeat(890);
const HISTORIES = [
  { name: 'no history', messageCount: 0 },
  { name: '2 MB of history', messageCount: 40 },
];
/** The first is the baseline. */
const CONFIGURATIONS = [
  { name: 'Without the plugin', plugins: [] },
  { name: 'Plugin only', plugins: [INSPECTOR_SPEC], goal: 1.05 },
  { name: 'Plugin and `ohi`', plugins: [INSPECTOR_SPEC], goal: 1.15, runsOhi: true },
];

/** Returns a function that runs one turn and takes its sample. `resources` owns the processes. */
async function startInstance({ plugins, runsOhi }: (typeof CONFIGURATIONS)[number], resources: AsyncDisposableStack) {
  const sandbox = resources.use(createBenchSandbox());
  const opencode = await startOpenCode({ sandbox, plugins, config: { permission: { doom_loop: 'allow' } } });
  resources.defer(opencode.stop);
  let ohiOutput = '';
  if (runsOhi) {
    const ohi = pty.spawn(path.join(CHECKOUT, 'dist/ohi.js'), [], { env: sandbox.env });
    resources.defer(() => ohi.kill());
    ohi.onData((text) => (ohiOutput += text));
  }

  return async function measureTurn(sampler: Sampler, historyMessageCount: number) {
    const { id } = await opencode.sendRequest('POST', '/session', { title: 'bench' });
    const postMessage = (text: string, noReply = false) =>
      opencode.sendRequest('POST', `/session/${id}/message`, { parts: [{ type: 'text', text }], noReply });
    for (let n = 0; n < historyMessageCount; n++) await postMessage(HISTORY_MESSAGE, true);
    const steps = Array.from({ length: STEP_COUNT }, (_, n) => ({
      text: ['Step ', `${n}`],
      tool: 'bash',
      args: { command: `echo ${n}`, description: 'step' },
    }));
    await sleep(GC_DELAY_MS);
    await sampler.time(() => postMessage(opencode.model.script(steps)));

    assert.equal(opencode.model.requests.splice(0).at(-1).messages.at(-1).content, `${STEP_COUNT - 1}\n`);
    if (runsOhi) {
      assert(ohiOutput.includes('[tool.execute.after]'), 'ohi printed no tool.execute.after event.');
      assert(!ohiOutput.includes('dropped:'), 'ohi dropped events.');
      ohiOutput = '';
    }
    await opencode.sendRequest('DELETE', `/session/${id}`);
  };
}

async function measureInspector(): Promise<string[][]> {
  await using resources = new AsyncDisposableStack();
  const turnRunners = [];
  for (const configuration of CONFIGURATIONS) turnRunners.push(await startInstance(configuration, resources));
  for (let n = 0; n < WARM_UP_TURNS; n++) for (const measureTurn of turnRunners) await measureTurn(new Sampler(), 0);
  const rows = [];
  for (const { name, messageCount } of HISTORIES) {
    const samplers = CONFIGURATIONS.map(() => new Sampler());
    for (let round = 0; round < ROUND_COUNT; round++) {
      // The order rotates, so that no configuration always follows the same one.
      for (const offset of CONFIGURATIONS.keys()) {
        const index = (round + offset) % CONFIGURATIONS.length;
        await turnRunners[index](samplers[index], messageCount);
      }
    }
    const [baseline, ...withPlugin] = samplers;
    const cells = withPlugin.flatMap((samples, index) => [
      formatMedianAndRatio(samples, baseline),
      formatLimit(getRatio(samples, baseline), CONFIGURATIONS[index + 1].goal),
    ]);
    rows.push([name, formatMedian(baseline), ...cells]);
  }
  return rows;
}

const ROW_HEADER = `A turn of ${STEP_COUNT} steps`;

export const INSPECTOR_TABLE: Table = {
  title: 'The hook inspector',
  headers: [ROW_HEADER, ...CONFIGURATIONS.flatMap(({ name, goal }) => (goal ? [name, 'Goal'] : [name]))],
  benchmarks: [{ name: ROW_HEADER, measure: measureInspector }],
};
