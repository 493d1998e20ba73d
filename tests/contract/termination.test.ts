// `kill` lets signal handlers finish, returns as early as it can, and spares daemons that have other clients.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { SYSTEMS } from '../support/platforms.ts';
import { findCommands, signalBridge } from '../support/processes.ts';
import { onTestFinished } from '../support/test-context.ts';
import { matchOutput } from '../support/tool-calls.ts';
import { startTools, useSharedTools } from '../support/tools.ts';

/** A kill that waited for this grace period would exceed the test's timeout. */
const graceSeconds = 300;
const SAVE_IN_NODE = `
  const save = (count) => count < 20
    ? setTimeout(() => { fs.appendFileSync(process.argv[1], "x"); save(count + 1); }, 100)
    : process.exit(0);
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => save(0));
  net.createServer().listen(0, "127.0.0.1", () => console.log("up"));`;
const SAVE_IN_PYTHON = `
import sys, time
try: print("up", flush=True); time.sleep(600)
except KeyboardInterrupt: time.sleep(2); open(sys.argv[1], "w").write("x" * 20)`;
const SAVE_IN_BASH = `trap "sleep 2 && printf xxxxxxxxxxxxxxxxxxxx >$0; exit" INT; echo up; while :; do sleep 0.1; done`;
const SAVE_AT_PROMPT = `trap "echo; sleep 2 && printf xxxxxxxxxxxxxxxxxxxx >$0; exit" INT; read -p "up> "`;
const SAVE_IN_WORKER = `
import os, signal, sys, time
reader, writer = os.pipe()
signal.signal(signal.SIGINT, signal.SIG_IGN)
if os.fork() == 0: os.read(reader, 1); time.sleep(2); open(sys.argv[1], "w").write("x" * 20); sys.exit()
signal.signal(signal.SIGINT, lambda *_: os.write(writer, b"x"))
print("up", flush=True); os.wait()`;
const SAVE_AFTER_SIGWAIT = `
import signal, sys, time
signal.signal(signal.SIGINT, signal.SIG_DFL)
signal.pthread_sigmask(signal.SIG_BLOCK, [2, 15]); print("up", flush=True); signal.sigwait([2, 15])
time.sleep(2); open(sys.argv[1], "w").write("x" * 20)`;
const SAVE_IN_READLINE = `
  const save = () => { fs.writeFileSync(process.argv[1], "x".repeat(20)); process.exit(); };
  readline.createInterface(process.stdin, process.stdout).on("SIGINT", () => { console.log("saving"); setTimeout(save, 2500); });
  console.log("up");`;
const createServerCommand = (address: string) =>
  `node -e 'const server = net.createServer().listen(${address}, () => fs.writeFileSync("address", JSON.stringify(server.address())))'`;

describe.concurrent.each(SYSTEMS)('on $system', ({ start }) => {
  const openAgent = useSharedTools(start);

  test('kill waits for 13 kinds of signal handler that save for 2 s without output', async () => {
    const agent = await openAgent();
    const runInShell = async (line: string) => {
      const id = await agent.spawnUntil('PS1="ready> " bash --norc', 'ready>');
      await agent.write({ id, data: `${line}\n`, probe: matchOutput('\\bup$') });
      return id;
    };
    fs.writeFileSync(path.join(agent.directory, 'save'), `exec node -e '${SAVE_IN_NODE}' "$1"`);
    const ids = {
      node: await agent.spawnUntil('sh save node', 'up'),
      python: await agent.spawnUntil(`python3 -c '${SAVE_IN_PYTHON}' python; true`, 'up'),
      bash: await agent.spawnUntil(`bash -c '${SAVE_IN_BASH}' bash`, 'up'),
      prompt: await agent.spawnUntil(`bash -c '${SAVE_AT_PROMPT}' prompt`, 'up>'),
      shellTrap: await runInShell(`trap 'echo; sleep 2 && printf %20s >shellTrap; exit' INT; echo up`),
      worker: await agent.spawnUntil(`python3 -c '${SAVE_IN_WORKER}' worker`, 'up'),
      sigwait: await agent.spawnUntil(`python3 -c '${SAVE_AFTER_SIGWAIT}' sigwait`, 'up'),
      readline: await agent.spawnUntil(`node -e '${SAVE_IN_READLINE}' readline`, 'up'),
      piped: await agent.spawnUntil('sh save piped | tee -i log', 'up'),
      background: await agent.spawnUntil('sh save background &', 'up'),
      detached: await agent.spawnUntil('setsid sh save detached & wait', 'up'),
      foregroundJob: await runInShell('sh save foregroundJob'),
      backgroundJob: await runInShell('sh save backgroundJob &'),
    };
    await Promise.all(Object.values(ids).map((id) => agent.kill({ id, graceSeconds })));
    const getSavedByteCount = (name: string) =>
      fs.statSync(path.join(agent.directory, name), { throwIfNoEntry: false })?.size;
    for (const name of Object.keys(ids)) expect(getSavedByteCount(name), name).toBe(20);
  });

  test('kill skips the grace period for a program that returns to its prompt or ignores SIGINT', async () => {
    const agent = await openAgent();
    const ignoreInterrupt = 'import signal, time; signal.signal(2, signal.SIG_IGN); print("up"); time.sleep(600)';
    const ids = [
      await agent.spawnUntil('PS1="up> " bash --norc', 'up>'),
      await agent.spawnUntil('PS1="up> " bash --norc --noediting', 'up>'),
      await agent.spawnUntil('python3 -q', '>>>'),
      await agent.spawnUntil('node', '^>'),
      await agent.spawnUntil('vim -u NONE up', 'up'),
      await agent.spawnUntil('seq 1000 | less', '^:'),
      await agent.spawnUntil(`trap '' INT; while :; do echo up; sleep 0.1; done`, 'up'),
      await agent.spawnUntil(`python3 -c '${ignoreInterrupt}'; true`, 'up'),
    ];
    const results = await Promise.all(ids.map((id) => agent.kill({ id, graceSeconds })));
    expect(results).toMatchObject(ids.map(() => ({ killed: true })));
  });

  test('kill spares and reports a tmux server with the user’s session, and terminates an orphan', async () => {
    const agent = await openAgent();
    const { session } = await agent.runToExit('tmux -S s new -d sleep 601; setsid sleep 602 >/dev/null 2>&1 &');
    const options = { cwd: agent.directory, env: agent.sandbox.env };
    execFileSync('tmux', ['-S', 's', 'new', '-d', 'setsid -f sleep 604; exec sleep 603'], options);
    await expect.poll(() => agent.findCommands(/^sleep 60/)).toHaveLength(4);
    expect(await agent.kill({ id: session.id })).toMatchObject({
      killed: true,
      spared: [expect.stringMatching(/^\d+ tmux -S s/)],
      warnings: [expect.stringContaining('left running')],
    });
    expect(agent.findCommands(/^sleep 60/)).toEqual(['sleep 601', 'sleep 603', 'sleep 604']);
  });

  test.each([
    { daemon: 'a TCP daemon with an external client', isConnected: true, isProbed: false, isSpared: true },
    { daemon: 'a detached server without a client', isConnected: false, isProbed: false, isSpared: false },
    { daemon: 'a probed dev server with a browser', isConnected: true, isProbed: true, isSpared: false },
  ])('kill of $daemon: spared is $isSpared', async ({ isConnected, isProbed, isSpared }) => {
    const agent = await openAgent();
    const id = await agent.spawnUntil(`(setsid ${createServerCommand('0, "127.0.0.1"')} &); echo up; sleep 600`, 'up');
    const readPort = () => JSON.parse(fs.readFileSync(path.join(agent.directory, 'address'), 'utf8')).port;
    await expect.poll(readPort).toBeGreaterThan(0);
    if (isProbed) await agent.wait({ id, probe: { type: 'tcp', port: readPort() } });
    if (isConnected) {
      const client = net.connect(readPort(), '127.0.0.1').on('error', () => {});
      onTestFinished(() => void client.destroy());
      await once(client, 'connect');
      await agent.wait({ id, probe: { type: 'sleep', seconds: 1 } });
    }
    expect((await agent.kill({ id })).spared?.length ?? 0).toBe(Number(isSpared));
    expect(agent.findCommands(/^node -e/)).toHaveLength(Number(isSpared));
  });

  test('kill terminates a detached server whose runner has a private Unix socket', async () => {
    const agent = await openAgent();
    const address = 'net.createServer().listen(`${process.pid}.pipe`) && 0, "127.0.0.1"';
    const { session } = await agent.runToExit(`setsid ${createServerCommand(address)} >log 2>&1 &`);
    await expect.poll(() => fs.existsSync(path.join(agent.directory, 'address'))).toBe(true);
    await agent.kill({ id: session.id });
    expect(agent.findCommands(/^node -e/)).toEqual([]);
  });

  test('kill terminates a task runner’s child that has a session and a Unix socket of its own', async () => {
    const agent = await openAgent();
    const id = await agent.spawnUntil(`setsid ${createServerCommand('"ipc"')} & echo up; wait`, 'up');
    await expect.poll(() => fs.existsSync(path.join(agent.directory, 'address'))).toBe(true);
    expect(await agent.kill({ id })).not.toHaveProperty('spared');
    expect(agent.findCommands(/^node -e/)).toEqual([]);
  });
});

test.concurrent.each([
  { cause: 'the session is deleted', trigger: (agent) => agent.deleteSession() },
  { cause: 'the agent is killed', trigger: (agent) => agent.child.kill('SIGKILL') },
  {
    cause: 'the bridge is killed',
    trigger: (agent) => signalBridge(agent.sandbox, 'SIGKILL'),
  },
])('cleanup spares a tmux server when $cause', async ({ trigger }) => {
  const agent = await startTools();
  await agent.spawnUntil('tmux -S s new -d sleep 601; setsid sleep 602 & echo up; sleep 603', 'up');
  await trigger(agent);
  await expect.poll(() => findCommands(agent.sandbox, /^sleep 60|^\S+node .*--reap/)).toEqual(['sleep 601']);
  expect(findCommands(agent.sandbox, /^tmux/)).toHaveLength(1);
});

test.concurrent('a program with an empty SIGINT handler receives SIGHUP or SIGTERM before SIGKILL', async () => {
  const agent = await startTools();
  const id = await agent.spawnUntil(
    `exec node -e 'process.on("SIGINT", () => {}); setInterval(() => {}, 1000); console.log("up")'`,
    'up',
  );
  expect((await agent.kill({ id, graceSeconds: 3 })).exitCode).toBeOneOf([129, 143]);
});
