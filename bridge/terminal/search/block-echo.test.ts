import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { FUZZ_RUNS } from '../../../tests/support/fuzz.ts';
import { ReadTracker } from '../transcript/read-tracker.ts';
import { createTranscript, formatNumberLines, writeOutput } from '../transcript/test-support.ts';
import { OutputMatcher } from './output-matcher.ts';
import { Pattern } from './pattern.ts';
import { WriteLog } from './write-log.ts';

const WRITTEN = 'echo ok one\necho ok two\necho ok three\n';

/** The matcher is the write's own, or with `isLater` that of a later wait. */
function startWrite(written, grep, isLater = false) {
  const transcript = createTranscript('');
  const except = ReadTracker.createAtEnd(transcript);
  const writeLog = new WriteLog(transcript);
  const write = writeLog.recordWrite(except.position, written, false);
  writeLog.recordBlocks(write, written);
  const options = { ...(!isLater && { except, written }), inputArbiter: { writeLog } };
  const matcher = new OutputMatcher(transcript, new Pattern(grep, false), options);
  return {
    matcher,
    writeLog,
    endBlocks(output, lastLine) {
      writeOutput(transcript, output);
      writeLog.recordBlocksEnd(write, lastLine);
    },
    async writeAndMatch(output) {
      writeOutput(transcript, output);
      return (await matcher.findNewMatch())?.text;
    },
  };
}

test.each([
  ['a prompt', 'echo ok one\necho ok t$ wo\necho ok three\n'],
  ['several prompts', 'echo ok one\nec$ ho ok t$ w$ o\necho ok three\n'],
  ['lines', 'echo ok one\necho 1\n2\nok two\necho ok three\n'],
  ['lines, in a fragment of two characters', 'echo ok one\necho 1\nok2\n two\necho ok three\n'],
  ['a prompt before the newline', 'echo ok one$ \necho ok two\necho ok three\n'],
  ['many lines between intact echoes', `echo ok one\n${formatNumberLines(1, 500)}echo ok two\necho ok three\n`],
])('an echo that is interrupted by %s does not match, but a reply after it does', async (_, echo) => {
  for (const isLater of [false, true]) {
    for (const chunks of [[echo], echo.split(/(?<=\D)/)]) {
      const { writeAndMatch } = startWrite(WRITTEN, 'ok', isLater);
      for (const chunk of chunks) expect(await writeAndMatch(chunk), JSON.stringify(chunk)).toBeUndefined();
      expect(await writeAndMatch('ok 3\n')).toBe('ok 3');
    }
  }
});

test('a reply between the lines matches once each of them has an intact echo', async () => {
  const { writeAndMatch } = startWrite(WRITTEN, 'ok');
  expect(await writeAndMatch('echo ok one\nok one\necho ok two\n')).toBeUndefined();
  expect(await writeAndMatch('echo ok three\n')).toBe('ok one');
});

test('a reply among fragments is reported as ambiguous, unless the input lacks the pattern’s text', async () => {
  const output = 'echo ok one\necho ok tok 1\nwo\necho ok three\n';
  const { matcher, writeAndMatch } = startWrite(WRITTEN, 'ok');
  expect(await writeAndMatch(output)).toBeUndefined();
  expect(await matcher.findAmbiguousMatch()).toEqual({ text: 'echo ok tok 1', line: 2 });
  expect(await startWrite(WRITTEN, 'ok 1').writeAndMatch(output)).toBe('echo ok tok 1');
});

test('a reply that quotes the lines does not replace a split echo', async () => {
  const quoted = WRITTEN.replaceAll('echo', 'got echo');
  const { writeAndMatch, endBlocks } = startWrite(`${WRITTEN}end\n`, '^echo', true);
  endBlocks(`echo o7\nk one\necho ok two\necho ok three\n${quoted}echo ok two\n`, 'end\n');
  expect(await writeAndMatch('end\n')).toBeUndefined();
});

test('an echo whose end is not found hides no output once all input has been echoed', async () => {
  const { writeAndMatch, writeLog } = startWrite(WRITTEN, 'ok', true);
  expect(await writeAndMatch('echo ok one\necho ok t\n')).toBeUndefined();
  writeLog.recordEchoComplete();
  expect(await writeAndMatch('go\nok 1\n')).toBe('ok 1');
});

test('copies of the lines match, and do not hide a split echo', async () => {
  const output = `echo ok one\necho echo ok one\nok two\necho ok three\necho ok two\necho ok three\n`;
  for (const [grep, expected] of [
    ['^ok', undefined],
    ['three', 'echo ok three'],
  ]) {
    const { writeAndMatch, endBlocks } = startWrite(`${WRITTEN}end\n`, grep);
    endBlocks(output, 'end\n');
    expect(await writeAndMatch('end\n')).toBe(expected);
  }
});

test('however replies split the echo and the kernel drops it, only the reply to the last line matches', async () => {
  const line = fc.constantFrom('ok', 'ok 1', 'say ok', 'say ok twice', '}', '');
  const interruption = fc.record({
    offset: fc.nat(),
    reply: fc.constantFrom('7\n', '7\n8\n', '$ ', ''),
    droppedCount: fc.constantFrom(0, 0, 0, 1, 9),
  });
  const pattern = fc.constantFrom('ok', '^ok', 'ok$', 'o.', String.raw`^\w+ ok`, 'k');
  const parameters = [fc.array(line, { minLength: 2 }), fc.array(interruption), pattern, fc.boolean()] as const;
  await fc.assert(
    fc.asyncProperty(...parameters, async (lines, interruptions, grep, isLater) => {
      const blocks = `${lines.join('\n')}\n`;
      let output = blocks;
      for (const { offset, reply, droppedCount } of interruptions) {
        const index = offset % output.length;
        output = output.slice(0, index) + reply + output.slice(Math.min(index + droppedCount, output.length - 1));
      }
      const { matcher, writeAndMatch, endBlocks } = startWrite(`${blocks}ok ok\n`, grep, isLater);
      matcher.setCanonicalMode(true);
      endBlocks(output, 'ok ok\n');
      expect(await writeAndMatch('ok ok\n')).toBeUndefined();
      expect(await writeAndMatch('ok ok is ok\n')).toBe('ok ok is ok');
    }),
    FUZZ_RUNS,
  );
});
