// In canonical mode the kernel returns one line for each read, so there are only two reasons to send lines separately.
// A program with prompts may read a later line as a password, which the kernel would echo and the program discard. And
// a reply can split a long echo into fragments that a probe matches.
import { processTable } from '../../system/processes.ts';
import { CTRL_C } from '../terminal.ts';
import type { PacerOptions } from './input-pacer.ts';
import { CTRL_D } from './long-lines.ts';
import type { ReadWaiter } from './read-waiter.ts';

/** If one of these were delayed, it could reach the shell instead of the program. */
const CTRL_C_OR_D = /[\x03\x04]/;

/** Sends the first of `lines` one at a time, for as long as that is necessary. Returns those that remain to be sent. */
export async function sendCanonicalLines(
  lines: string[],
  hasLongEcho: boolean,
  waiter: ReadWaiter,
  { terminal, inputDetector, sendText, isShellPrompt, mayMatchEcho, onDelivery, onDiscard }: PacerOptions,
): Promise<string[]> {
  const { transcript, pty } = terminal;
  const protectsEcho = hasLongEcho && (isShellPrompt || !!mayMatchEcho?.()) && waiter.isBlockedInRead();
  let revision = -1;
  const hasNewPrompt = (): boolean =>
    transcript.revision > revision && waiter.getCursorText() !== '' && inputDetector.getBlockingState() !== 'busy';
  const isReady = async (): Promise<boolean> => waiter.hasConsumedInput() && !!(await pty.readMode())?.isCanonical;
  const getForegroundGroup = (): number | undefined => processTable.getProcess(pty.pid)?.foregroundGroup;

  if (!protectsEcho && (isShellPrompt || !hasNewPrompt())) return lines;
  if (lines.some((line) => CTRL_C_OR_D.test(line))) return lines;
  for (const [index, line] of lines.entries()) {
    const mode = await pty.readMode();
    if (!mode?.isCanonical || !waiter.canWait || !(protectsEcho || hasNewPrompt())) return lines.slice(index);
    const passwordReader = mode.hasEcho ? undefined : getForegroundGroup();
    onDelivery('byLine');
    ({ revision } = transcript);
    await sendText(line);
    if (index === lines.length - 1) break;
    await waiter.waitForNextPrompt({ isReady, readsLines: true });
    pty.drain();
    if (passwordReader === undefined) continue;
    // The next line may be a password too, which the kernel would echo, or a shell run and add to its history.
    if (passwordReader !== getForegroundGroup() || (!waiter.canWait && (await pty.readMode())?.hasEcho)) {
      onDiscard();
      break;
    }
  }
  return [];
}

/**
 * Sends the last of `lines` after the echo of the others, which replies may split. A probe can then trust the reply to
 * the last line, or to the Ctrl-D after it.
 */
export async function sendBlocks(
  lines: string[],
  waiter: ReadWaiter,
  { terminal: { pty }, inputDetector, sendText, mayMatchEcho, onBlocks, onBlocksEchoed }: PacerOptions,
): Promise<void> {
  const tailIndex = lines.findLastIndex((line) => line.replaceAll(CTRL_D, '') !== '');
  const [head, tail] = [lines.slice(0, tailIndex).join(''), lines.slice(tailIndex).join('')];
  pty.drain();
  onBlocks(head + tail);
  const mayMatch = mayMatchEcho?.();
  const needsBoundary = head !== '' && mayMatch !== false && inputDetector.getBlockingState() !== 'busy';
  if (!needsBoundary || CTRL_C_OR_D.test(head) || tail.includes(CTRL_C)) return sendText(head + tail);
  await sendText(head);
  if (await waiter.waitForEcho(!!mayMatch)) onBlocksEchoed(tail);
  // If the reader has exited, a shell's line editor would take Ctrl-D as the command to exit.
  await sendText((await pty.readMode())?.isCanonical ? tail : tail.replaceAll(CTRL_D, ''));
}
