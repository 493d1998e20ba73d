// `ocz spawn`, `write`, `wait`, `restart` and `read --follow`, with one process for each call.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createCliRunner, OCZ } from '../support/ocz.ts';
import { preparePrompt, PROMPT, type Sandbox } from '../support/sandbox.ts';
import { createTestSandbox, startTools } from '../support/tools.ts';
import { spawnVirtualTerminal } from '../support/virtual-terminal.ts';
import { startZellij } from '../support/zellij.ts';

const POLL_OPTIONS = { timeout: 60_000 };
const EVAL_LOOP = 'echo ready; while read -r line; do eval "$line"; done';

function startOcz({ env, project }: Sandbox, ...args: string[]) {
  const child = spawn(OCZ, args, { env, cwd: project });
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  return { child, getOutput: () => output, closed: once(child, 'close') };
}

test('the read position spans processes, and the exit code reports the probe or the command', async () => {
  const sandbox = createTestSandbox();
  const ocz = createCliRunner(sandbox);
  const spawned = await ocz('spawn', '--name', 'job', '--grep', '^ready', '--json', '--', EVAL_LOOP);
  expect(JSON.parse(spawned.out)).toMatchObject({ session: { persistent: true }, probe: { ok: true } });
  // It holds the session's subscriptions while the other calls run.
  const concurrentWait = startOcz(sandbox, 'wait', 'job', '--sleep', '300');
  const writer = startOcz(sandbox, 'write', 'job', '--sleep', '0.01');
  writer.child.stdin.end('until [ -e go ]; do sleep 0.05; done; echo la""te; : >done\n');
  expect(await writer.closed).toEqual([0, null]);
  expect(await ocz('wait', 'job', '--grep', '^ready', '--timeout', '0.1')).toMatchObject({ code: 124 });
  fs.writeFileSync(path.join(sandbox.project, 'go'), '');
  await expect.poll(() => fs.existsSync(path.join(sandbox.project, 'done')), POLL_OPTIONS).toBe(true);
  expect(await ocz('wait', 'job', '--grep', '^late')).toMatchObject({ code: 0, out: 'late\n' });
  concurrentWait.child.kill('SIGINT');
  expect(await concurrentWait.closed).toEqual([null, 'SIGINT']);
  await ocz('write', 'job', 'exit 7', '--keys', 'Enter', '--exit');
  expect(await ocz('wait', 'job')).toMatchObject({ code: 7 });
  expect(await ocz('wait', 'job', '--exit', '--grep', 'a')).toMatchObject({ code: 2 });
});

test('a hint names an ocz command, and a tool’s name in a user’s text is unchanged', async () => {
  const ocz = createCliRunner(createTestSandbox());
  const command = 'seq 9';
  const { err } = await ocz('spawn', '--max-lines', '2', '--exit', '--', command);
  expect(err).toContain('use ocz read with');
  expect((await ocz('spawn', '--cwd', 'zellij_pty_kill', '--', command)).err).toContain('/zellij_pty_kill does not');
});

test('read --follow prints each line once, across the restart of a terminal without a name', async () => {
  const sandbox = createTestSandbox();
  const ocz = createCliRunner(sandbox);
  const command = 'seq 3; printf half; read -r line; seq 20000; printf end';
  const { session } = JSON.parse((await ocz('spawn', '--grep', 'half', '--json', '--', command)).out);
  const follower = startOcz(sandbox, 'read', session.id, '-f', '-n', '3');
  await expect.poll(follower.getOutput, POLL_OPTIONS).toBe('2\n3\n');
  const restarted = await ocz('restart', session.id.slice(5, 8), '--grep', 'half');
  expect(restarted).toMatchObject({ code: 0, err: expect.stringContaining(session.id) });
  await ocz('write', session.id, 'way\n', '--exit');
  expect(await follower.closed).toEqual([0, null]);
  const numbers = Array.from({ length: 20_000 }, (_, index) => `${index + 1}\n`).join('');
  expect(follower.getOutput()).toBe(`2\n3\nhalf^C\n1\n2\n3\nhalfway\n${numbers}end\n`);
});

test('write and restart refuse a read-only terminal, an agent’s own one and its unfinished line', async () => {
  const agent = await startTools();
  const { sandbox } = agent;
  preparePrompt(sandbox);
  const ocz = createCliRunner(sandbox);
  const terminal = spawnVirtualTerminal(OCZ, ['run', '--name', 'mine', '--', 'sh', '-c', EVAL_LOOP], {
    env: sandbox.env,
    cwd: sandbox.project,
  });
  await terminal.waitForText('ready');
  const refusal = { code: 1, err: expect.stringContaining('shared read-only') };
  expect(await ocz('write', 'mine', 'exit\n')).toMatchObject(refusal);
  expect(await ocz('restart', 'mine')).toMatchObject(refusal);

  const id = await agent.spawnUntil(EVAL_LOOP, '^ready');
  expect(await ocz('write', id, 'exit\n')).toMatchObject({ code: 1, err: expect.stringContaining('another agent') });

  await ocz('spawn', '--name', 'shell', '--input', '--', 'bash');
  await agent.write({ id: 'shell', data: 'touch denied' });
  const unfinished = { code: 1, err: expect.stringContaining('unfinished line') };
  expect(await ocz('write', 'shell', '--keys', 'Enter')).toMatchObject(unfinished);
});

test('spawn opens a pane beside the caller, which outlives the call and stays for a restart', async () => {
  const { sandbox, user } = await startZellij();
  await user.waitForText(PROMPT);
  const command = `'echo >>runs; echo run-$(wc -l <runs); cat'`;
  user.type(`${OCZ} spawn --name web --grep run -- ${command} >/dev/null; echo first-$?\r`);
  await user.waitForText('first-0');
  await user.waitForText('run-1');
  user.type(`${OCZ} restart web --grep run >/dev/null; echo second-$?\r`);
  await user.waitForText('second-0');
  await user.waitForText('run-2');
  const { out } = await createCliRunner(sandbox)('list', '--json');
  expect(JSON.parse(out)).toMatchObject([{ name: 'web', paneId: expect.any(String), persistent: true }]);
});

test('bash, zsh and fish complete commands, options and terminals', async () => {
  const sandbox = createTestSandbox();
  const { project: cwd } = sandbox;
  const binDirectory = sandbox.ensureDirectory('ocz-bin');
  fs.symlinkSync(OCZ, path.join(binDirectory, 'ocz'));
  const env = { ...sandbox.env, PATH: `${binDirectory}:${sandbox.env.PATH}` };
  await createCliRunner(sandbox)('spawn', '--name', 'webserver', '--grep', 'ready', '--', EVAL_LOOP);
  const script =
    "ocz completion fish | source; complete -C 'ocz resta'; complete -C 'ocz wait --gr'; complete -C 'ocz wait webs'";
  expect(execFileSync('fish', ['-N', '-c', script], { env, cwd, encoding: 'utf8' })).toMatch(
    /^restart\t.*\n--grep\t.*\nwebserver\b/,
  );
  for (const [shell, flag, prelude] of [
    ['bash', '--norc', ''],
    ['zsh', '-f', 'autoload compinit; compinit -uD; '],
  ]) {
    const terminal = spawnVirtualTerminal(shell, [flag], { env, cwd });
    terminal.type(`${prelude}eval "$(ocz completion ${shell})"; echo load''ed\r`);
    await terminal.waitForText('loaded');
    terminal.type('ocz resta\t--gr\tx webs\t');
    await terminal.waitForText('ocz restart --grep x webserver');
  }
});
