// Detects that a program has returned to its prompt after Ctrl-C, as a shell or a REPL does, instead of shutting down.
import type { PromptCheck } from '../../system/escalation.ts';
import { processTable } from '../../system/processes.ts';
import { isShellName } from '../../system/shell-names.ts';
import type { Terminal } from '../terminal.ts';
import { getLineRange } from '../transcript/ranges.ts';
import { type BlockingState, getBlockingState } from './blocking-state.ts';

/** A server, a relay or a task runner keeps reading keys while it shuts down, so only a repeated prompt counts. */
const WORKING_STATES = new Set<BlockingState>(['busy', 'serving', 'connected', 'supervising', 'delegating']);

/** Call it just before Ctrl-C is sent. */
export function createPromptCheck({ transcript, pty }: Terminal): PromptCheck {
  const readCursorLine = (): string => transcript.getText(getLineRange(transcript.cursorLine)).trim();
  const before = { revision: transcript.revision, line: transcript.cursorLine, text: readCursorLine() };
  const hasAdvanced = (): boolean => transcript.cursorLine > before.line;
  const isPromptRepeated = (): boolean => hasAdvanced() && !!before.text && readCursorLine() === before.text;
  const isRawMode = async (): Promise<boolean> => (await pty.readMode())?.isCanonical === false;
  const hasReturnedToPrompt = async (pid: number): Promise<boolean> =>
    // A shell starts its line editor only after its traps have run. A script can repeat a progress line in a trap.
    (isPromptRepeated() && isShellName(processTable.getExecutable(pid) ?? '') && (await isRawMode())) ||
    (hasAdvanced() && getBlockingState(pty.pid, pty.device) === 'blockedOnTty');
  const isAtPrompt = async (isIdle: boolean): Promise<boolean> => {
    const state = getBlockingState(pty.pid, pty.device);
    const mayBeWorking = WORKING_STATES.has(state);
    if (state === 'blockedOnTty' || (isPromptRepeated() && (isIdle || !mayBeWorking))) return true;
    if (mayBeWorking || (state !== 'readingTty' && !isIdle)) return false;
    // A message such as "Saving" leaves the cursor on an empty line, and a prompt does not.
    if (transcript.revision > before.revision && !transcript.isFullScreen && !readCursorLine()) return false;
    // Canonical mode indicates a program that has left stdin open while it runs its signal handler.
    return isRawMode();
  };
  return { isAtPrompt, hasReturnedToPrompt };
}
