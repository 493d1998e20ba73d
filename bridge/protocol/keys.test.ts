import { expect, test } from 'vitest';
import { encodeKey, isKeyName } from './keys.ts';

test.each([
  ['Enter', '\r'],
  ['ESC', '\x1b'],
  ['Backspace', '\x7f'],
  ['Up', '\x1b[A'],
  ['pagedown', '\x1b[6~'],
  ['F1', '\x1bOP'],
  ['F12', '\x1b[24~'],
  ['Q', 'Q'],
  ['😀', '😀'],
  ['-', '-'],
  ['C-c', '\x03'],
  ['Ctrl+C', '\x03'],
  ['ctrl-Space', '\x00'],
  ['C-\\', '\x1c'],
  ['M--', '\x1b-'],
  ['C-M-a', '\x1b\x01'],
  ['S-a', 'A'],
  ['S-Tab', '\x1b[Z'],
  ['Ctrl+Shift+Left', '\x1b[1;6D'],
  ['M-Delete', '\x1b[3;3~'],
])('encodes %s', (name, bytes) => {
  expect(isKeyName(name)).toBe(true);
  expect(encodeKey(name, false)).toBe(bytes);
});

test.each([
  ['Return', 'Enter'],
  ['<CR>', 'Enter'],
  ['ArrowUp', 'Up'],
  ['down_arrow', 'Down'],
  ['Ctrl+ArrowLeft', 'C-Left'],
  ['^C', 'C-c'],
  ['^[', 'Escape'],
  ['<C-d>', 'C-d'],
  ['ctrl_c', 'C-c'],
  ['Ctrl C', 'C-c'],
  ['Ctrl + C', 'C-c'],
  ['Option+f', 'M-f'],
  ['PgDn', 'PageDown'],
  ['Page Up', 'PageUp'],
  ['Del', 'Delete'],
  ['BSpace', 'Backspace'],
  ['BTab', 'S-Tab'],
])('%s is another name for %s', (alias, name) => {
  expect(encodeKey(alias, false)).toBe(encodeKey(name, false));
});

test.each(['^', '<', '>', '_', ' '])('%j is itself', (character) => {
  expect(encodeKey(character, false)).toBe(character);
});

test('only unmodified cursor keys follow application mode', () => {
  const encoded = ['Up', 'End', 'C-Up', 'PageUp'].map((name) => encodeKey(name, true));
  expect(encoded).toEqual(['\x1bOA', '\x1bOF', '\x1b[1;5A', '\x1b[5~']);
});

test.each(['', 'hello', 'F13', 'C-', 'X-a', '^1', '^up', 'a b', 'arrowx', 'constructor'])('rejects %j', (name) => {
  expect(isKeyName(name)).toBe(false);
  expect(() => encodeKey(name, false)).toThrow('Unknown key');
});
