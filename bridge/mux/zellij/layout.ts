// The session's tabs and panes, as the plugin last pushed them. Zellij runs one plugin instance for each client,
// and keeps the instances of detached clients, so the instance of an attached client is chosen to serve requests.
import type { Size } from '../pane-tty.ts';
import { ALL_INSTANCES, type FixedSizes, type PaneState, type Push, type TabState } from './messages.ts';
import type { PaneReports } from './pane-reports.ts';

export class SessionLayout {
  /** The client whose instance executes the bridge's requests. */
  servingClient = ALL_INSTANCES;
  /** Zellij sends no event when the last client detaches, so this is detected only when a request stalls. */
  isDetached = false;
  tabs: TabState[] = [];
  /** Pushed only on request. */
  fixedSizes?: FixedSizes;

  constructor(private readonly paneReports: PaneReports) {}

  get panes(): PaneState[] {
    return this.paneReports.getReport(this.servingClient)?.panes ?? [];
  }

  /** The serial of the last `pushLayout` that `panes` reflects, if that is known. */
  get serial(): number | undefined {
    return this.paneReports.getReport(this.servingClient)?.serial;
  }

  get isKnown(): boolean {
    return this.tabs.length > 0 && this.panes.length > 0;
  }

  /** The active tab of the serving client. */
  get currentTab(): TabState | undefined {
    return this.tabs.find((tab) => tab.clients.includes(this.servingClient));
  }

  /** Returns a predicate that is true once `panes` reflects each `pushLayout` sent to the serving client so far. */
  createSyncPredicate(): () => boolean {
    const client = this.servingClient;
    const requestedSerial = this.paneReports.getRequestedSerial(client);
    return () => client !== this.servingClient || (this.serial ?? Infinity) >= requestedSerial;
  }

  applyPush({ client, panes, tabs, attachedClients, fixedSizes }: Push): void {
    if (fixedSizes) this.fixedSizes = fixedSizes;
    if (panes) this.paneReports.addReport(client, panes);
    // The instance of a detached client also reports an empty list while the serving client edits a scrollback.
    if (attachedClients?.length === 0 && [client, ALL_INSTANCES].includes(this.servingClient)) this.isDetached = true;
    // Only the instances of attached clients receive tab updates.
    if (tabs?.some((tab) => tab.clients.includes(client))) {
      if (!tabs.some((tab) => tab.clients.includes(this.servingClient))) this.servingClient = client;
      if (client === this.servingClient) this.tabs = tabs;
      this.isDetached = false;
    }
  }

  findTerminal(id: number | undefined): PaneState | undefined {
    return this.panes.find((pane) => !pane.plugin && pane.id === id);
  }

  findPlugin(id: number | undefined): PaneState | undefined {
    return this.panes.find((pane) => pane.plugin && pane.id === id);
  }

  findTab(pane: PaneState | undefined): TabState | undefined {
    return this.tabs.find((tab) => tab.position === pane?.tab);
  }

  /** Falls back to the current tab if the agent's pane does not exist. */
  findAgentTab(agentPaneId: number | undefined): TabState | undefined {
    return this.findTab(this.findTerminal(agentPaneId)) ?? this.currentTab;
  }

  findFocusedPane(tab: TabState | undefined): PaneState | undefined {
    return tab && this.panes.find((pane) => !pane.hidden && isFocusedInTab(pane, tab));
  }

  /** Whether the terminal's tty can have `size`. The reported content size excludes the frame, even if none is drawn. */
  isSizePlausible(terminalId: number, size: Size | undefined): boolean {
    const pane = this.findTerminal(terminalId);
    if (!pane || pane.hidden || !size) return true;
    const { cols, rows } = size;
    return cols >= pane.contentColumns && cols <= pane.columns && rows >= pane.contentRows && rows <= pane.rows;
  }

  /** Whether the keyboard input of an attached user goes to this terminal. */
  hasUserFocus(terminalId: number): boolean {
    return !this.isDetached && this.isFocusedByClient(this.findTerminal(terminalId));
  }

  /** Whether `pane` has the focus in a tab that some client had active at the last tab update. */
  isFocusedByClient(pane: PaneState | undefined): boolean {
    const tab = pane?.focused ? this.findTab(pane) : undefined;
    return !!pane && !!tab?.clients.length && isFocusedInTab(pane, tab);
  }
}

/** Each layer has a focused pane, and input goes to the floating one only while its layer is visible. */
function isFocusedInTab(pane: PaneState, tab: TabState): boolean {
  return pane.tab === tab.position && pane.focused && pane.floating === tab.floatingVisible;
}
