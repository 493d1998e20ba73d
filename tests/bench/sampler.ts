// Collects the timed samples of a row, for each of its sides.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

const PAUSE_SEED = 1;
/** The period at which opencode-pty polls its PTY. Back-to-back samples would always meet the same phase of it. */
const MAX_PAUSE_MS = 8;
/** A slow peer gets no further round once its samples add up to this. */
const PEER_BUDGET_MS = 1000;
const MAX_PEER_ERRORS = 3;

export interface Samples {
  /** In ms, except in the rows that count bytes. */
  values: number[];
  /** One message for each round that a wrong result or a timeout has ended. */
  errors?: string[];
}

export class Sampler implements Samples {
  readonly values: number[] = [];
  readonly errors: string[] = [];

  /** Every side gets the same sequence of pauses. */
  async pause() {
    const digest = createHash('sha256').update(`${PAUSE_SEED} ${this.values.length}`).digest();
    const pauseMs = (digest.readUInt32BE() / 2 ** 32) * MAX_PAUSE_MS;
    if (pauseMs >= 1) await sleep(Math.floor(pauseMs));
    // A timer has a resolution of 1 ms.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs % 1);
  }

  /** Pauses, and times `action`. The sample counts only if `check`, which is not timed, accepts the result. */
  async time<Result>(action: () => Result | Promise<Result>, check?: (result: Result) => unknown): Promise<Result> {
    await this.pause();
    const startTime = performance.now();
    const result = await action();
    const durationMs = performance.now() - startTime;
    await check?.(result);
    this.values.push(durationMs);
    return result;
  }

  /** Like `time`, for an `action` that returns the `performance.now()` of the event that ends the sample. */
  async timeEvent(action: () => Promise<number>) {
    await this.pause();
    const startTime = performance.now();
    this.values.push((await action()) - startTime);
  }

  get isOverBudget() {
    return this.values.reduce((sum, value) => sum + value, 0) > PEER_BUDGET_MS;
  }
}

/** Takes the samples of one round. */
export type MeasureRound = (sampler: Sampler) => Promise<unknown>;

/**
 * The sides alternate, so that a temporary slowdown of the machine affects all. An error in one of `sides` fails the
 * row. One in `peerSides` ends only that round, and is reported beside the peer's other samples.
 */
export async function collectSamples(
  roundCount: number,
  sides: Record<string, MeasureRound>,
  peerSides: Record<string, MeasureRound> = {},
): Promise<Record<string, Samples>> {
  const samplers = Object.fromEntries(Object.keys({ ...sides, ...peerSides }).map((side) => [side, new Sampler()]));
  for (let round = 0; round < roundCount; round++) {
    for (const [side, measureRound] of Object.entries(sides)) await measureRound(samplers[side]);
    for (const [side, measureRound] of Object.entries(peerSides)) {
      const sampler = samplers[side];
      if (sampler.isOverBudget || sampler.errors.length >= MAX_PEER_ERRORS) continue;
      await measureRound(sampler).catch((error) => sampler.errors.push(error.message));
    }
  }
  return samplers;
}
