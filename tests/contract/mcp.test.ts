import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { connectMcpClient } from '../support/mcp.ts';
import { OCZ } from '../support/ocz.ts';
import { findCommands } from '../support/processes.ts';
import { writeSettings } from '../support/terminal-fixture.ts';
import { startTmux } from '../support/tmux.ts';
import { createTestSandbox, startTools } from '../support/tools.ts';

test('serves the tools with the wording for a client that cannot be woken', async () => {
  const sandbox = createTestSandbox();
  const { client, callTool } = await connectMcpClient(sandbox);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['spawn', 'read', 'write', 'wait', 'list', 'kill', 'request_sudo']);
  const readOnlyTools = tools.filter(({ annotations }) => annotations.readOnlyHint);
  expect(readOnlyTools.map(({ name }) => name)).toEqual(['read', 'wait', 'list']);
  expect(JSON.stringify(tools)).not.toMatch(/zellij_pty|woken|wakes/);

  // The arguments need normalization, and the output contains a tool's name in OpenCode.
  const digest = await callTool('spawn', { cmd: 'seq 5000; echo zellij_pty_read', probe: 'exit' });
  expect(digest.output.text).toContain('zellij_pty_read');
  expect(digest.output.note).toContain('use ocz’s read with');
  expect((await callTool('wait')).error).toBe('Invalid id: give id or ids');
  const sudoRequest = { summary: 'test', scripts: [{ command: 'sudo true', description: 'test' }] };
  expect((await callTool('request_sudo', sudoRequest)).error).toContain('needs Zellij');

  await callTool('spawn', { name: 'job', command: 'until [ -e done ]; do sleep 0.1; done; exit 3' });
  const cancellation = new AbortController();
  const options = { signal: cancellation.signal, onprogress: () => cancellation.abort('progress') };
  await expect(callTool('wait', { id: 'job', timeoutSeconds: 40 }, options)).rejects.toThrow('progress');

  // The cancelled wait must not consume the exit. After another call, the cancellation has reached the bridge.
  await callTool('list');
  fs.writeFileSync(path.join(sandbox.project, 'done'), '');
  const readNotes = async () => (await callTool('read', { id: digest.session.id, maxLines: 1 })).notes.join();
  await expect.poll(readNotes).toMatch(/^\[ocz\] exit=3 .*name="job".*Use ocz’s read/s);
  expect(await readNotes()).toBe('');
});

test('SIGKILL of the server ends its terminals, and the next session is notified of the service', async () => {
  const sandbox = createTestSandbox();
  const first = await connectMcpClient(sandbox);
  await first.callTool('spawn', { command: 'echo up; exec sleep 1001' });
  await first.callTool('spawn', { command: 'echo up; exec sleep 1002', name: 'web', persist: true });
  await expect.poll(() => findCommands(sandbox, /^sleep 100/)).toHaveLength(2);
  process.kill(first.serverPid, 'SIGKILL');
  await expect.poll(() => findCommands(sandbox, /^sleep 100/)).toEqual(['sleep 1002']);

  writeSettings(sandbox, { pty: { sudoPane: 'hide' } });
  const second = await connectMcpClient(sandbox);
  expect((await second.client.listTools()).tools).toHaveLength(6);
  const readNotes = async () => (await second.callTool('list')).notes.join();
  await expect.poll(readNotes).toContain('[ocz] Services running in this project: "web"');
});

test('SIGKILL of the client ends the server and its terminals', async () => {
  const sandbox = createTestSandbox();
  const params = { name: 'spawn', arguments: { command: 'exec sleep 1003' } };
  const request = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params });
  const source = `child_process.spawn(process.execPath, [process.argv[1], 'mcp']).stdin.write(process.argv[2])`;
  const client = spawn(process.execPath, ['-e', source, OCZ, `${request}\n`], {
    cwd: sandbox.project,
    env: sandbox.env,
  });
  await expect.poll(() => findCommands(sandbox, /^sleep 1003/)).toHaveLength(1);
  client.kill('SIGKILL');
  await expect.poll(() => findCommands(sandbox, /^sleep 1003|ocz\.js mcp/)).toEqual([]);
});

test('opens a pane beside the agent, and reads a user’s pane only with consent', async () => {
  const { sandbox, paneEnv: env, createPane, expandFormat, user } = await startTmux();
  const userPaneId = await createPane('split-window', 'echo private text; exec cat');
  await user.waitForText('private text');
  await createPane('new-window');

  const withoutElicitation = await connectMcpClient(sandbox, { env });
  const { session } = await withoutElicitation.callTool('spawn', { command: 'echo up; cat', name: 'job' });
  expect(await expandFormat('#{window_id}', session.paneId)).toBe(await expandFormat('#{window_id}'));
  expect((await withoutElicitation.callTool('read', { id: userPaneId })).error).toMatch(/consent.*ocz run/);
  // Only a literal loopback address needs no consent. This name resolves to loopback too.
  const probe = { type: 'tcp', host: 'probe.localhost', port: 1 };
  expect((await withoutElicitation.callTool('wait', { id: 'job', probe })).error).toContain('consent');

  for (const usesDiscovery of [false, true]) {
    const questions: string[] = [];
    const onQuestion = (message: string) => ({
      action: 'accept' as const,
      content: { allow: questions.push(message) > 1 },
    });
    const { callTool } = await connectMcpClient(sandbox, { env, usesDiscovery, onQuestion });
    expect((await callTool('read', { id: userPaneId })).error).toContain('did not allow');
    expect((await callTool('read', { id: userPaneId })).output.text).toContain('private text');
    expect(questions[0]).toContain(`read your pane, with its scrollback: cat ${userPaneId}`);
  }
});

test('a wait above the host’s limit ends early and says so', async () => {
  const agent = await startTools({ maxWaitSeconds: 0.2 });
  const results = [
    await agent.spawn({ command: 'sleep 1000', name: 'job', probe: { type: 'sleep', seconds: 100 } }),
    await agent.wait({ id: 'job', timeoutSeconds: 3600 }),
    await agent.wait({ id: 'job', probe: { type: 'exit' }, timeoutSeconds: 3600 }),
  ];
  for (const result of results) {
    expect(result).toMatchObject({ session: { status: 'running' }, probe: { ok: false } });
    expect(result.warnings.join()).toContain('The wait ended early');
  }
  await expect(agent.kill({ id: 'job', graceSeconds: 100 })).rejects.toThrow('must be at most 0.2');
});
