// Serves an agent's sidebar. It subscribes to no terminal, so read positions and notifications are unaffected.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { waitForEvent } from '../../../common/events.ts';
import { getProject } from '../../../common/paths.ts';
import { sanitizeLine } from '../../../common/text.ts';
import type { ClientProcessInfo, Params } from '../../protocol/methods.ts';
import type { FocusOutcome, SidebarEntry } from '../../protocol/sidebar.ts';
import { stripTitlePrefix } from '../../protocol/title.ts';
import type { BridgeServer } from '../bridge-server.ts';
import type { ManagedTerminal } from '../managed-terminal.ts';
import { getDisplayState, getLastLine, getSharing, isActive } from '../terminal-info.ts';
import type { RequestContext } from './context.ts';

const MIN_UPDATE_INTERVAL_MS = 250;
/** The ports are not checked again once all terminals have been without input and output for this long. */
const PORT_CHECK_PERIOD_MS = 30_000;
const MAX_FINISHED_ENTRIES = 5;
const MAX_LABEL_LENGTH = 80;
const PROCESS_EVENTS = ['output', 'portsChange', 'backgroundExit'];

export async function watchSidebar(
  { sessionId, directory }: Params<'watchSidebar'>,
  { client, server: { registry }, signal }: RequestContext,
): Promise<SidebarEntry[]> {
  const project = getProject(directory);
  const isListed = (terminal: ManagedTerminal): boolean =>
    terminal.subscriptions.owners.some(({ id }) => id === sessionId) ||
    (terminal.isShared && terminal.project === project);
  for (;;) {
    if (client.sidebarEntries) await sleep(MIN_UPDATE_INTERVAL_MS, undefined, { signal });
    const terminals = selectTerminals(registry.listAll().filter(isListed));
    const entries = terminals.map(createEntry);
    if (!isDeepStrictEqual(entries, client.sidebarEntries)) return (client.sidebarEntries = entries);

    const cancellation = new AbortController();
    // One signal for each emitter, because Node warns about more than 10 listeners on one.
    const createSignal = (): AbortSignal => AbortSignal.any([signal, cancellation.signal]);
    await Promise.race([
      waitForEvent(registry, ['change'], createSignal(), getPortCheckDelay(terminals)),
      ...terminals.map(({ process }) => waitForEvent(process, PROCESS_EVENTS, createSignal())),
    ]);
    cancellation.abort();
  }
}

export function focusTerminal(
  { id, origin }: Params<'focusTerminal'>,
  { server }: RequestContext,
): Promise<FocusOutcome> {
  return focusPane(
    server.registry.listAll().find((terminal) => terminal.id === id),
    origin,
    server,
  );
}

async function focusPane(
  terminal: ManagedTerminal | undefined,
  origin: ClientProcessInfo,
  { multiplexers }: BridgeServer,
): Promise<FocusOutcome> {
  if (terminal?.state.type === 'inReview') return 'inReview';
  const pane = terminal?.paneController.isOpen ? terminal.paneController.pane : undefined;
  if (!terminal || !pane) return 'noPane';
  if (!pane.focus) return 'unsupported';
  // A service can have its pane in a multiplexer session that this user is not attached to.
  const managers = terminal.multiplexer?.getManagers?.();
  const driver = managers && multiplexers.createDriver(origin);
  await using _reference = driver && multiplexers.retainDriver(driver);
  const isSameSession = managers
    ? managers === driver?.getManagers?.()
    : terminal.launch.origin.env.TMUX === origin.env.TMUX;
  if (!isSameSession) return 'otherSession';
  await pane.focus();
  return 'focused';
}

/** The active terminals, oldest first, and then the most recently finished ones. */
function selectTerminals(terminals: ManagedTerminal[]): ManagedTerminal[] {
  const getExitTime = ({ state }: ManagedTerminal): number => (state.type === 'exited' ? state.exitedAt.getTime() : 0);
  const finished = terminals.filter((terminal) => !isActive(terminal)).sort((a, b) => getExitTime(b) - getExitTime(a));
  return [...terminals.filter(isActive), ...finished.slice(0, MAX_FINISHED_ENTRIES)];
}

function createEntry(terminal: ManagedTerminal): SidebarEntry {
  const { id, launch, process } = terminal;
  return {
    id,
    label: sanitizeLine(launch.name ?? stripTitlePrefix(launch.title), MAX_LABEL_LENGTH),
    state: getDisplayState(terminal),
    exitCode: process.exitCode,
    sharing: getSharing(terminal),
    ports: process.ownListeners.listPorts(process.running ? MIN_UPDATE_INTERVAL_MS : 0),
    lastLine: getLastLine(terminal),
  };
}

/** The kernel has no event for a port, and a program may open or close one some time after its last output. */
function getPortCheckDelay(terminals: ManagedTerminal[]): number | undefined {
  const activityTimes = terminals
    .filter(isActive)
    .map(({ process }) => Math.max(process.lastOutputAt, process.lastInputAt));
  const idleMs = performance.now() - Math.max(...activityTimes);
  return idleMs < PORT_CHECK_PERIOD_MS ? idleMs / 4 : undefined;
}
