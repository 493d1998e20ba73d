// The calls and the result bytes of the whole jobs in job-cases.ts. BENCH_VERBOSE=1 prints each counted result.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Usage } from './job-clients.ts';
import { formatLimit, formatRatio, type Table } from './report.ts';
import { createBenchSandbox, createBunCommand } from './sandbox.ts';

const CALLS_GOAL = 0.5;
const BYTES_GOAL = 0.2;
const JOBS_TIMEOUT_MS = 120_000;

interface JobUsage {
  name: string;
  ours: Usage;
  peer: Usage;
}

export interface JobResults {
  jobs: JobUsage[];
  /** It is not part of the total. */
  resultSize: JobUsage;
  definitionBytes: { ours: number; peer: number };
}

const formatCells = (peer: number, ours: number, goal?: number) => [
  String(peer),
  String(ours),
  formatRatio(ours / peer),
  formatLimit(ours / peer, goal),
];

async function measureJobs(): Promise<string[][]> {
  using sandbox = createBenchSandbox();
  const resultFile = path.join(sandbox.root, 'results.json');
  const [program, ...args] = createBunCommand('measure-jobs.ts', resultFile);
  const env = { ...sandbox.env, BENCH_VERBOSE: process.env.BENCH_VERBOSE };
  execFileSync(program, args, { cwd: sandbox.project, env, stdio: 'inherit', timeout: JOBS_TIMEOUT_MS });
  const { jobs, resultSize, definitionBytes }: JobResults = JSON.parse(fs.readFileSync(resultFile, 'utf8'));

  const sumUsage = (side: 'ours' | 'peer'): Usage => ({
    callCount: jobs.reduce((sum, job) => sum + job[side].callCount, 0),
    byteCount: jobs.reduce((sum, job) => sum + job[side].byteCount, 0),
  });
  const total = { name: 'total', ours: sumUsage('ours'), peer: sumUsage('peer') };
  return [
    ...[...jobs, total, resultSize].map(({ name, ours, peer }) => [
      name,
      ...formatCells(peer.callCount, ours.callCount, name === resultSize.name ? undefined : CALLS_GOAL),
      ...formatCells(peer.byteCount, ours.byteCount, BYTES_GOAL),
    ]),
    ['tool definitions', '', '', '', '', ...formatCells(definitionBytes.peer, definitionBytes.ours)],
  ];
}

export const JOBS_TABLE: Table = {
  title: 'Whole jobs',
  headers: [
    'Job',
    ...['calls', 'bytes'].flatMap((unit) => [`\`opencode-pty\` ${unit}`, `Our ${unit}`, 'Ratio', 'Goal']),
  ],
  benchmarks: [{ name: 'all', measure: measureJobs }],
};
