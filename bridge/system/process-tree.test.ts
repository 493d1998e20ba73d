import { spawn } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ProcessMonitor } from './process-snapshot.ts';
import { ProcessTree } from './process-tree.ts';
import { getProcessIdentity, processTable } from './processes.ts';

test('readMembers finds a process that started after its previous call, also where it must scan the table', () => {
  const spy = vi.spyOn(processTable, 'listOrphanCandidates').mockReturnValue(undefined);
  onTestFinished(() => spy.mockRestore());
  const startProcess = () => {
    const child = spawn('sleep', ['600'], { env: { PATH: process.env.PATH, OCZ_TEST_TREE: String(process.pid) } });
    onTestFinished(() => void child.kill('SIGKILL'));
    return child.pid;
  };
  const rootPid = startProcess();
  const root = { ...getProcessIdentity(rootPid), marker: `OCZ_TEST_TREE=${process.pid}` };
  const tree = new ProcessTree(root, new ProcessMonitor());
  const listPids = () => tree.readMembers().map(({ pid }) => pid);
  expect(listPids()).toEqual([rootPid]);

  const laterPid = startProcess();
  // The loop is synchronous, like a cache fill. The environment reads as empty until the exec is complete.
  while (processTable.getEnvironment(laterPid).length === 0);
  expect(listPids()).toEqual([rootPid, laterPid]);
});
