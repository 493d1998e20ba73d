// Runs real commands in a terminal, without a server.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { RuntimeDirectory } from '../system/runtime-directory.ts';
import { InputArbiter } from './input/input-arbiter.ts';
import { InputStateDetector } from './input/input-state.ts';
import { OutputPipe } from './output-pipe.ts';
import { checkPortBeforeStart } from './probes/network.ts';
import { runProbe } from './probes/run.ts';
import { TerminalRuntime } from './terminal-runtime.ts';
import { Terminal } from './terminal.ts';

async function createRuntime() {
  const directory = new RuntimeDirectory(fs.mkdtempSync(path.join(os.tmpdir(), 'ocz-terminal-')));
  onTestFinished(() => directory.remove());
  return TerminalRuntime.create(directory);
}

async function startTerminal(script: string, options = {}) {
  const terminal = new Terminal({
    id: `zpty_${crypto.randomUUID().slice(0, 8)}`,
    runtime: options.runtime ?? (await createRuntime()),
    file: '/bin/sh',
    args: ['-c', script],
    cwd: '/',
    env: { PATH: process.env.PATH },
    cols: 80,
    rows: 24,
    maxLines: 100,
    ...options,
  });
  onTestFinished(() => terminal.supervisor.terminate(0));
  const inputDetector = new InputStateDetector(terminal);
  const inputArbiter = new InputArbiter(terminal, inputDetector);
  const context = { terminal, inputDetector, inputArbiter, signal: new AbortController().signal };
  return {
    terminal,
    inputArbiter,
    probe: (probe, overrides = {}) => runProbe(probe, { ...context, ...overrides }),
    getText: () => terminal.transcript.getText({ from: 1, to: terminal.transcript.lineCount + 1 }),
  };
}

async function startHttpServer(statusCode: number) {
  const server = http.createServer((_request, response) => response.writeHead(statusCode).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { server, port: server.address().port };
}

describe('runProbe', () => {
  test('returns the matching line', async () => {
    const { probe } = await startTerminal('echo one; echo two; sleep 60');
    expect(await probe({ type: 'output', grep: 'tw' })).toMatchObject({
      ok: true,
      outcome: { code: 'matched', text: 'two' },
      line: 2,
    });
  });

  test('returns the exit code if the command exits before a match', async () => {
    const { probe } = await startTerminal('exit 7');
    expect(await probe({ type: 'output', grep: 'ready' })).toMatchObject({
      ok: false,
      outcome: { code: 'exited', exitCode: 7, lastStatus: { code: 'noMatch' } },
    });
  });

  test('accepts a timeout that is not a whole number of milliseconds', async () => {
    const { probe } = await startTerminal('sleep 60');
    const { outcome } = await probe({ type: 'exit', timeoutSeconds: 0.0105 });
    expect(outcome).toMatchObject({ code: 'timedOut', seconds: 0.0105, exitCode: null });
  });

  test('removes its listeners when it is cancelled', async () => {
    const { probe, terminal } = await startTerminal('sleep 60');
    const { port } = await startHttpServer(503);
    const signal = AbortSignal.timeout(50);
    const probes = [{ type: 'exit' }, { type: 'output', grep: 'x' }, { type: 'http', url: `http://127.0.0.1:${port}` }];
    const results = await Promise.all(probes.map((each) => probe({ ...each, timeoutSeconds: 600 }, { signal })));
    expect(results.map(({ ok }) => ok)).toEqual([false, false, false]);
    expect(terminal.eventNames()).toEqual([]);
  });

  test('reports the error code of a refused connection', async () => {
    const { server, port } = await startHttpServer(200);
    await once(server.close(), 'close');
    const { probe } = await startTerminal('sleep 0.3; exit 1');
    const { outcome } = await probe({ type: 'tcp', port });
    expect(outcome.lastStatus).toEqual({
      code: 'connectionFailed',
      target: `localhost:${port}`,
      error: 'ECONNREFUSED',
    });
  });

  test('reports the owner of a port that was open before the command started', async () => {
    const { port } = await startHttpServer(200);
    const tcpProbe = { type: 'tcp', port };
    const storePortCheck = await checkPortBeforeStart(tcpProbe);
    const { probe, terminal } = await startTerminal('exit 1');
    storePortCheck(terminal);
    expect((await probe(tcpProbe)).outcome.lastStatus).toMatchObject({
      code: 'portConflict',
      port,
      wasOpenBeforeStart: true,
      owner: { pid: process.pid },
    });
  });
});

test('reports the exit while a background job runs, and records its later output', async () => {
  const runtime = await createRuntime();
  const triggerFile = runtime.directory.getEntryPath('trigger');
  const script = `(until [ -e ${triggerFile} ]; do sleep 0.02; done; echo late) & exit 3`;
  const { terminal, getText } = await startTerminal(script, { runtime });
  await once(terminal, 'exit');
  expect(terminal.exitCode).toBe(3);
  expect(terminal.background).not.toEqual([]);
  fs.writeFileSync(triggerFile, '');
  await once(terminal, 'backgroundExit');
  expect(getText()).toBe('late\n');
  expect(runtime.directory.listProcessRecords()).toEqual([]);
});

test('with privateOutput, records only the FIFO, and removes it at the exit', async () => {
  const runtime = await createRuntime();
  const privateOutput = await OutputPipe.create(runtime.directory);
  const script = `echo tty; echo fifo >${privateOutput.path}`;
  const { terminal, getText } = await startTerminal(script, { runtime, privateOutput });
  await once(terminal, 'close');
  expect(getText()).toBe('fifo\n');
  expect(fs.existsSync(privateOutput.path)).toBe(false);
});

test('rejects input with inputQueueFull if the program does not read, but still sends Ctrl-C', async () => {
  const { terminal, inputArbiter, probe } = await startTerminal('stty -icanon -echo; echo ready; sleep 60');
  await probe({ type: 'output', grep: 'ready' });
  terminal.write(Buffer.alloc(2 * 1024 * 1024, 'x'));
  await expect(inputArbiter.writeAgentInput({ data: 'x' })).rejects.toMatchObject({ code: 'inputQueueFull' });
  await inputArbiter.writeAgentInput({ data: '', keys: ['C-c'] });
  // The tty may be too full to accept even the Ctrl-C at once.
  expect(terminal.pty.pendingInputBytes).toBeLessThanOrEqual(1);
});
