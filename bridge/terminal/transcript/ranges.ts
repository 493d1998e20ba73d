// Sets of line numbers, as sorted lists of ranges that are neither overlapping nor adjacent.

/** The lines from `from` up to, but not including, `to`. Lines are numbered from 1. */
export interface Range {
  readonly from: number;
  readonly to: number;
}

const ALL_LINES: Range = { from: 1, to: Infinity };

export function getLineRange(lineNumber: number): Range {
  return { from: lineNumber, to: lineNumber + 1 };
}

/** Accepts ranges in any order, including empty and overlapping ones. */
export function mergeRanges(ranges: readonly Range[]): Range[] {
  const merged: Range[] = [];
  const isSorted = ranges.every(({ from }, index) => index === 0 || ranges[index - 1]!.from <= from);
  for (const { from, to } of isSorted ? ranges : ranges.toSorted((a, b) => a.from - b.from)) {
    if (from >= to) continue;
    const last = merged.at(-1);
    if (last && from <= last.to) merged[merged.length - 1] = { from: last.from, to: Math.max(last.to, to) };
    else merged.push({ from, to });
  }
  return merged;
}

/** Accepts line numbers in any order. A run of consecutive ones allocates only one range. */
export function groupLineNumbers(lineNumbers: readonly number[]): Range[] {
  const runs: { from: number; to: number }[] = [];
  for (const lineNumber of lineNumbers) {
    const last = runs.at(-1);
    if (last?.to === lineNumber) last.to++;
    else runs.push(getLineRange(lineNumber));
  }
  return mergeRanges(runs);
}

export function clipRanges(ranges: readonly Range[], from: number, to: number): Range[] {
  return ranges
    .map((range) => ({ from: Math.max(range.from, from), to: Math.min(range.to, to) }))
    .filter((range) => range.from < range.to);
}

/** The lines of `within` that are in none of `ranges`. */
export function complementRanges(ranges: readonly Range[], within: Range): Range[] {
  return subtractRanges([within], ranges);
}

export function intersectRanges(a: readonly Range[], b: readonly Range[]): Range[] {
  return subtractRanges(a, complementRanges(b, ALL_LINES));
}

/** The lines of `a` that are not in `b`. */
export function subtractRanges(a: readonly Range[], b: readonly Range[]): Range[] {
  const removed = mergeRanges(b);
  const remaining: Range[] = [];
  let index = 0;
  for (const range of mergeRanges(a)) {
    let { from } = range;
    for (let next; (next = removed[index]) && next.from < range.to; index++) {
      if (from < next.from) remaining.push({ from, to: next.from });
      from = Math.max(from, next.to);
      // It may also cover the following ranges.
      if (next.to > range.to) break;
    }
    if (from < range.to) remaining.push({ from, to: range.to });
  }
  return remaining;
}

/** Returns those of the ascending `lineNumbers` that are in `ranges`. */
export function filterByRanges(lineNumbers: readonly number[], ranges: readonly Range[]): number[] {
  let index = 0;
  return lineNumbers.filter((lineNumber) => {
    while (index < ranges.length && ranges[index]!.to <= lineNumber) index++;
    return index < ranges.length && ranges[index]!.from <= lineNumber;
  });
}

export function countLines(ranges: readonly Range[]): number {
  return ranges.reduce((count, { from, to }) => count + to - from, 0);
}
