// `ocz setup --agent`, and its `uninstall` and `doctor`. tests/slow runs the real clients on the result.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { createHome } from '../support/setup-home.ts';

const CLAUDE = 'home/.claude.json';
const CLAUDE_SETTINGS = 'home/.claude/settings.json';
const CODEX = 'home/.codex/config.toml';
const GEMINI = 'home/.gemini/settings.json';
const PI = 'home/.pi/agent/mcp.json';
const LAUNCHER = 'data/opencode-zellij/ocz';
const RECORD = 'data/opencode-zellij/setup.json';
const SETUP_ALL = ['setup', '--agent', 'claude,codex', '--agent', 'gemini', '--agent', 'pi'];

function createHomeWithoutOpenCode(files: Record<string, string> = {}) {
  const home = createHome(files);
  const { env } = home.sandbox;
  env.PATH = env.PATH.split(':')
    .filter((directory) => !fs.existsSync(path.join(directory, 'opencode')))
    .join(':');
  const editFile = (name: string, edit: (text: string) => string) =>
    fs.writeFileSync(home.getPath(name), edit(home.readFile(name)));
  return { ...home, editFile };
}

test('without OpenCode, setup registers each agent in private files, and uninstall leaves nothing', async () => {
  const { ocz, takeSnapshot, readFile, getPath, editFile, sandbox } = createHomeWithoutOpenCode();
  expect(await ocz('setup', '--agent', 'cursor')).toMatchObject({ code: 2, out: '' });
  expect((await ocz(...SETUP_ALL, '--dry-run')).out).toContain('would add the MCP server ocz');
  expect(takeSnapshot()).toEqual({});
  expect(await ocz(...SETUP_ALL)).toMatchObject({ code: 0, err: '' });

  const server = { command: getPath(LAUNCHER), args: ['mcp'] };
  for (const name of [CLAUDE, GEMINI]) expect(JSON.parse(readFile(name))).toEqual({ mcpServers: { ocz: server } });
  expect(JSON.parse(readFile(PI))).toEqual({ mcpServers: { ocz: { ...server, exposure: 'direct' } } });
  expect(parseToml(readFile(CODEX))).toEqual({
    mcp_servers: { ocz: { ...server, env_vars: expect.arrayContaining(['XDG_RUNTIME_DIR']) } },
  });
  expect(Object.keys(JSON.parse(readFile(CLAUDE_SETTINGS)))).toEqual(['hooks']);
  for (const name of [CLAUDE, CODEX, GEMINI, PI]) expect(fs.statSync(getPath(name)).mode & 0o777).toBe(0o600);
  expect(readFile('home/.config/zellij/config.kdl')).toContain('ocz_manager');
  expect(await ocz('setup')).toEqual({ code: 0, out: 'Nothing was changed.\n', err: '' });
  expect(fs.existsSync(getPath('config/opencode'))).toBe(false);

  const runLauncher = (PATH: string) =>
    execFileSync(getPath(LAUNCHER), ['--version'], { env: { ...sandbox.env, PATH }, encoding: 'utf8' });
  expect(runLauncher('/nonexistent')).toMatch(/^ocz /);
  editFile(LAUNCHER, (text) => text.replace(process.execPath, '/removed/node'));
  expect(runLauncher(getPath('bin'))).toMatch(/^ocz /);

  expect(await ocz('uninstall')).toMatchObject({ code: 0, err: '' });
  expect(takeSnapshot()).toEqual({});
});

test('setup follows directory variables and symlinks, and uninstall restores every byte without them', async () => {
  const { ocz, takeSnapshot, readFile, getPath, sandbox } = createHomeWithoutOpenCode({
    'home/c/.claude.json': '\ufeff{"mcpServers":{},"projects":{}}',
    'home/c/settings.json':
      '{\r\n\t"hooks": {\r\n\t\t"Stop": [],\r\n\t\t"PostToolUse": [\r\n\t\t\t{ "hooks": [] }\r\n\t\t]\r\n\t}\r\n}',
    'home/dotfiles/codex.toml': '\ufeff# mine\r\nmcp_servers.a.command = "a" # no final newline',
    'home/g/.gemini/settings.json': '{\n    "mcpServers": { /* none */ } // mine\n}\n',
    'home/p/mcp.json': '',
  });
  fs.symlinkSync('../dotfiles/codex.toml', path.join(sandbox.ensureDirectory('home/x'), 'config.toml'));
  fs.chmodSync(getPath('home/dotfiles/codex.toml'), 0o640);
  const variables = {
    CLAUDE_CONFIG_DIR: getPath('home/c'),
    CODEX_HOME: getPath('home/x'),
    GEMINI_CLI_HOME: getPath('home/g'),
    PI_CODING_AGENT_DIR: '~/p',
  };
  Object.assign(sandbox.env, variables);
  const before = takeSnapshot();
  expect(await ocz(...SETUP_ALL)).toMatchObject({ code: 0, err: '' });
  for (const name of ['home/c/.claude.json', 'home/g/.gemini/settings.json', 'home/p/mcp.json'])
    expect(parseJson(readFile(name)).mcpServers.ocz.args).toEqual(['mcp']);
  expect(JSON.parse(readFile('home/c/settings.json')).hooks).toMatchObject({
    PostToolUse: [{ hooks: [] }, { hooks: [{ async: true }] }],
    Stop: [{ hooks: [{ asyncRewake: true }] }],
  });
  expect(readFile('home/dotfiles/codex.toml')).toContain('newline\r\n\r\n[mcp_servers.ocz]\r\n');
  expect(fs.statSync(getPath('home/dotfiles/codex.toml')).mode & 0o777).toBe(0o640);
  expect(await ocz(...SETUP_ALL)).toEqual({ code: 0, out: 'Nothing was changed.\n', err: '' });
  for (const name of Object.keys(variables)) delete sandbox.env[name];
  expect(await ocz('uninstall')).toMatchObject({ code: 0, err: '' });
  expect(takeSnapshot()).toEqual(before);
});

test('a file that cannot be edited is unchanged, and the error states the cause without its content', async () => {
  const files = {
    [CLAUDE]: '{}',
    [CLAUDE_SETTINGS]: '{ "hooks": [] }',
    [CODEX]: '\ntoken = "secret',
    [GEMINI]: '{ "mcpServers": { "ocz": { "command": "secret" } } }',
    [PI]: '{\n"a": 1,\n}',
  };
  const { ocz, readFile } = createHomeWithoutOpenCode(files);
  const { code, out, err } = await ocz(...SETUP_ALL);
  expect(code).toBe(1);
  expect(err).toMatch(/"hooks" in .* object[^]*TOML \(line 2[^]*setup did not add[^]*trailing comma in line 2/);
  expect(out + err).not.toContain('secret');
  expect(await ocz('uninstall')).toMatchObject({ code: 0, err: '' });
  for (const [name, text] of Object.entries(files)) expect(readFile(name)).toBe(text);
});

test("setup keeps the user's additions to an entry, and uninstall saves them", async () => {
  const { ocz, readFile, editFile, getPath } = createHomeWithoutOpenCode({ [CODEX]: 'model = "m"\n' });
  const setup = () => ocz('setup', '--agent', 'claude,codex');
  await setup();
  const ownHandler = { type: 'command', command: 'mine' };
  const settings = JSON.parse(readFile(CLAUDE_SETTINGS));
  settings.hooks.PostToolUse[0].hooks.push(ownHandler);
  editFile(CLAUDE_SETTINGS, () => JSON.stringify(settings));
  editFile(CLAUDE, (text) => JSON.stringify({ ...JSON.parse(text), numStartups: 1 }));
  editFile(CODEX, (text) => `${text.replace('XDG_RUNTIME_DIR', 'MINE')}\n[tui]\n\n[mcp_servers.ocz.env]\nA = "1"\n`);
  expect(await setup()).toMatchObject({ code: 0, err: '' });
  expect(parseToml(readFile(CODEX)).mcp_servers.ocz).toMatchObject({
    env_vars: expect.arrayContaining(['MINE', 'XDG_RUNTIME_DIR']),
    env: { A: '1' },
  });

  const { out } = await ocz('uninstall');
  expect(readFile(CODEX)).toBe('model = "m"\n\n[tui]\n');
  expect(JSON.parse(readFile(CLAUDE))).toEqual({ numStartups: 1 });
  expect(JSON.parse(readFile(CLAUDE_SETTINGS)).hooks.PostToolUse[0].hooks).toEqual([ownHandler]);
  const backups = fs.readdirSync(getPath('data/opencode-zellij')).map((name) => `data/opencode-zellij/${name}`);
  expect(backups).toHaveLength(1);
  expect(out).toContain(backups[0]);
  expect(parseToml(readFile(backups[0])).mcp_servers.ocz.env).toEqual({ A: '1' });
  expect(fs.statSync(getPath(backups[0])).mode & 0o777).toBe(0o600);
});

test("setup waits for Claude Code's lock, and keeps what was written under it", async () => {
  const { ocz, readFile, editFile, getPath, sandbox } = createHomeWithoutOpenCode({ [CLAUDE]: '{}' });
  const lockDirectory = sandbox.ensureDirectory(`${CLAUDE}.lock`);
  // A time in the future keeps the lock from becoming stale.
  fs.utimesSync(lockDirectory, new Date(), new Date(Date.now() + 3_600_000));
  const result = ocz('setup', '--agent', 'claude');
  await expect.poll(() => fs.existsSync(getPath(LAUNCHER)), { timeout: 60_000 }).toBe(true);
  editFile(CLAUDE, (text) => text.replace('{}', '{"numStartups":1}'));
  fs.rmdirSync(lockDirectory);
  expect(await result).toMatchObject({ code: 0, err: '' });
  expect(Object.keys(JSON.parse(readFile(CLAUDE)))).toEqual(['numStartups', 'mcpServers']);
  expect(fs.existsSync(lockDirectory)).toBe(false);
});

test('a setup.json from before --agent is extended, and uninstalls completely', async () => {
  const { ocz, readFile, editFile, takeSnapshot } = createHomeWithoutOpenCode();
  await ocz('setup');
  // Earlier releases wrote no TUI config.
  const { tuiScaffold: _, ...record } = JSON.parse(readFile(RECORD));
  fs.rmSync(record.created.find((file) => file.endsWith('tui.jsonc')));
  record.created = record.created.filter((file) => !file.endsWith('tui.jsonc'));
  editFile(RECORD, () => JSON.stringify(record));
  const earlierKeys = ['created', 'layouts', 'madeKeybinds', 'node', 'plugin', 'scaffold', 'zellijConfig'];
  expect(Object.keys(record).sort()).toEqual(earlierKeys);
  await ocz('setup', '--agent', 'pi');
  expect(JSON.parse(readFile(RECORD))).toMatchObject({ ...record, created: expect.arrayContaining(record.created) });
  expect(await ocz('uninstall')).toMatchObject({ code: 0, err: '' });
  expect(takeSnapshot()).toEqual({});
});

test('doctor checks the entry, the variables, the hooks and the handshake, and skips OpenCode', async () => {
  const { ocz, editFile } = createHomeWithoutOpenCode();
  await ocz(...SETUP_ALL);
  editFile(CODEX, (text) => text.replace('"XDG_RUNTIME_DIR", ', ''));
  editFile(CLAUDE_SETTINGS, (text) => text.replace('"Stop"', '"SessionEnd"'));
  editFile(GEMINI, (text) => text.replace('"mcp"', '"mcp", "--frob"'));
  editFile(PI, () => '{}');
  const results = JSON.parse((await ocz('doctor', '--json')).out);
  expect(Object.fromEntries(results.map(({ check, status, detail }) => [check, `${status}: ${detail}`]))).toMatchObject(
    {
      OpenCode: expect.stringMatching(/^skipped/),
      'OpenCode config': expect.stringMatching(/^skipped/),
      'OpenCode TUI config': expect.stringMatching(/^skipped/),
      Layouts: expect.stringMatching(/^skipped/),
      'Claude Code server': expect.stringMatching(/^ok: the server lists 7 tools/),
      'Claude Code hooks': expect.stringMatching(/^failed: .*missing/),
      'Codex server': expect.stringMatching(/^failed: .*XDG_RUNTIME_DIR/),
      'Gemini CLI server': expect.stringMatching(/^failed: the MCP handshake .*--frob/),
      'pi server': expect.stringMatching(/^failed: .*lacks the MCP server/),
    },
  );
});
