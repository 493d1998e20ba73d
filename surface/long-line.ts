// Sends lines that exceed the tty's line limit. In canonical mode the kernel silently discards the excess. A shell's
// tty is in that mode during startup, while a command runs, and always if the shell has no line editor.
import { setTimeout as sleep } from 'node:timers/promises';
import type { SurfaceDriver } from '../bridge/protocol/surfaces.ts';
import { readTtyMode } from '../bridge/system/tty-mode.ts';
import { hasBlockedReader } from './tty-reader.ts';

const IS_LINUX = process.platform === 'linux';
/** Slightly below the kernel's limit: 4,096 bytes on Linux and 1,024 on macOS. */
const MAX_LINE_BYTES = IS_LINUX ? 4000 : 1000;
/**
 * How long to wait for the program to read. Only Linux exposes a reader in canonical mode, so elsewhere dash always
 * reaches this timeout.
 */
const READ_TIMEOUT_MS = IS_LINUX ? 10_000 : 3000;
const POLL_INTERVAL_MS = 25;
/** If the tty is unknown, output that is unchanged for this long is assumed to end in a prompt. */
const PROMPT_IDLE_MS = 300;
/** Delivers the buffered part of a line to the program without a newline. */
const VEOF = '\x04';
/** Discards the buffered line. */
const VKILL = '\x15';

type ReaderState = 'raw' | 'canonical' | 'none';

/** Sends `text`, whatever the length of its lines. Throws instead of submitting a truncated line. */
export async function typeText(driver: SurfaceDriver, surface: string, text: string, enter: boolean): Promise<void> {
  const parts = splitLongLines(text);
  if (parts.length === 1) return driver.send(surface, text, enter);
  const device = await driver.findTty(surface);
  if (!device) {
    await waitForPrompt(driver, surface);
    return driver.send(surface, text, enter);
  }
  let state: ReaderState | undefined;
  for (const [index, part] of parts.entries()) {
    // The mode is read again for each part: an earlier line may have started a command since.
    state = await waitForReader(device, state === 'none' ? 0 : READ_TIMEOUT_MS);
    // A line editor that starts later would read a queued VEOF as a key. In fish, it inserts a space.
    if (state === 'none' && IS_LINUX) {
      if (index > 0) await driver.send(surface, VKILL, false);
      throw new Error(
        `The program in ${surface} read no input for ${READ_TIMEOUT_MS} ms, and its tty cannot queue a line of ` +
          `over ${MAX_LINE_BYTES} bytes. The line was not submitted. Use sendLongCommand.`,
      );
    }
    // VEOF follows the first character, because on an empty line it signals end of file.
    const keys = index === 0 || state === 'raw' ? part : part.replace(/^./su, `$&${VEOF}`);
    await driver.send(surface, keys, enter && index === parts.length - 1);
  }
}

export function isTooLongToType(text: string): boolean {
  return splitLongLines(text).length > 1;
}

/** Splits `text` wherever a line reaches MAX_LINE_BYTES. */
function splitLongLines(text: string): string[] {
  const parts: string[] = [];
  const encoder = new TextEncoder();
  const line = new Uint8Array(MAX_LINE_BYTES);
  let partStart = 0;
  for (const { index, 0: lineText } of text.matchAll(/[^\n\r]+/g)) {
    // `encodeInto` stops before the first character that does not fit.
    for (
      let end = 0;
      (end += encoder.encodeInto(lineText.slice(end, end + MAX_LINE_BYTES + 1), line).read) < lineText.length;
    ) {
      parts.push(text.slice(partStart, index + end));
      partStart = index + end;
    }
  }
  return [...parts, text.slice(partStart)];
}

async function waitForReader(device: string, timeoutMs: number): Promise<ReaderState> {
  for (const deadline = performance.now() + timeoutMs; ; await sleep(POLL_INTERVAL_MS)) {
    const hadReader = hasBlockedReader(device);
    // If the tty no longer exists, `send` reports the error.
    if (!(await readTtyMode(device))?.isCanonical) return 'raw';
    // Checked both before and after reading the mode, because a line editor also blocks in `read`.
    if (hadReader && hasBlockedReader(device)) return 'canonical';
    if (performance.now() >= deadline) return 'none';
  }
}

async function waitForPrompt(driver: SurfaceDriver, surface: string): Promise<void> {
  const deadline = performance.now() + READ_TIMEOUT_MS;
  for (let previous = ''; performance.now() < deadline; await sleep(PROMPT_IDLE_MS)) {
    const text = (await driver.read(surface, 5)).trim();
    if (text && text === previous) return;
    previous = text;
  }
}
