// Real OpenCode, from its launch to the end of its first turn, with and without the plugin.
import assert from 'node:assert';
import { PLUGIN_SPEC } from '../../scripts/checkout.ts';
import { startOpenCode } from '../support/opencode.ts';
import { collectSamples, Sampler } from './sampler.ts';
import { createBenchSandbox } from './sandbox.ts';

const ROUND_COUNT = 4;

async function measureStartup() {
  using sandbox = createBenchSandbox();
  async function timeFirstTurn(sampler: Sampler, hasPlugin: boolean) {
    await using resources = new AsyncDisposableStack();
    await sampler.time(
      async () => {
        const opencode = await startOpenCode({ sandbox, plugins: hasPlugin ? [PLUGIN_SPEC] : [] });
        resources.defer(opencode.stop);
        await opencode.run([{ text: 'done' }]);
        return opencode.model.requests;
      },
      (requests) => assert.equal(JSON.stringify(requests).includes('zellij_pty_spawn'), hasPlugin),
    );
  }
  // A warm-up creates the database and fills the caches.
  await timeFirstTurn(new Sampler(), true);
  return await collectSamples(ROUND_COUNT, {
    baseline: (sampler) => timeFirstTurn(sampler, false),
    ours: (sampler) => timeFirstTurn(sampler, true),
  });
}

export const STARTUP_CASE = {
  name: 'launch to the end of the first turn',
  baseline: 'without the plugin',
  goal: 1.05,
  measure: measureStartup,
};
