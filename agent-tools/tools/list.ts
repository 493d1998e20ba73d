import { listArguments } from '../../bridge/protocol/arguments.ts';
import type { ListedTerminal } from '../../bridge/protocol/results.ts';
import { getJsonByteLength } from '../../common/text.ts';
import { formatCompletedSummary, formatSession } from '../messages/terminal.ts';
import { listUserPanes } from '../user-panes.ts';
import { defineTool } from './tool.ts';

/** For the field names and the note's wording. */
const RESERVED_BYTES = 200;

export const list = defineTool({
  name: 'zellij_pty_list',
  description: 'List terminals. `others` belong to another session. read takes a paneId of `userPanes`.',
  schema: listArguments,
  async run(args, call, terminals) {
    const [listed, userPaneFields] = await Promise.all([
      terminals.call('list', { ...args, reportsExits: true }, call),
      args.id === undefined ? listUserPanes(call, terminals) : {},
    ]);
    if (args.id !== undefined) return { sessions: listed.map(formatEntry), ...formatCompletedSummary(listed) };
    const rootSession = await terminals.host.getRootSession(call.session);
    const own = listed.filter(({ sessionIds }) => sessionIds.includes(rootSession));
    const others = listed.filter(({ sessionIds }) => !sessionIds.includes(rootSession));
    const maxBytes = terminals.host.maxResultBytes - getJsonByteLength(userPaneFields);
    return { ...formatList(own, others, maxBytes), ...userPaneFields };
  },
});

function formatEntry(terminal: ListedTerminal): object {
  return { ...formatSession(terminal), name: terminal.name, args: terminal.args };
}

function formatList(own: ListedTerminal[], others: ListedTerminal[], maxBytes: number): object {
  const summary = formatCompletedSummary(own);
  const formatSections = (isIncluded: (terminal: ListedTerminal) => boolean): object => ({
    sessions: own.filter(isIncluded).map(formatEntry),
    others: others.length > 0 ? others.filter(isIncluded).map(formatEntry) : undefined,
    ...summary,
  });
  const completeList = formatSections(() => true);
  if (getJsonByteLength(completeList) + RESERVED_BYTES <= maxBytes) return completeList;

  // The priority is running before finished, then own before others', then new before old.
  const newestFirst = [...others, ...own].reverse();
  const byPriority = [...newestFirst.filter(({ exit }) => !exit), ...newestFirst.filter(({ exit }) => exit)];
  // The note names each omitted terminal, so every id takes space in either form.
  let remainingBytes = maxBytes - getJsonByteLength([summary, byPriority.map(({ id }) => id)]) - RESERVED_BYTES;
  const included = new Set(
    byPriority.filter(
      (terminal) => (remainingBytes -= getJsonByteLength(formatEntry(terminal)) - terminal.id.length) >= 0,
    ),
  );
  const omittedIds = byPriority.slice(included.size).map(({ id }) => id);
  return {
    ...formatSections((terminal) => included.has(terminal)),
    note:
      omittedIds.length > 0
        ? `${omittedIds.length} older terminals are omitted. Pass an id to see one: ${omittedIds.join(', ')}.`
        : undefined,
  };
}
