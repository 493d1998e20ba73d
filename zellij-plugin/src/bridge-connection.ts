// Executes bridge requests from the `request` pipe, and writes pane and tab state to the `push` pipe.
// It also shares a private directory with the bridge, whose name is the connection's token.
import { JSON } from 'json-as';
import { parseFixedSizes } from './fixed-sizes';
import * as zellij from './host/commands';
import { decodeClientIds, decodePanes, decodeTabs, Event, PipeMessage } from './host/events';
import { CustomMessagePayloadField, EventType, ResizeDirection } from './host/schema';
import { openFile, readFile, writeFile } from './host/wasi';
import { findActiveTab } from './layout';
import {
  Action,
  DISCONNECT,
  encodePush,
  Pane,
  PUSH_PIPE_FILE,
  Request,
  TO_BRIDGE,
  TO_VIEW,
  ViewMessage,
} from './messages';
import { startPaneLauncher } from './pane-launcher';
import { PluginMode } from './plugin-mode';
import { REVIEW_SETTING } from './review/review';
import { capturePane, listPaneProcesses } from './user-panes';

/** Its value is the connection's token. */
export const CONNECTION_SETTING = 'ocz_link';
const PANE_TITLE = 'opencode-zellij-bridge';

/** An instance without permission cannot write to a pipe, so it reports the denial with this file. */
const DENIED_FILE = 'denied';
/** Each instance keeps this FIFO open, so it loses its last writer when Zellij exits or crashes. */
const EXIT_FIFO_FILE = 'exit-fifo';
/** Lets a pane that was still opening appear in the layout, so that it is closed with the others. */
const SHUTDOWN_DELAY_SECONDS: f64 = 0.2;
const ALL_INSTANCES: u32 = 0;
/** Covers a reconnection of the bridge. An older command would surprise the user. */
const REPLAY_WINDOW_MS: i64 = 5000;

class RelayedMessage {
  constructor(
    public message: ViewMessage,
    public relayedAt: i64,
  ) {}
}

export class BridgeConnection extends PluginMode {
  private pushPipeId: string = '';
  private lastSerial: u32 = 0;
  private panes: Pane[] = [];
  /** Zellij sends tab updates only while the instance's client is attached. */
  private tabUpdateCount: u32 = 0;
  /** The value of `tabUpdateCount` at each `listClients` that has no response yet, oldest first. */
  private tabUpdateCountsAtRequest: u32[] = [];
  /** The last line that was pushed for each key. */
  private lastPushes: Map<string, string> = new Map<string, string>();
  /** Messages that arrived before the permission, as happens when an attach has replaced the previous instance. */
  private queuedMessages: PipeMessage[] = [];
  /** Zellij can disconnect the push pipe, and then discards its output. These are repeated to the next one. */
  private recentViewMessages: RelayedMessage[] = [];
  private isPermissionDenied: bool = false;
  private isShuttingDown: bool = false;

  constructor(
    private identity: zellij.PluginIdentity,
    private token: string,
  ) {
    super();
    openFile(`${token}/${EXIT_FIFO_FILE}`);
  }

  getEventTypes(): u32[] {
    return [EventType.Timer, EventType.PaneUpdate, EventType.TabUpdate, EventType.ListClients, EventType.CustomMessage];
  }

  onPermission(isGranted: bool): void {
    super.onPermission(isGranted);
    this.isPermissionDenied = !isGranted;
    if (!isGranted) return writeFile(`${this.token}/${DENIED_FILE}`, '');
    // Zellij does not always hide the pane again after it has displayed the prompt in it.
    zellij.hideSelf();
    this.pushPipeId = readFile(`${this.token}/${PUSH_PIPE_FILE}`);
    for (let i = 0; i < this.queuedMessages.length; i++) this.onPipe(this.queuedMessages[i]);
    this.queuedMessages = [];
    this.requestLayoutEvents();
  }

  onEvent(event: Event): void {
    if (event.type === EventType.PaneUpdate) {
      this.panes = decodePanes(event.payload);
      this.pushIfChanged('panes', this.panes);
    } else if (event.type === EventType.TabUpdate) {
      const tabs = decodeTabs(event.payload, this.identity.clientId);
      if (findActiveTab(tabs, this.identity.clientId) !== null) this.tabUpdateCount++;
      this.pushIfChanged('tabs', tabs);
    } else if (event.type === EventType.ListClients) {
      this.pushAttachedClients(decodeClientIds(event.payload));
    } else if (event.type === EventType.CustomMessage) {
      const name = event.payload.seek(CustomMessagePayloadField.MessageName).string;
      if (name === 'session_layout') this.pushFixedSizes(event.payload.seek(CustomMessagePayloadField.Payload).string);
      else if (name === 'session_layout_error') this.pushFixedSizes('');
    } else if (event.type === EventType.Timer) {
      this.shutDown();
    }
  }

  onPipe(message: PipeMessage): void {
    const isFromView = message.name === TO_BRIDGE && message.senderPluginId >= 0;
    if (!isFromView && (message.pipeId === '' || !message.isPrivate || this.isShuttingDown)) return;
    if (!isFromView && message.payload === '') {
      // EOF on the pipe: the bridge has closed the connection or has exited.
      this.isShuttingDown = true;
      zellij.setTimer(SHUTDOWN_DELAY_SECONDS);
    } else if (!this.isPermissionGranted) {
      // The push pipe can be blocked only while its message is handled, so the bridge repeats that message instead.
      if (!this.isPermissionDenied && message.name !== 'push') this.queuedMessages.push(message);
    } else if (isFromView) this.relayViewMessage(u32(message.senderPluginId), message.payload);
    else if (message.name === 'push') this.setPushPipe(message.pipeId);
    else this.executeRequest(message.payload);
  }

  private relayViewMessage(pluginId: u32, text: string): void {
    const message = new ViewMessage();
    message.plugin = pluginId;
    message.text = text;
    this.removeExpiredViewMessages();
    this.recentViewMessages.push(new RelayedMessage(message, Date.now()));
    this.pushViewMessage(message);
  }

  private pushViewMessage(message: ViewMessage): void {
    this.lastPushes.delete('view');
    this.pushIfChanged('view', message);
  }

  private removeExpiredViewMessages(): void {
    const messages = this.recentViewMessages;
    while (messages.length > 0 && Date.now() - messages[0].relayedAt > REPLAY_WINDOW_MS) messages.shift();
  }

  private setPushPipe(pipeId: string): void {
    // `zellij pipe` prints only while it is blocked.
    zellij.blockPipe(pipeId);
    writeFile(`${this.token}/${PUSH_PIPE_FILE}`, pipeId);
    this.pushPipeId = pipeId;
    this.requestLayoutEvents();
    this.removeExpiredViewMessages();
    for (let i = 0; i < this.recentViewMessages.length; i++) this.pushViewMessage(this.recentViewMessages[i].message);
  }

  private executeRequest(line: string): void {
    // A bridge that is killed can leave a partial line, on which the JSON parser would trap.
    if (!line.endsWith('\n')) return;
    const request = JSON.parse<Request>(line.trim());
    // Zellij delivers the messages that it queued during an attach twice.
    if (request.serial <= this.lastSerial) return;
    this.lastSerial = request.serial;
    if (request.client !== ALL_INSTANCES && request.client !== this.identity.clientId) return;
    for (let i = 0; i < request.actions.length; i++) this.executeAction(request.actions[i]);
  }

  private executeAction(action: Action): void {
    const type = action.type;
    if (type === 'open') zellij.openHiddenPane(action.argv);
    else if (type === 'openWithLauncher') startPaneLauncher(action.pane, this.identity.clientId, action.argv);
    else if (type === 'close') zellij.closePane(action.pane, action.plugin);
    else if (type === 'openReview')
      zellij.launchInstance(REVIEW_SETTING, `${this.token}/${action.text}`, action.floating);
    else if (type === 'fullscreen') zellij.toggleFullscreen(action.pane, action.plugin);
    else if (type === 'sendToView') zellij.sendToPlugin(action.pane, TO_VIEW, action.text);
    else if (type === 'broadcastToViews') zellij.broadcastToPlugins(TO_VIEW, action.text);
    else if (type === 'renameTab') zellij.renameTab(action.tab, action.title);
    else if (type === 'renameTabWithId') zellij.renameTabWithId(action.tab, action.title);
    else if (type === 'rename') zellij.renamePane(action.pane, action.plugin, action.title);
    else if (type === 'focus') zellij.focusPane(action.pane, action.plugin);
    else if (type === 'hide') zellij.hidePane(action.pane);
    else if (type === 'float') zellij.floatPane(action.pane, action.plugin, action.box, action.pinned);
    else if (type === 'toggleFloating') zellij.toggleFloating(action.pane);
    else if (type === 'stack') zellij.stackPanes(action.panes);
    else if (type === 'shrink') zellij.shrinkPane(action.pane, parseDirection(action.direction));
    else if (type === 'move') zellij.movePane(action.pane, parseDirection(action.direction));
    else if (type === 'renameSession') zellij.renameSession(action.title);
    else if (type === 'listClients') this.requestClientList();
    else if (type === 'listFixedSizes') this.pushFixedSizes(zellij.dumpLayout());
    else if (type === 'listPaneProcesses') this.pushIfChanged('paneResponse', listPaneProcesses(action, this.panes));
    else if (type === 'capturePane') this.pushIfChanged('paneResponse', capturePane(action, this.token));
    else if (type === 'pushLayout') this.requestLayoutEvents(action.text);
  }

  /** Many commands change the layout without an event, but a rename always causes one. */
  private requestLayoutEvents(titleSuffix: string = ''): void {
    if (this.pushPipeId === '') return;
    this.lastPushes.clear();
    this.pushIfChanged('ready', true);
    zellij.renamePane(this.identity.pluginId, true, PANE_TITLE + titleSuffix);
  }

  private requestClientList(): void {
    this.tabUpdateCountsAtRequest.push(this.tabUpdateCount);
    zellij.listClients();
  }

  private pushAttachedClients(clientIds: u32[]): void {
    const hasTabUpdate =
      this.tabUpdateCountsAtRequest.length > 0 && this.tabUpdateCountsAtRequest.shift() < this.tabUpdateCount;
    // Zellij omits a client whose focused pane is not in its layout dump, such as a scrollback editor.
    if (hasTabUpdate && clientIds.length === 0) clientIds.push(this.identity.clientId);
    this.lastPushes.clear();
    this.pushIfChanged('attachedClients', clientIds);
  }

  private pushFixedSizes(layout: string | null): void {
    if (layout === null) return;
    this.lastPushes.delete('fixedSizes');
    this.pushIfChanged('fixedSizes', parseFixedSizes(layout));
  }

  private pushIfChanged<T>(key: string, value: T): void {
    // Zellij would send the output for a closed pipe to every client of the session.
    if (this.pushPipeId === '' || this.isShuttingDown) return;
    const line = encodePush(this.identity.clientId, key, value);
    if (this.lastPushes.has(key) && this.lastPushes.get(key) === line) return;
    this.lastPushes.set(key, line);
    zellij.writeToPipe(this.pushPipeId, line);
  }

  /** Closes the bridge's panes, which have the token in their command line. */
  private shutDown(): void {
    for (let i = 0; i < this.panes.length; i++) {
      if (this.panes[i].command.includes(this.token)) zellij.closePane(this.panes[i].id);
    }
    zellij.broadcastToPlugins(TO_VIEW, DISCONNECT);
    zellij.closeSelf();
  }
}

function parseDirection(direction: string): ResizeDirection {
  return direction === 'up' ? ResizeDirection.Up : ResizeDirection.Left;
}
