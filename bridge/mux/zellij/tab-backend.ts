// Lists and renames Zellij's tabs for the status indicator.
import type { Tab, TabBackend } from '../tab-indicator-controller.ts';
import { isTiled } from './geometry.ts';
import type { TabState } from './messages.ts';
import type { Session } from './session.ts';
import { getTabName, TabRenamer } from './tab-renamer.ts';

/** Zellij renames a tab at each key that the user types, so a new name is not changed for this long. */
const TYPING_PAUSE_MS = 2000;

export interface ZellijTab extends Tab {
  state: TabState;
}

export class ZellijTabBackend implements TabBackend<ZellijTab> {
  private readonly renamer: TabRenamer;
  /** When each current tab name first appeared. It is 0 for the names in the first layout. */
  private firstSeenTimes = new Map<string, number>();
  private confirmedArrangementKey = '';

  constructor(private readonly session: Session) {
    this.renamer = new TabRenamer(session);
    session.connection.on('push', () => this.updateFirstSeenTimes());
  }

  async listTabs(): Promise<ZellijTab[] | undefined> {
    const { layout, connection } = this.session;
    if (!connection.isReady || connection.closeReason) return undefined;
    // If the first report is lost, an idle session sends no other.
    if (!layout.isKnown) await this.session.waitUntil('report its tabs', () => layout.isKnown);
    // With no client attached, Zellij 0.43 reports panes but no tabs, so the two can remain inconsistent.
    if (layout.isDetached && new Set(layout.panes.map((pane) => pane.tab)).size !== layout.tabs.length)
      return undefined;
    return layout.tabs.map((state) => this.toTab(state));
  }

  toTab(state: TabState): ZellijTab {
    const { layout, connection } = this.session;
    const name = getTabName(state);
    const panes = layout.panes.filter((pane) => pane.tab === state.position);
    const tiledPanes = panes.filter(isTiled);
    // From Zellij 0.45 on, an unnamed tab with one pane is reported with that pane's title as its name.
    const titleSource = tiledPanes.length === 1 ? tiledPanes.find((pane) => pane.title === name) : undefined;
    return {
      state,
      id: connection.capabilities.hasTabIds ? String(state.id) : undefined,
      name,
      paneIds: panes.filter((pane) => !pane.plugin).map((pane) => String(pane.id)),
      isNamedAutomatically: !!titleSource,
      titleSourcePaneId: titleSource && String(titleSource.id),
    };
  }

  findPaneTitle(paneId: string): string | undefined {
    return this.session.layout.findTerminal(Number(paneId))?.title;
  }

  async isTabViewed(paneId: string): Promise<boolean> {
    const { layout } = this.session;
    const hasClient = (): boolean =>
      !layout.isDetached && !!layout.findTab(layout.findTerminal(Number(paneId)))?.clients.length;
    if (!hasClient()) return false;
    // Zellij sends no event when the last client detaches.
    await this.session.syncLayout().catch(() => {});
    return hasClient();
  }

  getIndicatorDelayMs({ name, isNamedAutomatically }: ZellijTab, hasOwnName: boolean): number {
    // A blank name means that the user has just started to rename the tab.
    if (this.session.layout.isDetached || name.trim() === '') return Infinity;
    if (hasOwnName || isNamedAutomatically) return 0;
    return Math.max((this.firstSeenTimes.get(name) ?? 0) + TYPING_PAUSE_MS - Date.now(), 0);
  }

  async prepareRename({ state }: ZellijTab, arrangementKey: string): Promise<boolean> {
    const { session, renamer } = this;
    if (arrangementKey !== this.confirmedArrangementKey) {
      // Tabs and panes arrive in separate pushes. Between the two, a pane can appear to be in the wrong tab.
      await session.syncLayout().catch((error) => session.layout.isDetached || Promise.reject(error));
      if (!session.layout.isDetached) renamer.clearTabNumbers();
      this.confirmedArrangementKey = arrangementKey;
      return false;
    }
    if (renamer.canRename(state)) return true;
    await renamer.probeTabNumbers(state);
    return false;
  }

  async renameTab({ state }: ZellijTab, name: string, restoreAutomaticName: boolean): Promise<string | undefined> {
    const { layout } = this.session;
    // Zellij treats a tab with its default name as unnamed.
    await this.renamer.rename(state, restoreAutomaticName ? `Tab #${state.id + 1}` : name);
    return !layout.isDetached && layout.tabs.some((tab) => getTabName(tab) === name) ? name : undefined;
  }

  /** Sets the whole name of the tab that contains the terminal pane `paneId`, as a rename by the user does. */
  async renameTabOfPane(paneId: number, name: string): Promise<void> {
    const { renamer, session } = this;
    await session.syncLayout();
    renamer.clearTabNumbers();
    for (;;) {
      const tab = session.layout.findTab(session.layout.findTerminal(paneId));
      if (!tab) throw new Error(`Zellij has no pane terminal_${paneId}.`);
      if (getTabName(tab) === name) return;
      if (renamer.canRename(tab)) return renamer.rename(tab, name);
      await renamer.probeTabNumbers(tab);
    }
  }

  private updateFirstSeenTimes(): void {
    const now = this.firstSeenTimes.size > 0 ? Date.now() : 0;
    const names = this.session.layout.tabs.map(getTabName);
    this.firstSeenTimes = new Map(names.map((name) => [name, this.firstSeenTimes.get(name) ?? now]));
  }
}
