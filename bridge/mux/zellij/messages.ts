// The JSON messages on the `request` and `push` pipes. zellij-plugin/src/messages.ts defines the same messages.

/** In cells, including the frame. */
export interface Rectangle {
  x: number;
  y: number;
  rows: number;
  columns: number;
}

export interface PaneState extends Rectangle {
  id: number;
  plugin: boolean;
  /** The position of its tab. */
  tab: number;
  /** Whether it is the focused pane of its layer, tiled or floating. */
  focused: boolean;
  floating: boolean;
  /** From Zellij 0.45 on, a collapsed member of a stack is reported as hidden too. */
  hidden: boolean;
  selectable: boolean;
  contentRows: number;
  contentColumns: number;
  title: string;
}

export interface TabState {
  position: number;
  /** Always 0 before Zellij 0.44. */
  id: number;
  name: string;
  /** Whether input is sent to all of its panes. */
  synced: boolean;
  /** The attached clients for which it is the active tab. */
  clients: number[];
  fullscreen: boolean;
  floatingVisible: boolean;
  rows: number;
  columns: number;
}

/** A positive value is a percentage of the tab, and a negative one is a number of cells. */
export type Box = [x: number, y: number, width: number, height: number];

export type Action =
  | { type: 'open'; argv: string[] }
  | { type: 'openWithLauncher'; pane: number; argv: string[] }
  | { type: 'openReview'; text: string; floating: boolean }
  | { type: 'close' | 'focus' | 'fullscreen'; pane: number; plugin?: boolean }
  | { type: 'hide' | 'toggleFloating'; pane: number }
  | { type: 'move' | 'shrink'; pane: number; direction: 'left' | 'up' }
  | { type: 'renameSession'; title: string }
  | { type: 'sendToView'; pane: number; text: string }
  | { type: 'broadcastToViews'; text: string }
  | { type: 'renameTab' | 'renameTabWithId'; tab: number; title: string }
  | { type: 'rename'; pane: number; plugin?: boolean; title: string }
  | { type: 'float'; pane: number; box: Box; pinned: boolean; plugin?: boolean }
  | { type: 'listPaneProcesses'; panes: number[]; text: string }
  | { type: 'capturePane'; pane: number; text: string }
  | { type: 'stack'; panes: number[] }
  /** `text` is appended to the title of the plugin's hidden pane. `PaneReports.assignSerials` sets it. */
  | { type: 'pushLayout'; text?: string }
  | { type: 'listClients' | 'listFixedSizes' };

/** The review's instance writes it to the pipe itself, so no message that the plugin relays can forge one. */
interface ReviewPush {
  key: string;
  plugin: number;
  /** After `approved`, there is one `typed` for each key, and then `drained`. */
  event: 'shown' | 'approved' | 'declined' | 'typed' | 'drained';
  /** With `approved`, the whole text that was displayed. With `typed`, the key. */
  text: string;
}

/** The widths and heights of the session's fixed-size panes. */
export interface FixedSizes {
  /** False if Zellij could not dump its layout. */
  known: boolean;
  cells: number[];
}

/** The response to `listPaneProcesses` or `capturePane`. */
export interface PaneResponse {
  /** The action's `text`. */
  key: string;
  /** `pid` is 0 if it is unknown. A pane is `held` while its command does not run. A shell has no `command`. */
  processes: { pane: number; pid: number; held: boolean; command: string }[];
}

export interface Push {
  /** The client whose instance sent it. */
  client: number;
  panes?: PaneState[];
  tabs?: TabState[];
  attachedClients?: number[];
  fixedSizes?: FixedSizes;
  /** A message from a manager. The instance of each client relays it. */
  view?: { plugin: number; text: string };
  review?: ReviewPush;
  paneResponse?: PaneResponse;
}

/** As the client of a request, it addresses every instance. */
export const ALL_INSTANCES = 0;

/** Without the report, the plugin cannot detect an attached client that Zellij's list omits. */
export const LIST_CLIENTS_ACTIONS: Action[] = [{ type: 'pushLayout' }, { type: 'listClients' }];

/** Returns undefined for any other output of the pipe process, and for a line that was truncated by its exit. */
export function parsePush(line: string): Push | undefined {
  try {
    return line.startsWith('{"client":') ? (JSON.parse(line) as Push) : undefined;
  } catch {
    return undefined;
  }
}
