import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { concatArbitrary, FUZZ_RUNS } from '../../tests/support/fuzz.ts';
import { LineAligner } from './line-aligner.ts';

function createAligner() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const chunks: string[] = [];
  const aligner = new LineAligner((chunk) => chunks.push(chunk.toString()));
  function write(text: string, isMoreExpected = true) {
    const chunk = Buffer.from(text);
    aligner.write(chunk, isMoreExpected);
    // The reader reuses its buffer.
    chunk.fill('?');
  }
  return { aligner, chunks, write };
}

test('the end of a read waits for the rest of its line, or for the timeout', () => {
  const { chunks, write } = createAligner();
  write('$ ', false);
  for (const text of ['a\r\nb', 'c', 'd\r', '\n10%\r20%']) write(text);
  expect(chunks).toEqual(['$ ', 'a\r\n', 'bcd\r\n10%\r']);
  for (let count = 0; count < 3; count++) {
    write('.');
    vi.advanceTimersByTime(1);
  }
  expect(chunks.at(-1)).toBe('20%...');
});

test('output without line ends is withheld neither beyond the limit nor if it has an escape sequence', () => {
  const { chunks, write } = createAligner();
  write('\x1b[Ha');
  for (let count = 0; count < 25; count++) write('x'.repeat(4096));
  expect(chunks.map(({ length }) => length)).toEqual([4, 25 * 4096]);
});

test('every byte is delivered once and in order', async () => {
  const { aligner, chunks, write } = createAligner();
  const text = concatArbitrary(fc.constantFrom('a', 'word', '\r', '\n', '\x1b[m', 'x'.repeat(9000)), 5);
  const property = fc.property(fc.array(fc.tuple(text, fc.boolean(), fc.nat(4))), (reads) => {
    for (const [read, isMoreExpected, pauseMs] of reads) {
      write(read, isMoreExpected);
      vi.advanceTimersByTime(pauseMs);
    }
    aligner.flush();
    expect(chunks.splice(0).join('')).toBe(reads.map(([read]) => read).join(''));
  });
  await fc.assert(property, FUZZ_RUNS);
});
