import { describe, expect, test } from 'vitest';
import { MAX_STORED_BYTES } from './line-store.ts';
import { MAX_LINE_LENGTH } from './line-buffer.ts';
import { splitIntoChunks, getAllLines, writeOutput, formatNumberLines, createTranscript } from './test-support.ts';

const LONG_LINE = 'the quick brown fox jumps over the lazy dog, twice over';
const SIZES = [
  { cols: 26, rows: 3 },
  { cols: 200, rows: 50 },
];

describe.each(SIZES)('final text at $cols x $rows', (size) => {
  test.each([
    ['colours, titles and links', '\x1b]0;t\x07\x1b[1;31ma\x1b[m \x1b]8;;u\x1b\\b\x1b]8;;\x1b\\\n', ['a b']],
    ['a progress line', 'start\n\r\x1b[Kstep 1\r\x1b[Kstep 2\nend\n', ['start', 'step 2', 'end']],
    ['a progress line that wraps', `\r\x1b[K${LONG_LINE} 1\r\x1b[K${LONG_LINE} 2\nend`, [`${LONG_LINE} 2`, 'end']],
    ['a wrapped line overwritten', `${LONG_LINE} 1\r${LONG_LINE} 2\rdone\x1b[K\nend`, ['done', 'end']],
    ['a wrapped line erased at the end', `a\n${LONG_LINE}\r\x1b[K`, ['a']],
    ['a line erased with spaces', 'load 50%\r        \rok\n', ['ok']],
    ['a spinner', 'wait |\b/\b-\b \bdone\n', ['wait done']],
    [
      'a block taller than the pane',
      `a\n${formatNumberLines(1, 6)}\x1b[6A\x1b[J${formatNumberLines(7, 9)}`,
      ['a', '7', '8', '9'],
    ],
    [
      'a block that counts lines',
      `a\n${LONG_LINE}\nx\n\x1b[2A\x1b[2K${LONG_LINE}!\n\x1b[2Ky\n`,
      ['a', `${LONG_LINE}!`, 'y'],
    ],
    ['a saved cursor', `a\n\x1b7${formatNumberLines(1, 5)}\x1b8\x1b[Jb\n`, ['a', 'b']],
    [
      'tabs and spaces',
      `${'x'.repeat(25)}\t\ta \tb  \n${' '.repeat(30)}\n`,
      [`${'x'.repeat(25)}\t\ta \tb  `, ' '.repeat(30)],
    ],
    ['wide characters at the edge', `${'x'.repeat(25)}日本e\u0301👩‍👩‍👧`, [`${'x'.repeat(25)}日本e\u0301👩‍👩‍👧`]],
    ['autowrap disabled', `\x1b[?7l${LONG_LINE}\n\x1b[A\x1b[K${LONG_LINE}!\n\x1b[?7h`, [`${LONG_LINE}!`]],
    ['line drawing', '\x1b(0lqk\x1b(Bq', ['┌─┐q']],
    ['ED 2 and ED 3', 'a\nb\x1b[H\x1b[2J\x1b[3Jc\n', ['a', 'b', 'c']],
    ['a full reset', 'a\n\x1bcb\n', ['a', 'b']],
    ['home and ED 0', `a\n${'\n'.repeat(size.rows - 2)}\x1b[1;1H\x1b[0Jb\n`, ['a', 'b']],
    ['a repaint that starts with an empty line', '\x1b[H\na\n', ['', 'a']],
    ['the alternate screen', 'a\n\x1b[?1049h\x1b[2Jvim\n\x1b[?1049lb\n', ['a', 'b']],
    [
      'frames from home',
      `a\n${[1, 2, 3].map((n) => `\x1b[Hup ${n}\x1b[K\n${formatNumberLines(1, 4)}`).join('')}`,
      ['a', 'up 3', '1', '2', '3', '4'],
    ],
    [
      'a status bar below a scrolling region',
      `\n\x1b7\x1b[0;${size.rows - 1}r\x1b8\x1b[1A${formatNumberLines(1, 60).replaceAll('\n', `\n\x1b7\x1b[${size.rows};0fbar\x1b8`)}\x1b7\x1b[r\x1b8\x1b[J`,
      formatNumberLines(1, 60).trim().split('\n'),
    ],
  ])('%s', (_, output, lines) => {
    const transcript = createTranscript(output, size);
    transcript.finish();
    expect(getAllLines(transcript)).toEqual(lines);
    expect(transcript.lineCount).toBe(lines.length);
  });
});

describe('wrapped lines', () => {
  const narrowSize = { cols: 26, rows: 3 };

  test("readline's forced wrap and edits keep one line", () => {
    const output = `$ ${'a'.repeat(24)} \rbcd\r\x1b[Kxyz\x1b[A\r\x1b[2CZ\n\nout\n`;
    expect(getAllLines(createTranscript(output, narrowSize))).toEqual([`$ Z${'a'.repeat(23)}xyz`, 'out']);
  });

  test.each([26, 12, 100])('a redraw that counts rows survives a resize to %i columns', (cols) => {
    const transcript = createTranscript(`kept\n${LONG_LINE}\n`, narrowSize);
    transcript.resize(cols, 10);
    writeOutput(transcript, `${'\x1b[2K\x1b[1A'.repeat(3)}\x1b[2K\x1b[Gnew\n`);
    expect(getAllLines(transcript)).toEqual(['kept', 'new']);
  });

  test('a bare line feed also moves to column 0', () => {
    expect(getAllLines(createTranscript(Buffer.from('a\x07\nb\nc')))).toEqual(['a', 'b', 'c']);
  });
});

describe('modes', () => {
  test('isFullScreen follows the alternate screen', () => {
    const transcript = createTranscript('a\n\x1b[?1;1049h\x1b[Hmenu');
    expect([transcript.isFullScreen, transcript.applicationCursorKeys, transcript.getScreenText()]).toEqual([
      true,
      true,
      'menu',
    ]);
    writeOutput(transcript, '\x1b[?1;1049l');
    expect([transcript.isFullScreen, transcript.applicationCursorKeys, transcript.getScreenText()]).toEqual([
      false,
      false,
      'a',
    ]);
  });

  test('isFullScreen lasts from the second frame until the screen scrolls', () => {
    const transcript = createTranscript('\x1b[H\x1b[2Jone');
    expect(transcript.isFullScreen).toBe(false);
    writeOutput(transcript, '\x1b[Htwo');
    expect(transcript.isFullScreen).toBe(true);
    writeOutput(transcript, '\x1b[24;1H\n');
    expect(transcript.isFullScreen).toBe(false);
  });
});

describe('queries', () => {
  test.each([
    ['\x1b[c', '\x1b[?1;2c'],
    ['\x1b[>0c', '\x1b[>0;276;0c'],
    ['\x1b[5n', '\x1b[0n'],
    ['\x1b[6n', '\x1b[24;3R'],
    ['\x1b[?2004$p', '\x1b[?2004;2$y'],
    ['\x1b[>q', '\x1bP>|opencode-zellij-bridge\x1b\\'],
    ['\x1b[18t', '\x1b[8;24;80t'],
    ['\x1b]11;?\x07', '\x1b]11;rgb:0000/0000/0000\x07'],
    ['\x1b]4;196;?\x1b\\', '\x1b]4;196;rgb:ffff/0000/0000\x1b\\'],
  ])('%j gets exactly one reply, during the write', (query, reply) => {
    const replies: string[] = [];
    const transcript = createTranscript(`${formatNumberLines(1, 999)}ab${query}cd\n`, {
      onReply: (bytes) => replies.push(bytes),
    });
    expect(replies).toEqual([reply]);
    transcript.finish();
    expect(transcript.getScreenText()).toMatch(/\nabcd$/);
    expect(replies).toEqual([reply]);
  });
});

describe('serializeScreen', () => {
  test.each([
    ['plain lines', '\x1b[31mred\nprompt> '],
    ['an output burst', `\x1b[31m${formatNumberLines(1, 100_000)}end`],
    ['a full-screen program', 'a\n\x1b[?1049h\x1b[?1h\x1b[?25l\x1b[2;9r\x1b[31m\x1b[5;5Hmenu'],
  ])('brings a stale pane to the state of %s, also after finish()', (_, output) => {
    const transcript = createTranscript(output);
    const serialized = transcript.serializeScreen();
    const pane = createTranscript('\x1b[?1049hstale\x1b[3');
    pane.write(Buffer.from(serialized));
    transcript.finish();
    expect(serialized).toContain('31m');
    expect(serialized.length).toBeLessThan(5000);
    expect(pane.getScreenText()).toBe(transcript.getScreenText());
    expect([pane.isFullScreen, pane.applicationCursorKeys]).toEqual([
      transcript.isFullScreen,
      transcript.applicationCursorKeys,
    ]);
    expect(createTranscript(Buffer.from(transcript.serializeScreen())).getScreenText()).toBe(pane.getScreenText());
  });
});

describe('limits', () => {
  test('the oldest lines are dropped, and the others keep their numbers', () => {
    const transcript = createTranscript(`${formatNumberLines(1, 100_000)}last`, { maxLines: 3 });
    expect(getAllLines(transcript)).toEqual(['99999', '100000', 'last']);
    expect([transcript.firstLine, transcript.lineCount]).toEqual([99_999, 100_001]);
  });

  test('long lines are dropped by size', () => {
    const transcript = createTranscript(`${'x'.repeat(1023)}\n`.repeat(20_000));
    expect(getAllLines(transcript)).toHaveLength(MAX_STORED_BYTES / 1024);
  });

  test('a line over MAX_LINE_LENGTH keeps its end', () => {
    const transcript = createTranscript();
    for (const chunk of splitIntoChunks(Buffer.from(`${'x'.repeat(2_000_000)}end\r\nnext`), [4096]))
      transcript.write(chunk);
    const [line, next] = getAllLines(transcript);
    expect(line).toBe(`[${2_000_003 - MAX_LINE_LENGTH} characters dropped]${'x'.repeat(MAX_LINE_LENGTH - 3)}end`);
    expect(next).toBe('next');
  });

  test('a redraw cannot reach back over more than 256 KiB', () => {
    const transcript = createTranscript(`${'x'.repeat(65_535)}\n`.repeat(10));
    expect(transcript.firstMutableLine).toBe(7);
  });

  test('huge counts do not stall', () => {
    const hugeCounts = [...'ILMSTZb'].map((finalByte) => `a\x1b[2000000000${finalByte}`).join('');
    expect(createTranscript(`${hugeCounts}\x1b[24;80H\x1b[1J\x1b[Hok`).getScreenText()).toBe('ok');
  });

  test('malformed UTF-8 is replaced, also at the very end', () => {
    const transcript = createTranscript(Buffer.from('a\xffb\r\ncaf\xe9', 'latin1'));
    transcript.finish();
    expect(getAllLines(transcript)).toEqual(['a\ufffdb', 'caf\ufffd']);
  });
});
