// A case that calls our plugin. It runs in a process of OpenCode's Bun, with a sandbox and a bridge of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { OurTools } from './implementations/ours.ts';
import type { Table } from './report.ts';
import { createBenchSandbox, createBunCommand, prepareSession, SCREEN_SIZE, SESSION_NAME } from './sandbox.ts';

const CASE_TIMEOUT_MS = 120_000;

export interface ToolCase {
  name: string;
  /** Runs it in a pane of a Zellij session with an attached client, and not headless. */
  hasPanes?: boolean;
  hasDenyRules?: boolean;
  /** Returns the cells after the name. */
  measure(tools: OurTools): Promise<string[]>;
}

export interface ToolTable extends Omit<Table, 'benchmarks'> {
  cases: ToolCase[];
}

/** What measure-tools.ts writes. */
export type ToolCaseResult = { cells: string[] } | { error: string };

async function runToolCase(title: string, { name, hasPanes }: ToolCase): Promise<string[]> {
  using sandbox = createBenchSandbox();
  const resultFile = path.join(sandbox.root, 'result.json');
  const argv = createBunCommand('measure-tools.ts', resultFile, title, name);
  const signal = AbortSignal.timeout(CASE_TIMEOUT_MS);
  if (hasPanes) {
    // The import is dynamic because Bun also loads this module.
    const pty = await import('node-pty');
    const args = prepareSession(sandbox, `"$@"; zellij kill-session ${SESSION_NAME}`, argv);
    const client = pty.spawn('zellij', args, { ...sandbox.spawnOptions, ...SCREEN_SIZE });
    await Promise.race([new Promise((resolve) => client.onExit(resolve)), once(signal, 'abort')]);
  } else {
    const child = spawn(argv[0], argv.slice(1), { ...sandbox.spawnOptions, stdio: 'inherit' });
    await Promise.race([once(child, 'exit'), once(signal, 'abort')]);
  }
  if (!fs.existsSync(resultFile))
    throw new Error(signal.aborted ? `Timed out after ${CASE_TIMEOUT_MS} ms.` : 'measure-tools.ts wrote no result.');
  const result: ToolCaseResult = JSON.parse(fs.readFileSync(resultFile, 'utf8'));
  if ('error' in result) throw new Error(result.error);
  return result.cells;
}

export function toTable({ title, headers, cases }: ToolTable): Table {
  const benchmarks = cases.map((toolCase) => ({
    name: toolCase.name,
    measure: async () => [[toolCase.name, ...(await runToolCase(title, toolCase))]],
  }));
  return { title, headers, benchmarks };
}
