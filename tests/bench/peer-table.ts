// A table whose cases run on our plugin, on both peers, and on two floors: a bare PTY and a minimal bridge.
import { createBarePty } from './implementations/bare-pty.ts';
import type { Implementation } from './implementations/implementation.ts';
import { loadMinimalBridge } from './implementations/minimal-bridge.ts';
import { loadOpenCodePty } from './implementations/opencode-pty.ts';
import { loadTuiTest, type TuiTestBackend } from './implementations/tui-test.ts';
import { formatGoal, formatLimit, formatRatio, formatSamples, getMedian, getRatio } from './report.ts';
import { collectSamples, type Sampler, type Samples } from './sampler.ts';
import type { ToolTable } from './tool-case.ts';

const FLOORS = { 'bare PTY': createBarePty, 'minimal bridge': loadMinimalBridge };
const PEERS = ['opencode-pty', 'tui-test'] as const;

export const BOTH_FLOORS = ['bare PTY', 'minimal bridge'] as const;

export interface PeerCase {
  name: string;
  /** The side that the ratio is to. Default: the peer with the lower median. */
  baseline?: 'opencode-pty' | 'bare PTY';
  /** The upper bound for the ratio of medians. */
  goal?: number;
  /** The goal is also met by a median that exceeds the bare PTY's by at most this. */
  floorMarginMs?: number;
  /** The floors that have the calls of this case. Default: none. */
  floors?: readonly (keyof typeof FLOORS)[];
  hasDenyRules?: boolean;
  tuiTestBackend?: TuiTestBackend;
  roundCount: number;
  measureRound(tools: Implementation, sampler: Sampler): Promise<unknown>;
}

async function measureSides(ourTools: Implementation, peerCase: PeerCase) {
  const { floors = [], hasDenyRules, tuiTestBackend, roundCount, measureRound } = peerCase;
  const bindRound = (tools) => (sampler: Sampler) => measureRound(tools, sampler);
  const sides = { ours: bindRound(ourTools) };
  for (const floor of floors) sides[floor] = bindRound(await FLOORS[floor]());
  return collectSamples(roundCount, sides, {
    'opencode-pty': bindRound(await loadOpenCodePty({ hasDenyRules })),
    'tui-test': bindRound(await loadTuiTest(tuiTestBackend)),
  });
}

function formatCells({ name, baseline, goal, floorMarginMs }: PeerCase, samples: Record<string, Samples>) {
  for (const peer of PEERS) for (const error of samples[peer].errors) console.error(`${name}, ${peer}: ${error}`);
  const cells = [...BOTH_FLOORS, ...PEERS, 'ours'].map((side) => formatSamples(samples[side]));
  const [fastestSide] = (baseline ? [baseline] : PEERS)
    .filter((side) => samples[side].values.length > 0)
    .toSorted((a, b) => getMedian(samples[a]) - getMedian(samples[b]));
  if (!fastestSide) return [...cells, '', ''];

  const ratio = getRatio(samples.ours, samples[fastestSide]);
  const ratioCell = `${formatRatio(ratio)} ${fastestSide}`;
  if (floorMarginMs === undefined) return [...cells, ratioCell, formatLimit(ratio, goal)];
  const isNearFloor = getMedian(samples.ours) <= getMedian(samples['bare PTY']) + floorMarginMs;
  return [...cells, ratioCell, formatGoal(`${goal}x, or bare + ${floorMarginMs}`, ratio <= goal || isNearFloor)];
}

export function createPeerTable(title: string, peerCases: PeerCase[]): ToolTable {
  return {
    title,
    headers: ['Work', 'Bare PTY', 'Minimal bridge', ...PEERS.map((peer) => `\`${peer}\``), 'Ours', 'Ratio', 'Goal'],
    cases: peerCases.map((peerCase) => ({
      ...peerCase,
      measure: async (tools) => formatCells(peerCase, await measureSides(tools, peerCase)),
    })),
  };
}
