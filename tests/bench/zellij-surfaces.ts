// The surface library in Zellij, beside the same script in tmux, and beside the processes that it needs in Zellij.
import { setTimeout as sleep } from 'node:timers/promises';
import { BRIDGE_COMMAND, findProcesses } from '../support/processes.ts';
import { pollUntil } from './implementations/implementation.ts';
import { type Benchmark, formatLimit, formatRatio, formatSamples, getRatio, type Table } from './report.ts';
import { collectSamples, type MeasureRound, type Sampler, type Samples } from './sampler.ts';
import { startBackend } from './surface-backend.ts';

const BRIDGE_EXIT_TIMEOUT_MS = 10_000;

const SIDES = {
  tmux: { backend: 'tmux', script: 'measure-surfaces.ts' },
  floor: { backend: 'zellij', script: 'measure-zellij-floor.ts' },
  ours: { backend: 'zellij', script: 'measure-surfaces.ts' },
} as const;

type Side = (typeof SIDES)[keyof typeof SIDES];
type Session = Awaited<ReturnType<typeof startBackend>>;

async function addSamples(sampler: Sampler, session: Session, { script }: Side, name: string) {
  sampler.values.push(...(await session.runScript(name, { script }))[name].ours.values);
}

function compareInNewSessions(name: string, roundCount: number) {
  const bindRound = (side: Side) => async (sampler: Sampler) => {
    using session = await startBackend(side.backend);
    await addSamples(sampler, session, side, name);
  };
  return collectSamples(
    roundCount,
    Object.fromEntries(Object.entries(SIDES).map(([key, side]) => [key, bindRound(side)])),
  );
}

/** Each script starts a bridge, in a session that has loaded the plugin before. */
async function compareLaterFirstCalls() {
  using sessions = new DisposableStack();
  const rounds: Record<string, MeasureRound> = {};
  for (const [key, side] of Object.entries(SIDES)) {
    const session = sessions.use(await startBackend(side.backend));
    await session.runScript('first call', { script: side.script });
    rounds[key] = async (sampler) => {
      await addSamples(sampler, session, side, 'first call');
      await waitForBridgeExit(session);
    };
    await waitForBridgeExit(session);
  }
  return await collectSamples(5, rounds);
}

function waitForBridgeExit({ sandbox }: Session) {
  const hasBridgeExited = () => findProcesses(sandbox, BRIDGE_COMMAND).length === 0;
  return pollUntil(hasBridgeExited, 'the bridge to exit', BRIDGE_EXIT_TIMEOUT_MS, () => sleep(50));
}

const createBenchmark = (name: string, goal: number, measure: () => Promise<Record<string, Samples>>): Benchmark => ({
  name,
  async measure() {
    const { tmux, floor, ours } = await measure();
    const ratio = getRatio(ours, tmux);
    const ratios = [getRatio(floor, tmux), ratio].map(formatRatio);
    return [[name, ...[tmux, floor, ours].map(formatSamples), ...ratios, formatLimit(ratio, goal)]];
  },
});

export const ZELLIJ_SURFACES_TABLE: Table = {
  title: 'The surface library in Zellij',
  headers: ['Work', 'The same in tmux', 'Floor', 'Ours', "The floor's ratio", 'Ratio', 'Goal'],
  benchmarks: [
    createBenchmark('first call, new session and cache', 2, () => compareInNewSessions('first call', 5)),
    createBenchmark('first call of a later script', 2, compareLaterFirstCalls),
    createBenchmark('`createSurface`', 3, () => compareInNewSessions('createSurface', 2)),
  ],
};
