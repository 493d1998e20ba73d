import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Most of a test's time is spent waiting, so several workers share each core. */
const WORKERS_PER_CORE = 3;
/** Each worker may hold an OpenCode of up to 700 MB. */
const MAX_WORKERS = 12;
/** These change `process.platform` before their imports, so each needs a worker of its own. */
const ISOLATED_FILES = ['tests/platforms/macos.test.ts'];
const OPENCODE_2_ENV = { TESTED_OPENCODE_MAJOR: '2' };

/** Starts the long files first, so that the short unit tests fill the cores at the end of the run. */
class LongFilesFirstSequencer extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const getRank = ({ moduleId }: TestSpecification): number => {
      const relativePath = moduleId.slice(this.ctx.config.root.length);
      if (!relativePath.startsWith('/tests/')) return 2;
      return relativePath.includes('/opencode') ? 0 : 1;
    };
    return (await super.sort(files)).sort((a, b) => getRank(a) - getRank(b));
  }
}

export default defineConfig({
  test: {
    // Zellij and OpenCode start slowly on saturated cores. These timeouts only catch hangs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    maxWorkers: Math.min(availableParallelism() * WORKERS_PER_CORE, MAX_WORKERS),
    // A new worker for each file would cost more CPU time than most files' tests.
    isolate: false,
    unstubEnvs: true,
    unstubGlobals: true,
    restoreMocks: true,
    sequence: { sequencer: LongFilesFirstSequencer },
    globalSetup: 'tests/support/global-setup.ts',
    setupFiles: 'tests/support/file-setup.ts',
    projects: [
      {
        extends: true,
        test: {
          name: 'main',
          include: [
            '{agent-tools,bridge,cli,common,inspector,mcp-server,opencode-api,opencode-plugin,scripts,surface,tests}/**/*.test.ts',
          ],
          exclude: ['tests/**/opencode-2/**', 'tests/slow/**', ...ISOLATED_FILES],
        },
      },
      { extends: true, test: { name: 'main-isolated', include: ISOLATED_FILES, isolate: true } },
      {
        extends: true,
        test: {
          // Files in a directory named `opencode` run in `main` too, on OpenCode 1.
          name: 'opencode-2',
          include: ['tests/**/{opencode,opencode-2}/**/*.test.ts'],
          exclude: ['tests/slow/**'],
          env: OPENCODE_2_ENV,
        },
      },
      {
        extends: true,
        test: {
          name: 'slow',
          // An `exclude` here would override the --exclude of `.ci/run`.
          include: ['tests/slow/**/*.test.ts', '!**/{opencode-2,soak}/**'],
          globalSetup: 'tests/support/slow-setup.ts',
        },
      },
      // `npm run soak` does not need the MCP clients that `slow` installs.
      { extends: true, test: { name: 'slow-soak', include: ['tests/slow/soak/*.test.ts'] } },
      {
        extends: true,
        test: {
          name: 'slow-opencode-2',
          include: ['tests/slow/**/{opencode,opencode-2}/*.test.ts'],
          env: OPENCODE_2_ENV,
        },
      },
    ],
  },
});
