// Formats a terminal or an agent as a manager's row, and a terminal's output as its preview.
import { replaceControlCharacters, sanitizeLine } from '../../../common/text.ts';
import type { AgentEntryState, ManagerEntry, PaneLocation } from '../../mux/managers.ts';
import type { ClientProcessInfo } from '../../protocol/methods.ts';
import type { TerminalInfo } from '../../protocol/results.ts';
import { stripTitlePrefix } from '../../protocol/title.ts';
import type { ManagedTerminal } from '../managed-terminal.ts';
import { isRestartable } from '../restart.ts';
import { getDisplayState, getTailText } from '../terminal-info.ts';

/** More than a wide pane shows. */
const MAX_PREVIEW_LINE_LENGTH = 250;
const MAX_PREVIEW_LINES = 100;
/** A floating manager grows to fit this many lines of a preview. */
const MAX_PREVIEW_HEIGHT = 10;
const MAX_TITLE_LENGTH = 120;
const MAX_DIRECTORY_LENGTH = 300;
const MAX_PORTS_LENGTH = 120;
const TAB_WIDTH = 8;

const ENTRY_STATES: Record<TerminalInfo['state'], ManagerEntry['state']> = {
  running: 'running',
  'awaiting input': 'input',
  'needs password': 'password',
  'needs review': 'review',
  exited: 'exited',
};

export interface AgentInfo {
  paneId: string;
  state: AgentEntryState;
  /** When it first reported a state or started a terminal. */
  startedAt: Date;
  origin: ClientProcessInfo;
}

export function getDisplayName({ launch }: ManagedTerminal): string {
  return sanitizeLine(launch.name ?? stripTitlePrefix(launch.title), MAX_TITLE_LENGTH);
}

export function createAgentEntry(agent: AgentInfo, paneTitle: string, location: PaneLocation): ManagerEntry {
  const { paneId, state, startedAt, origin } = agent;
  return {
    id: `agent-${paneId}`,
    agent: true,
    name: sanitizeLine(`Agent: ${paneTitle}`, MAX_TITLE_LENGTH),
    state,
    exitCode: 0,
    restartable: false,
    startedAt: toUnixSeconds(startedAt),
    directory: formatDirectory(origin.directory ?? '', origin),
    lastLine: '',
    previewHeight: 0,
    ...location,
  };
}

export function createEntry(terminal: ManagedTerminal, lastLine: string, location?: PaneLocation): ManagerEntry {
  const { launch } = terminal;
  const { lineCount, isFullScreen } = terminal.process.transcript;
  const name = getDisplayName(terminal);
  const title = sanitizeLine(stripTitlePrefix(launch.title), MAX_TITLE_LENGTH);
  return {
    id: terminal.id,
    name,
    title: title === name ? undefined : title,
    state: ENTRY_STATES[getDisplayState(terminal)],
    exitCode: terminal.process.exitCode ?? 0,
    restartable: isRestartable(launch),
    persistent: terminal.isPersistent || undefined,
    startedAt: toUnixSeconds(terminal.startedAt),
    directory: formatDirectory(launch.cwd, launch.origin),
    lastLine,
    previewHeight: isFullScreen ? MAX_PREVIEW_HEIGHT : Math.min(lineCount, MAX_PREVIEW_HEIGHT),
    ports: formatPorts(terminal),
    ...location,
  };
}

export function getPreviewLines(terminal: ManagedTerminal, requestedCount: number): string[] {
  const lineCount = Math.min(requestedCount, MAX_PREVIEW_LINES);
  if (!(lineCount > 0)) return [];
  return getTailText(terminal, lineCount).replace(/\n$/, '').split('\n').slice(-lineCount).map(formatPreviewLine);
}

function formatPorts({ process }: ManagedTerminal): string | undefined {
  const ports = process.running ? process.ownListeners.lastPorts : process.ownListeners.listPorts();
  return sanitizeLine(ports.join(','), MAX_PORTS_LENGTH) || undefined;
}

/** Unlike `sanitizeLine`, it keeps indentation. */
function formatPreviewLine(line: string): string {
  const expandTab = (part: string): string =>
    part.slice(0, -1) + ' '.repeat(TAB_WIDTH - ((part.length - 1) % TAB_WIDTH));
  return replaceControlCharacters(line.slice(0, MAX_PREVIEW_LINE_LENGTH).replace(/[^\t]*\t/g, expandTab));
}

function toUnixSeconds(date: Date): number {
  return Math.floor(date.getTime() / 1000);
}

function formatDirectory(directory: string, { env }: ClientProcessInfo): string {
  return sanitizeLine(abbreviateHome(directory, env.HOME), MAX_DIRECTORY_LENGTH);
}

function abbreviateHome(directory: string, home: string | undefined): string {
  return home && `${directory}/`.startsWith(`${home}/`) ? `~${directory.slice(home.length)}` : directory;
}
