import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FUZZ_RUNS } from '../../../tests/support/fuzz.ts';
import { ReferenceTerminal } from '../../../tests/support/reference-terminal.ts';
import { QueryFilter } from './query-filter.ts';
import { SequenceTimeout } from './sequence-timeout.ts';
import { CANCEL } from './escape-tokenizer.ts';
import { MAX_BUFFERED_BYTES } from './string-sequences.ts';
import { splitIntoChunks, getAllLines, writeOutput, formatNumberLines, createTranscript } from './test-support.ts';

const UNFINISHED_SEQUENCES = [
  ']0;',
  ']8;;',
  ']52;c;',
  ']1337;File=inline=1:',
  'P',
  'Pq',
  '_',
  '_Gf=100;',
  '^',
  'X',
  'k',
  '[',
  '[1;3',
  '(',
  '',
].map((start) => `\x1b${start}`);
const createBase64 = (lineCount: number) => `${'QUJD'.repeat(19)}\n`.repeat(lineCount);
const createPayloads = (lineCount: number) => [
  `\x1b]52;c;${createBase64(lineCount)}\x07`,
  `\x1b]1337;File=name=YQ==;inline=1:${createBase64(lineCount)}\x07`,
  `\x1b_Ga=T,f=100;${createBase64(lineCount)}\x1b\\`,
  `\x1bP0;0;8q"1;1;9;9\n#0;2;0;0;0\n${`#0${'!14~@?'.repeat(12)}$-\n`.repeat(lineCount)}\x1b\\`,
  `\x1b]777;${'a b '.repeat(lineCount * 19)}\u009c`,
  `\x1bPtmux;\x1b\x1b]52;c;${createBase64(lineCount)}\x1b\x1b\\\x1b\\`,
];

/** The transcript's lines and screen, and a pane's screen, after `output` has arrived in chunks and has ended. */
function renderOutput(output: string, chunkSizes: number[]) {
  const [transcript, filter, pane] = [
    createTranscript(),
    new QueryFilter(),
    new ReferenceTerminal({ cols: 80, rows: 24 }),
  ];
  for (const chunk of [...splitIntoChunks(Buffer.from(output.replaceAll('\n', '\r\n')), chunkSizes), CANCEL]) {
    transcript.write(chunk);
    pane.write(filter.filterChunk(chunk));
  }
  return { lines: getAllLines(transcript), screen: transcript.getScreenText(), pane: pane.getText() };
}

const LATER_OUTPUTS = [formatNumberLines(1, 3), formatNumberLines(1, 5000), 'a b\n\x1b[31mred\n'].map(
  (laterOutput) => ({
    laterOutput,
    expected: renderOutput(`before\n${laterOutput}`, [4096]),
  }),
);

test.each(UNFINISHED_SEQUENCES)('%j hides no later line from the text or the pane', (start) => {
  for (const { laterOutput, expected } of LATER_OUTPUTS) {
    expect(renderOutput(`before${start}\n${laterOutput}`, [7, 4096])).toEqual(expected);
  }
});

test('text on the line of an unfinished string is kept at the exit', () => {
  const transcript = createTranscript('a \x1b]0;Name: ');
  transcript.finish();
  expect(getAllLines(transcript)).toEqual(['a Name: ']);
});

test('a later bell does not terminate a truncated link', () => {
  expect(renderOutput('\x1b]8;;file:///a\nb\x07\n', [1]).lines).toEqual(['file:///a', 'b']);
});

test('a list of numbers that overflows the buffer is not treated as base64', () => {
  expect(createTranscript(`\x1b]52;c;${formatNumberLines(1, 200_000)}`).lineCount).toBe(200_000);
});

test.each([1, 100, Math.ceil(MAX_BUFFERED_BYTES / 70)])('a payload of %i lines produces no text', (lineCount) => {
  for (const payload of createPayloads(lineCount)) {
    expect(renderOutput(`a${payload}b\n`, [4095]), payload.slice(0, 20)).toEqual({
      lines: ['ab'],
      screen: 'ab',
      pane: 'ab',
    });
  }
});

test.each([100, Math.ceil(MAX_BUFFERED_BYTES / 70)])(
  'an image truncated after %i lines produces no text',
  (lineCount) => {
    const { lines, pane } = renderOutput(`\x1b]1337;File=:${createBase64(lineCount)}$ next\n`, [4095]);
    expect([lines.join('').trim(), pane.trim()]).toEqual(['$ next', '$ next']);
  },
);

test('a title of several lines produces no text', () => {
  expect(renderOutput('a\x1b]0;for i in 1\ndo b; done\x07c', [1])).toEqual({ lines: ['ac'], screen: 'ac', pane: 'ac' });
});

test('long and unfinished strings have the same result in any chunks', { timeout: 0 }, async () => {
  const part = fc.constantFrom(
    ...UNFINISHED_SEQUENCES,
    ...createPayloads(60),
    createBase64(60),
    'é '.repeat(1400),
    'a b\n',
    '\x07',
    '\x1b\\',
    '\u009c',
  );
  const sizes = fc.array(fc.integer({ min: 1, max: 5000 }), { minLength: 1 });
  const property = fc.property(fc.array(part, { maxLength: 6 }), sizes, (parts, chunkSizes) => {
    expect(renderOutput(parts.join(''), chunkSizes)).toEqual(renderOutput(parts.join(''), [1e6]));
  });
  await fc.assert(property, { ...FUZZ_RUNS, numRuns: Math.ceil(FUZZ_RUNS.numRuns / 10) });
});

test.each([
  ['a title with a line feed', '\x1b]0;a\n', 'more\n', 200],
  ['a string that grows slowly', '\x1b]52;c;', '1\n', 2000],
  ['an image that grows quickly', '\x1b]52;c;', createBase64(2), undefined],
])('the timeout of %s', (_, start, repeatedOutput, expectedMs) => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const transcript = createTranscript(start);
  let timedOutAt: number | undefined;
  const timeout = new SequenceTimeout(
    () => transcript.openSequence,
    () => (timedOutAt ??= Date.now()),
  );
  while (Date.now() < 5000) {
    writeOutput(transcript, repeatedOutput);
    timeout.update();
    vi.advanceTimersByTime(50);
  }
  expect(timedOutAt).toBe(expectedMs);
});
