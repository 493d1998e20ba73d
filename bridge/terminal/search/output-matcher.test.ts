import { describe, expect, test } from 'vitest';
import { ReadTracker } from '../transcript/read-tracker.ts';
import { writeOutput, formatNumberLines, createTranscript } from '../transcript/test-support.ts';
import { OutputMatcher, hasOutputAfterEcho } from './output-matcher.ts';
import { Pattern } from './pattern.ts';
import { WriteLog } from './write-log.ts';

function createMatcher(earlierOutput, written, grep, delivery) {
  const transcript = createTranscript(earlierOutput);
  const except = ReadTracker.createAtEnd(transcript);
  const writeLog = new WriteLog(transcript);
  writeLog.recordWrite(except.position, written, false).delivery = delivery;
  const matcher = new OutputMatcher(transcript, new Pattern(grep, false), {
    except,
    written,
    inputArbiter: { writeLog },
  });
  const writeAndMatch = (output) => {
    writeOutput(transcript, output);
    return matcher.findNewMatch().then((match) => match?.text);
  };
  return { transcript, except, matcher, writeAndMatch };
}

test('searches unfinished and redrawn lines, from fromLine on', async () => {
  const transcript = createTranscript('ready\nwait');
  const matcher = new OutputMatcher(transcript, new Pattern('ready', false), { fromLine: 2 });
  expect(await matcher.findNewMatch()).toBeUndefined();
  writeOutput(transcript, '\rready now');
  expect((await matcher.findNewMatch()).text).toBe('ready now');
});

test('searches only the changed rows of a full screen', async () => {
  const { writeAndMatch } = createMatcher('\x1b[?1049h\x1b[Hitem 1', 'j', 'item');
  expect(await writeAndMatch('')).toBeUndefined();
  expect(await writeAndMatch('\nitem 2')).toBe('item 2');
});

describe('echo', () => {
  test.each([
    ['cat', '', 'hello\n', 'hel', 'hello\n', 'hello\n', 'hello'],
    ['cat with two lines', '', 'a1\na2\n', 'a', 'a1\na2\n', 'a1\n', 'a1'],
    ['a question', 'Name: ', 'Ann\n', 'Ann|Name', 'Ann\n', 'hi Ann\n', 'hi Ann'],
    ['a new prompt', '>>> ', '1+1\n', '>>> $', '1+1\n2\n', '>>> ', '>>> '],
    ['the last of several prompts', '>>> ', 'a=1\na\n', '>>> $', 'a=1\n>>> a\n1\n', '>>> ', '>>> '],
    ['a control character', 'busy', '\x03', 'C|busy', '^C', 'Cancelled', 'Cancelled'],
    ['a double echo', '', 'echo ok\n', 'ok|\\$ $', 'echo ok\nbanner\n$ echo ok\n', 'ok\n', 'ok'],
    ['a late echo', '$ ', 'seq 500\necho ok\n', 'ok', `seq 500\n${formatNumberLines(1, 500)}$ echo ok\n`, 'ok\n', 'ok'],
    ['a recalled command', '$ ', '\x1b[A\r', 'ok', 'echo ok\n', 'ok\n', 'ok'],
    ['a redrawn prompt', '> ', 'f()\n', 'f', 'f\r\x1b[J> f()\n', 'fine\n', 'fine'],
    ["Node's continuation prompt", '> ', '{\n\n}\nok()\n', 'ok', '{\n| \n| }\n> ok()\n', 'ok\n', 'ok'],
    ['a repeated line', '> ', 'ok1\nok2\nok1\n', 'ok', 'ok1\n> ok1\n> ok2\n> ok1\n', 'ok\n', 'ok'],
    ['output that quotes a later line', '> ', 'doc\nok1\nok2\n', 'ok1|ok$', 'doc\n> ok2\n> ok1\n> ok2\n', 'ok\n', 'ok'],
    ['a wide character that wraps', '> ', 'ok 日本語\n', 'ok', 'ok 日 本語\n', 'ok\n', 'ok'],
    ['a table cell as the reply', '', 'ok\n', 'ok', 'ok\n', '| ok   | 1 |\n', '| ok   | 1 |'],
    ['lines after one without an echo', '> ', 'a\nhidden\nok()\n', 'ok', 'a\nPIN\n> ok()\n', 'ok\n', 'ok'],
  ])('%s, byte by byte', async (_, earlierOutput, written, grep, echo, reply, match) => {
    const { writeAndMatch } = createMatcher(earlierOutput, written, grep);
    for (const character of echo) expect(await writeAndMatch(character), JSON.stringify(character)).toBeUndefined();
    expect(await writeAndMatch(reply)).toBe(match);
  });

  test('a reply before a line without an echo matches', async () => {
    const { writeAndMatch } = createMatcher('> ', 'a\nhidden\nb()\n', 'ok');
    expect(await writeAndMatch('a\nok\nPIN\n> b()\n')).toBe('ok');
  });

  test('a reply that repeats a paste matches, if a later write has submitted it', async () => {
    const transcript = createTranscript('\x1b[?2004h> ');
    const writeLog = new WriteLog(transcript);
    writeLog.recordWrite(ReadTracker.createAtEnd(transcript).position, 'one\rtwo', false);
    writeOutput(transcript, 'one\n  two');
    const except = ReadTracker.createAtEnd(transcript);
    writeLog.recordWrite(except.position, '\r', false);
    const options = { except, written: '\r', inputArbiter: { writeLog } };
    const matcher = new OutputMatcher(transcript, new Pattern('sent', false), options);
    writeOutput(transcript, '\nsent two\n> ');
    expect((await matcher.findNewMatch())?.text).toBe('sent two');
  });

  test('a later probe ignores the echo that follows a long reply to an earlier line of the write', async () => {
    const transcript = createTranscript('(db) ');
    const writeLog = new WriteLog(transcript);
    const write = writeLog.recordWrite(ReadTracker.createAtEnd(transcript).position, 'dump\rprint ok\r', false);
    writeOutput(transcript, `dump\n${formatNumberLines(1, 500)}(db) `);
    Object.assign(write, { delivery: 'byLine', sentUntilLine: transcript.cursorLine });
    writeOutput(transcript, 'print ok\n');
    const matcher = new OutputMatcher(transcript, new Pattern('ok', false), { inputArbiter: { writeLog } });
    expect(await matcher.findNewMatch()).toBeUndefined();
    writeOutput(transcript, 'ok\n');
    expect(await matcher.findNewMatch()).toEqual({ text: 'ok', line: 503 });
  });

  test.each([
    ['a prompt', '$ true o', 'k\n'],
    ['a prompt and a right prompt', '\x1b[?2004h% true o     [~]', '\r% true ok [~]\x1b[?2004l\n'],
    ['a transient prompt', '\x1b[?2004htop\nme➜ true ok', '\x1b[?2004l\x1b[A\r\x1b[J➜ true ok\n'],
  ])('of type-ahead, after a long reply and a line without an echo, with %s', async (_, partialEcho, echo) => {
    const { writeAndMatch } = createMatcher('', 'hidden\ntrue ok\n', 'true');
    expect(await writeAndMatch(formatNumberLines(1, 500))).toBeUndefined();
    expect(await writeAndMatch(partialEcho)).toBeUndefined();
    expect(await writeAndMatch(echo)).toBeUndefined();
    expect(await writeAndMatch('it is true\n')).toBe('it is true');
  });

  test('of type-ahead, in the indented lines of one command', async () => {
    const { writeAndMatch } = createMatcher('', 'say "1\nok 2\nok 3"\n', 'ok');
    expect(await writeAndMatch(`say "1\nok 2\nok 3"\n${formatNumberLines(1, 500)}`)).toBeUndefined();
    expect(await writeAndMatch('$ say "1\n  ok 2\n  ok 3"\n')).toBeUndefined();
    expect(await writeAndMatch('1\nok 2\n')).toBe('ok 2');
  });

  test('a reply after a prompt’s character matches once the editor has drawn the written line', async () => {
    const { writeAndMatch } = createMatcher('$ ', 'for p in a; do make $p\ndone\n', 'Building.*done');
    await writeAndMatch(`for p in a; do make $p\n> done\n${formatNumberLines(1, 500)}`);
    expect(await writeAndMatch('Building a... done\n')).toBe('Building a... done');
  });

  describe('of a paste that is taller than the pane', () => {
    const PROMPT = '\x1b[?2004hready% ';
    const PASTE = 'echo ok 1\necho ok 2 and so on\necho ok 3\necho ok 4';
    const DRAWING = '\r\x1b[J>....ok 2 and s\necho ok 3\necho ok 4';

    test('is excluded while a transient prompt draws it again', async () => {
      const { writeAndMatch } = createMatcher(PROMPT, `${PASTE}\n`, 'ok');
      expect(await writeAndMatch(`${DRAWING}\x1b[?2004l`)).toBeUndefined();
      for (const character of `\x1b[2A${DRAWING}\n`) expect(await writeAndMatch(character)).toBeUndefined();
      expect(await writeAndMatch('ok 1\n')).toBe('ok 1');
    });

    test('is excluded while fish 4 draws it, which starts with an exit of the editor', async () => {
      const lines = Array.from({ length: 60 }, (_, index) => `echo ok ${index}.`);
      const { writeAndMatch } = createMatcher(PROMPT, `${lines.join('\n')}\n`, 'ok', 'shellCommand');
      const scrolled = `\r${lines.slice(-24).join('\x1b[K\n')}`;
      const chunks = [
        '\x1b[?2004l\x1b[?2004h',
        scrolled,
        '\x1b[?2004l\x1b[23A\r',
        ...lines.map((line) => `${line}\x1b[K\n`),
      ];
      for (const chunk of chunks) expect(await writeAndMatch(chunk), chunk).toBeUndefined();
      expect(await writeAndMatch('ok 0.\n')).toBe('ok 0.');
    });

    test("is excluded until a shell's editor exits, however it is drawn", async () => {
      const { writeAndMatch } = createMatcher(PROMPT, `${PASTE}\n`, 'ok', 'shellCommand');
      expect(await writeAndMatch('echo ok 1\necho ok 2 and so on\recho ok 3')).toBeUndefined();
    });

    test.each([
      ['starts in the middle of a line', DRAWING.replace('\necho ok 4', '')],
      ['overwrites itself', 'echo ok 1\necho ok 2 and so on\recho ok 4'],
    ])('is excluded before its Enter if it %s', async (_, drawing) => {
      expect(await createMatcher(PROMPT, PASTE, 'ok').writeAndMatch(drawing)).toBeUndefined();
    });
  });

  test('a reply that could be a second echo matches in canonical mode, or after the exit', async () => {
    for (const resolveAmbiguity of [
      ({ matcher }) => matcher.setCanonicalMode(true),
      ({ transcript }) => transcript.finish(),
    ]) {
      const fixture = createMatcher('', 'Ann\n', 'Ann');
      expect(await fixture.writeAndMatch('Ann\nhi Ann\n')).toBeUndefined();
      resolveAmbiguity(fixture);
      expect(await fixture.writeAndMatch('')).toBe('hi Ann');
    }
  });

  test('with echo off the first copy is the reply', async () => {
    const { matcher, writeAndMatch } = createMatcher('', 'hello\n', 'hello');
    expect(await writeAndMatch('hello\n')).toBeUndefined();
    matcher.setCanonicalMode(false);
    expect(await writeAndMatch('')).toBe('hello');
  });

  test("a shell's echo is still excluded while its command has the tty in canonical mode", async () => {
    const { matcher, writeAndMatch } = createMatcher('', 'sleep 9; echo ok\n', 'ok');
    await writeAndMatch('sleep 9; echo ok\n$ sleep 9; echo ok\n');
    matcher.setCanonicalMode(true);
    expect(await writeAndMatch('')).toBeUndefined();
  });

  test('a one-character write is not stripped from the start of its reply', async () => {
    expect(await createMatcher('', 'r', 'restart').writeAndMatch('restarting\n')).toBe('restarting');
  });

  test('hasOutputAfterEcho is false until output follows the echo', () => {
    const { transcript, except } = createMatcher('>>> ', '1+1\n', '');
    const steps = ['', '1+', '1\n', '2'].map((output) => {
      writeOutput(transcript, output);
      return hasOutputAfterEcho(transcript, except, '1+1\n');
    });
    expect(steps).toEqual([false, false, false, true]);
  });
});

test.each(['$', '➜', '▶', '✗', '\ue0b0'])(
  'the second echo of type-ahead between the prompt %s and a right prompt does not match',
  async (symbol) => {
    const { writeAndMatch } = createMatcher('started', 'echo FINISHED $n\r', 'FINISHED');
    expect(await writeAndMatch('echo FINISHED $n\n1\n2\n')).toBeUndefined();
    expect(await writeAndMatch(`${symbol} echo FINISHED $n      [22:50:11]\n`)).toBeUndefined();
    expect(await writeAndMatch('FINISHED 42\n')).toBe('FINISHED 42');
  },
);
