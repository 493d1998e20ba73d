import { truncateText } from '../../../common/text.ts';
import type { Params } from '../../protocol/methods.ts';
import type { ListedTerminal, TerminalInfo } from '../../protocol/results.ts';
import type { ManagedTerminal } from '../managed-terminal.ts';
import { getLastLine, getTerminalInfo } from '../terminal-info.ts';
import type { RequestContext } from './context.ts';

const MAX_ARGS = 20;
const MAX_ARG_LENGTH = 100;
const MAX_COMMAND_LINE_LENGTH = 2000;

/** Oldest first. */
export async function list({ id, reportsExits }: Params<'list'>, context: RequestContext): Promise<ListedTerminal[]> {
  const {
    server: { registry },
    session,
  } = context;
  const terminals = id === undefined ? registry.listAccessible(context) : [registry.getTerminal(id, context)];
  const requestedAt = performance.now();
  const inputStates = await Promise.all(terminals.map(({ inputDetector }) => inputDetector.detectState()));
  // The entries are created synchronously, so that they share one read of the process table.
  return terminals.map((terminal, index) => {
    const entry = createListEntry(terminal, getTerminalInfo(terminal, session, inputStates[index], requestedAt));
    if (reportsExits && session && terminal.subscriptions.isOwnedBy(session)) {
      terminal.subscriptions.recordReportedExit(session, entry.exit?.exitedAt);
    }
    return entry;
  });
}

function createListEntry(terminal: ManagedTerminal, info: TerminalInfo): ListedTerminal {
  const { command, args = [] } = terminal.launch;
  const shownArgs = args.slice(0, MAX_ARGS).map((arg) => truncateText(arg, MAX_ARG_LENGTH));
  return {
    ...info,
    args: args.length > MAX_ARGS ? [...shownArgs, '…'] : shownArgs,
    commandLine: truncateText([command, ...args].join(' '), MAX_COMMAND_LINE_LENGTH),
    startedAt: terminal.startedAt.toISOString(),
    lastLine: getLastLine(terminal),
    sessionIds: terminal.subscriptions.owners.map((owner) => owner.id),
  };
}
