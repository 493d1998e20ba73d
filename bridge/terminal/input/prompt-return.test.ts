import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { createTranscript } from '../transcript/test-support.ts';
import { createPromptCheck } from './prompt-return.ts';

test.each([
  ['a script that repeats its progress line in a trap', true, false],
  ['a line editor that repeats its prompt', false, true],
])('hasReturnedToPrompt for %s', async (_, isCanonical, expected) => {
  const shell = spawn('bash', ['-c', 'echo; read']);
  onTestFinished(() => void shell.kill('SIGKILL'));
  await once(shell.stdout, 'data');
  const transcript = createTranscript('text');
  const pty = { pid: shell.pid, device: '/dev/null', readMode: async () => ({ isCanonical }) };
  const { hasReturnedToPrompt } = createPromptCheck({ transcript, pty });
  transcript.write(Buffer.from('^C\r\ntext'));
  expect(await hasReturnedToPrompt(shell.pid)).toBe(expected);
});
