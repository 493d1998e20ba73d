// Snapshots of the process table. All terminals that poll at the same time share one read.
import { setImmediate as yieldToEventLoop, setTimeout as sleep } from 'node:timers/promises';
import { SerialQueue } from '../../common/serial-queue.ts';
import { type ProcessInfo, visitInSlices } from './process-table.ts';
import { type ProcessIdentity, processTable } from './processes.ts';

/** Shared reads take at most this share of the time, which caps the CPU use of many polls. */
const MAX_READ_TIME_SHARE = 0.1;
/** Until they have taken this long they are not delayed, which suffices to terminate many terminals at once. */
const READ_BURST_MS = 50;
/** The duration of a read includes other work between its slices, so it counts only up to this. */
const MAX_READ_MS_PER_PROCESS = 0.025;
/** If a root exits before its identity is read, `startedBy` is the time of that read, and so is too late. */
const START_TOLERANCE_MS = 2000;
const MARKER_PREFIX = 'OCZ_';
const MAX_CACHED_MARKERS = 10_000;

/** The inherited attributes that identify a process's origin. */
interface Markers {
  /** The environment entries that start with `MARKER_PREFIX`. */
  variables: string[];
  fileLockLimit?: number;
}

export class ProcessSnapshot {
  readonly byPid: Map<number, ProcessInfo>;
  readonly byParent: Map<number, ProcessInfo[]>;
  readonly bySession: Map<number, ProcessInfo[]>;
  /** Processes outside the sessions that this process's children lead. Only a marker can link them to a terminal. */
  readonly unattributed: ProcessInfo[];
  readonly listSockets = processTable.createSocketReader();

  constructor(
    processes: ProcessInfo[],
    readonly getMarkers: (info: ProcessInfo) => Markers,
  ) {
    this.byPid = new Map(processes.map((info) => [info.pid, info]));
    this.byParent = Map.groupBy(processes, ({ parent }) => parent);
    this.bySession = Map.groupBy(processes, ({ session }) => session);
    const childPids = new Set(this.byParent.get(process.pid)?.map(({ pid }) => pid));
    this.unattributed = processes.filter(({ session }) => !childPids.has(session));
  }
}

/** No process in the tree of `root` has an earlier start time. */
export function getEarliestStart(root: ProcessIdentity): number {
  return root.startedBy - START_TOLERANCE_MS;
}

type SnapshotRequest = PromiseWithResolvers<ProcessSnapshot> & { root: ProcessIdentity };

/** Batches and rate-limits the snapshots of all process trees that share it. */
export class ProcessMonitor {
  /** By pid. Reading the markers costs several times as much as reading a `ProcessInfo`. */
  private readonly markerCache = new Map<number, Markers & { started: number }>();
  private readonly readQueue = new SerialQueue();
  /** The requests for which no read has started yet. */
  private nextBatch?: SnapshotRequest[];
  private nextReadAt = -Infinity;
  private sharedSnapshot?: ProcessSnapshot;

  /** The snapshot is read after this call, and contains at least the `ScanScope` of `root`. */
  takeSnapshot(root: ProcessIdentity): Promise<ProcessSnapshot> {
    const request = { ...Promise.withResolvers<ProcessSnapshot>(), root };
    if (this.nextBatch) this.nextBatch.push(request);
    else {
      const batch = (this.nextBatch = [request]);
      this.readQueue
        .run(() => this.serveBatch(batch))
        .catch((error: unknown) => batch.forEach(({ reject }) => reject(error)));
    }
    return request.promise;
  }

  takeSnapshotSync(processes = processTable.listProcesses()): ProcessSnapshot {
    return new ProcessSnapshot([...processes], this.getMarkers);
  }

  /** Synchronous code that describes many terminals reads the table once. */
  getSharedSnapshot(): ProcessSnapshot {
    if (!this.sharedSnapshot) queueMicrotask(() => (this.sharedSnapshot = undefined));
    return (this.sharedSnapshot ??= this.takeSnapshotSync());
  }

  private async serveBatch(batch: SnapshotRequest[]): Promise<void> {
    const delayMs = this.nextReadAt - performance.now();
    await (delayMs > 0 ? sleep(delayMs) : yieldToEventLoop());
    this.nextBatch = undefined;
    const readAt = performance.now();
    const roots = batch.map(({ root }) => root);
    const scope = { roots, startedSince: Math.min(...roots.map(getEarliestStart)) };
    const processes: ProcessInfo[] = [];
    await visitInSlices(processTable.listProcesses(scope), (info) => processes.push(info));
    const snapshot = new ProcessSnapshot(processes, this.getMarkers);
    // Fills the cache in slices, so that the requesters' synchronous lookups do not block the event loop.
    const earliestStart = Math.min(...roots.map(({ startedBy }) => startedBy));
    await visitInSlices(snapshot.unattributed, (info) => info.started >= earliestStart && this.getMarkers(info));
    // A single requester is limited by its own poll interval.
    if (batch.length > 1) {
      const earliestReadAt = Math.max(this.nextReadAt, readAt - READ_BURST_MS / MAX_READ_TIME_SHARE);
      const durationMs = Math.min(performance.now() - readAt, processes.length * MAX_READ_MS_PER_PROCESS);
      this.nextReadAt = earliestReadAt + durationMs / MAX_READ_TIME_SHARE;
    }
    for (const { resolve } of batch) {
      resolve(snapshot);
      // Each requester runs in its own iteration of the event loop.
      await yieldToEventLoop();
    }
  }

  private readonly getMarkers = ({ pid, started }: ProcessInfo): Markers => {
    const cached = this.markerCache.get(pid);
    if (cached?.started === started) return cached;
    const environment = processTable.getEnvironment(pid);
    const variables = environment.filter((entry) => entry.startsWith(MARKER_PREFIX));
    const markers = { started, variables, fileLockLimit: processTable.getFileLockLimit(pid) };
    if (this.markerCache.size >= MAX_CACHED_MARKERS) this.markerCache.clear();
    // The environment reads as empty during an exec.
    if (environment.length > 0) this.markerCache.set(pid, markers);
    return markers;
  };
}
