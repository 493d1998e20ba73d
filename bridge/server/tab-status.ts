// One client's tab indicator: the state that it reports for its agent, unless one of its terminals needs the user.
import type { Multiplexer } from '../mux/multiplexer.ts';
import type { TabIndicator } from '../mux/tab-indicator.ts';
import type { AgentStatus } from '../protocol/methods.ts';
import type { ClientConnection } from './client-connection.ts';
import type { ManagedTerminal } from './managed-terminal.ts';
import type { TerminalRegistry } from './terminal-registry.ts';

/** Node fires a timer with a longer delay immediately. */
const MAX_DELAY_MS = 2 ** 31 - 1;

export class TabStatus implements Disposable {
  private status: AgentStatus | null = null;
  private endedTurnCount = 0;
  /** The indicator that is shown or scheduled, as JSON. */
  private latestJson?: string;
  private multiplexer?: Multiplexer;
  private debounceTimer?: NodeJS.Timeout;
  private readonly onTerminalChange = (): void => this.update();

  constructor(
    private readonly registry: TerminalRegistry,
    private readonly client: ClientConnection,
  ) {
    registry.on('change', this.onTerminalChange);
  }

  [Symbol.dispose](): void {
    clearTimeout(this.debounceTimer);
    this.registry.off('change', this.onTerminalChange);
    // A persistent terminal can delay the driver's release.
    this.multiplexer?.setTabIndicator(undefined);
  }

  set(status: AgentStatus | null, multiplexer: Multiplexer): void {
    this.multiplexer ??= multiplexer;
    if (status?.state === 'idle' && this.status && this.status.state !== 'idle') this.endedTurnCount++;
    this.status = status;
    this.update();
  }

  getIndicator(): TabIndicator | undefined {
    if (!this.status) return undefined;
    const { state, emojis, isStateUnknown } = this.status;
    const { endedTurnCount } = this;
    if (this.registry.listAll().some((terminal) => terminal.needsUser && this.isOwnTerminal(terminal))) {
      return { state: 'needsInput', emojis, endedTurnCount };
    }
    return isStateUnknown ? undefined : { state, emojis, endedTurnCount };
  }

  private isOwnTerminal({ client, subscriptions }: ManagedTerminal): boolean {
    return client === this.client || subscriptions.owners.some((owner) => owner.client === this.client);
  }

  private update(): void {
    const indicator = this.getIndicator();
    const json = JSON.stringify(indicator);
    if (json === this.latestJson) return;
    this.latestJson = json;
    clearTimeout(this.debounceTimer);
    const delayMs = Math.min(this.status?.debounceMs ?? 0, MAX_DELAY_MS);
    this.debounceTimer = setTimeout(() => this.multiplexer?.setTabIndicator(indicator), delayMs);
  }
}
