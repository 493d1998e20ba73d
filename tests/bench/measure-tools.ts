// Runs under OpenCode's Bun, headless or in a pane. Measures one ToolCase, and writes a ToolCaseResult to `resultFile`.
import fs from 'node:fs';
import { loadOurTools } from './implementations/ours.ts';
import type { ToolCaseResult } from './tool-case.ts';
import { TOOL_TABLES } from './tool-tables.ts';

const [resultFile, title, name] = process.argv.slice(2);

async function measureCase(): Promise<ToolCaseResult> {
  const toolCase = TOOL_TABLES.find((table) => table.title === title).cases.find((each) => each.name === name);
  const tools = await loadOurTools({ hasDenyRules: toolCase.hasDenyRules });
  // The first call starts the bridge.
  await tools.kill(await tools.runToExit(['true']));
  return { cells: await toolCase.measure(tools) };
}

fs.writeFileSync(resultFile, JSON.stringify(await measureCase().catch((error) => ({ error: error.stack }))));
process.exit(0);
