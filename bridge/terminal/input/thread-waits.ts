// Reads from Linux's /proc the system call in which each thread of a process is blocked.
import fs from 'node:fs';
import type { ProcessInfo } from '../../system/process-table.ts';
import { POLLFD_BYTES, POLLFD_EVENTS_OFFSET, POLLIN } from '../../system/tty-input.ts';
import { listThreads, readProc, readProcLink } from '../../../common/procfs.ts';

export type ThreadWait =
  /** Blocked on `fds`, with a timeout if `isTimed`. `isEventLoop` means epoll, for which `timeoutMs` may be known. */
  | { kind: 'descriptors'; fds: number[]; isTimed: boolean; isEventLoop?: boolean; timeoutMs?: number }
  /** Blocked until another thread or process wakes it. */
  | { kind: 'idle' }
  /** Running, or sleeping with a timeout. */
  | { kind: 'active' }
  /** The kernel does not reveal it, as for a set-uid program. */
  | { kind: 'hidden' };

type Syscall = 'read' | 'select' | 'poll' | 'ppoll' | 'epoll' | 'epoll2' | 'futex' | 'sigwait' | 'wait';

/** From the kernel's syscall_64.tbl and asm-generic/unistd.h. */
const SYSCALL_NUMBERS: Record<string, Partial<Record<Syscall, number[]>>> = {
  x64: {
    read: [0, 19],
    select: [23, 270],
    poll: [7],
    ppoll: [271],
    epoll: [232, 281],
    epoll2: [441],
    futex: [202],
    sigwait: [128],
    wait: [34, 61, 130, 247],
  },
  arm64: {
    read: [63, 65],
    select: [72],
    ppoll: [73],
    epoll: [22],
    epoll2: [441],
    futex: [98],
    sigwait: [137],
    wait: [95, 133, 260],
  },
};
const SYSCALL_BY_NUMBER = new Map(
  Object.entries(SYSCALL_NUMBERS[process.arch] ?? {}).flatMap(([call, numbers]) =>
    numbers.map((number) => [number, call as Syscall]),
  ),
);

/** Further descriptors are ignored. A program that waits on so many is not at a prompt. */
const MAX_DESCRIPTORS = 1024;

export function readThreadWaits(info: ProcessInfo): ThreadWait[] {
  const { pid } = info;
  return listThreads(info).map((thread) => parseWait(pid, readProc(`${pid}/task/${thread}/syscall`)));
}

/** Returns the descriptor's link target, such as `/dev/pts/3`, `socket:[…]` or `anon_inode:inotify`. */
export function getDescriptorTarget(pid: number, fd: number | string): string {
  return readProcLink(`${pid}/fd/${fd}`) ?? '';
}

/** `line` is the system call's number and its arguments, or `running`. */
function parseWait(pid: number, line: string | undefined): ThreadWait {
  if (line === undefined || SYSCALL_BY_NUMBER.size === 0) return { kind: 'hidden' };
  const [number, ...syscallArguments] = line.trim().split(' ');
  const call = SYSCALL_BY_NUMBER.get(Number(number));
  if (!call) return { kind: 'active' };
  const [first = 0n, second = 0n, third = 0n, fourth = 0n, fifth = 0n] = syscallArguments.map(BigInt);
  const isFiniteTimeout = (milliseconds: bigint): boolean => BigInt.asIntN(32, milliseconds) >= 0n;
  switch (call) {
    case 'read':
      return { kind: 'descriptors', fds: [Number(first)], isTimed: false };
    case 'select':
      return { kind: 'descriptors', fds: readSelectDescriptors(pid, second, Number(first)), isTimed: fifth !== 0n };
    case 'poll':
    case 'ppoll':
      return {
        kind: 'descriptors',
        fds: readPollDescriptors(pid, first, Number(second)),
        isTimed: call === 'poll' ? isFiniteTimeout(third) : third !== 0n,
      };
    case 'epoll':
    case 'epoll2':
      return {
        kind: 'descriptors',
        fds: readEpollDescriptors(pid, first),
        isTimed: call === 'epoll' ? isFiniteTimeout(fourth) : fourth !== 0n,
        isEventLoop: true,
        timeoutMs: call === 'epoll' && isFiniteTimeout(fourth) ? Number(BigInt.asIntN(32, fourth)) : undefined,
      };
    case 'futex':
      return { kind: fourth === 0n ? 'idle' : 'active' };
    case 'sigwait':
      return { kind: third === 0n ? 'idle' : 'active' };
    case 'wait':
      return { kind: 'idle' };
  }
}

function readSelectDescriptors(pid: number, fdSetAddress: bigint, count: number): number[] {
  const bits = readMemory(pid, fdSetAddress, Math.ceil(Math.min(count, MAX_DESCRIPTORS) / 8));
  return Array.from({ length: bits.length * 8 }, (_, fd) => fd).filter((fd) => bits[fd >> 3]! & (1 << (fd & 7)));
}

function readPollDescriptors(pid: number, arrayAddress: bigint, count: number): number[] {
  const entries = readMemory(pid, arrayAddress, Math.min(count, MAX_DESCRIPTORS) * POLLFD_BYTES);
  return Array.from({ length: entries.length / POLLFD_BYTES }, (_, index) => index * POLLFD_BYTES)
    .filter((offset) => entries.readInt16LE(offset + POLLFD_EVENTS_OFFSET) & POLLIN)
    .map((offset) => entries.readInt32LE(offset));
}

function readEpollDescriptors(pid: number, epollFd: bigint): number[] {
  const entries = (readProc(`${pid}/fdinfo/${epollFd}`) ?? '').matchAll(/^tfd:\s*(\d+) events:\s*(\w+)/gm);
  return [...entries].filter(([, , events]) => parseInt(events!, 16) & POLLIN).map(([, fd]) => Number(fd));
}

/** Returns an empty buffer if the memory cannot be read. */
function readMemory(pid: number, address: bigint, length: number): Buffer {
  let fd: number | undefined;
  try {
    const bytes = Buffer.alloc(length);
    fd = fs.openSync(`/proc/${pid}/mem`, 'r');
    return bytes.subarray(0, fs.readSync(fd, bytes, 0, length, address));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}
