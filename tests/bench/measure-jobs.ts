// Runs under OpenCode's Bun. Runs each job on both sides, and writes a JobResults to `resultFile` as JSON.
import fs from 'node:fs';
import { type Job, JOBS } from './job-cases.ts';
import { createOurClient, createPeerClient } from './job-clients.ts';
import type { JobResults } from './jobs.ts';
import { RESULT_SIZE_JOB } from './result-size.ts';

const ours = await createOurClient();
const peer = await createPeerClient();

async function runJob({ name, writeFiles, runOurs, runPeer }: Job) {
  writeFiles();
  await runOurs(ours).finally(ours.killAll);
  writeFiles();
  await runPeer(peer).finally(peer.killAll);
  return { name, ours: ours.takeUsage(), peer: peer.takeUsage() };
}

const results: JobResults = {
  jobs: await Array.fromAsync(JOBS, runJob),
  resultSize: await runJob(RESULT_SIZE_JOB),
  definitionBytes: { ours: ours.definitionBytes, peer: peer.definitionBytes },
};
fs.writeFileSync(process.argv[2], JSON.stringify(results));
process.exit(0);
