// The methods that concern an agent as a whole, and not one terminal.
import type { Params } from '../../protocol/methods.ts';
import type { TerminalNotification } from '../../protocol/results.ts';
import { getExitInfo } from '../terminal-info.ts';
import { type RequestContext, requireSession } from './context.ts';

export function takeNotifications(_: object, context: RequestContext): TerminalNotification[] {
  const session = requireSession(context);
  // Another session may have killed one of this session's terminals.
  const terminals = context.server.registry
    .listAll({ includeKilled: true })
    .filter((each) => each.subscriptions.isOwnedBy(session));
  return terminals.flatMap((terminal) => {
    const subscription = terminal.subscriptions.subscribe(session);
    const { id, paneController, launch, state, process } = terminal;
    const wasRestarted = subscription.unreportedRestart === 'user' && launch.notify?.onExit !== false;
    if (wasRestarted) subscription.unreportedRestart = undefined;
    const pending = subscription.notifications?.take() ?? (wasRestarted ? {} : undefined);
    // Matches from a terminal that the session has terminated itself are not worth a turn.
    const isOwnTermination = !pending?.exit && state.type === 'exited' && state.cause?.code === 'agent';
    if (!pending || isOwnTermination) return [];
    const exit = pending.exit && { ...getExitInfo(terminal, session), ...pending.exit };
    if (exit) terminal.subscriptions.recordReportedExit(session, exit.exitedAt);
    return {
      id,
      paneId: paneController.pane?.id ?? null,
      name: launch.name,
      title: launch.title,
      wasRestarted,
      exit,
      command: pending.command,
      matches: pending.matches,
      hasExited: !process.running,
    };
  });
}

export async function endSession(_: object, context: RequestContext): Promise<null> {
  await context.server.registry.endSession(requireSession(context));
  return null;
}

export function setStatus({ origin, status }: Params<'setStatus'>, { client }: RequestContext): null {
  const multiplexer = client.getMultiplexer(origin);
  if (!multiplexer) return null;
  client.tabStatus.set(status, multiplexer);
  if (!status) client.server.managers.removeAgent(client);
  else if (!status.isStateUnknown) client.server.managers.addAgent(client, multiplexer, origin);
  return null;
}
