import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { groupLineNumbers, subtractRanges } from './ranges.ts';

const lineNumbers = fc.uniqueArray(fc.integer({ min: 1, max: 20 }), { maxLength: 20, size: 'max' });

test('groupLineNumbers merges runs in any order', () => {
  expect(groupLineNumbers([7, 1, 2, 6, 4])).toEqual([
    { from: 1, to: 3 },
    { from: 4, to: 5 },
    { from: 6, to: 8 },
  ]);
});

test('subtractRanges equals the difference of the sets of lines', async () => {
  await fc.assert(
    fc.property(lineNumbers, lineNumbers, (lines, removedLines) => {
      const expected = groupLineNumbers(lines.filter((line) => !removedLines.includes(line)));
      expect(subtractRanges(groupLineNumbers(lines), groupLineNumbers(removedLines))).toEqual(expected);
    }),
  );
});
