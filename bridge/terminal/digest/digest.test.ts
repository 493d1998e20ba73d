import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createExcerpt } from '../transcript/excerpt.ts';
import { ReadTracker } from '../transcript/read-tracker.ts';
import { getTail } from '../transcript/tail.ts';
import { createTranscript, formatNumberLines, writeOutput } from '../transcript/test-support.ts';
import { AnalyzedLog } from './analyzed-log.ts';
import { MAX_DIGEST_BYTES } from './digest.ts';
import { classifyError } from './error-lines.ts';
import { LogLines } from './log-lines.ts';

const readExcerpt = (transcript, options = {}) =>
  createExcerpt(transcript, { maxLines: 200, maxBytes: 16_000, allowsDigest: true, ...options });
const readFixture = (name: string) =>
  fs.readFileSync(new URL(`../../../tests/fixtures/logs/${name}.txt`, import.meta.url), 'utf8');
const formatLines = (count: number, formatLine: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${formatLine(index)}\n`).join('');
/** A distinct word without digits. */
const formatWord = (index: number) => String(index).replace(/\d/g, (digit) => 'bcdghjkmpq'[digit]);

/** Checks that each numbered line is exact, and that the markers account for all other lines. */
function expectConsistent(digest: string, output: string) {
  const lines = output.split('\n').slice(0, -1);
  let previous = 0;
  for (const part of digest.split('\n')) {
    if (/^\[\d+ (?:bytes omitted|similar lines? elsewhere)]$/.test(part)) continue;
    const gap = /^\[(\d+) (?:similar lines?|lines? omitted|lines? dropped)]$/.exec(part);
    previous += Number(gap?.[1] ?? 0);
    if (gap) continue;
    const [, number, text] = /^(\d+):(.*)$/.exec(part);
    expect([previous, previous + 1]).toContain(Number(number));
    expect(lines[number - 1]).toContain(text);
    previous = Number(number);
  }
  expect(previous).toBe(lines.length);
  expect(Buffer.byteLength(JSON.stringify(digest))).toBeLessThanOrEqual(MAX_DIGEST_BYTES);
}

describe.each([
  ['gcc', ["error: 'struct point' has no member named 'height'", 'p->height']],
  ['ld', ["undefined reference to `compute'"]],
  ['cargo', ['error[E0308]: mismatched types', 'src/main.rs:51:29', 'expected `u16`, found `&str`']],
  ['cargotest', ['panicked at src/lib.rs:78:33', 'left: 77', 'right: 0']],
  ['tsc', ["a.ts:61:14 - error TS2322: Type 'string'", "error TS6133: 'unused0'"]],
  ['pytest', ['assert 246 != 246', "KeyError: 'email'"]],
  ['vitest', ['adds tax', 'expected { total: 107 } to deeply equal { total: 108 }']],
  ['npm', ["Cannot find module 'left-padd'"]],
  ['python', ['JSONDecodeError: Expecting property name', 'a.py", line 4']],
  ['node', ["no such file or directory, open 'config.json'"]],
  ['javac', ['A.java:44: error: cannot find symbol', 'variable missing']],
  ['go', ['--- FAIL: TestError/case90']],
])('the log of %s', (name, causes) => {
  test.each([
    ['its digest', 0],
    ['the digest after its lines were dropped', 5000],
  ])('has its cause in %s', async (_, laterLineCount) => {
    const output = readFixture(name) + formatNumberLines(1, laterLineCount);
    const transcript = createTranscript(output, { maxLines: 1000 });
    const { text, notes } = await readExcerpt(transcript);
    expect(notes[0].code).toBe('digest');
    for (const cause of causes) expect(text).toContain(cause);
    expectConsistent(text, output);
    expect(getTail(transcript)).toEqual({ tail: text, isDigest: true });
  });
});

test('an error is found at any offset after long or short lines', () => {
  for (let length = 3950; length < 4050; length++) {
    for (const padding of [`${'.'.repeat(length)}\n`, `${'.\n'.repeat(1950)}${'.'.repeat(length - 3900)}\n`]) {
      const text = `${padding}E   first\n${padding}ERROR ${'.'.repeat(9000)}\nend`;
      const bytes = Buffer.from(`${text}\n`);
      const offsets = Uint32Array.of(0, ...Array.from(`${text}\n`.matchAll(/\n/g), ({ index }) => index + 1));
      expect(new AnalyzedLog(new LogLines([{ firstLine: 1, bytes, offsets }]), 1).errors).toHaveLength(2);
    }
  }
});

test('an unusual line is included although it has no error keyword', async () => {
  expect((await readExcerpt(createTranscript(readFixture('go')))).text).toContain('Sum() = 3, want 4');
});

test.each([
  'Found 0 errors. Watching for file changes.',
  'Tests run: 5, Failures: 0, Errors: 0, Skipped: 0',
  'test result: ok. 3 passed; 0 failed; 0 ignored',
  'cc -Werror -Wno-error=unused -c error.c -o lib/error.o',
  'error.c: In function main:',
  "a.c:1:2: warning: unused variable 'error'",
  '   12 |   throw new TypeError: "x"',
  ' ✓ throws TypeError: x on failure',
  'test parser::error ... ok',
  'test_a.py::test_x[ERROR] PASSED [ 3%]',
  '--- PASS: TestError (0.00s)',
  '   Compiling quick-error v2.0.1',
])('%j is no error', (line) => {
  expect(classifyError(line)).toBeUndefined();
});

test.each([
  'fatal: not a git repository',
  '[ERROR] COMPILATION ERROR :',
  '{"level":"error","msg":"lost"}',
  '  3:7  error  x is never used  no-unused-vars',
  'Exception in thread "main" java.lang.IllegalStateException: closed',
  'not ok 3 - adds',
  '✖ adds tax',
  'E       assert 1 == 2',
  '│ Error: Unsupported argument',
  'ld.lld: error: undefined symbol: compute',
  'worker 0 ERROR lost the connection',
  'panic: runtime error: index out of range',
  'bash: line 1: foo: command not found',
  "error.c:3:1: error: unused variable 'x' [-Werror=unused-variable]",
])('%j is an explicit error, also after it was dropped', async (line) => {
  expect(classifyError(line)).toBe('explicit');
  const transcript = createTranscript(`${formatNumberLines(1, 50)}${line}\n${formatNumberLines(1, 300)}`, {
    maxLines: 9,
  });
  expect((await readExcerpt(transcript)).text).toContain(`\n51:${line}\n`);
});

test.each([
  ['200 short lines', formatNumberLines(1, 200)],
  ['6,000 bytes', formatLines(100, () => 'x'.repeat(59))],
  ['20 long lines', formatLines(20, () => 'x'.repeat(700))],
])('%s are returned whole', async (_, output) => {
  expect(await readExcerpt(createTranscript(output))).toMatchObject({ text: output.trimEnd(), truncated: false });
});

test('a program cannot imitate a marker', async () => {
  const { text } = await readExcerpt(createTranscript(`[5 lines omitted]\n${formatNumberLines(2, 300)}`));
  expect(text).toMatch(/^1:\[5 lines omitted]\n2:2\n\[295 similar lines]\n298:298\n/);
});

test('a repeated error appears once, with a count', async () => {
  const output = formatLines(900, (index) => (index % 30 === 9 ? `12:00:${index} ERROR db is down` : `GET /${index}`));
  const { text } = await readExcerpt(createTranscript(output));
  expect(text.match(/ERROR.*\n.*/g)).toEqual(['ERROR db is down\n[29 similar lines elsewhere]']);
});

test('long lines and many errors stay within the size, and the note counts the omitted errors', async () => {
  const output = formatLines(300, (index) => `error: ${formatWord(index)} ${'"日'.repeat(index)}`);
  const { text, notes } = await readExcerpt(createTranscript(output));
  expectConsistent(text, output);
  expect(notes[0].omittedErrors.count).toBe(300 - new Set(text.match(/^\d+:/gm)).size);
});

test('the error of the latest run has priority over those before the screen was cleared', async () => {
  const oldRun = formatLines(300, (index) => `error: ${formatWord(index)} is missing`);
  const transcript = createTranscript(
    `${oldRun}\x1b[H\x1b[2Jerror: latest\n${formatLines(9, (index) => `FAIL ${formatWord(index)}`)}`,
  );
  expect((await readExcerpt(transcript)).text).toContain('301:error: latest');
});

test('omitted lines stay unread, and are not returned unless requested', async () => {
  const transcript = createTranscript(`${formatNumberLines(1, 99)}error: x\n${formatNumberLines(101, 900)}`);
  const reader = { delivered: new ReadTracker(), reportedLines: new ReadTracker() };
  const readNew = (options = {}) => readExcerpt(transcript, { except: reader.delivered, reader, ...options });
  await readNew();
  expect([1, 50, 100, 500, 900].map((line) => reader.delivered.isRead(line))).toEqual([true, false, true, false, true]);
  writeOutput(transcript, 'next\n');
  expect(await readNew()).toMatchObject({ text: 'next', notes: [{ code: 'unreadBacklog' }] });
  writeOutput(transcript, formatNumberLines(902, 60_000));
  expect((await readNew()).text).toMatch(/^\[9099 lines dropped]\n10001:10001\n/);
});

test('the archive is bounded, and keeps the first and the latest errors with their context', () => {
  const transcript = createTranscript('start\n', { maxLines: 100 });
  for (let index = 0; index < 300; index++)
    writeOutput(transcript, `error: ${formatWord(index)}\n  detail\n${formatNumberLines(1, 200 + index)}`);
  const lines = transcript.getArchivedLines();
  expect(lines.length).toBeLessThan(1200);
  for (const index of [0, 299]) {
    const errorIndex = lines.findIndex(({ text }) => text === `error: ${formatWord(index)}`);
    expect(lines[errorIndex + 1].text).toBe('  detail');
  }
});
