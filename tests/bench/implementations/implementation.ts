// The interface through which each case runs unchanged on our plugin, on the peers and on a bare PTY.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

/** The size of our headless terminals, and of opencode-pty's. */
export const TERMINAL_SIZE = { cols: 120, rows: 40 };
const REPLY_TIMEOUT_MS = 2000;
export const EXIT_TIMEOUT_MS = 15_000;

/** Each call throws if it times out, or if its result lacks the output that it waited for. */
export interface BasicImplementation {
  /** Returns the terminal's id once its output matches `pattern`. */
  spawnUntil(argv: string[], pattern: string): Promise<string>;
  /** Returns the terminal's id once it has exited with the code 0. */
  runToExit(argv: string[]): Promise<string>;
  /** Returns once `matchCount` lines match `pattern`, counting the echo of `data`. */
  writeUntil(id: string, data: string, pattern: string, matchCount?: number): Promise<unknown>;
  readLastLines(id: string, lineCount: number): Promise<string>;
  kill(id: string): Promise<unknown>;
}

export interface Implementation extends BasicImplementation {
  /** The share of a long log's lines that a search may miss without counting as wrong. Default: none. */
  lostLineFraction?: number;
  writeUntilExit(id: string, data: string): Promise<unknown>;
  /** Returns the number of matching lines, and at most 200 of them. */
  grep(id: string, pattern: string): Promise<{ matchCount: number; text: string }>;
  /** Returns a text that has the id of each terminal. */
  list(): Promise<string>;
}

export const countMatches = (text: string, pattern: string) => text.match(new RegExp(pattern, 'gm'))?.length ?? 0;
/** Our write sends a newline as the Enter key, so the other sides get the same bytes. */
export const toKeystrokes = (data: string) => data.replaceAll('\n', '\r');

export async function pollUntil(
  isMet: () => boolean | Promise<boolean>,
  description: string,
  timeoutMs = REPLY_TIMEOUT_MS,
  waitBetweenPolls: () => Promise<unknown> = yieldToEventLoop,
) {
  for (const deadline = performance.now() + timeoutMs; !(await isMet()); await waitBetweenPolls())
    if (performance.now() > deadline) throw new Error(`Timed out after ${timeoutMs} ms waiting for ${description}.`);
}
