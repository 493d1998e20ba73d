import { once } from 'node:events';
import { formatGrepError } from '../../agent-tools/messages/probe.ts';
import { formatResult } from '../../agent-tools/messages/terminal.ts';
import type { BridgeClient } from '../../bridge/client/client.ts';
import {
  defineCommand,
  EXIT_CODE,
  parseNumberOption,
  TERMINAL_ID_OPERAND,
  UsageError,
} from '../../common/cli/command.ts';
import { printJson } from '../../common/cli/output.ts';
import { withTerminal } from '../connection.ts';
import { getCliSession } from '../session.ts';
import { printNotes, printOutput } from '../tools/result.ts';

const POSITIVE_INTEGER = /^[1-9]\d{0,8}$/;
/** Far below the session's `maxResultBytes`, so the bridge need not first measure the encoded text. */
const UNLIMITED_BYTES = 2 ** 40;

export const read = defineCommand({
  name: 'read',
  summary: "Print a terminal's output as text",
  operand: TERMINAL_ID_OPERAND,
  options: {
    lines: { short: 'n', value: 'count', help: 'Only the last lines' },
    follow: { short: 'f', help: 'Then print each new line, until the terminal ends' },
    screen: { help: 'The rendered screen, for a full-screen program' },
    'only-new': { help: 'Only unread lines' },
    'from-line': { value: 'line', help: 'Start at this line' },
    grep: { value: 'regex', help: 'Only matching lines' },
    'ignore-case': { help: 'With --grep' },
    context: { value: 'count', help: 'With --grep: the lines around each match' },
    json: { help: "Print the tool's result" },
  },
  async run({ lines: count, follow, ...values }, id) {
    const { screen, grep, json } = values;
    const lines = parseNumberOption(count, POSITIVE_INTEGER, '--lines takes a whole number above 0');
    if (lines && screen) throw new UsageError('Pass either --lines or --screen.');
    if (follow) {
      const [other] = Object.entries(values).find(([, value]) => value !== undefined) ?? [];
      if (other) throw new UsageError(`Pass either --follow or --${other}.`);
      return withTerminal(id, (client) => followTerminal(client, id, lines));
    }
    const args = {
      id,
      screen,
      grep,
      onlyNew: values['only-new'],
      ignoreCase: values['ignore-case'],
      fromLine: parseNumberOption(values['from-line'], POSITIVE_INTEGER, '--from-line takes a whole number above 0'),
      context: parseNumberOption(values.context, /^(\d\d?|100)$/, '--context takes a whole number up to 100'),
      maxLines: lines ?? Number.MAX_SAFE_INTEGER,
      maxBytes: UNLIMITED_BYTES,
    };
    const result = await withTerminal(id, (client) => client.call('read', args, { session: getCliSession() }));
    const { output, grepError } = result;
    if (grepError) throw new UsageError(formatGrepError(grepError));
    const isFiltered = grep !== undefined || args.onlyNew || args.fromLine !== undefined;
    if (json) printJson(formatResult(result, { tool: 'read', args }));
    else if (screen || (isFiltered ? output.text !== '' : output.lineCount > 0)) printOutput(`${output.text}\n`);
    return EXIT_CODE.success;
  },
});

async function followTerminal(client: BridgeClient, id: string, lineCount: number | undefined): Promise<number> {
  for (;;) {
    const { text, droppedLineCount, hasEnded } = await client.call('follow', { id, lineCount });
    if (droppedLineCount > 0)
      printNotes([`ocz read: ${droppedLineCount} lines left the buffer before they were read.`]);
    if (hasEnded) return EXIT_CODE.success;
    // The program's handler exits on an error of stdout.
    if (!printOutput(text)) await once(process.stdout, 'drain').catch(() => new Promise(() => {}));
  }
}
