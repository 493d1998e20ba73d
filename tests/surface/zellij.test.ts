// The Zellij-specific behavior of the surface library.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../../scripts/checkout.ts';
import { startLibraryProcess, startScript, PACKAGE_NAME } from '../support/library.ts';
import { findCommands, findProcesses } from '../support/processes.ts';
import { PROMPT } from '../support/sandbox.ts';
import { createZellijFixture, startToolsInZellij, startZellij } from '../support/zellij.ts';

const WIDE_TERMINAL = { cols: 200, rows: 50 };
const createLabelCommand = (text: string) => ({ command: `echo "<"${text}">"; exec cat` });

test('the caller’s tab and session are renamed while the user is on another tab', async () => {
  const host = await startZellij();
  const mux = startLibraryProcess(host);
  await host.openTab(['--name', 'notes']);
  const surface = await mux.createSurface('work', createLabelCommand('work'));
  await host.waitForFocus('terminal_1');
  for (const name of [`-t it's "so";`, '#{x} Enter 世界']) {
    await mux.renameSurface(surface, name);
    await host.waitForTabNames(name, 'notes');
  }
  expect(await mux.renameCurrentTab('a\n\x1b[31mb')).toEqual({
    backend: 'zellij',
    operation: 'tab',
    status: 'renamed',
    target: 'terminal',
  });
  await host.waitForTabNames('a  [31mb', 'notes');
  const child = startLibraryProcess(host, {
    env: { PI_TERMINAL_RENAME_CONTEXT: JSON.stringify(await mux.createSurfaceRenameContext(surface)) },
  });
  expect(await child.renameWorkspace('x')).toMatchObject({
    status: 'failed',
    error: 'A child may not rename its workspace.',
  });

  expect(await mux.renameWorkspace('../x')).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('cannot be'),
  });
  expect(await mux.renameWorkspace('-new name')).toMatchObject({ status: 'renamed', target: 'session' });
  await host.user.waitForText('(-new name)');
  // ZELLIJ_SESSION_NAME of a new process still has the old name.
  const later = startLibraryProcess(host);
  await later.waitForOutput(await later.createSurface('more', createLabelCommand('more')), /<more>/);
  expect([await later.getLastSplitSource(), await later.readScreen(surface)]).toEqual([surface, '<work>\n']);
});

test('a handle is never reused, and a script in a surface has a separate grid', async () => {
  const host = await startZellij(WIDE_TERMINAL);
  const mux = startLibraryProcess(host);
  const handles = [];
  for (let n = 0; n < 3; n++) await mux.closeSurface(handles[handles.push(await mux.createSurface('short-lived')) - 1]);
  expect(new Set(handles).size).toBe(3);
  const script = `import * as mux from '${PACKAGE_NAME}/mux';
    const inner = mux.createSurface('inner', { command: 'echo deep; cat' });
    console.log(mux.getAgentPaneId(), mux.getLastSplitSource(), inner);`;
  fs.writeFileSync(path.join(host.sandbox.project, 'inner.mjs'), script);
  const outer = await mux.createSurface('outer', { command: 'node inner.mjs' });
  const [, ownPaneId, source, inner] = await mux.waitForOutput(outer, /^(terminal_\d+) (\S+) (\S+)$/);
  expect([ownPaneId, source, await mux.waitForExit(outer)]).toEqual([outer, outer, { exitCode: 0 }]);
  expect(await mux.waitForOutput(inner, /deep/)).toEqual(['deep']);
});

test('a pane floats if its source is too small to split, and a floating pane keeps the focus', async () => {
  const host = await startZellij({ cols: 100, rows: 20 });
  const mux = startLibraryProcess(host);
  let surface = host.firstPaneId;
  for (const text of ['a', 'b', 'c']) {
    surface = await mux.createSurfaceSplit(text, 'down', surface, createLabelCommand(text));
    await mux.waitForOutput(surface, new RegExp(`<${text}>`));
    await host.user.waitForText(`<${text}>`);
  }
  await expect.poll(() => host.runAction('dump-layout')).toMatch(/floating_panes[^]*name="c"/);
  await mux.closeSurface(surface);
  await host.runAction('new-pane', '--floating');
  await expect.poll(host.listFocusedPanes).not.toEqual([host.firstPaneId]);
  const focusedBefore = await host.listFocusedPanes();
  await mux.waitForOutput(await mux.createSurface('d', createLabelCommand('d')), /<d>/);
  await expect.poll(host.listFocusedPanes).toEqual(focusedBefore);
});

test('a surface accepts input with no client attached, and terminates with its pane or with Zellij', async () => {
  const host = await startZellij(WIDE_TERMINAL);
  const mux = startLibraryProcess(host);
  const closed = await mux.createSurface('closed', { command: 'echo "<"closed">"; sleep 601' });
  const kept = await mux.createSurface('kept', { command: 'setsid sleep 602 & sed -u s/^/got-/' });
  await host.focusPaneByClick('<closed>', closed);
  await host.closeFocusedPane();
  expect(await mux.waitForExit(closed)).toEqual({ exitCode: null });
  await expect(mux.readScreen(host.firstPaneId)).rejects.toThrow('only panes that this library opened');
  await host.user.close();
  await mux.sendCommand(kept, 'away');
  await mux.waitForOutput(kept, /got-away/);
  await expect(mux.createSurface('late')).rejects.toThrow('Nobody is attached');
  await mux.waitForScriptExit();
  process.kill(findProcesses(host.sandbox, host.serverPattern)[0].pid, 'SIGKILL');
  await expect.poll(() => findCommands(host.sandbox, /sleep 60\d|pane\.sh|action pipe|bridge\.js/)).toEqual([]);
});

test('surfaces and an agent’s panes are independent within one session', async () => {
  const host = await startToolsInZellij(WIDE_TERMINAL);
  const mux = startLibraryProcess(host);
  const surface = await mux.createSurfaceSplit('shell', 'down');
  const { agent } = host;
  for (const text of ['one', 'two'])
    expect((await agent.spawn({ ...createLabelCommand(text), title: text })).warnings).toBeUndefined();
  await host.user.waitForText('<two>');
  await host.user.waitForText(PROMPT);
  expect((await agent.list()).sessions).toHaveLength(2);
  host.signalAgent('SIGKILL');
  await expect.poll(host.listPaneTitles).toEqual(['shell']);
  expect(await mux.surfaceState(surface)).toBe('present');
});

test('a command starts with the final size of its pane', async () => {
  const host = await startZellij(WIDE_TERMINAL);
  const mux = startLibraryProcess(host);
  for (const direction of ['down', 'right']) {
    const command = `initial=$(stty size); echo "<"${direction}">"; read -r _; echo "$initial/$(stty size)."; exec cat`;
    const surface = await mux.createSurfaceSplit('sized', direction, undefined, { command });
    await host.user.waitForText(`<${direction}>`);
    await mux.sendCommand(surface, '');
    const [, initialSize, finalSize] = await mux.waitForOutput(surface, /^(\d+ \d+)\/(\d+ \d+)\.$/);
    expect(initialSize).toBe(finalSize);
  }
});

test('the first call throws the error of a bridge that cannot start', async () => {
  const { sandbox } = createZellijFixture();
  const distDirectory = sandbox.ensureDirectory('incomplete-dist');
  fs.writeFileSync(path.join(distDirectory, 'package.json'), '{ "type": "module" }');
  for (const name of ['mux.js', 'surface-worker.js', 'bridge.js'])
    fs.copyFileSync(path.join(CHECKOUT, 'dist', name), path.join(distDirectory, name));
  const source = `(await import(${JSON.stringify(path.join(distDirectory, 'mux.js'))})).createSurface('new');`;
  const { exited } = startScript({ sandbox, paneEnv: { ZELLIJ_SESSION_NAME: 'test' } }, source);
  expect((await exited).err).toMatch(/The terminal bridge did not start: [^]*ENOENT.*bridge-main/);
});
