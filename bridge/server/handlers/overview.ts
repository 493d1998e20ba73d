import type { Params } from '../../protocol/methods.ts';
import type { ProjectOverview } from '../../protocol/results.ts';
import { getExitInfo, getTerminalInfo, isActive } from '../terminal-info.ts';
import type { RequestContext } from './context.ts';

export function getOverview({ endedIds }: Params<'getOverview'>, context: RequestContext): ProjectOverview {
  const { server, session } = context;
  const shared = server.registry.listAccessible(context).flatMap((terminal) => {
    if (!terminal.isShared || !isActive(terminal)) return [];
    const { id, name, title, ports, sharing } = getTerminalInfo(terminal, session);
    return { id, name, title, ports, sharing };
  });
  const ids = new Set(endedIds);
  const readable = server.registry.listAccessible(context, { includeKilled: true }).filter(({ id }) => ids.has(id));
  // A service whose exit has been reported no longer keeps the bridge running.
  for (const terminal of readable.filter(({ isPersistent }) => isPersistent)) {
    terminal.subscriptions.recordReportedExit(session, getExitInfo(terminal, session)?.exitedAt);
  }
  return { shared, readableIds: readable.map(({ id }) => id) };
}
