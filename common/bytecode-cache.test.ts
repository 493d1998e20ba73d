import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runWithCache } from './bytecode-cache.ts';

test('a cache file is used only with the bundle and the Node version that wrote it', () => {
  using directory = fs.mkdtempDisposableSync(path.join(tmpdir(), 'bytecode-'));
  const [bundleFile, cacheFile] = ['bundle.cjs', 'cache/bundle'].map((name) => path.join(directory.path, name));
  const runAndCheckCacheHit = () => {
    const writeCache = runWithCache(bundleFile, cacheFile);
    writeCache?.();
    return !writeCache;
  };
  fs.writeFileSync(bundleFile, '1;');
  expect([runAndCheckCacheHit(), runAndCheckCacheHit()]).toEqual([false, true]);
  fs.writeFileSync(bundleFile, '22;');
  expect([runAndCheckCacheHit(), runAndCheckCacheHit()]).toEqual([false, true]);
  const spy = vi.spyOn(process, 'version', 'get').mockReturnValue('v99.0.0');
  onTestFinished(() => spy.mockRestore());
  expect([runAndCheckCacheHit(), runAndCheckCacheHit()]).toEqual([false, true]);
});
