import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { LinuxScanner } from './linux-scanner.ts';
import { processTable } from './processes.ts';

test('a scan omits another child’s session until its pid may have been reused', () => {
  const [own, other] = [0, 1].map(() => spawn('sleep', ['600'], { detached: true }));
  onTestFinished(() => [own, other].forEach((child) => child.kill('SIGKILL')));
  const kernel = { clockTime: 10_000, lastPid: other.pid };
  const scanner = new LinuxScanner({
    getProcess: (pid) => ([own.pid, other.pid].includes(pid) ? processTable.getProcess(pid) : undefined),
    getClockTime: () => kernel.clockTime,
    getLastPid: () => kernel.lastPid,
  });
  const scan = (changes = {}) => {
    Object.assign(kernel, changes);
    const scope = { roots: [{ pid: own.pid, startedBy: 0 }], startedSince: 0 };
    return new Set([...scanner.listProcesses(scope)].map(({ pid }) => pid));
  };
  const [bothPids, ownPid] = [new Set([own.pid, other.pid]), new Set([own.pid])];

  expect(scan()).toEqual(bothPids);
  expect(scan()).toEqual(ownPid);
  expect(scan({ lastPid: other.pid + 5 })).toEqual(ownPid);
  expect(scan({ lastPid: other.pid }), 'the pids have wrapped around').toEqual(bothPids);
  expect(scan({ clockTime: 11_000 }), 'the pids may have completed a cycle').toEqual(bothPids);
  expect(scan({ lastPid: undefined }), 'the last pid is unknown').toEqual(bothPids);
});
