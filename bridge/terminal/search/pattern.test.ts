import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { FUZZ_RUNS } from '../../../tests/support/fuzz.ts';
import { Lines } from '../transcript/lines.ts';
import { filterByRanges } from '../transcript/ranges.ts';
import { createTranscript, getAllLines } from '../transcript/test-support.ts';
import { findLines } from './find-lines.ts';
import { Pattern, PatternTimeoutError } from './pattern.ts';
import { compilesWithin } from './timeouts.ts';
import { createPrefilterSource, createStepEstimator, findRequiredLiteral } from './regex-source.ts';

const ATOMS = String.raw`a B . ^ $ | \s \b \B \W \n [^a] a* b? (?!\s) (?<!b) (a|b)+ é \. (?!a) [\x20-a] \w [!-a] a{0,2}
  b+? (a|b) (a|) (?:ab)? (?i:A) (?s:.) (?-m:^) ((a)|b) (a*|b) [(|] \| {`.split(/\s+/);

const searchLines = (source, lines, ignoreCase = false) =>
  new Pattern(source, ignoreCase).search(Lines.fromStrings(lines));

test('an invalid regex throws a SyntaxError', () => {
  expect(() => new Pattern('(', false)).toThrow(SyntaxError);
});

test('a search finds the same lines as testing each line alone', { timeout: 0 }, async () => {
  const source = fc.array(fc.constantFrom(...ATOMS, '[ -a]'), { maxLength: 4 }).map((parts) => parts.join(''));
  const line = fc.string({ unit: fc.constantFrom('a', 'b', ' ', 'é', 'à', '\u2028'), maxLength: 4 });
  const property = fc.asyncProperty(source, fc.boolean(), fc.array(line), async (source, ignoreCase, lines) => {
    const regex = new RegExp(source, ignoreCase ? 'i' : '');
    const getExpected = (texts) => texts.flatMap((text, index) => (regex.test(text) ? [index + 1] : []));
    expect(await searchLines(source, lines, ignoreCase)).toEqual(getExpected(lines));

    const transcript = createTranscript(lines.map((text) => `${text}\n`).join(''), { rows: 2 });
    const ranges = [{ from: 1, to: lines.length + 1 }];
    const { matchedLines } = await findLines(transcript, ranges, new Pattern(source, ignoreCase));
    expect(matchedLines).toEqual(getExpected(getAllLines(transcript)));
  });
  await fc.assert(property, FUZZ_RUNS);
});

test.each([
  ['a(?s:.)b', []],
  ['(?-m:^)b', [2]],
  ['a(?i-m:$)', [1]],
])('the modifier in %s applies to each line alone', async (source, expected) => {
  expect(await searchLines(source, ['a', 'b'])).toEqual(expected);
});

test.each([
  ['ERROR', 'ERROR'],
  [String.raw`listening on \d+`, 'listening on '],
  [String.raw`\d+ (passed|failed)`, '(passed|failed)'],
  ['colou?r|x{10,20}yz', 'colo|yz'],
  ['(optional)?ab', 'ab'],
  ['a|b*', undefined],
  ['((a)|b)cd', undefined],
  ['(?!long)a', 'a'],
  [String.raw`\x41b`, undefined],
])('the prefilter of %s is %s', (source, expected) => {
  expect(createPrefilterSource(source)).toBe(expected);
});

test.each([
  [String.raw`took \d+ ms`, 'took '],
  [String.raw`^v1\.2[abcdefg]x.y$`, 'v1.2'],
  [String.raw`\(a\|b\)\bc`, '(a|b)'],
  ['née?s', 'n'],
  ['error|warning', undefined],
  ['(?i:error)', undefined],
  [String.raw`\w\w`, undefined],
])('the required literal of %s is %s', (source, expected) => {
  expect(findRequiredLiteral(source)).toBe(expected);
});

test('mayMatch is true for a text in which any part matches', { timeout: 0 }, async () => {
  const source = fc.array(fc.constantFrom(...ATOMS), { maxLength: 4 }).map((parts) => parts.join(''));
  const part = fc.string({ unit: fc.constantFrom(...'aAbB .|{é'), maxLength: 4 });
  const property = fc.property(source, part, part, part, (source, before, text, after) => {
    const isRequired = new RegExp(source).test(text);
    expect(!isRequired || new Pattern(source, false).mayMatch(before + text + after)).toBe(true);
  });
  await fc.assert(property, FUZZ_RUNS);
  expect(new Pattern(String.raw`^\d+ (passed|failed)\b`, false).mayMatch('npm test')).toBe(false);
});

test('each line that matches contains the required literal', { timeout: 0 }, async () => {
  const source = fc.array(fc.constantFrom(...ATOMS), { maxLength: 4 }).map((parts) => parts.join(''));
  const line = fc.string({ unit: fc.constantFrom(...'aAbB .|{é'), maxLength: 5 });
  const property = fc.property(source, fc.array(line), (source, lines) => {
    const literal = findRequiredLiteral(source) ?? '';
    expect(lines.filter((text) => new RegExp(source).test(text) && !text.includes(literal))).toEqual([]);
  });
  await fc.assert(property, FUZZ_RUNS);
});

test.each([['ERROR'], ['line'], ['é 1.*ERROR$'], ['e 3000'], ['absent'], ['error', true]])(
  'a search for %s that skips lines finds the same lines as testing each line alone',
  async (source, ignoreCase = false) => {
    const isError = (line) => line % 199 === 0 || (line > 1500 && line < 1700) || line > 2998;
    const texts = Array.from(
      { length: 3000 },
      (_, index) => `é ${index + 1} line ${index + 1}${isError(index + 1) ? ' ERROR' : ''}`,
    );
    const ranges = [
      { from: 1, to: 398 },
      { from: 597, to: 598 },
      { from: 700, to: 3001 },
    ];
    const regex = new RegExp(source, ignoreCase ? 'i' : '');
    const expected = texts.flatMap((text, index) => (regex.test(text) ? index + 1 : []));
    const { matchedLines } = await findLines(
      createTranscript(texts.join('\n')),
      ranges,
      new Pattern(source, ignoreCase),
    );
    expect(matchedLines).toEqual(filterByRanges(expected, ranges));
  },
);

test.each([
  ['(a+)+$', Infinity],
  [String.raw`(a)\1`, Infinity],
  ['.*.*x', 100 ** 3],
  [`${'a?'.repeat(10)}b`, 100 * 2 ** 10],
  [`${'(a|a)'.repeat(10)}b`, 100 * 2 ** 10],
])('the step estimate of %s for 100 characters is at least %d', (source, minSteps) => {
  expect(createStepEstimator(source)(100)).toBeGreaterThanOrEqual(minSteps);
});

test.concurrent.for([
  ['exponential backtracking', '(a+)+$', `${'a'.repeat(60)}!`],
  ['polynomial backtracking', 'a.*.*.*x', 'a'.repeat(40_000)],
  ['an endless compilation', `${'a?'.repeat(90)}${'a'.repeat(90)}`, 'b'],
])('%s times out without blocking the event loop', async ([, source, line], { expect }) => {
  const search = searchLines(source, [line]);
  expect(await Promise.race([search, setImmediate('not blocked')])).toBe('not blocked');
  await expect(search).rejects.toThrow(PatternTimeoutError);
});

test('a regex with many operators is first compiled in the background, and then runs inline', async () => {
  const pattern = new Pattern(`${'a?'.repeat(15)}b`, false);
  const search = pattern.search(Lines.fromStrings(['a', 'ab']));
  expect(await Promise.race([search, setImmediate('not blocked')])).toBe('not blocked');
  expect(await search).toEqual([2]);
  expect(pattern.searchInline([Lines.fromStrings(['a'])])).toEqual([]);
});

test('the trial compilation’s timeout excludes the startup of its process', async () => {
  using directory = fs.mkdtempDisposableSync(path.join(tmpdir(), 'ocz-node-'));
  const slowNode = path.join(directory.path, 'node');
  fs.writeFileSync(slowNode, `#!/bin/sh\nsleep 1.1; exec '${process.execPath}' "$@"\n`, { mode: 0o755 });
  vi.spyOn(process, 'execPath', 'get').mockReturnValue(slowNode);
  expect(await compilesWithin([/a?b/], 100, 1000)).toBe(true);
});

test.each([
  ['a list of words', `(${'word|'.repeat(50)}end)`, []],
  ['a sequence of lists', `(${'a|'.repeat(50)}b)`.repeat(12), undefined],
])('searchInline runs %s only if it is certain to compile quickly', (_, source, expected) => {
  expect(new Pattern(source, false).searchInline([Lines.fromStrings(['x'])])).toEqual(expected);
});

test('a background search returns the numbers of the matching lines', async () => {
  const lines = new Lines(5, 8, 'b\na\nab\n');
  expect(await new Pattern('b$', false).searchInBackground(lines)).toEqual([5, 7]);
});
