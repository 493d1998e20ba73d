// Output bursts from spawn to exit, beside a bare PTY that discards them.
import { BURST_KINDS, ensureBurstFile, LAST_LINE } from './output-bursts.ts';
import { BOTH_FLOORS, type PeerCase } from './peer-table.ts';
import { timeRunToExit } from './rounds.ts';

const COMMON_FIELDS = {
  baseline: 'bare PTY',
  floors: BOTH_FLOORS,
  goal: 1.3,
  tuiTestBackend: 'rio',
  roundCount: 5,
} as const;

export const BURST_CASES: PeerCase[] = [
  {
    ...COMMON_FIELDS,
    name: '`seq 1 1000000`',
    roundCount: 3,
    measureRound: (tools, sampler) => timeRunToExit(tools, sampler, ['seq', '1', '1000000'], '1000000'),
  },
  ...BURST_KINDS.map((kind): PeerCase => ({
    ...COMMON_FIELDS,
    name: kind,
    // `rio` does not finish this kind within the timeout.
    ...(kind === 'combining marks' && { tuiTestBackend: 'alacritty' }),
    measureRound: (tools, sampler) => timeRunToExit(tools, sampler, ['cat', ensureBurstFile(kind, 10)], LAST_LINE),
  })),
];
