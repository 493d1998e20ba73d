import { expect, test } from 'vitest';
import { createDataView } from '../transcript/utf8.ts';
import { classifyError } from './error-lines.ts';
import { findKeyword } from './keyword-scanner.ts';

const ERROR_LINES = [
  ['error', 'ERR!', 'FATAL', 'panic: x', 'Exception', 'CRITICAL', 'Traceback (', 'not ok 1', 'Segmentation fault'],
  ['core dumped', 'undefined symbol', 'fail', 'aborted', 'Killed', 'denied', 'refused', 'timed out', 'cannot'],
  ["can't", 'could not', "couldn't", 'unable to', 'not found', 'No such file or directory', 'E   x'],
  ['✗', '✘', '✖', '×', '⨯'].flatMap((mark) => ['', ' ', '\t'].map((indent) => `${indent}${mark} x`)),
].flat();

test('every kind of error line has a keyword, at any alignment', () => {
  for (const line of ERROR_LINES) {
    expect(classifyError(line), line).toBeDefined();
    for (let paddingLength = 0; paddingLength < 12; paddingLength++) {
      const bytes = Buffer.from(`${'.'.repeat(paddingLength)}\n${line}\n....`);
      expect(findKeyword(createDataView(bytes), 0, bytes.length), line).toBeLessThan(bytes.length - 5);
    }
  }
});
