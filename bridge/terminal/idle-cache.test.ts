import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { processTable } from '../system/processes.ts';
import { IdleCache } from './idle-cache.ts';

/** The main thread never runs again. The other opens a listener for each line, and prints its port. */
const SERVER_SOURCE = `import socket, sys, threading
def serve():
    servers = []
    for _ in sys.stdin:
        servers.append(socket.create_server(('127.0.0.1', 0))); print(servers[-1].getsockname()[1], flush=True)
threading.Thread(target=serve).start()`;

test('a value is cached until a thread runs, input arrives or the process exits', async () => {
  const child = spawn('python3', ['-S', '-c', SERVER_SOURCE]);
  onTestFinished(() => void child.kill('SIGKILL'));
  let lastInputAt = -Infinity;
  const listProcesses = () => processTable.listDescendants(child.pid);
  using cache = new IdleCache(listProcesses, () => lastInputAt);
  const listPorts = cache.memoize(() =>
    processTable.listTcpListenersOf(listProcesses().map(({ pid }) => pid)).map(({ localPort }) => localPort),
  );
  const isCached = () => Object.is(listPorts(), listPorts());
  const openListener = async () => {
    child.stdin.write('\n');
    return Number(await once(child.stdout, 'data'));
  };

  const firstPort = await openListener();
  await expect.poll(isCached).toBe(true);
  expect(listPorts()).toEqual([firstPort]);
  const secondPort = await openListener();
  expect(new Set(listPorts())).toEqual(new Set([firstPort, secondPort]));

  await expect.poll(isCached).toBe(true);
  lastInputAt = performance.now();
  expect(isCached()).toBe(false);

  await expect.poll(isCached).toBe(true);
  child.stdin.end();
  await once(child, 'exit');
  expect(listPorts()).toEqual([]);
});
