// The sudo review. Only this code approves a request, and only in response to key events, never to a message.
import * as zellij from '../host/commands';
import { decodePanes, decodeTabs, Event, PipeMessage } from '../host/events';
import { decodeKey, Key } from '../host/keys';
import { decodeMouseEvent, MouseEvent } from '../host/mouse';
import { EventType, MouseEventName, NamedKey } from '../host/schema';
import { readFile } from '../host/wasi';
import { findActiveTab, findPane } from '../layout';
import { DISCOVER_MANAGERS } from '../manager/messages';
import { DISCONNECT, DRAIN, encodePush, Pane, PUSH_PIPE_FILE, ReviewPush, Tab, TO_VIEW } from '../messages';
import { PluginMode } from '../plugin-mode';
import { drawReview, FOOTER_ROWS, MIN_COLUMNS, Row, wrapText } from './view';

/** Its value is `<connection token>/<file with the text>`. The text is no setting, because layouts save settings. */
export const REVIEW_SETTING = 'ocz_review';
/** Twice the bridge's limit. */
const MAX_TEXT_BYTES = 256 * 1024;
const COUNTDOWN_SECONDS = 3;
const MAX_ANSWER_LENGTH = 20;
const MOUSE_SCROLL_ROWS = 3;

const UNFOCUSED_HINT = 'Not focused: your keys go to another pane, such as the chat.';
const UNFOCUSED_PROMPT = 'To answer, click here or press Alt f.';
const SYNCED_TAB_HINT = 'Refused: this tab syncs input, so all its panes would get your password.';

export class Review extends PluginMode {
  private content: string;
  private rows: Row[] = [];
  /** The width that `rows` were wrapped to. */
  private wrapColumns: i32 = 0;
  private scrollOffset: i32 = 0;
  private pageSize: i32 = 1;
  /** The remaining seconds, or -1 before the countdown starts. */
  private countdown: i32 = -1;
  /** Set once the countdown has finished and the end of the text has been displayed. */
  private acceptsAnswer: bool = false;
  private answer: string = '';
  private hint: string = '';
  /** The active tab of this instance's client. */
  private activeTab: Tab | null = null;
  private ownPane: Pane | null = null;
  private isFocused: bool = false;
  /** Empty, `approved` or `declined`. */
  private decision: string = '';

  constructor(
    private identity: zellij.PluginIdentity,
    private textPath: string,
  ) {
    super();
    this.content = readFile(textPath, MAX_TEXT_BYTES);
  }

  getEventTypes(): u32[] {
    return [
      EventType.Key,
      EventType.Mouse,
      EventType.Timer,
      EventType.TabUpdate,
      EventType.PaneUpdate,
      EventType.ListClients,
    ];
  }

  onPermission(isGranted: bool): void {
    super.onPermission(isGranted);
    // The file is missing when Zellij restores a saved session, for example.
    if (!isGranted || this.content === '') return zellij.closeSelf();
    this.pushEvent('shown');
    this.countdown = COUNTDOWN_SECONDS;
    this.needsRender = true;
    zellij.setTimer(1);
  }

  onPipe(message: PipeMessage): void {
    if (message.name !== TO_VIEW) return;
    if (message.payload === DISCONNECT) zellij.closeSelf();
    // `listClients` is only a barrier: its event is queued behind the key events that have not been delivered yet.
    else if (message.payload === DRAIN && this.decision === 'approved') zellij.listClients();
    // The bridge has reconnected, and the previous pipe may have discarded the decision.
    else if (message.payload === DISCOVER_MANAGERS && this.decision !== '') this.pushDecision();
  }

  onEvent(event: Event): void {
    if (event.type === EventType.TabUpdate || event.type === EventType.PaneUpdate) return this.onLayoutEvent(event);
    if (event.type === EventType.ListClients) return this.pushEvent('drained');
    // No render follows, because Zellij 0.43 can reorder the keys that are queued for a busy plugin.
    if (event.type === EventType.Key && this.decision === 'approved')
      return this.pushEvent('typed', encodeTerminalInput(decodeKey(event.payload)));
    this.needsRender = true;
    if (event.type === EventType.Key) this.onKey(decodeKey(event.payload));
    else if (event.type === EventType.Timer && --this.countdown > 0) zellij.setTimer(1);
    else if (event.type === EventType.Mouse) this.onMouse(decodeMouseEvent(event.payload));
  }

  render(height: i32, columns: i32): string {
    if (this.wrapColumns !== columns) this.rows = wrapText(this.content, (this.wrapColumns = columns));
    this.pageSize = max(height - FOOTER_ROWS, 1);
    this.scrollBy(0);
    const rowsBelow = this.rows.length - this.scrollOffset - this.pageSize;
    const isReadable = height > FOOTER_ROWS && columns >= MIN_COLUMNS;
    if (this.countdown === 0 && rowsBelow <= 0 && isReadable) this.acceptsAnswer = true;
    const hint = this.isFocused ? this.hint : UNFOCUSED_HINT;
    const prompt = isReadable ? this.formatPrompt(rowsBelow) : 'Too small';
    return drawReview(this.rows, this.scrollOffset, height, columns, hint, prompt);
  }

  private onLayoutEvent(event: Event): void {
    if (this.decision !== '') return;
    if (event.type === EventType.TabUpdate) {
      const activeTab = findActiveTab(decodeTabs(event.payload, this.identity.clientId), this.identity.clientId);
      if (activeTab) this.activeTab = activeTab;
    } else {
      const ownPane = findPane(decodePanes(event.payload), this.identity.pluginId, true);
      if (ownPane) this.ownPane = ownPane;
    }
    const tab = this.activeTab;
    const pane = this.ownPane;
    if (tab === null || pane === null) return;
    // Each layer has a focused pane, and input goes to the floating one only while its layer is visible.
    const isFocused = pane.focused && pane.tab === tab.position && pane.floating === tab.floatingVisible;
    if (isFocused !== this.isFocused) this.needsRender = true;
    this.isFocused = isFocused;
  }

  /** True until Zellij has reported the tab. */
  private mayTabBeSynced(): bool {
    const tab = this.activeTab;
    return tab === null || tab.synced;
  }

  private formatPrompt(rowsBelow: i32): string {
    if (this.decision !== '') return this.decision === 'approved' ? 'Approved.' : 'Cancelled.';
    if (this.countdown !== 0) return `Read it first: ${this.countdown < 0 ? COUNTDOWN_SECONDS : this.countdown}`;
    if (!this.isFocused) return UNFOCUSED_PROMPT;
    return this.acceptsAnswer
      ? `Run this? [y/n]: ${this.answer}▏`
      : `${rowsBelow} more rows: scroll with Down or Space`;
  }

  private onMouse(mouse: MouseEvent): void {
    const rowCount = min(MOUSE_SCROLL_ROWS, this.pageSize);
    if (mouse.name === MouseEventName.MouseScrollUp) this.scrollBy(-rowCount);
    else if (mouse.name === MouseEventName.MouseScrollDown) this.scrollBy(rowCount);
  }

  private onKey(key: Key): void {
    if (this.decision !== '') return;
    if (key.isCtrlC) this.setDecision('declined');
    else if (key.named === NamedKey.UpArrow) this.scrollBy(-1);
    else if (key.named === NamedKey.DownArrow) this.scrollBy(1);
    else if (key.named === NamedKey.PageUp) this.scrollBy(-this.pageSize);
    else if (key.named === NamedKey.PageDown || (key.text === ' ' && this.answer === '')) this.scrollBy(this.pageSize);
    else if (!this.acceptsAnswer) return;
    else if (key.named === NamedKey.Enter) this.submitAnswer();
    else if (key.named === NamedKey.Backspace) this.answer = this.answer.slice(0, -1);
    else if (key.text !== '' && this.answer.length < MAX_ANSWER_LENGTH) {
      // A password that is typed too early must not be displayed.
      this.answer += this.answer === '' && 'yYnN'.includes(key.text) ? key.text : '*';
    }
  }

  private submitAnswer(): void {
    const answer = this.answer.toLowerCase();
    this.answer = '';
    if (answer === 'n') this.setDecision('declined');
    else if (answer === '') this.hint = 'There is no default: type y or n, then Enter.';
    else if (answer !== 'y') this.hint = 'That is neither y nor n. Type one letter, then Enter.';
    else if (this.mayTabBeSynced()) this.hint = SYNCED_TAB_HINT;
    else this.setDecision('approved');
  }

  private setDecision(decision: string): void {
    this.decision = decision;
    // Decoding pane updates would keep this instance busy while keys are queued for it.
    zellij.unsubscribe([EventType.PaneUpdate]);
    this.pushDecision();
  }

  private pushDecision(): void {
    this.pushEvent(this.decision, this.decision === 'approved' ? this.content : '');
  }

  private scrollBy(rowCount: i32): void {
    this.scrollOffset = max(min(this.scrollOffset + rowCount, this.rows.length - this.pageSize), 0);
  }

  private pushEvent(event: string, text: string = ''): void {
    const slashIndex = this.textPath.indexOf('/');
    const pipeId = readFile(`${this.textPath.slice(0, slashIndex)}/${PUSH_PIPE_FILE}`);
    if (pipeId === '') return zellij.closeSelf();
    const push = new ReviewPush();
    push.key = this.textPath.slice(slashIndex + 1);
    push.plugin = this.identity.pluginId;
    push.event = event;
    push.text = text;
    zellij.writeToPipe(pipeId, encodePush(this.identity.clientId, 'review', push));
  }
}

/** Returns the characters that a terminal sends for `key`. */
function encodeTerminalInput(key: Key): string {
  if (key.hasCtrl && key.character !== '') return String.fromCharCode(key.character.charCodeAt(0) & 0x1f);
  if (key.named === NamedKey.Tab) return '\t';
  return key.named === NamedKey.Enter ? '\r' : key.named === NamedKey.Backspace ? '\x7f' : key.text;
}
