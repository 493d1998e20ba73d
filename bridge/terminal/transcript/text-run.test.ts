import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { FUZZ_RUNS } from '../../../tests/support/fuzz.ts';
import { createTranscript, getAllLines } from './test-support.ts';

test('any bytes are decoded as Buffer decodes them, without C1 controls', async () => {
  const boundaryByte = fc.constantFrom(0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xed, 0xf0, 0xf4);
  const byte = fc.oneof({ weight: 3, arbitrary: boundaryByte }, fc.integer({ min: 0x80, max: 0xff }));
  const property = fc.property(fc.array(byte, { maxLength: 2000, size: 'max' }), (values) => {
    const bytes = Buffer.from([0x41, ...values, 0x41]);
    expect(getAllLines(createTranscript(bytes))).toEqual([bytes.toString().replace(/[\x80-\x9f]/g, '')]);
  });
  await fc.assert(property, FUZZ_RUNS);
});

test('marks survive any number of overwrites, and a cell holds a bounded number', () => {
  const frames = Array.from({ length: 500 }, (_, n) => `\x1b[4G${n % 10}\u0301\u0302`).join('');
  expect(getAllLines(createTranscript(`a\u0300bc${frames}\x1b[2G\u0303`))).toEqual(['a\u0300\u0303bc9\u0301\u0302']);
  const line = `a${'\u0301'.repeat(20_000)}`;
  expect(getAllLines(createTranscript(line))).toEqual([line]);
});
