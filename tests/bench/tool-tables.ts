// The tables whose cases run under OpenCode's Bun.
import { BURST_CASES } from './burst-cases.ts';
import { type Comparison, COMPARISON_HEADERS, measureComparison } from './comparison.ts';
import { CONTENTION_TABLE } from './contention.ts';
import { FEATURE_TABLE } from './feature-table.ts';
import type { OurTools } from './implementations/ours.ts';
import { MEMORY_TABLE } from './memory.ts';
import { PANE_CASES } from './pane-cases.ts';
import { PEER_CASES } from './peer-cases.ts';
import { createPeerTable } from './peer-table.ts';
import { SCALING_CASES } from './scaling-cases.ts';
import { TERMINATION_TABLE } from './termination.ts';
import type { ToolTable } from './tool-case.ts';

const createComparisonTable = (title: string, comparisons: Comparison<[OurTools]>[], hasPanes = false): ToolTable => ({
  title,
  headers: COMPARISON_HEADERS,
  cases: comparisons.map((each) => ({ name: each.name, hasPanes, measure: (tools) => measureComparison(each, tools) })),
});

export const TOOL_TABLES: ToolTable[] = [
  createPeerTable('Calls', PEER_CASES),
  createPeerTable('Output bursts', BURST_CASES),
  CONTENTION_TABLE,
  createComparisonTable('Scaling', SCALING_CASES),
  createComparisonTable('Panes', PANE_CASES, true),
  FEATURE_TABLE,
  MEMORY_TABLE,
  TERMINATION_TABLE,
];
