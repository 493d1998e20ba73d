// Finds the processes that belong to a terminal. No unrelated process can meet any of the rules, even after pid reuse.
import { getEarliestStart, type ProcessMonitor, type ProcessSnapshot } from './process-snapshot.ts';
import type { ProcessInfo } from './process-table.ts';
import { IS_DARWIN, processTable } from './processes.ts';
import type { TreeRoot } from './runtime-directory.ts';

/** A start time and the clock are rounded to ticks separately. */
const CLOCK_TOLERANCE_MS = 30;
/** A process becomes visible shortly after its pid is assigned. */
const FORK_COMPLETION_MS = 20;

export class ProcessTree {
  /** Start times by pid. A process remains a member after the parent that linked it to the tree has exited. */
  private readonly knownMembers = new Map<number, number>();
  /** Until the kernel assigns another pid, the tree gains no member. */
  private memberCache?: { lastPid: number | undefined; observedAt: number; members?: ProcessInfo[] };

  constructor(
    readonly root: TreeRoot,
    private readonly monitor: ProcessMonitor,
  ) {}

  async poll(): Promise<{ members: ProcessInfo[]; snapshot: ProcessSnapshot }> {
    const snapshot = await this.monitor.takeSnapshot(this.root);
    return { members: this.findMembers(snapshot), snapshot };
  }

  /** It may include processes that have exited. */
  listMembersSync(): ProcessInfo[] {
    const lastPid = processTable.getLastPid();
    const now = performance.now();
    if (!lastPid || this.memberCache?.lastPid !== lastPid) this.memberCache = { lastPid, observedAt: now };
    const readMembers = (): ProcessInfo[] => this.readMembers(() => this.monitor.getSharedSnapshot());
    if (now - this.memberCache.observedAt < FORK_COMPLETION_MS) return readMembers();
    return (this.memberCache.members ??= readMembers());
  }

  /** Avoids a scan of the process table if it can, and then misses a process that an unrelated server has started. */
  readMembers(scanTable = (): ProcessSnapshot => this.monitor.takeSnapshotSync()): ProcessInfo[] {
    // Descendants are read first, so that a process whose parent exits meanwhile is in one of the two lists.
    const descendants = IS_DARWIN ? [] : processTable.listDescendants(this.root.pid);
    const orphans = processTable.listOrphanCandidates()?.filter(this.isCandidate);
    if (!orphans) return this.findMembers(scanTable());
    return this.findMembers(this.monitor.takeSnapshotSync([...descendants, ...orphans])).flatMap((member) =>
      orphans.includes(member) ? processTable.listDescendants(member.pid) : member,
    );
  }

  findMembers(snapshot: ProcessSnapshot): ProcessInfo[] {
    const { isCandidate } = this;
    const members = new Set([
      ...this.findLinkedProcesses(snapshot).filter(isCandidate),
      ...snapshot.unattributed.filter((info) => isCandidate(info) && this.hasMarker(info, snapshot)),
    ]);
    const visitedSessions = new Set<number>();
    for (const member of members) {
      this.knownMembers.set(member.pid, member.started);
      const related = [...(snapshot.byParent.get(member.pid) ?? [])];
      // A session id is not reused while the session has a process, so one member identifies the whole session.
      if (!visitedSessions.has(member.session) && this.ownsSession(member)) {
        visitedSessions.add(member.session);
        related.push(...snapshot.bySession.get(member.session)!);
      }
      for (const other of related) if (isCandidate(other)) members.add(other);
    }
    return [...members];
  }

  private readonly isCandidate = ({ pid, started }: ProcessInfo): boolean =>
    started >= getEarliestStart(this.root) && pid !== process.pid;

  /** Returns the root, the members from earlier polls, and the root's session. */
  private findLinkedProcesses({ byPid, bySession }: ProcessSnapshot): ProcessInfo[] {
    const { pid, startedBy, exitedBy = Infinity } = this.root;
    const root = byPid.get(pid);
    const known = [...this.knownMembers.keys()]
      .flatMap((memberPid) => byPid.get(memberPid) ?? [])
      .filter((info) => info.started === this.knownMembers.get(info.pid));
    const isPidReused = root && root.started > startedBy;
    if (isPidReused) return known;
    const session = bySession.get(pid)?.filter(({ started }) => started <= exitedBy + CLOCK_TOLERANCE_MS) ?? [];
    return [...(root ? [root] : []), ...known, ...session];
  }

  private hasMarker(info: ProcessInfo, snapshot: ProcessSnapshot): boolean {
    const { fileLockMarker, marker } = this.root;
    const { variables, fileLockLimit } = snapshot.getMarkers(info);
    return (!!fileLockMarker && fileLockLimit === fileLockMarker) || variables.includes(marker);
  }

  /** A process with a marker can be in an unrelated session, if a server started it with the terminal's environment. */
  private ownsSession({ session }: ProcessInfo): boolean {
    return session === this.root.pid || this.knownMembers.has(session);
  }
}
