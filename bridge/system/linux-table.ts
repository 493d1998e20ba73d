// The process table of Linux, from /proc.
import fs from 'node:fs';
import { listProc, listThreads, readProc, readProcLink } from '../../common/procfs.ts';
import { LinuxOrphans } from './linux-orphans.ts';
import { LinuxScanner } from './linux-scanner.ts';
import { LinuxSockets } from './linux-sockets.ts';
import {
  collectDescendants,
  findDescendants,
  type ProcessInfo,
  type ProcessTable,
  type ScanScope,
  type SocketInfo,
  type TcpSocket,
} from './process-table.ts';

/** Linux reports times in hundredths of a second on every architecture that Node runs on. */
const TICK_MS = 10;
/** Indexes into /proc/<pid>/stat, counted from the field after the name. See proc_pid_stat(5). */
const STAT = {
  state: 0,
  parent: 1,
  group: 2,
  session: 3,
  foregroundGroup: 5,
  userTime: 11,
  systemTime: 12,
  threads: 17,
  startTime: 19,
  blockedSignals: 29,
  ignoredSignals: 30,
  caughtSignals: 31,
};

export class LinuxTable implements ProcessTable {
  private readonly scanner = new LinuxScanner(this);
  private readonly sockets = new LinuxSockets();
  private readonly orphans = new LinuxOrphans((pid) => this.getProcess(pid));

  /** Most kernels list each thread's children, which avoids reading every process. */
  private readonly hasChildrenFiles = fs.existsSync(`/proc/${process.pid}/task/${process.pid}/children`);

  listProcesses(scope?: ScanScope): Iterable<ProcessInfo> {
    return this.scanner.listProcesses(scope);
  }

  getProcess(pid: number): ProcessInfo | undefined {
    const fields = readStat(pid);
    // A zombie's other threads may still run.
    if (!fields || (fields[STAT.state] === 'Z' && fields[STAT.threads] === '1')) return undefined;
    return {
      pid,
      parent: Number(fields[STAT.parent]),
      group: Number(fields[STAT.group]),
      session: Number(fields[STAT.session]),
      foregroundGroup: Number(fields[STAT.foregroundGroup]),
      isStopped: fields[STAT.state] === 'T',
      caughtSignals: Number(fields[STAT.caughtSignals]) | Number(fields[STAT.blockedSignals]),
      ignoredSignals: Number(fields[STAT.ignoredSignals]),
      threads: Number(fields[STAT.threads]),
      started: Number(fields[STAT.startTime]) * TICK_MS,
    };
  }

  listDescendants(pid: number): ProcessInfo[] {
    if (!this.hasChildrenFiles) return findDescendants(pid, this.listProcesses());
    return collectDescendants(this.getProcess(pid), (parent) =>
      listThreads(parent)
        .flatMap((thread) => readProc(`${parent.pid}/task/${thread}/children`)?.match(/\d+/g) ?? [])
        .flatMap((child) => this.getProcess(Number(child)) ?? []),
    );
  }

  listOrphanCandidates(): ProcessInfo[] | undefined {
    return this.orphans.listCandidates();
  }

  /** /proc/loadavg has it too, but a container may emulate that file with a delay. */
  getLastPid(): number | undefined {
    return Number(readProc('sys/kernel/ns_last_pid')) || undefined;
  }

  /** The time since boot, to which start times are relative. Setting the wall clock does not affect it. */
  getClockTime(): number {
    return Math.round(parseFloat(readProc('uptime') ?? '0') * 1000);
  }

  getArguments(pid: number): string[] {
    return readProc(`${pid}/cmdline`)?.replace(/\0+$/, '').split('\0') ?? [];
  }

  getEnvironment(pid: number): string[] {
    return readProc(`${pid}/environ`)?.split('\0').filter(Boolean) ?? [];
  }

  getWorkingDirectory(pid: number): string | undefined {
    return readProcLink(`${pid}/cwd`);
  }

  getExecutable(pid: number): string | undefined {
    return readProcLink(`${pid}/exe`);
  }

  getDescriptorPath(pid: number, fd: number): string | undefined {
    const target = readProcLink(`${pid}/fd/${fd}`);
    return target?.startsWith('/') ? target : undefined;
  }

  getFileLockLimit(pid: number): number | undefined {
    return Number(/^Max file locks +(\d+)/m.exec(readProc(`${pid}/limits`) ?? '')?.[1]) || undefined;
  }

  getCpuTime(pid: number): number {
    const fields = readStat(pid);
    if (!fields) return 0;
    // `stat` counts whole ticks. `schedstat` counts nanoseconds, but not every kernel has it.
    const nanoseconds = listThreads({ pid, threads: Number(fields[STAT.threads]) })
      .map((thread) => parseInt(readProc(`${pid}/task/${thread}/schedstat`) ?? '0', 10))
      .reduce((sum, value) => sum + value, 0);
    return nanoseconds / 1e6 || (Number(fields[STAT.userTime]) + Number(fields[STAT.systemTime])) * TICK_MS;
  }

  createSocketReader(): (pid: number) => SocketInfo[] | undefined {
    return this.sockets.createReader();
  }

  listTcpListeners(): Promise<TcpSocket[]> {
    return this.sockets.listTcpListeners();
  }

  listTcpListenersOf(pids: number[]): TcpSocket[] {
    return this.sockets.listTcpListenersOf(pids);
  }

  mayWatchFiles(pid: number): boolean {
    return listProc(`${pid}/fd`).some(
      (fd) =>
        /^anon_inode:.*notify/.test(readProcLink(`${pid}/fd/${fd}`) ?? '') &&
        /notify \w+:/.test(readProc(`${pid}/fdinfo/${fd}`) ?? ''),
    );
  }
}

const statBuffer = Buffer.allocUnsafe(2048);

/** A poll reads this for every process, and `readFileSync` would take twice as long. */
function readStat(pid: number): string[] | undefined {
  try {
    const fd = fs.openSync(`/proc/${pid}/stat`, 'r');
    try {
      const stat = statBuffer.toString('latin1', 0, fs.readSync(fd, statBuffer));
      // The name before these fields may contain spaces and parentheses.
      return stat ? stat.slice(stat.lastIndexOf(')') + 2).split(' ', STAT.caughtSignals + 1) : undefined;
    } finally {
      fs.closeSync(fd);
    }
  } catch {
    return undefined;
  }
}
