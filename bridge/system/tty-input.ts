// Linux passes input from a PTY's master to its reader in a worker thread. Until that has run, the reader still appears
// blocked, even if the input's echo has arrived.
import { loadOptionalFunctions, type NativeFunctions } from './native-library.ts';

const SIGNATURES = { poll: { arguments: ['pointer', 'u64', 'i32'], return: 'i32' } } as const;
export const POLLIN = 1;
export const POLLFD_BYTES = 8;
export const POLLFD_EVENTS_OFFSET = 4;

/** Loaded on first use. Null if it is unavailable. */
let library: NativeFunctions<typeof SIGNATURES> | null | undefined;

/**
 * Whether all readable input has been read. `n_tty_poll` waits for that thread before it reports no input. False if
 * that cannot be determined.
 */
export function isInputQueueEmpty(slaveFd: number): boolean {
  if (library === undefined) library = (process.platform === 'linux' && loadOptionalFunctions(SIGNATURES)) || null;
  if (!library) return false;
  const entry = Buffer.alloc(POLLFD_BYTES);
  entry.writeInt32LE(slaveFd);
  entry.writeInt16LE(POLLIN, POLLFD_EVENTS_OFFSET);
  return library.poll(entry, 1n, 0) === 0;
}
