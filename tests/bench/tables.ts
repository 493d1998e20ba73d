// Every table, in the order of docs/performance.md.
import { type Comparison, COMPARISON_HEADERS, toBenchmark } from './comparison.ts';
import { FOOTPRINT_BENCHMARKS } from './footprint.ts';
import { INSPECTOR_TABLE } from './inspector.ts';
import { JOBS_TABLE } from './jobs.ts';
import type { Table } from './report.ts';
import { RUN_LATENCY_TABLE } from './run-latency.ts';
import { STARTUP_CASE } from './startup.ts';
import { SURFACES_TABLE } from './surfaces.ts';
import { toTable } from './tool-case.ts';
import { TOOL_TABLES } from './tool-tables.ts';
import { UI_LATENCY_CASES } from './ui-latency.ts';
import { ZELLIJ_SURFACES_TABLE } from './zellij-surfaces.ts';

const createComparisonTable = (title: string, comparisons: Comparison[]): Table => ({
  title,
  headers: COMPARISON_HEADERS,
  benchmarks: comparisons.map(toBenchmark),
});

export const TABLES: Table[] = [
  ...TOOL_TABLES.map(toTable),
  { title: 'Idle CPU and size', headers: ['Subject', 'Measured', 'Goal'], benchmarks: FOOTPRINT_BENCHMARKS },
  JOBS_TABLE,
  createComparisonTable("The user's screen", UI_LATENCY_CASES),
  RUN_LATENCY_TABLE,
  SURFACES_TABLE,
  ZELLIJ_SURFACES_TABLE,
  createComparisonTable("OpenCode's start", [STARTUP_CASE]),
  INSPECTOR_TABLE,
];
