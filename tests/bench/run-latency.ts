// The echo of a keystroke under `ocz run`. Samples alternate with those of an identical terminal that runs plain `cat`.
import { setTimeout as sleep } from 'node:timers/promises';
import { spawnEmulatedTerminal } from '../../scripts/emulated-terminal.ts';
import { shellEscape } from '../../common/text.ts';
import { OCZ } from '../support/ocz.ts';
import { prepareTmux, type Sandbox } from '../support/sandbox.ts';
import { formatLimit, formatRatio, formatSamples, getRatio, type Table } from './report.ts';
import { collectSamples, type MeasureRound } from './sampler.ts';
import { createBenchSandbox, prepareSession, SCREEN_SIZE } from './sandbox.ts';

const SAMPLE_COUNT = 30;
/** About the interval between a typist's keys. */
const KEY_INTERVAL_MS = 50;
const RATIO_GOAL = 1.1;
const PROGRAM = ['sh', '-c', 'echo ready; exec cat'];
const OCZ_RUN = [OCZ, 'run', '--', ...PROGRAM];
/** util-linux's `script` is a relay in C, and so shows the least that a second PTY costs. */
const SCRIPT = ['script', '-qc', PROGRAM.map(shellEscape).join(' '), '/dev/null'];

type Host = (sandbox: Sandbox, argv: string[]) => string[];

const HOSTS: Record<string, Host> = {
  Zellij: (sandbox, argv) => ['zellij', ...prepareSession(sandbox, '"$@"', argv)],
  tmux: (sandbox, argv) => ['tmux', ...prepareTmux(sandbox), 'new-session', ...argv],
  'a bare PTY': (_, argv) => argv,
};

async function measureEcho(host: Host): Promise<string[]> {
  using resources = new DisposableStack();
  async function startRound(argv: string[]): Promise<MeasureRound> {
    const sandbox = resources.use(createBenchSandbox());
    const [file, ...args] = host(sandbox, argv);
    const terminal = resources.use(spawnEmulatedTerminal(file, args, { ...sandbox.spawnOptions, ...SCREEN_SIZE }));
    await terminal.waitForText(/ready/);
    return async (sampler) => {
      const echo = terminal.waitForText(new RegExp(`z{${sampler.values.length + 1}}`));
      await sleep(KEY_INTERVAL_MS);
      await sampler.timeEvent(() => {
        terminal.type('z');
        return echo;
      });
    };
  }
  const { plain, script, ours } = await collectSamples(SAMPLE_COUNT, {
    plain: await startRound(PROGRAM),
    script: await startRound(SCRIPT),
    ours: await startRound(OCZ_RUN),
  });
  const ratio = getRatio(ours, plain);
  return [...[plain, script, ours].map(formatSamples), formatRatio(ratio), formatLimit(ratio, RATIO_GOAL)];
}

export const RUN_LATENCY_TABLE: Table = {
  title: 'Echo under `ocz run`',
  headers: ['Terminal', 'Plain `cat`', '`script`', '`ocz run`', 'Ratio', 'Goal'],
  benchmarks: Object.entries(HOSTS).map(([name, host]) => ({
    name,
    measure: async () => [[name, ...(await measureEcho(host))]],
  })),
};
