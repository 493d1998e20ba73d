// Sends incremental updates to one manager instance. zellij-plugin/src/manager/messages.ts defines the same messages.
import type { ManagerCommand, ManagerEntry, ManagerView } from '../managers.ts';
import type { Pane } from '../multiplexer.ts';
import type { HiddenPanes } from './hidden-panes.ts';
import { openPagerPane } from './manager-pager.ts';
import type { PaneState } from './messages.ts';
import type { Session } from './session.ts';

/** Broadcast by the bridge. Each manager responds with a `handshake` command. */
export const DISCOVER_MANAGERS = 'discover-managers';
export const COMMAND_PREFIX = '{"command":';

export interface CommandMessage {
  command: ManagerCommand | 'handshake' | 'preview';
  client: number;
  /** Increases with each command, also across instances. */
  serial: number;
  floating: boolean;
  id: string;
  /** With `preview`: the number of output lines that fit. */
  lineCount: number;
}

export class ZellijManagerView implements ManagerView {
  preview = { id: '', lines: 0, serial: 0 };
  /** Until its pane has appeared in the layout, its absence does not mean that it was closed. */
  wasInLayout = false;
  private lastSerial = 0;
  /** The JSON of each entry that the manager has, by id. */
  private sentEntries = new Map<string, string>();
  private sentTail = '';
  private sentReturnPaneId?: number;
  private pendingFields?: { note: string };

  /** `findReturnPane` returns the pane that gets the focus when a floating manager closes. */
  constructor(
    private readonly session: Session,
    private readonly hiddenPanes: HiddenPanes,
    readonly pluginId: number,
    readonly handshake: CommandMessage,
    private readonly findReturnPane: () => PaneState | undefined,
  ) {}

  setNote(note: string): void {
    this.pendingFields = { note };
  }

  openPagerPane(title: string): Promise<Pane> {
    const { client, floating } = this.handshake;
    const replacedPluginId = floating ? this.pluginId : undefined;
    const returnPane = this.findReturnPane();
    return openPagerPane(this.session, this.hiddenPanes, { title, client, replacedPluginId, returnPane });
  }

  sendUpdate(allEntries: ManagerEntry[], tail: string[] | undefined): number {
    const currentEntries = new Map(allEntries.map((entry) => [entry.id, JSON.stringify(entry)]));
    const entries = allEntries.filter(({ id }) => currentEntries.get(id) !== this.sentEntries.get(id));
    const removedIds = [...this.sentEntries.keys()].filter((id) => !currentEntries.has(id));
    const tailText = tail ? [this.preview.id, ...tail].join('\n') : this.sentTail;
    const tailFields = tailText !== this.sentTail && { tailEntryId: this.preview.id, tail };
    const returnPane = this.handshake.floating ? this.findReturnPane() : undefined;
    const hasChanges =
      entries.length > 0 ||
      removedIds.length > 0 ||
      tailFields ||
      this.pendingFields ||
      returnPane?.id !== this.sentReturnPaneId;
    if (!hasChanges && this.lastSerial > 0) return 0;
    const update = {
      managerClient: this.handshake.client,
      handshakeSerial: this.handshake.serial,
      serial: ++this.lastSerial,
      entries,
      removedIds,
      ...tailFields,
      ...this.pendingFields,
      returnPaneId: returnPane?.id,
      isReturnPanePlugin: returnPane?.plugin,
    };
    this.sentEntries = currentEntries;
    this.sentTail = tailText;
    this.sentReturnPaneId = returnPane?.id;
    this.pendingFields = undefined;
    this.session.send({ type: 'sendToView', pane: this.pluginId, text: JSON.stringify(update) });
    return entries.length;
  }
}
