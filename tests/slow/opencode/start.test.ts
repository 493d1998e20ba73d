// `npm start`, in real Zellij and the TUI of the OpenCode on PATH.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../../../scripts/checkout.ts';
import { BASE_PERMISSIONS } from '../../support/agent.ts';
import { prepareOpenCode } from '../../support/opencode.ts';
import { findCommands } from '../../support/processes.ts';
import { onTestFinished } from '../../support/test-context.ts';
import { createZellijFixture } from '../../support/zellij.ts';

test('npm start adds the plugin to the OpenCode on PATH, installs no other, and leaves no process', async () => {
  const { sandbox, spawnTerminal } = createZellijFixture({ cols: 200 });
  const config = { permission: BASE_PERMISSIONS };
  const { model, env, binary } = await prepareOpenCode({ sandbox, config, plugins: [] });
  onTestFinished(model.close);
  const prompt = model.script([{ tool: 'zellij_pty_spawn', args: { command: 'echo "sum $((40 + 2))"; cat' } }]);
  const script = `#!/bin/sh\nexec '${binary}' "$@" --prompt '${prompt}'\n`;
  fs.writeFileSync(path.join(sandbox.ensureDirectory('bin'), 'opencode'), script, { mode: 0o755 });

  const args = [path.join(CHECKOUT, 'scripts/start.ts'), sandbox.project];
  const user = spawnTerminal(path.join(CHECKOUT, 'node_modules/.bin/tsx'), args, env);
  await user.waitForText('│sum 42');
  expect(fs.readdirSync(path.join(sandbox.env.XDG_CACHE_HOME, 'opencode-zellij-bridge'))).toEqual(['links']);
  user.type('\x11');
  expect(await user.exited).toBe(0);
  await expect.poll(() => findCommands(sandbox)).toEqual([]);
});
