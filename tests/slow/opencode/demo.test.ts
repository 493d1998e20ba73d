// `npm start -- --demo`, in real Zellij and the TUI of the OpenCode on PATH.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../../../scripts/checkout.ts';
import { ensureOpenCodeBinary } from '../../../scripts/opencode-binary.ts';
import { MAJOR } from '../../support/opencode.ts';
import { findCommands } from '../../support/processes.ts';
import { createTerminalFixture } from '../../support/terminal-fixture.ts';

test('the demo runs from Zellij’s permission prompt to its end, and leaves no process or file', async () => {
  const { sandbox, spawnTerminal } = createTerminalFixture({ cols: 160, rows: 45 });
  fs.symlinkSync(ensureOpenCodeBinary(MAJOR), path.join(sandbox.ensureDirectory('bin'), 'opencode'));
  const user = spawnTerminal(
    path.join(CHECKOUT, 'node_modules/.bin/tsx'),
    [path.join(CHECKOUT, 'scripts/start.ts'), '--demo'],
    { ZELLIJ_BIN: process.env.ZELLIJ_BIN },
  );
  await user.waitForText('Allow? (y/n)');
  user.type('y');
  await user.waitForText('Your turn.');
  user.type('\x1bm');
  await user.waitForText(/Agent: .*\n.* build +exit 1 .*\n.*∞ web +\D+\d+\w +\d+ .*\n.*> Node REPL/);
  user.type('k');
  await user.waitForText('> ∞ web');
  user.type('k');
  await user.waitForText(/> build[^]*Enter output/);
  user.type('\r');
  await user.waitForText(/Output of build[^]*error TS2322[^]*q close/);
  user.type('q');
  await user.waitForTextGone('Output of build');
  user.type('thanks');
  await user.waitForText('thanks');
  user.type('\r');
  await user.waitForText(/the\s+whole\s+demo/);
  await expect.poll(() => findCommands(sandbox, /dev-server\.mjs/)).toEqual([]);
  user.type('\x11');
  expect(await user.exited).toBe(0);
  await expect.poll(() => findCommands(sandbox)).toEqual([]);
  expect(fs.readdirSync(sandbox.env.TMPDIR).filter((name) => name.startsWith('ocz-demo'))).toEqual([]);
});
