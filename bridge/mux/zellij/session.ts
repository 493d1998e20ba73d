// Sends requests to the plugin in one Zellij session, and waits for their effect on the layout.
import { logError } from '../../../common/debug-log.ts';
import { waitForEvent } from '../../../common/events.ts';
import { SerialQueue } from '../../../common/serial-queue.ts';
import { PANE_VARIABLES } from '../../protocol/backends.ts';
import { addDisposableListener } from '../disposable-listener.ts';
import { PaneUnavailableError } from '../multiplexer.ts';
import type { PaneTty } from '../pane-tty.ts';
import type { Placeholder, PlaceholderFactory } from '../placeholder.ts';
import { isTiled } from './geometry.ts';
import { SessionLayout } from './layout.ts';
import {
  type Action,
  ALL_INSTANCES,
  LIST_CLIENTS_ACTIONS,
  type PaneState,
  type Push,
  type TabState,
} from './messages.ts';
import { PaneReports } from './pane-reports.ts';
import { findStackRoot, type TabLayout } from './placement.ts';
import { StackExpander } from './stack-expander.ts';
import type { PluginConnection } from './plugin-connection.ts';

/** A request that has had no effect after this time may have gone to a session with no attached client. */
const FIRST_POLL_DELAY_MS = 200;
const POLL_INTERVAL_MS = 400;
/** Zellij acts within milliseconds, unless it has silently dropped the request. */
const REQUEST_TIMEOUT_MS = 10_000;
/** A closed pane's id never leaves the layout if Zellij 0.43 immediately reuses it for a new pane. */
const REMOVAL_TIMEOUT_MS = 2000;

export interface OpenedPane {
  id: number;
  tty: PaneTty;
  /** The pane of the agent that requested it. */
  agentPaneId?: number;
}

export class Session {
  readonly layout: SessionLayout;
  /** The bridge's panes, by id. */
  readonly ttys = new Map<number, PaneTty>();
  /** Those of `ttys` that are the library's surfaces. No agent's pane is stacked onto them. */
  readonly surfaceTtys = new WeakSet<PaneTty>();
  /** Reviews, and panes in which the user may be typing a secret. While there are any, the layout is not changed. */
  readonly layoutLocks = new Set<object>();
  /** Layout changes run one at a time, because each pane's position depends on the previous ones. */
  readonly layoutQueue = new SerialQueue();
  readonly stackExpander = new StackExpander(this);
  /** Panes that are closed or closing, but still in `layout`. */
  private readonly closedPaneIds = new Set<number>();
  private readonly paneReports: PaneReports;
  private reservationPane?: OpenedPane;

  constructor(
    readonly connection: PluginConnection,
    private readonly placeholders: PlaceholderFactory,
  ) {
    this.paneReports = new PaneReports(connection.token);
    this.layout = new SessionLayout(this.paneReports);
    // The request pipe is starting then. After an error, `createPlaceholder` tries again and reports it.
    connection.once('push', () => void placeholders.ensureFifos().catch(() => {}));
    connection.on('push', (push) => {
      const { servingClient } = this.layout;
      this.layout.applyPush(push);
      // Reports can be ordered only after the first serial.
      if (this.layout.servingClient !== servingClient) this.send({ type: 'pushLayout' });
      for (const id of this.closedPaneIds) if (!this.layout.findTerminal(id)) this.closedPaneIds.delete(id);
      for (const tty of this.ttys.values()) tty.emit('layout');
      this.stackExpander.scheduleUpdate();
    });
  }

  send(...actions: Action[]): void {
    this.sendToClient(this.layout.servingClient, ...actions);
  }

  sendToClient(client: number, ...actions: Action[]): void {
    this.connection.send(client, this.paneReports.assignSerials(client, actions));
  }

  setLayoutLock(owner: object, isLocked: boolean): void {
    if (isLocked) this.layoutLocks.add(owner);
    else if (this.layoutLocks.delete(owner)) {
      this.connection.emit('change');
      this.stackExpander.scheduleUpdate();
    }
  }

  assertLayoutUnlocked(): void {
    if (this.layoutLocks.size > 0)
      throw new PaneUnavailableError('The user is being asked for a review or a password.');
  }

  createPlaceholder(cwd: string): Promise<Placeholder> {
    return this.placeholders.create(this.connection.token, PANE_VARIABLES.zellij, cwd);
  }

  /** Opens a hidden pane in the user's current tab. With `barId`, a launcher opens a tiled pane in that bar's tab. */
  async openPlaceholder(cwd: string, barId?: number): Promise<OpenedPane> {
    const { argv, started } = await this.createPlaceholder(cwd);
    return this.startPlaceholder(started, () =>
      this.send(barId === undefined ? { type: 'open', argv } : { type: 'openWithLauncher', pane: barId, argv }),
    );
  }

  /** Calls `requestPane`, which must make Zellij run the placeholder, and waits until its pane is in the layout. */
  async startPlaceholder(
    started: Placeholder['started'],
    requestPane: () => void | Promise<void>,
  ): Promise<OpenedPane> {
    let paneId: number | undefined;
    const opened = started.then((placeholder) => {
      paneId = Number(placeholder.paneId);
      this.connection.emit('change');
      return { id: paneId, tty: placeholder.tty };
    });
    try {
      // A `zellij` process exits only after its pane has opened.
      await Promise.race([requestPane(), opened]);
      await this.waitUntil('open a pane', () => this.layout.findTerminal(paneId));
      return await opened;
    } catch (error) {
      // The pane may still open later.
      opened.then((pane) => this.discardPane(pane)).catch(logError('cannot close a pane that opened late'));
      throw error;
    }
  }

  /** Keeps a hidden pane open with the highest id, so that the handle of a closed surface never names a new pane. */
  async reservePaneIds(): Promise<void> {
    if (this.connection.capabilities.hasUniquePaneIds) return;
    const previous = this.reservationPane;
    this.reservationPane = await this.openPlaceholder('/');
    if (previous && !previous.tty.closed) this.discardPane(previous);
  }

  discardPane({ id, tty }: OpenedPane): void {
    this.send({ type: 'close', pane: id });
    this.unregisterPane(id);
    tty.destroy();
  }

  unregisterPane(id: number): void {
    this.ttys.delete(id);
    if (this.layout.findTerminal(id)) this.closedPaneIds.add(id);
  }

  /** A closed pane that is still in the layout would be mistaken for one of the user's. */
  async waitForRemovals(): Promise<void> {
    if (this.closedPaneIds.size === 0) return;
    // A busy Zellij can take longer than `REMOVAL_TIMEOUT_MS` to execute the requests.
    await this.syncPanes({ needsTabs: false });
    const deadline = Date.now() + REMOVAL_TIMEOUT_MS;
    await this.waitUntil('close a pane', () => this.closedPaneIds.size === 0 || Date.now() > deadline);
    this.closedPaneIds.clear();
  }

  /** Returns the bridge's panes in `tab`, except for tiled surfaces. */
  getOwnedPanes(tab: TabState): PaneState[] {
    return this.layout.panes.filter((pane) => {
      const tty = this.ttys.get(pane.id);
      return !pane.plugin && pane.tab === tab.position && tty && (pane.floating || !this.surfaceTtys.has(tty));
    });
  }

  getTabLayout(tab: TabState, agentPaneId: number | undefined): TabLayout {
    const panes = this.layout.panes.filter((pane) => pane.tab === tab.position);
    const agentPane = panes.find((pane) => !pane.plugin && pane.id === agentPaneId);
    return { tab, panes, ownedPanes: this.getOwnedPanes(tab), agentPane, fixedSizes: this.layout.fixedSizes };
  }

  /** Fixed sizes matter only before a split, in a tab with several panes. */
  async refreshFixedSizes({ panes, ownedPanes }: TabLayout): Promise<void> {
    if (findStackRoot(ownedPanes) || panes.filter(isTiled).length < 2) return;
    this.layout.fixedSizes = undefined;
    this.send({ type: 'listFixedSizes' });
    await this.waitUntil('dump its layout', () => this.layout.fixedSizes);
  }

  /** Resolves when `layout` reflects all earlier requests. Rejects if no client is attached. */
  async syncLayout(): Promise<void> {
    let hasResponded = false;
    using _listener = addDisposableListener(this.connection, 'push', ({ client, attachedClients }: Push) => {
      hasResponded ||= !!attachedClients && client === this.layout.servingClient;
    });
    this.send(...LIST_CLIENTS_ACTIONS);
    await this.waitUntil('list its clients', () => hasResponded);
  }

  /**
   * Like `syncLayout`, without waiting for the `ps` that Zellij 0.43 runs to list its clients. It detects a detach only at
   * the first poll, and on that version the last push of the tabs can arrive after it has resolved. Without
   * `needsTabs`, it saves one report, and `layout.tabs` can be stale.
   */
  async syncPanes({ needsTabs = true } = {}): Promise<void> {
    let hasTabs = !needsTabs;
    let hasPollResponse = false;
    using _listener = addDisposableListener(this.connection, 'push', ({ client, tabs, attachedClients }: Push) => {
      if (client !== this.layout.servingClient) return;
      hasTabs ||= !!tabs;
      hasPollResponse ||= !!attachedClients;
    });
    // Zellij reports the panes before the tabs, so the tabs of the first report precede the serial in the second.
    const request: Action = { type: 'pushLayout' };
    this.send(...(needsTabs ? [request, request] : [request]));
    // The response to a poll covers a plugin pane that is not in the layout.
    await this.waitUntil('report its layout', () => hasTabs && (this.layout.serial !== undefined || hasPollResponse));
  }

  /**
   * Returns the first truthy value of `getResult`, which is called only when `layout` reflects each earlier `pushLayout`.
   * `operation` completes "waiting for Zellij to" in the error.
   */
  async waitUntil<T>(operation: string, getResult: () => T | undefined | false): Promise<T> {
    const { connection } = this;
    const { connectStartTime } = connection;
    const isSynced = this.layout.createSyncPredicate();
    const deadline = Date.now() + REQUEST_TIMEOUT_MS;
    let nextPollTime = Date.now() + FIRST_POLL_DELAY_MS;
    for (;;) {
      connection.throwIfClosed();
      if (this.layout.isDetached) throw new PaneUnavailableError('Nobody is attached to the Zellij session.');
      const result = isSynced() && getResult();
      if (result) return result;
      // The request may have been lost with the pipe that closed.
      if (connection.connectStartTime !== connectStartTime)
        throw new PaneUnavailableError('The connection to Zellij was interrupted.');
      if (Date.now() > deadline)
        throw new Error(`Timed out after ${REQUEST_TIMEOUT_MS} ms waiting for Zellij to ${operation}.`);
      if (Date.now() >= nextPollTime) {
        this.sendToClient(ALL_INSTANCES, ...LIST_CLIENTS_ACTIONS);
        // This replaces a lost serial, and corrects the order of reports that have the same one.
        this.send({ type: 'pushLayout' });
        nextPollTime = Date.now() + POLL_INTERVAL_MS;
      }
      await waitForEvent(connection, ['change'], undefined, nextPollTime - Date.now());
    }
  }
}
