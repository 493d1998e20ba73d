// The screen, and a pane that is repainted from it, must agree with xterm.js.
import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { concatArbitrary, FUZZ_RUNS } from '../../../../tests/support/fuzz.ts';
import { ReferenceTerminal } from '../../../../tests/support/reference-terminal.ts';
import { createTranscript, formatNumberLines } from '../test-support.ts';

const PROPERTY_RUNS = { ...FUZZ_RUNS, numRuns: Math.ceil(FUZZ_RUNS.numRuns / 4) };
// FUZZ_RUNS can make a run arbitrarily long.
vi.setConfig({ testTimeout: 0 });

/** Makes the output more than plain text, so that a repaint is built from the cells instead of replayed. */
const HOME = '\x1b[H';
/** The reset of xterm.js omits these two modes. */
const FULL_RESET = '\x1bc\x1b[20l\x1b[?25h';
const paneSize = fc.record({ cols: fc.integer({ min: 6, max: 24 }), rows: fc.integer({ min: 2, max: 8 }) });
const createCsiArbitrary = (finalBytes) =>
  fc.tuple(fc.constantFrom('', 0, 1, 2, 3, 5, 30), fc.constantFrom(...finalBytes)).map(([n, end]) => `\x1b[${n}${end}`);
const createPairArbitrary = (finalByte) =>
  fc.tuple(fc.nat(9), fc.nat(26)).map(([first, second]) => `\x1b[${first};${second}${finalByte}`);
const narrowText = fc.constantFrom('a', 'word', ' ', 'é█', 'e\u0301\u0302', 'x'.repeat(23), '-\x1b[3b');
const wideText = fc.constantFrom('日', '本語x', '😀', '👩\u200d💻');
const style = fc
  .constantFrom(...'0 1 2;3 4 4:3 4:0 5;8 7 22 24;27 31 39;49 42 95 104 38;5;200 48;2;1;2;3 38:2::4:5:6'.split(' '))
  .map((parameters) => `\x1b[${parameters}m`);
const control = fc.constantFrom('\r\n', '\r\n', '\n', '\r', '\b', '\t', '\x1bD', '\x1bE', '\x1bM', '\x1b[H\x1b[2J');
const mode = fc
  .tuple(fc.constantFrom('4', '20', '?1', '?7', '?25', '?66', '?1000', '?1002', '?1004', '?2004'), fc.boolean())
  .map(([name, isSet]) => `\x1b[${name}${isSet ? 'h' : 'l'}`);
const operation = fc.oneof(
  { weight: 8, arbitrary: narrowText },
  { weight: 5, arbitrary: control },
  { weight: 3, arbitrary: style },
  { weight: 5, arbitrary: createCsiArbitrary('ABCDEFGIKLMPXZ@`adg') },
  { weight: 2, arbitrary: createPairArbitrary('H') },
  createPairArbitrary('r'),
  mode,
  fc.constantFrom('\x1b[J', '\x1b[2J', '\x1b[3J', '\r\x1b[1J', '\x1b[S', '\x1b[m\x1b[2T', '\x1bH', FULL_RESET),
  fc.constantFrom('\x1b(0lqk\x1b(B', '\x1b)0\x0ex\x0f', '\x1b7\x1b[2;2H\x1b[45mz\x1b8', '\x1b[?6h\x1b[2;3Hy\x1b[?6l'),
);
const operations = concatArbitrary(operation, 40);

function expectSameState(output: string, size) {
  const reference = new ReferenceTerminal(size).write(output);
  const transcript = createTranscript(Buffer.from(output), size);
  expect(transcript.getScreenText()).toBe(reference.getText());
  expect(new ReferenceTerminal(size).write(transcript.serializeScreen()).getState()).toEqual(reference.getState());
}

test('the text, colours, history, cursor and modes agree with xterm.js', async () => {
  const start = fc.constantFrom(HOME, `${HOME}${formatNumberLines(1, 300).replaceAll('\n', '\r\n')}`, '\x1b[?1049h');
  await fc.assert(
    fc.property(start, operations, paneSize, (prefix, output, size) => expectSameState(prefix + output, size)),
    PROPERTY_RUNS,
  );
});

test('skipping the lines that scroll out of the history changes nothing', async () => {
  const line = concatArbitrary(fc.oneof(narrowText, style, fc.constantFrom('\t', '\r', '\x1b[K')), 4);
  const property = fc.property(operations, line, line, paneSize, (earlier, repeated, last, size) => {
    const log = formatNumberLines(1, 1500).replaceAll(
      '\n',
      ` ${repeated.replaceAll('\x1b[3b', '')}\x1b[m and more\r\n`,
    );
    expectSameState(`${HOME}${earlier}\r\n${log}${last}`, size);
  });
  await fc.assert(property, { ...FUZZ_RUNS, numRuns: Math.ceil(FUZZ_RUNS.numRuns / 15) });
});

test('skipping long lines by their wrapped rows changes nothing', async () => {
  const part = fc.oneof(narrowText, wideText, style, fc.constantFrom('\t', 'y'.repeat(90), '\u0301'.repeat(9)));
  const lines = fc.array(fc.tuple(concatArbitrary(part, 4), fc.integer({ min: 1, max: 50 })), { minLength: 1 });
  const property = fc.property(fc.constantFrom('', '\x1b[?7l', '\x1b[2;3r'), lines, paneSize, (setUp, parts, size) => {
    const texts = parts.map(([text, count]) => `${text}z`.replaceAll('\x1b[3b', '').repeat(count));
    const log = Array.from({ length: 60 }, (_, index) => `${index} ${texts[index % texts.length]}\x1b[m\r\n`);
    const [expected, actual] = [true, false].map((isEmulatedAtOnce) => {
      const transcript = createTranscript(Buffer.from(HOME + setUp), size);
      for (const line of log) {
        transcript.write(Buffer.from(line));
        if (isEmulatedAtOnce) transcript.getScreenText();
      }
      return transcript.serializeScreen();
    });
    expect(actual).toBe(expected);
  });
  const examples = [['', [['y', 170]], { cols: 20, rows: 4 }]];
  await fc.assert(property, { ...FUZZ_RUNS, numRuns: Math.ceil(FUZZ_RUNS.numRuns / 15), examples });
});

test('wide characters that are wrapped, overwritten or erased agree with xterm.js', async () => {
  const wideOperation = fc.oneof(wideText, wideText, narrowText, control, createCsiArbitrary('ACDGKX'));
  await fc.assert(
    fc.property(concatArbitrary(wideOperation, 30), paneSize, (output, size) => expectSameState(HOME + output, size)),
    PROPERTY_RUNS,
  );
});

test('a repainted pane continues like the screen, also after a full-screen program', async () => {
  const text = concatArbitrary(fc.oneof(narrowText, wideText, fc.constant('\r\n')), 12);
  const region = fc.oneof(fc.constant(''), createPairArbitrary('r'), fc.constant('\x1b[2;4r\x1b[?6h'));
  const property = fc.property(
    text,
    fc.boolean(),
    region,
    text,
    text,
    paneSize,
    (a, isAlternate, setUp, b, c, size) => {
      const earlier = `${HOME}${a}${isAlternate ? '\x1b[?1049h' : ''}${setUp}\x1b[32m${b}`;
      const later = `${c}${isAlternate ? '\x1b[?6l\x1b[?1049l!' : ''}`;
      const pane = new ReferenceTerminal(size).write(createTranscript(Buffer.from(earlier), size).serializeScreen());
      const reference = new ReferenceTerminal(size).write(earlier + later);
      expect(pane.write(later).getState()).toEqual(reference.getState());
      expect(createTranscript(Buffer.from(earlier + later), size).getScreenText()).toBe(reference.getText());
    },
  );
  await fc.assert(property, PROPERTY_RUNS);
});

test.each([
  ['the saved cursor', 'a\r\nstatus: \x1b[31m\x1b7\x1b[m\r\nb', '\x1b8done'],
  ['the saved cursor of the alternate screen', 'a\x1b[?1049h\x1b[3;5H\x1b7\x1b[Hb', '\x1b8c\x1b[?1049ld'],
  ['a cursor that is restored outside the region in origin mode', '\x1b7\x1b[3;4r\x1b[?6h\x1b8', 'a'],
  ['the tab stops', '\x1b[3g\x1b[5G\x1bH\x1b[12G\x1bH\r', 'a\tb\tc'],
])('a repaint preserves %s', (_, earlier, later) => {
  const size = { cols: 20, rows: 5 };
  const transcript = createTranscript(Buffer.from(earlier), size);
  const pane = new ReferenceTerminal(size).write(transcript.serializeScreen() + later);
  expect(pane.getState()).toEqual(new ReferenceTerminal(size).write(earlier + later).getState());
  transcript.write(Buffer.from(later));
  expect(transcript.getScreenText()).toBe(pane.getText());
});

describe('resize', () => {
  test('a full screen looks as if it had been printed at the new size', async () => {
    const lines = concatArbitrary(fc.oneof(narrowText, wideText, style, fc.constant('\x1b[m\r\n')), 30);
    const property = fc.property(lines, fc.array(paneSize, { minLength: 2, maxLength: 4 }), (text, sizes) => {
      const output = `${HOME}${'\r\n'.repeat(8)}${text.replace(/\x1b\[(42|104|48;2;1;2;3)m/g, '')}\x1b[m\r\n$ `;
      const transcript = createTranscript(Buffer.from(output), sizes[0]);
      for (const { cols, rows } of sizes) transcript.resize(cols, rows);
      const pane = new ReferenceTerminal(sizes.at(-1)).write(transcript.serializeScreen());
      expect(pane.getState()).toEqual(new ReferenceTerminal(sizes.at(-1)).write(output).getState());
    });
    await fc.assert(property, PROPERTY_RUNS);
  });

  test.each([
    ['a cleared screen stays clear', `${formatNumberLines(1, 9)}\x1b[H\x1b[2Jtop\n`, 'top\nnext'],
    ['the cursor stays in its line', 'abcdefghijkl\x1b[A\x1b[9G', 'abcdefghnext'],
    ['the alternate screen is not wrapped again', '\x1b[?1049habcdefghijkl\n', 'abcdefghij\nkl\nnext'],
  ])('%s', (_, output, expected) => {
    const transcript = createTranscript(output, { cols: 10, rows: 4 });
    transcript.resize(20, 8);
    transcript.write(Buffer.from('next'));
    expect(transcript.getScreenText()).toBe(expected);
  });

  test('a full-screen program returns to the end of the wrapped text', () => {
    const transcript = createTranscript('abcdefghijkl\n\x1b[?1049hmenu', { cols: 20, rows: 8 });
    transcript.resize(10, 8);
    transcript.write(Buffer.from('\x1b[?1049l$'));
    expect(transcript.getScreenText()).toBe('abcdefghij\nkl\n$');
  });
});

test('state queries get the replies of xterm.js', async () => {
  const modeQueries = ['4', '20', '?1', '?7', '?25', '?1002', '?1049', '?2004', '?2026', '?9999'].map(
    (name) => `\x1b[${name}$p`,
  );
  const settingQueries = ['r', 'm', ' q', '"p', 'x'].map((name) => `\x1bP$q${name}\x1b\\`);
  const queries = ['\x1b[D\x1b[6n\x1b[?6n', ...modeQueries, ...settingQueries].join('');
  const property = fc.property(operations, paneSize, (output, size) => {
    const replies = [];
    createTranscript(Buffer.from(output + queries), { ...size, onReply: (reply) => replies.push(reply) });
    expect(replies).toEqual(new ReferenceTerminal(size).write(output + queries).replies);
  });
  await fc.assert(property, PROPERTY_RUNS);
});

test('a pane that opens late receives short plain output unchanged, beyond the history', () => {
  const output = `\x1b[31m${formatNumberLines(1, 1000)}`;
  expect(createTranscript(output).serializeScreen()).toContain(output.replaceAll('\n', '\r\n'));
});
