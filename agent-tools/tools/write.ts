import { type WriteArguments, writeArguments } from '../../bridge/protocol/arguments.ts';
import type { WriteResult, WriteWarning } from '../../bridge/protocol/results.ts';
import type { ToolCall } from '../host.ts';
import { formatResult } from '../messages/terminal.ts';
import { InputAuthorizer, type TerminalInput } from '../permissions/input.ts';
import type { TerminalClient } from '../terminal-client.ts';
import { authorizeProbe, defineTool } from './tool.ts';

/** A write is checked again if the foreground program or the unfinished input changes during the check. */
const MAX_CHECKS = 5;

const WARNINGS: Record<WriteWarning, string> = {
  unfinishedUserLine: 'The user had left an unfinished line in the pane, and your text came after it.',
  typedTab:
    'A tab in data was typed, not pasted, so the shell may have taken it for completion. Text is pasted only at a prompt with bracketed paste, and only if it holds no other control character.',
  discardedAfterPassword:
    'The input after the line that answered a password prompt was not sent, because that program asked for no more.',
  fullScreenPaste:
    'data was pasted as text, because it has several lines or a tab. Send commands one line at a time, or as keys.',
};

export const write = defineTool({
  name: 'zellij_pty_write',
  description: [
    'Type data, then keys, and return the reply. probe is as in spawn.',
    'In a shell, the exit probe ends with the typed command and gives lastCommand.exitCode.',
    'Never type a password: the user does that in the pane.',
  ].join(' '),
  schema: writeArguments,
  argumentDescriptions: {
    data: 'End with \\n to submit. Several lines are pasted: send editor commands singly',
    keys: 'Enter, Up, Tab, Escape, C-c, F5',
    interruptAfterSeconds: 'Then send Ctrl-C',
  },
  ignored: ['command'],
  async run(args, call, terminals) {
    const input = validateInput(args, terminals.config.limits.maxWriteBytes);
    const { response } = await enqueueWrite(args, input, call, terminals);
    const result = await response;
    const warnings = result.warnings.map((code) => WARNINGS[code]);
    if (result.unreportedExitCode) warnings.push(`The previous command exited with code ${result.unreportedExitCode}.`);
    return formatResult(result, { tool: 'write', args, warnings });
  },
});

function validateInput({ data = '', keys = [] }: WriteArguments, maxBytes: number): TerminalInput {
  if (data === '' && keys.length === 0) throw new Error('Invalid data: give data, keys or both');
  const byteCount = Buffer.byteLength(data);
  if (byteCount <= maxBytes) return { data, keys };
  throw new Error(`Invalid data: too large (${byteCount} bytes; the limit is ${maxBytes}). Put it in a file.`);
}

/** A name is resolved once, before the check, so the write reaches only the terminal that was approved. */
function enqueueWrite(
  args: WriteArguments,
  input: TerminalInput,
  call: ToolCall,
  terminals: TerminalClient,
): ReturnType<typeof authorizeAndWrite> {
  const { writeQueues } = terminals;
  let queue = writeQueues.get(args.id);
  const addInput = (): void => call.showInPrompt(queue.formatPrompt(queue.queuedInputs.add(input)));
  const removeInput = (): void => void queue.queuedInputs.delete(input);
  addInput();
  const resolveId = async (): Promise<string> => (await terminals.call('resolveId', { id: args.id }, call)).id;
  const enqueue = (id: string): ReturnType<typeof authorizeAndWrite> => {
    if (writeQueues.get(id) !== queue) {
      removeInput();
      queue = writeQueues.get(id);
      addInput();
    }
    return queue.run(() => authorizeAndWrite({ ...args, id }, input, call, terminals).finally(removeInput));
  };
  return writeQueues.runWithId(args.id, resolveId, enqueue).finally(removeInput);
}

/** Resolves once the text is written, so that the next write, such as a Ctrl-C, need not wait for this one's probe. */
async function authorizeAndWrite(
  args: WriteArguments,
  input: TerminalInput,
  call: ToolCall,
  terminals: TerminalClient,
): Promise<{ response: Promise<WriteResult> }> {
  const { id, data } = args;
  const { session, signal, permissions, onTerminalResult } = call;
  const queue = terminals.writeQueues.get(id);
  let context = await terminals.call('getInputContext', { id, data }, call);
  await authorizeProbe(args.probe, call);
  for (let checkCount = 0; checkCount < MAX_CHECKS; checkCount++) {
    const { target, revision } = context;
    queue.program = target.program;
    if (queue.revision !== revision) {
      // The prompt must include what another client has left on the line.
      Object.assign(queue, { revision, buffer: context.buffer });
      call.showInPrompt(queue.formatPrompt([input]));
    }
    const authorizer = new InputAuthorizer(context.buffer);
    const plan = await authorizer.plan(input, target, permissions);
    for (const request of plan.requests) await permissions.ask(request);
    plan.commit();

    const params = { ...args, approved: { target, revision }, buffer: authorizer.state };
    const written = Promise.withResolvers<void>();
    const response = terminals.call('write', params, {
      session,
      signal,
      onTerminalResult,
      onProgress: written.resolve,
    });
    const earlyResult = await Promise.race([written.promise, response]);
    if (!earlyResult || !('changed' in earlyResult)) {
      Object.assign(queue, { revision: revision + 1, buffer: params.buffer });
      return { response: response as Promise<WriteResult> };
    }
    context = earlyResult.changed;
  }
  throw new Error(
    'The terminal’s foreground program keeps changing, so nothing was written. Wait for it to settle, or send the key C-c.',
  );
}
