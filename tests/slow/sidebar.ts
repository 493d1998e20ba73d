// The sidebar in a real TUI in Zellij. Both majors run this test.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PLUGIN_SPEC } from '../../scripts/checkout.ts';
import { createSpawnStep, startZellijWithOpenCodeCommand } from '../support/opencode-service.ts';
import { findFreePort } from '../support/ports.ts';
import { signalBridge } from '../support/processes.ts';

export function registerSidebarTest(): void {
  test('the sidebar lists terminals and services live, and a click focuses the pane', async () => {
    // OpenCode hides its sidebar in a pane of up to 120 columns.
    const { sandbox, user, openTui, focusPaneByClick } = await startZellijWithOpenCodeCommand({ cols: 260 });
    const tuiConfig = path.join(sandbox.ensureDirectory('config/opencode'), 'tui.jsonc');
    fs.writeFileSync(tuiConfig, JSON.stringify({ plugin: [PLUGIN_SPEC] }));
    const port = await findFreePort();
    const listen = `require('net').createServer().listen(${port}, '127.0.0.1', () => console.log('up'))`;
    const [firstStep, spawnResult] = [Promise.withResolvers(), Promise.withResolvers()];
    openTui([
      () => firstStep.promise,
      createSpawnStep('build', 'echo "a &amp; <b>c"; exit 3', { name: 'build', probe: { type: 'exit' } }),
      { tool: 'zellij_pty_read', args: { id: 'build', cleanupExitedPaneOnRead: true } },
      createSpawnStep('reader', 'echo up; read line; echo "got $line"; sleep 601'),
      ([, , , result]) => (spawnResult.resolve(result), { text: 'All started.' }),
    ]);
    await user.waitForText(/Context|Getting started/);
    expect(user.getScreen()).not.toMatch(/Terminals|Services/);
    firstStep.resolve(createSpawnStep('web', `node -e "${listen}"`, { name: 'web', persist: true }));
    await user.waitForText('All started.');
    await user.waitForText(new RegExp(`Services[^]*• web +running :${port}`));
    // The entry of `reader` moves that of `build` down, so the click must wait for it.
    await user.waitForText(/• reader .*\n.* up[^]*• build +exit 3.*\n.*a &amp; <b>c/);

    await user.click('• build');
    await user.waitForText('build has no pane');
    await focusPaneByClick('• reader', JSON.parse(await spawnResult.promise).session.paneId);
    user.type('xyz\r');
    await user.waitForText(/• reader +running.*\n.* got xyz/);

    signalBridge(sandbox, 'SIGKILL');
    await expect.poll(user.getScreen).not.toMatch(/• reader|Services/);
  });
}
