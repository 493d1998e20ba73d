// The commands of `ocz` beside an agent's terminals, headless and in Zellij.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { WASM_PLUGIN } from '../../scripts/checkout.ts';
import { ensureOpenCodeBinary } from '../../scripts/opencode-binary.ts';
import { createCliRunner, getWasmPath, OCZ } from '../support/ocz.ts';
import { BRIDGE_COMMAND, findCommands } from '../support/processes.ts';
import { prepareZellij, PROMPT } from '../support/sandbox.ts';
import { createTestSandbox, startTools } from '../support/tools.ts';
import { spawnVirtualTerminal } from '../support/virtual-terminal.ts';
import { createZellijFixture, startToolsInZellij } from '../support/zellij.ts';

/** Only the floating manager shows this key hint. */
const FLOATING_MANAGER = 'Esc close';
const EMPTY_WASM_CUSTOM_SECTION = Buffer.from([0, 1, 0]);
const DETACH_HINT = 'Ctrl-] detaches';

test('list, kill and manager do not start a bridge', async () => {
  const sandbox = createTestSandbox();
  const ocz = createCliRunner(sandbox);
  expect(await ocz('list', '--json')).toEqual({ code: 0, out: '[]\n', err: '' });
  expect(await ocz('kill', 'abc')).toMatchObject({ code: 1, err: expect.stringContaining('no terminal abc') });
  expect(await ocz('manager')).toMatchObject({ code: 1, err: expect.stringContaining('not in Zellij') });
  expect(findCommands(sandbox, BRIDGE_COMMAND)).toEqual([]);
});

test('list, read, attach and kill work on an agent’s headless terminal', async () => {
  const agent = await startTools();
  const { env, project: cwd } = agent.sandbox;
  const ocz = createCliRunner(agent.sandbox);
  const controlCharacters = '\x1b[2J\x9b\u202e';
  const id = await agent.spawnUntil(
    `echo up; while read -r line; do eval "$line"; done # ${controlCharacters}`,
    '^up',
    {
      title: `a${controlCharacters}世界`,
      cwd: agent.sandbox.ensureDirectory(`project/b${controlCharacters}\n字`),
    },
  );
  const [{ out: table }, { out: json }] = await Promise.all([ocz('list'), ocz('list', '--json')]);
  expect(table).toMatch(new RegExp(`^${id} .*/b \\[2J 字 +a \\[2J 世界$`, 'm'));
  expect(table.split('\n')[1].replace('字', 'xx').indexOf('a [2J')).toBe(table.indexOf('TITLE'));
  expect(table + json).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
  expect(JSON.parse(json)[0].command).toContain(controlCharacters);

  const user = spawnVirtualTerminal('bash', ['--norc'], { cwd, env: { ...env, PS1: PROMPT }, cols: 90, rows: 20 });
  const attach = async () => {
    user.type('clear\r');
    await user.waitForTextGone(/detaches|code \d/);
    user.type(
      `clear; before=$(stty -g); ${OCZ} attach ${id.slice(5, 11)}; echo "code $? $([ $before = $(stty -g) ] && echo same)"\r`,
    );
    await user.waitForText(DETACH_HINT);
  };
  await attach();
  await user.waitForText(/^up/);
  user.type('stty size\r');
  await user.waitForText('20 90');
  user.type('seq 400000; echo "the $((6 * 7))"\r');
  await user.waitForText('the 42');
  user.type("printf '\\033[?1049hfull%s' screen\r");
  await user.waitForText('fullscreen');
  user.type('\x1d');
  await user.waitForText(/the 42[^]*code 0 same/);

  expect((await ocz('read', id, '--screen')).out).toContain('fullscreen');
  expect((await ocz('read', id, '-n', '3')).out).toMatch(/^400000\nthe 42\nprintf.*\n$/);
  expect((await agent.read({ id, onlyNew: true })).output.text).toContain('the 42');
  await agent.endTurn();

  await attach();
  expect(await ocz('kill', id)).toMatchObject({ code: 0, out: `Killed ${id} (exit 130).\n` });
  await user.waitForText('code 0 same');
  await expect.poll(() => agent.wakeUps).toHaveLength(1);
  expect(agent.wakeUps[0]).toContain('The user killed it');
  expect(JSON.parse((await ocz('list', '--json')).out)).toMatchObject([
    { id, state: 'exited', exitCode: 130, paneId: null, session: agent.sessionId },
  ]);
  expect(await ocz('read', 'nothing')).toMatchObject({ code: 1, err: expect.stringContaining('Unknown') });
});

test('the bridge uses the Node that ran setup instead of the one on PATH, and updates an outdated .wasm', async () => {
  const sandbox = createTestSandbox();
  prepareZellij(sandbox);
  await createCliRunner(sandbox)('setup');
  fs.writeFileSync(getWasmPath(sandbox), 'outdated');
  fs.writeFileSync(path.join(sandbox.ensureDirectory('pinned'), 'node'), '#!/bin/sh\necho v18.1.0 $0\n', {
    mode: 0o755,
  });
  const env = { PATH: `${sandbox.ensureDirectory('pinned')}:${sandbox.env.PATH}` };
  const agent = await startTools({ sandbox, env });
  expect((await agent.runToExit('echo fine')).output.text).toContain('fine');
  expect(fs.readFileSync(getWasmPath(sandbox)).equals(fs.readFileSync(WASM_PLUGIN))).toBe(true);
});

test('in a running Zellij, doctor fails with hints before setup and passes after it, and the key opens the manager', async () => {
  const { sandbox, spawnTerminal } = createZellijFixture({ granted: false, cols: 160, rows: 50 });
  const ocz = createCliRunner(sandbox);
  // The stub prints the real version, because OpenCode may exceed doctor's 10 s timeout on saturated cores.
  const version = (await createCliRunner(sandbox, ensureOpenCodeBinary())('--version')).out.trim();
  fs.writeFileSync(path.join(sandbox.ensureDirectory('bin'), 'opencode'), `#!/bin/sh\necho '${version}'\n`, {
    mode: 0o755,
  });
  const config = path.join(sandbox.env.HOME, '.config/zellij/config.kdl');
  fs.appendFileSync(
    config,
    'default_mode "locked"\nkeybinds clear-defaults=true {\n  locked clear-defaults=true {\n  }\n}\n',
  );
  const user = spawnTerminal('zellij', ['--session', 'test']);
  await user.waitForText(PROMPT);

  const firstReport = await ocz('doctor', '--json');
  const failures = JSON.parse(firstReport.out).filter(({ status }) => status === 'failed');
  expect(firstReport.code).toBe(1);
  expect(failures.map(({ check }) => check).join()).toBe(
    'Node,OpenCode config,OpenCode TUI config,Zellij config,Layouts,Zellij plugin,Permission',
  );
  for (const { remedy } of failures) expect(remedy).toContain('`ocz ');

  await ocz('setup');
  user.type(`${OCZ} doctor; echo "code $?"\r`);
  await user.waitForText('(y/n)');
  user.type('y');
  await user.waitForText(/code \d/);
  expect(user.getScreen()).toMatch(/ok +Pane[^]*ok +Permission[^]*code 0/);

  user.type(`${OCZ} manager\r`);
  await user.waitForText(new RegExp(`Agent terminals[^]*${FLOATING_MANAGER}`));
  user.type('\x1b');
  await user.waitForTextGone(FLOATING_MANAGER);

  // Zellij polls its config file and does not report a reload, so the key is pressed until it works.
  const pressKeyUnlessOpen = () => user.getScreen().includes(FLOATING_MANAGER) || (user.type('\x1bm'), false);
  await expect.poll(pressKeyUnlessOpen, { interval: 1000 }).toBe(true);
});

test.for([
  ['opencode', 0],
  ['opencode-manager', 1],
])('the installed layout %s starts, and binds only the key given to setup', async ([layout, initialManagerCount]) => {
  const { sandbox, spawnTerminal } = createZellijFixture({ granted: false, cols: 160 });
  sandbox.env.XDG_DATA_HOME = sandbox.ensureDirectory('my données');
  const config = path.join(sandbox.env.HOME, '.config/zellij/config.kdl');
  fs.appendFileSync(config, 'keybinds { shared { bind "Alt m" { WriteChars "user binding"; }; }; }\n');
  fs.writeFileSync(path.join(sandbox.ensureDirectory('bin'), 'opencode'), '#!/bin/sh\nexec bash\n', { mode: 0o755 });
  expect(await createCliRunner(sandbox)('setup', '--key', 'Alt u')).toMatchObject({ code: 0, err: '' });
  // Zellij 0.43 shows no prompt for a plugin that starts before its tab exists, which a precompiled one can do.
  // With another hash, the plugin is compiled first, as after a real installation.
  fs.appendFileSync(getWasmPath(sandbox), EMPTY_WASM_CUSTOM_SECTION);

  const user = spawnTerminal('zellij', ['--layout', layout]);
  const countManagers = () => user.getScreen().split('No terminals yet').length - 1;
  await user.waitForText('(y/n)');
  if (initialManagerCount) await user.click('(y/n)');
  user.type('y');
  await user.waitForTextGone('(y/n)');
  await expect.poll(countManagers).toBe(initialManagerCount);
  await user.click(PROMPT);
  user.type('\x1bm');
  await user.waitForText('user binding');
  user.type('\x1bu');
  await user.waitForText(FLOATING_MANAGER);
});

test('attach shares a terminal with its pane but rejects a sudo request, and the manager lists both', async () => {
  const { agent, sandbox, user } = await startToolsInZellij();
  const { env, project: cwd } = sandbox;
  const ocz = createCliRunner({ project: cwd, env: { ...env, ZELLIJ_SESSION_NAME: 'test' } });
  const id = await agent.spawnUntil('echo up; while read -r line; do echo "got $line"; done', '^up', {
    title: 'echoes',
  });
  const attached = spawnVirtualTerminal(OCZ, ['attach', id], { cwd, env });
  await attached.waitForText(/^up/);
  attached.type('both\r');
  await Promise.all([attached.waitForText('got both'), user.waitForText('got both')]);
  attached.type('\x1d');
  expect(await attached.exited).toBe(0);

  const { session } = await agent.sudo({ summary: 'Why', scripts: [{ command: 'true', description: 'Nothing' }] });
  expect((await ocz('list')).out).toContain('needs review');
  const other = spawnVirtualTerminal(OCZ, ['attach', session.id], { cwd, env });
  expect(await other.exited).toBe(1);
  await other.waitForText('is a sudo request');
  expect((await ocz('kill', session.id)).out).toContain('(exit 130)');

  expect(await ocz('manager')).toEqual({ code: 0, out: '', err: '' });
  await user.waitForText(/Agent terminals[^]*echoes[^]*exit 130/);
});
