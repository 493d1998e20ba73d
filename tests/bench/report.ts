// Statistics, and the Markdown tables of the benchmark's output.
import type { Samples } from './sampler.ts';

/** One measurement, which fills one row or several. */
export interface Benchmark {
  name: string;
  measure(): Promise<string[][]>;
}

export interface Table {
  /** The table's heading in docs/performance.md. */
  title: string;
  headers: string[];
  benchmarks: Benchmark[];
}

const getQuantile = ({ values }: Samples, fraction: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * fraction)];
export const getMedian = (samples: Samples) => getQuantile(samples, 0.5);
export const getRatio = (samples: Samples, baseline: Samples) => getMedian(samples) / getMedian(baseline);

/** Three significant digits, or the nearest integer where that would need an exponent. */
export const formatNumber = (value: number) => value.toPrecision(3).replace(/^[\d.]+e.*/, () => value.toFixed(0));
export const formatRatio = (ratio: number) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}x`;
export const formatMedian = (samples: Samples) => formatNumber(getMedian(samples));
export const formatMedianAndRatio = (samples: Samples, baseline: Samples) =>
  `${formatMedian(samples)} (${formatRatio(getRatio(samples, baseline))})`;
export const formatGoal = (goal: string, isMet: boolean) => `${goal}: ${isMet ? 'met' : 'missed'}`;
export const formatLimit = (value: number, limit?: number, unit = 'x') =>
  limit === undefined ? '' : formatGoal(limit + unit, value <= limit);
export const formatRow = (cells: string[]) => `| ${cells.join(' | ')} |`;

/** The median, the p95 in parentheses, and the number of failed rounds if there are any. */
export function formatSamples(samples?: Samples): string {
  if (!samples) return '';
  const { values, errors = [] } = samples;
  const statistics = values.length > 0 && `${formatMedian(samples)} (${formatNumber(getQuantile(samples, 0.95))})`;
  return [statistics, errors.length > 0 && `${errors.length} failed`].filter(Boolean).join(', ');
}
