// npm test [-- vitest arguments]. With --zellij-latest as the first argument, it uses the newest Zellij release.
import { installLatestZellij, resolveZellijForTests } from './find-zellij.ts';
import { ensureOpenCodeBinary } from './opencode-binary.ts';
import { runInForeground, runMain } from './run-process.ts';
import { requireTestPrograms, createTestEnvironment } from './test-environment.ts';

await runMain(() => {
  const args = process.argv.slice(2);
  const useLatestZellij = args[0] === '--zellij-latest';
  requireTestPrograms(process.env);
  const env = createTestEnvironment(useLatestZellij ? installLatestZellij : resolveZellijForTests);
  // Otherwise each worker would download them, within a test's timeout.
  ensureOpenCodeBinary(1);
  ensureOpenCodeBinary(2);
  const reporters = ['--reporter=default', '--reporter=./scripts/totals-reporter.ts'];
  return runInForeground('vitest', ['run', ...reporters, ...args.slice(useLatestZellij ? 1 : 0)], { env });
});
