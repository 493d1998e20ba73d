#!/usr/bin/env node
// The `ocz` executable. It runs a bundle of main.ts, for a frequent command with the bytecode of an earlier call.
import { runWithCache } from '../common/bytecode-cache.ts';
import { FULL_BUNDLE, PARTIAL_BUNDLES } from './bundles.ts';

const { HOME, XDG_CACHE_HOME } = process.env;
const cacheHome = XDG_CACHE_HOME || `${HOME}/.cache`;
const command = process.argv[2] ?? '';
const partialBundle = Object.keys(PARTIAL_BUNDLES).find((name) => PARTIAL_BUNDLES[name]!.includes(command));
const bundleFile = `${import.meta.dirname}/${partialBundle ?? FULL_BUNDLE}`;
if (partialBundle && cacheHome.startsWith('/')) {
  // This skips the teardown of the heap. The event loop is empty, so all output has been written.
  process.once('beforeExit', () => process.exit());
  // Each command has its own cache, with only the functions that it runs.
  const writeCache = runWithCache(bundleFile, `${cacheHome}/opencode-zellij/bytecode/${command}`);
  process.once('exit', (exitCode) => {
    if (exitCode === 0) writeCache?.();
  });
} else process.getBuiltinModule('node:module').createRequire(bundleFile)(bundleFile);
