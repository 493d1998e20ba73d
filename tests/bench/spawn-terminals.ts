// Runs under OpenCode's Bun, in a pane. Spawns terminals, writes their pids to `pidFile`, and keeps running.
// With the lifetime `persistent`, it exits instead.
import fs from 'node:fs';
import { loadOurTools } from './implementations/ours.ts';

const [terminalCount, pidFile, command, lifetime] = process.argv.slice(2);
const persist = lifetime === 'persistent' || undefined;
const tools = await loadOurTools({}, { persist });
for (let n = 1; n <= Number(terminalCount); n++)
  await tools.spawnUntil(['sh', '-c', `echo $$ >>${pidFile}.new; echo ready ${n}.; exec ${command}`], 'ready');
fs.renameSync(`${pidFile}.new`, pidFile);
if (persist) process.exit(0);
setInterval(() => {}, 60_000);
