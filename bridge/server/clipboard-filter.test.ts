import xterm from '@xterm/headless';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ClipboardFilter } from './clipboard-filter.ts';

const SEQUENCES = {
  'ending in BEL': '\x1b]52;c;aGk=\x07',
  'ending in ST': '\x1b]52;c;aGk=\x1b\\',
  'ending in CAN': '\x1b]52;c;aGk=\x18',
  'in C1 form': '\u009d52;c;aGk=\u009c',
  'with a leading zero and control characters': '\x1b\x01]05\n2;c;aG\nk=\x07',
  'in a tmux passthrough': '\x1bPtmux;\x1b\x1b]52;c;aGk=\x1b\x1b\\\x1b\\',
};

function filterChunks(chunks: Buffer[], isAllowed: () => boolean): string {
  const filter = new ClipboardFilter(isAllowed);
  return Buffer.concat(chunks.map((chunk) => filter.filter(chunk))).toString();
}

function splitBytes(text: string, size: number): Buffer[] {
  const bytes = Buffer.from(text);
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) => bytes.subarray(n * size, (n + 1) * size));
}

test.for(Object.entries(SEQUENCES))('OSC 52 %s passes only while allowed, at any chunk size', ([, sequence]) => {
  const [before, after] = ['£ 世界\x1b]0;title\x07\x1b]521;x\x07', '\x1b[31mred\x1bPq#0\x1b\\'];
  for (let size = 1; size < 80; size++) {
    const chunks = splitBytes(before + sequence + after, size);
    expect(filterChunks(chunks, () => true)).toBe(before + sequence + after);
    expect(filterChunks(chunks, () => false)).toBe(`${before}\x18${after}`);
  }
});

test('a long OSC 52 passes whole, and is removed if the user leaves before its end', () => {
  const sequence = `\x1b]52;c;${'aGkh'.repeat(100_000)}\x07`;
  const chunks = splitBytes(`${sequence}next`, 4096);
  expect(filterChunks(chunks, () => true)).toBe(`${sequence}next`);
  let callCount = 0;
  expect(filterChunks(chunks, () => ++callCount < 50)).toBe('\x18next');
});

test('an unterminated OSC 52 ends at the next sequence', () => {
  expect(filterChunks([Buffer.from('\x1b]52;c;aGk=\x1b[1mbold')], () => false)).toBe('\x18\x1b[1mbold');
});

test('no mix of fragments sets the clipboard of a real emulator', async () => {
  const terminal = new xterm.Terminal({ allowProposedApi: true });
  let copyCount = 0;
  terminal.parser.registerOscHandler(52, () => ++copyCount > 0);
  const write = (text: string) => new Promise<void>((resolve) => terminal.write(text, resolve));
  await write(SEQUENCES['ending in BEL']);
  const fragments = ['\x1b', ']', '\x1b]', '52;', '5', '2', ';', '0', 'aGk=', '\x07', '\\', '\n', '\u009d', '\u009c'];
  const fragment = fc.constantFrom(...fragments, '\x1bPtmux;', ...Object.values(SEQUENCES));
  const cases = await fc.sample(fc.tuple(fc.array(fragment), fc.integer({ min: 1, max: 9 })), {
    numRuns: 20_000,
    seed: 1,
  });
  await write(cases.map(([parts, size]) => filterChunks(splitBytes(parts.join(''), size), () => false)).join('\x18'));
  expect(copyCount).toBe(1);
});
