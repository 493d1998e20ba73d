// Discovers the pane managers of one Zellij session, receives their commands, and detects when they close.
import { EventEmitter } from 'node:events';
import { sanitizeLine } from '../../../common/text.ts';
import type { ManagerEvents, ManagerRegistry, PaneLocation } from '../managers.ts';
import type { HiddenPanes } from './hidden-panes.ts';
import { COMMAND_PREFIX, type CommandMessage, DISCOVER_MANAGERS, ZellijManagerView } from './manager-view.ts';
import type { PaneState, Push, TabState } from './messages.ts';
import { parsePaneHandle } from './pane.ts';
import type { Session } from './session.ts';

const MAX_TAB_TITLE_LENGTH = 40;
/** Enough to skip a few managers and closed panes. */
const MAX_FOCUS_HISTORY_LENGTH = 16;

export class ZellijManagerRegistry extends EventEmitter<ManagerEvents> implements ManagerRegistry {
  /** By `<plugin id>/<client id>`. */
  private readonly viewsByInstance = new Map<string, ZellijManagerView>();
  /** By `<plugin id>/<client id>/<serial>`. A command can arrive again after an attach or a reconnection. */
  private readonly handledCommands = new Set<string>();
  /** The panes that have had a user's focus, the most recent first. */
  private focusHistory: PaneState[] = [];
  private floatingTerminalIds = new Set<number>();
  private reviewPluginId?: number;
  /** The client whose instance broadcast the last discovery. Reset while the connection is not ready. */
  private discoveryClient?: number;

  /** `getTabTitle` omits the status indicator, with which every entry would change whenever the agent's state does. */
  constructor(
    private readonly session: Session,
    private readonly hiddenPanes: HiddenPanes,
    private readonly getTabTitle: (tab: TabState) => string,
  ) {
    super();
    session.connection.on('push', (push) => this.onPush(push));
  }

  get views(): ZellijManagerView[] {
    const { layout, connection } = this.session;
    if (!connection.isReady || layout.isDetached) return [];
    // Zellij keeps the instances of detached clients.
    const isAttached = (client: number): boolean => layout.tabs.some(({ clients }) => clients.includes(client));
    return [...this.viewsByInstance.values()].filter(
      (view) => !this.isClosed(view) && isAttached(view.handshake.client),
    );
  }

  get reviewLocation(): PaneLocation | undefined {
    return this.toLocation(this.session.layout.findPlugin(this.reviewPluginId));
  }

  findPaneLocation(paneId: string): PaneLocation | undefined {
    return this.toLocation(this.session.layout.findTerminal(parsePaneHandle(paneId)));
  }

  findPaneTitle(paneId: string): string | undefined {
    return this.session.layout.findTerminal(parsePaneHandle(paneId))?.title;
  }

  private toLocation(pane: PaneState | undefined): PaneLocation | undefined {
    if (!pane) return undefined;
    const tab = this.session.layout.findTab(pane);
    return {
      tab: sanitizeLine(tab ? this.getTabTitle(tab) : '', MAX_TAB_TITLE_LENGTH),
      pane: pane.id,
      plugin: pane.plugin,
      hidden: !pane.plugin && this.hiddenPanes.has(pane.id),
    };
  }

  private onPush({ client, view, review, panes, tabs }: Push): void {
    const { layout, connection } = this.session;
    if (!connection.isReady || !layout.isKnown) this.discoveryClient = undefined;
    else if (this.discoveryClient !== layout.servingClient) {
      this.discoveryClient = layout.servingClient;
      this.session.send({ type: 'broadcastToViews', text: DISCOVER_MANAGERS });
    }
    if (review?.event === 'shown') this.reviewPluginId = review.plugin;
    if (panes || tabs) this.updateFocusHistory();
    if (panes && client === layout.servingClient) this.raiseFloatingManagers();
    if (client === layout.servingClient && view?.text.startsWith(COMMAND_PREFIX))
      this.onCommand(view.plugin, JSON.parse(view.text) as CommandMessage);
    if (this.viewsByInstance.size > 0) this.emit('change');
  }

  private onCommand(pluginId: number, message: CommandMessage): void {
    const { command, client, serial, id, lineCount } = message;
    const key = `${pluginId}/${client}`;
    const view = this.viewsByInstance.get(key);
    if (command === 'handshake') {
      if (serial <= (view?.handshake.serial ?? 0)) return;
      for (const [otherKey, otherView] of this.viewsByInstance)
        if (this.isClosed(otherView)) this.viewsByInstance.delete(otherKey);
      this.viewsByInstance.set(
        key,
        new ZellijManagerView(this.session, this.hiddenPanes, pluginId, message, () => this.findReturnPane(pluginId)),
      );
    } else if (command === 'preview') {
      if (view && serial > view.preview.serial) view.preview = { id, lines: lineCount, serial };
    } else if (view && !this.handledCommands.has(`${key}/${serial}`)) {
      this.handledCommands.add(`${key}/${serial}`);
      this.emit('command', command, id, view);
    }
  }

  private isClosed(view: ZellijManagerView): boolean {
    const isInLayout = this.session.layout.findPlugin(view.pluginId) !== undefined;
    view.wasInLayout ||= isInLayout;
    return view.wasInLayout && !isInLayout;
  }

  private isVisibleAndFocused(pane: PaneState | undefined): boolean {
    return !pane?.hidden && this.session.layout.isFocusedByClient(pane);
  }

  /** A new floating pane covers a focused floating manager. Focusing the manager again raises it. */
  private raiseFloatingManagers(): void {
    const { layout, connection } = this.session;
    const floatingTerminals = layout.panes.filter((pane) => !pane.plugin && pane.floating && !pane.hidden);
    const newTerminals = floatingTerminals.filter(({ id }) => !this.floatingTerminalIds.has(id));
    this.floatingTerminalIds = new Set(floatingTerminals.map(({ id }) => id));
    for (const { pluginId, handshake } of this.views) {
      const pane = layout.findPlugin(pluginId);
      const clients = layout.findTab(pane)?.clients ?? [];
      // With two clients in the tab, the layout does not identify the one that has focused the pane.
      const isFocusedByOwner =
        clients.length === 1 && clients[0] === handshake.client && this.isVisibleAndFocused(pane);
      if (handshake.floating && isFocusedByOwner && newTerminals.some(({ tab }) => tab === pane?.tab))
        connection.send(handshake.client, [{ type: 'focus', pane: pluginId, plugin: true }]);
    }
  }

  private updateFocusHistory(): void {
    const focusedPanes = this.session.layout.panes.filter((pane) => this.isVisibleAndFocused(pane));
    const earlierPanes = this.focusHistory.filter((earlier) => !focusedPanes.some((pane) => isSamePane(pane, earlier)));
    this.focusHistory = [...focusedPanes, ...earlierPanes].slice(0, MAX_FOCUS_HISTORY_LENGTH);
  }

  /** Returns the pane that had the focus before the user opened this manager. */
  private findReturnPane(pluginId: number): PaneState | undefined {
    const { layout } = this.session;
    const tab = layout.findPlugin(pluginId)?.tab;
    const views = [...this.viewsByInstance.values()];
    const floatingManagerIds = views.filter(({ handshake }) => handshake.floating).map((view) => view.pluginId);
    return this.focusHistory
      .map((earlier) => layout.panes.find((pane) => isSamePane(pane, earlier)))
      .find(
        (pane) => pane && pane.tab === tab && !pane.hidden && !(pane.plugin && floatingManagerIds.includes(pane.id)),
      );
  }
}

function isSamePane(a: PaneState, b: PaneState): boolean {
  return a.id === b.id && a.plugin === b.plugin;
}
