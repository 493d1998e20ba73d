// The platform-independent interface to the kernel's process table. No method starts a process or waits for one.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

/** `visitInSlices` yields to the event loop after this long, so that a scan delays no request. */
const SLICE_MS = 2;

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** The pid of the session's leader. */
  session: number;
  /** The foreground group of the process's controlling terminal, or a value below 1 without one. */
  foregroundGroup: number;
  isStopped: boolean;
  /** Bit n - 1 is set if the process has a handler for signal n, or blocks it for `sigwait` or `signalfd`. */
  caughtSignals: number;
  ignoredSignals: number;
  /** The thread count. Linux only. */
  threads?: number;
  /** The start time, in milliseconds on the clock of `ProcessTable.getClockTime`. */
  started: number;
}

export interface TcpSocket {
  kind: 'tcp';
  /** The same in each process that has the socket open. */
  id: string;
  isListening: boolean;
  localAddress: string;
  localPort: number;
  remotePort: number;
}

export type SocketInfo = TcpSocket | { kind: 'unix'; isListening: boolean; path: string };

/**
 * The processes that can belong to the trees of `roots`. It excludes those that are older than every root, and those
 * in a session that another child of this process leads.
 */
export interface ScanScope {
  roots: { pid: number; startedBy: number }[];
  /** A lower bound of the roots' start times. */
  startedSince: number;
}

/** A process that has exited, reaped or not, is absent. A value that the kernel does not reveal is empty. */
export interface ProcessTable {
  /** Processes outside `scope` may be omitted. Entries are read as they are iterated. */
  listProcesses(scope?: ScanScope): Iterable<ProcessInfo>;
  getProcess(pid: number): ProcessInfo | undefined;
  /** The process and its descendants, parents first. */
  listDescendants(pid: number): ProcessInfo[];
  /**
   * A short list that includes every orphaned descendant of this process. An entry may be from an earlier call.
   * Undefined if only `listProcesses` can find them.
   */
  listOrphanCandidates(): ProcessInfo[] | undefined;
  /** The pid that the kernel has assigned last, if it reveals that. */
  getLastPid(): number | undefined;
  getClockTime(): number;
  getArguments(pid: number): string[];
  /** The `NAME=value` entries that the process was started with. macOS hides those of Apple's own programs. */
  getEnvironment(pid: number): string[];
  getWorkingDirectory(pid: number): string | undefined;
  getExecutable(pid: number): string | undefined;
  /** Undefined unless the descriptor is a file or a device. */
  getDescriptorPath(pid: number, fd: number): string | undefined;
  /** The soft limit on file locks, which only Linux has. */
  getFileLockLimit(pid: number): number | undefined;
  /** The CPU time of all its threads, in fractional milliseconds. */
  getCpuTime(pid: number): number;
  /** Returns a function that lists a process's sockets (undefined without permission). The function may cache. */
  createSocketReader(): (pid: number) => SocketInfo[] | undefined;
  /** On macOS, only the listeners of this user's processes are visible. */
  listTcpListeners(): Promise<TcpSocket[]>;
  /** The distinct listeners of these processes. It is cheap unless one of them has opened a socket since the last call. */
  listTcpListenersOf(pids: number[]): TcpSocket[];
  /** False only if the kernel shows that the process has no file watch. */
  mayWatchFiles(pid: number): boolean;
}

/** Returns `root` and its descendants, parents first. */
export function collectDescendants(
  root: ProcessInfo | undefined,
  listChildren: (parent: ProcessInfo) => ProcessInfo[] | undefined,
): ProcessInfo[] {
  const members = root ? [root] : [];
  for (const member of members) members.push(...(listChildren(member) ?? []));
  return members;
}

/** For a kernel that does not list one process's children. */
export function findDescendants(pid: number, processes: Iterable<ProcessInfo>): ProcessInfo[] {
  const processList = [...processes];
  const byParent = Map.groupBy(processList, ({ parent }) => parent);
  return collectDescendants(
    processList.find((info) => info.pid === pid),
    (parent) => byParent.get(parent.pid),
  );
}

/** Formats the 4 or 16 bytes of an IP address. */
export function formatAddress(bytes: Buffer): string {
  if (bytes.length === 4) return bytes.join('.');
  const groups = bytes.toString('hex').match(/.{4}/g)!;
  return new URL(`http://[${groups.join(':')}]`).hostname.slice(1, -1);
}

export async function visitInSlices(
  processes: Iterable<ProcessInfo>,
  visit: (info: ProcessInfo) => unknown,
): Promise<void> {
  let sliceStart = performance.now();
  for (const info of processes) {
    visit(info);
    if (performance.now() - sliceStart < SLICE_MS) continue;
    await yieldToEventLoop();
    sliceStart = performance.now();
  }
}
