// The rows that compare our side with one baseline.
import { type Benchmark, formatLimit, formatRatio, formatSamples, getRatio } from './report.ts';
import type { Samples } from './sampler.ts';

export const COMPARISON_HEADERS = ['Work', 'Baseline', 'Its time', 'Ours', 'Ratio', 'Goal'];

/** `measure` returns the samples of the sides `ours` and `baseline`. */
export interface Comparison<Arguments extends unknown[] = []> {
  name: string;
  baseline: string;
  /** The upper bound for the ratio of medians. */
  goal?: number;
  measure(...args: Arguments): Promise<Record<string, Samples>>;
}

/** Returns the cells after the name. */
export async function measureComparison<Arguments extends unknown[]>(
  { baseline: baselineName, goal, measure }: Comparison<Arguments>,
  ...args: Arguments
): Promise<string[]> {
  const { ours, baseline } = await measure(...args);
  const ratio = getRatio(ours, baseline);
  return [baselineName, formatSamples(baseline), formatSamples(ours), formatRatio(ratio), formatLimit(ratio, goal)];
}

export const toBenchmark = (comparison: Comparison): Benchmark => ({
  name: comparison.name,
  measure: async () => [[comparison.name, ...(await measureComparison(comparison))]],
});
