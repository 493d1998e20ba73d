// The user's side of a sudo review in Zellij.
import { expect } from 'vitest';
import { listProc, readProc } from '../../common/procfs.ts';
import type { VirtualTerminal } from './virtual-terminal.ts';

export const REVIEW_PROMPT = '[y/n]:';
export const UNFOCUSED_HINT = 'To answer, click here';

export const createSudoRequest = (...commands: string[]) => ({
  summary: 'Install 世界',
  scripts: commands.map((command, index) => ({ command, description: `Step number ${index + 1}` })),
});

/** Focuses the review, and waits for the end of its countdown. */
export async function focusReview({ user, listFocusedPanes }) {
  await user.waitForText(/To answer, click here|\[y\/n\]:/);
  if (!user.getScreen().includes(REVIEW_PROMPT)) await user.click(UNFOCUSED_HINT);
  await expect.poll(async () => (await listFocusedPanes())[0]).toMatch(/^plugin/);
  await user.waitForText(REVIEW_PROMPT);
}

/** Waits for each key's echo, because Zellij 0.43 can reorder keys that are queued for a busy plugin. */
export async function submitAnswer(user: VirtualTerminal, answer: string) {
  for (const [index, key] of [...answer].entries()) {
    user.type(key);
    await user.waitForText(`${REVIEW_PROMPT} ${answer[0]}${'*'.repeat(index)}▏`);
  }
  user.type('\r');
}

/**
 * Resolves once Zellij's client has read `key`, so that no read returns two keys. Zellij 0.43 attaches all the bytes of
 * a read to its first key, and so drops the others if the focus moves from a plugin to a terminal in between.
 */
export async function typeSeparateKey(user: VirtualTerminal, key: string) {
  const threads = listProc(`${user.pid}/task`).map((thread) => `${user.pid}/task/${thread}`);
  const stdinThreads = threads.filter((thread) => readProc(`${thread}/comm`)?.startsWith('stdin_'));
  const getReadByteCounts = () => stdinThreads.map((thread) => /^rchar: (\d+)/.exec(readProc(`${thread}/io`))[1]);
  const previousCounts = getReadByteCounts();
  user.type(key);
  await expect.poll(getReadByteCounts, { interval: 1 }).not.toEqual(previousCounts);
}

export async function answerReview(zellij, answer: string) {
  await focusReview(zellij);
  await submitAnswer(zellij.user, answer);
}
