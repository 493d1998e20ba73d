// npm run bench [-- regex]: prints the tables of docs/performance.md. The regex selects rows by `<heading>: <name>`.
import os from 'node:os';
import { type Benchmark, formatRow, type Table } from './report.ts';
import { TABLES } from './tables.ts';

const NAME_FILTER = new RegExp(process.argv[2] ?? '');

/** A failure is printed as a row too, and the run continues. */
async function printRows({ name, measure }: Benchmark, columnCount: number) {
  try {
    for (const cells of await measure()) console.log(formatRow(cells));
  } catch (error) {
    process.exitCode = 1;
    console.error(`${name}: ${error.stack}`);
    console.log(formatRow([name, ...Array.from({ length: columnCount - 1 }, () => 'failed')]));
  }
}

async function printTable({ title, headers, benchmarks }: Table) {
  const selected = benchmarks.filter(({ name }) => NAME_FILTER.test(`${title}: ${name}`));
  if (selected.length === 0) return;
  console.log(`\n## ${title}\n\n${formatRow(headers)}\n${formatRow(headers.map(() => '---'))}`);
  for (const benchmark of selected) await printRows(benchmark, headers.length);
}

// A Zellij server outlives its client, so an interrupted run must exit normally for its sandboxes to be cleaned up.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.on(signal, () => process.exit(128 + os.constants.signals[signal]));

console.log(
  `Times in ms, on ${os.availableParallelism()} cores of ${os.cpus()[0].model}, Node ${process.versions.node}`,
);
for (const table of TABLES) await printTable(table);
console.log(`\nFinished in ${Math.round(process.uptime())} s.`);
