import { expect, test } from 'vitest';
import { isOlderVersion } from './text.ts';

test('isOlderVersion compares each component as a number', () => {
  const versions = ['0.9.0', '0.43.1', '0.43.10', '0.44', '0.44.0', '0.100.0', '3.7', '3.10', '99'];
  for (const [index, version] of versions.entries())
    expect(versions.filter((other) => isOlderVersion(other, version))).toEqual(versions.slice(0, index));
});
