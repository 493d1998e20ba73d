// Each feature through the plugin, the MCP server and `ocz`, all with one running bridge.
import assert from 'node:assert';
import fs from 'node:fs';
import { FEATURE_CASES, type FeatureCase, type FeatureContext } from './feature-cases.ts';
import { callOcz, runNode } from './implementations/ocz.ts';
import type { OurTools } from './implementations/ours.ts';
import { formatRatio, formatSamples, getRatio } from './report.ts';
import { collectSamples, type MeasureRound, type Sampler } from './sampler.ts';
import type { ToolTable } from './tool-case.ts';

const ROUND_COUNT = 2;
const MIN_ROUND_SAMPLES = 4;
const MAX_ROUND_SAMPLES = 15;
const ROUND_BUDGET_MS = 150;

type CallTool = OurTools['callTool'];

async function takeSamples(takeSample: (n: number) => Promise<unknown>) {
  const deadline = performance.now() + ROUND_BUDGET_MS;
  for (let n = 0; n < (performance.now() < deadline ? MAX_ROUND_SAMPLES : MIN_ROUND_SAMPLES); n++) await takeSample(n);
}

/** `callUntimed` prepares terminals that `callTimed` can reach, and kills those that remain after the round. */
function createRound({ prepare }: FeatureCase, callTimed: CallTool, callUntimed: CallTool): MeasureRound {
  return async (sampler: Sampler) => {
    const ids = new Set<string>();
    const context: FeatureContext = {
      async spawn(args) {
        const { session, probe } = await callUntimed('spawn', args);
        assert(probe.ok);
        ids.add(session.id);
        return session.id;
      },
      async time(tool, args, check) {
        const { session } = await sampler.time(
          () => callTimed(tool, args),
          (result) => {
            assert.notEqual(result.probe?.ok, false);
            return check(result);
          },
        );
        if (tool === 'spawn') ids.add(session.id);
        if (tool === 'kill') ids.delete(args.id);
      },
    };
    await takeSamples(await prepare(context));
    for (const id of ids) await callUntimed('kill', { id });
  };
}

async function measureFeature({ execute }: OurTools, featureCase: FeatureCase) {
  const callTool: CallTool = async (tool, args) => JSON.parse(await execute(tool, args));
  // Only these rows load the SDK, because a larger process makes each fork of a peer slower.
  const { connectMcpTools } = await import('./implementations/mcp.ts');
  const callMcp = await connectMcpTools();
  // These calls connect the MCP server to the bridge, and write the code cache of `ocz`.
  for (const call of [callMcp, callOcz]) await call('spawn', { command: 'true', args: [], probe: { type: 'exit' } });
  const callOnServices: CallTool = (tool, args) => callTool(tool, tool === 'spawn' ? { ...args, persist: true } : args);
  fs.writeFileSync('empty.mjs', '');
  const { plugin, mcp, ocz, emptyScript } = await collectSamples(ROUND_COUNT, {
    plugin: createRound(featureCase, callTool, callTool),
    mcp: createRound(featureCase, callMcp, callMcp),
    ...(!featureCase.isMissingInOcz && {
      ocz: createRound(featureCase, callOcz, callOnServices),
      emptyScript: (sampler) => takeSamples(() => sampler.time(() => runNode('empty.mjs'))),
    }),
  });
  return [...[plugin, mcp, ocz].map(formatSamples), ocz ? formatRatio(getRatio(ocz, emptyScript)) : ''];
}

export const FEATURE_TABLE: ToolTable = {
  title: 'Features',
  headers: ['Call', 'Plugin', 'MCP', '`ocz`', '`ocz` beside an empty script'],
  cases: FEATURE_CASES.map((each) => ({ name: each.name, measure: (tools) => measureFeature(tools, each) })),
};
