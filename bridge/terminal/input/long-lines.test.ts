import { expect, test } from 'vitest';
import { CTRL_D, LongLineSplitter, MAX_LINE_BYTES } from './long-lines.ts';

const FULL_LINE = 'a'.repeat(MAX_LINE_BYTES);

test.each([
  ['lines at the limit', [`b\r${FULL_LINE}\r${FULL_LINE}`], `b\r${FULL_LINE}\r${FULL_LINE}`],
  ['a line over twice the limit', [`b\r${FULL_LINE}${FULL_LINE}c\r`], `b\r${FULL_LINE}|${FULL_LINE}|c\r`],
  ['a line from several writes', [FULL_LINE.slice(1), 'a', 'b'], `${FULL_LINE}|b`],
  ['a line after Ctrl-U', [FULL_LINE, '\x15b'], `${FULL_LINE}\x15b`],
  ['a character across the limit', [`${FULL_LINE.slice(1)}✓`, '✓'], `${FULL_LINE.slice(1)}✓|✓`],
])('splitInput inserts Ctrl-D only where it is needed, for %s', (_, writes, expected) => {
  const splitter = new LongLineSplitter();
  const chunks = writes.flatMap((text) => splitter.splitInput(Buffer.from(text)));
  expect(chunks.join('').replaceAll(CTRL_D, '|')).toBe(expected);
});
