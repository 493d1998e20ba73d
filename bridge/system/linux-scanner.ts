// Lists the processes in Linux's /proc, and avoids reading those that cannot be in a scan's scope.
import { listProc, readProc } from '../../common/procfs.ts';
import type { ProcessInfo, ProcessTable, ScanScope } from './process-table.ts';

/** No machine forks fast enough to use all 32,768 pids (the smallest default `pid_max`) within this time. */
const MIN_PID_CYCLE_MS = 250;
/** A process can fork and exit between the listing of /proc and the read of its entry, so /proc is listed again. */
const MAX_LISTINGS = 4;

/** The attributes of a process that decide whether it is in a scope. */
interface Origin {
  started: number;
  /** Its session, if a child of this process leads it. */
  childSession?: number;
}

export class LinuxScanner {
  /** By pid, for processes that have been read. It is valid as of `checkpoint`. */
  private origins = new Map<number, Origin>();
  private checkpoint?: { lastPid: number; clockTime: number };

  constructor(private readonly table: Pick<ProcessTable, 'getProcess' | 'getClockTime' | 'getLastPid'>) {}

  *listProcesses(scope?: ScanScope): Iterable<ProcessInfo> {
    const visited = new Set<number>();
    for (
      let listingCount = 0, hasVanishedProcess = true;
      hasVanishedProcess && listingCount < MAX_LISTINGS;
      listingCount++
    ) {
      hasVanishedProcess = false;
      const pids = scope ? this.listPidsInScope(scope) : listPids();
      // Another scan may replace it while this one is suspended.
      const { origins } = this;
      for (const pid of pids) {
        if (visited.has(pid)) continue;
        visited.add(pid);
        const info = this.table.getProcess(pid);
        if (!info) {
          hasVanishedProcess = true;
          continue;
        }
        yield info;
        if (!scope) continue;
        const origin = getOrigin(info, origins);
        origins.set(pid, origin);
        // Without its session leader, the process would seem to belong to no terminal.
        if (origin.childSession) pids.push(origin.childSession);
      }
    }
  }

  private listPidsInScope({ roots, startedSince }: ScanScope): number[] {
    const { checkpoint, origins, table } = this;
    const lastPidBefore = table.getLastPid();
    const clockTime = table.getClockTime();
    const pids = listPids();
    const lastPid = table.getLastPid();
    const now = table.getClockTime();
    const isRecent = (time: number): boolean => now - time <= MIN_PID_CYCLE_MS;

    const isUnchanged = (pid: number): boolean =>
      !!checkpoint &&
      !!lastPid &&
      isRecent(checkpoint.clockTime) &&
      !isInPidRange(pid, checkpoint.lastPid + 1, lastPid);
    this.origins = new Map();
    for (const pid of pids) if (origins.has(pid) && isUnchanged(pid)) this.origins.set(pid, origins.get(pid)!);
    this.checkpoint = lastPidBefore ? { lastPid: lastPidBefore, clockTime } : undefined;

    // The descendants of a new root have higher pids, unless the pids have wrapped around.
    const onlyRoot = roots.length === 1 && isRecent(roots[0]!.startedBy) ? roots[0] : undefined;
    const newestPid = onlyRoot && (lastPid ?? (Number(readProc('loadavg')?.split(' ')[4]) || Infinity));
    const rootPids = new Set(roots.map(({ pid }) => pid));
    return pids.filter((pid) => {
      if (onlyRoot && pid < onlyRoot.pid && !isInPidRange(pid, onlyRoot.pid, newestPid!)) return false;
      const { started = Infinity, childSession } = this.origins.get(pid) ?? {};
      return started >= startedSince && (childSession === undefined || rootPids.has(childSession));
    });
  }
}

function listPids(): number[] {
  return listProc('').map(Number).filter(Boolean);
}

/** Whether the kernel, which assigns pids cyclically, has passed `pid` between `firstPid` and `lastPid`, inclusive. */
function isInPidRange(pid: number, firstPid: number, lastPid: number): boolean {
  return firstPid <= lastPid + 1 ? pid >= firstPid && pid <= lastPid : pid >= firstPid || pid <= lastPid;
}

function getOrigin({ pid, parent, session, started }: ProcessInfo, origins: Map<number, Origin>): Origin {
  const isChildSession = pid === session ? parent === process.pid : origins.get(session)?.childSession === session;
  return { started, childSession: isChildSession ? session : undefined };
}
