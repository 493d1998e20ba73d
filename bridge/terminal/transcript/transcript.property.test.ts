import xterm from '@xterm/headless';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { concatArbitrary, FUZZ_RUNS } from '../../../tests/support/fuzz.ts';
import { QueryFilter } from './query-filter.ts';
import { splitIntoChunks, getAllLines, createTranscript } from './test-support.ts';

/** A property that runs an emulator gets fewer runs. */
const EMULATOR_RUNS = { ...FUZZ_RUNS, numRuns: Math.ceil(FUZZ_RUNS.numRuns / 6) };
// FUZZ_RUNS can make a run arbitrarily long.
vi.setConfig({ testTimeout: 0 });

const createCsiArbitrary = (finalBytes, max) =>
  fc.tuple(fc.nat(max), fc.constantFrom(...finalBytes)).map(([n, finalByte]) => `\x1b[${n}${finalByte}`);
const chunkSizeList = fc.array(fc.integer({ min: 1, max: 50 }), { minLength: 1 });
const paneSize = fc.record({ cols: fc.integer({ min: 26, max: 60 }), rows: fc.integer({ min: 3, max: 12 }) });
const word = fc.constantFrom('a', 'word', ' ', '   ', '\t', '日本', 'é', 'e\u0301', '😀', '👩‍💻', 'x'.repeat(23));
const style = fc.constantFrom('\x1b[31m', '\x1b[0m', '\x1b[38:2::1:2:3m', '\x1b(B', '\x1b[K');
const query = fc.constantFrom('\x1b[6n', '\x1b[c', '\x1b]11;?\x1b\\', '\x1b[?25$p', '\x1bP$qm\x1b\\', '\x1b[?u');
const mixedOutput = concatArbitrary(
  fc.oneof(
    { weight: 6, arbitrary: word.map((text) => Buffer.from(text).toString('latin1')) },
    { weight: 4, arbitrary: fc.constantFrom('\r\n', '\r\n', '\n', '\r', '\b') },
    { weight: 2, arbitrary: createCsiArbitrary('ABCDEFGHJKLMPSTX@bdrsu', 4) },
    style,
    query,
    fc.constantFrom(
      '\x1b7',
      '\x1b8',
      '\x1bM',
      '\x1bc',
      '\x1b(0',
      '\x1b[4h',
      '\x1b[?7l',
      '\x1b[?7h',
      '\x1b[?1049h',
      '\x1b[?1049l',
    ),
    fc.oneof(
      {
        weight: 40,
        arbitrary: fc.constantFrom('\x1b', '\x1b[', '\x1b]0;', '\x07', '\x18', '\xe2', '\x82', '\xc2\x9b'),
      },
      // Rare, because it takes 5,000 writes of one byte.
      fc.constant(`\x1b]52;${'A'.repeat(5000)}\x1b\\`),
    ),
  ),
  120,
).map((latin1) => Buffer.from(latin1, 'latin1'));

function captureChunks(chunks, size) {
  const replies: string[] = [];
  const transcript = createTranscript('', { ...size, onReply: (bytes) => replies.push(bytes) });
  for (const chunk of chunks) {
    transcript.write(chunk);
    chunk.fill(0);
  }
  const { lineCount, cursorLine, isFullScreen } = transcript;
  return { lines: getAllLines(transcript), lineCount, cursorLine, isFullScreen, replies };
}

async function getXtermRows(output, size) {
  const terminal = new xterm.Terminal({ ...size, scrollback: 10_000, allowProposedApi: true });
  await new Promise<void>((resolve) => terminal.write(output, resolve));
  const buffer = terminal.buffer.active;
  return Array.from({ length: buffer.length }, (_, y) => buffer.getLine(y)!);
}

const joinTrimmed = (lines) =>
  lines
    .map((line) => line.trimEnd())
    .join('\n')
    .trimEnd();

test('the result is the same in any chunks, including single bytes, which bypass the fast path', async () => {
  await fc.assert(
    fc.property(mixedOutput, chunkSizeList, paneSize, (bytes, chunkSizes, size) => {
      const whole = captureChunks([Buffer.from(bytes)], size);
      expect(captureChunks(splitIntoChunks(bytes, chunkSizes), size)).toEqual(whole);
      expect(captureChunks(splitIntoChunks(bytes, [1]), size)).toEqual(whole);
      expect(whole.lines.join('')).not.toMatch(/[\x00-\x08\x0a-\x1f\x7f-\x9f]/);
    }),
    EMULATOR_RUNS,
  );
});

test('the fast path drops the same controls and replaces the same bytes, at any alignment', async () => {
  const character = fc.constantFrom('a', 'é', '©', '日', '😀', '\u0085', '\u009f', '\u00a0', '\x7f', '\x1f', '\0');
  const malformedPart = fc.constantFrom('', '', '\xc2', '\xff', '\xed\xa0\x80');
  const property = fc.property(concatArbitrary(character, 12), malformedPart, (text, malformed) => {
    const bytes = Buffer.concat([Buffer.from(`é${text}`), Buffer.from(`${malformed}\r\n`, 'latin1')]);
    expect(getAllLines(createTranscript(bytes))).toEqual([bytes.toString().replace(/\p{Cc}/gu, '')]);
  });
  await fc.assert(property, FUZZ_RUNS);
});

test('printed lines are returned unchanged, at any width and through resizes', async () => {
  const line = fc.array(fc.tuple(word, fc.option(style, { freq: 2, nil: '' })), { maxLength: 15, size: 'max' });
  await fc.assert(
    fc.property(fc.array(line), chunkSizeList, fc.array(paneSize, { minLength: 1 }), (lines, chunkSizes, panes) => {
      const output = Buffer.from(lines.map((parts) => `${parts.flat().join('')}\r\n`).join(''));
      const transcript = createTranscript('', panes[0]);
      for (const [index, chunk] of splitIntoChunks(output, chunkSizes).entries()) {
        transcript.write(chunk);
        const { cols, rows } = panes[index % panes.length];
        transcript.resize(cols, rows);
      }
      expect(getAllLines(transcript)).toEqual(lines.map((parts) => parts.map(([text]) => text).join('')));
    }),
    FUZZ_RUNS,
  );
});

test('a redrawn line ends in its last state at any width', async () => {
  const state = concatArbitrary(word, 12).map((text) => `${text}.`);
  const redraw = fc.constantFrom('\r\x1b[K', '\x1b[2K\r', '\x1b[2K\x1b[1G', '\r\x1b[J');
  await fc.assert(
    fc.property(fc.array(state, { minLength: 1 }), redraw, paneSize, (states, separator, size) => {
      expect(getAllLines(createTranscript(`a\n${states.join(separator)}\nb`, size))).toEqual(['a', states.at(-1), 'b']);
    }),
    FUZZ_RUNS,
  );
});

test('editing within the screen agrees with xterm', async () => {
  const size = { cols: 400, rows: 40 };
  const text = fc.constantFrom('a', 'word', ' ', '日本', 'e\u0301', '\r\n', '\r\n');
  const edit = fc.oneof(
    createCsiArbitrary('ABCDEFGPX@LM', 3),
    createCsiArbitrary('K', 2),
    fc.constantFrom('\r', '\b', '\x1b[99C\x1b[J\r'),
  );
  await fc.assert(
    fc.asyncProperty(concatArbitrary(fc.oneof(text, text, style, edit)), async (output) => {
      const narrowOnly = /\[\d[PX@]/.test(output) ? output.replaceAll('日本', 'jp') : output;
      const rows = await getXtermRows(narrowOnly, size);
      const lines = getAllLines(createTranscript(Buffer.from(narrowOnly), size));
      expect(joinTrimmed(lines)).toBe(joinTrimmed(rows.map((row) => row.translateToString(true))));
    }),
    EMULATOR_RUNS,
  );
});

test('the query filter removes only queries and titles, in any chunks', async () => {
  const visible = fc.oneof(
    word,
    style,
    fc.constantFrom('\r\n', '\x1b[2J', '\x1b]8;;a?\x07', `\x1bPq${'#'.repeat(5000)}\x1b\\`),
  );
  const part = fc.oneof(
    visible.map((text) => [text, text]),
    query.map((text) => [text, '']),
    fc.constantFrom('\x1b]0;a\x07', '\x1b]2;a\x1b\\', '\x1bka\x1b\\', '\x1b_a\x1b\\').map((title) => [title, '']),
  );
  await fc.assert(
    fc.property(fc.array(part), chunkSizeList, (parts, chunkSizes) => {
      const filter = new QueryFilter();
      const filtered = splitIntoChunks(Buffer.from(parts.map(([input]) => input).join('')), chunkSizes).map((chunk) =>
        filter.filterChunk(chunk),
      );
      expect(filtered.join('')).toBe(parts.map(([, expected]) => expected).join(''));
    }),
    FUZZ_RUNS,
  );
});

test('the query filter does not copy a chunk without queries', () => {
  const chunk = Buffer.from('\x1b[31mred\x1b[2J\r\n');
  expect(new QueryFilter().filterChunk(chunk)).toBe(chunk);
});
