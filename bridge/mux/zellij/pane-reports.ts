// Orders Zellij's reports of its panes, which 0.43 can deliver out of order. Each `pushLayout` writes a serial into the
// title of the plugin's hidden pane, so every report names the last request that Zellij had executed.
// The instances of all clients share that title but run independently, so each has its own sequence of serials.
import type { Action, PaneState } from './messages.ts';

export interface PaneReport {
  panes: PaneState[];
  /** Undefined before the first request to this client, and if the plugin's pane is not in the layout. */
  serial: number | undefined;
}

export class PaneReports {
  private readonly reportsByClient = new Map<number, PaneReport>();
  private readonly requestedSerialsByClient = new Map<number, number>();
  private pluginPaneId?: number;

  constructor(private readonly token: string) {}

  getReport(client: number): PaneReport | undefined {
    return this.reportsByClient.get(client);
  }

  getRequestedSerial(client: number): number {
    return this.requestedSerialsByClient.get(client) ?? 0;
  }

  assignSerials(client: number, actions: Action[]): Action[] {
    return actions.map((action) => {
      if (action.type !== 'pushLayout') return action;
      const serial = this.getRequestedSerial(client) + 1;
      this.requestedSerialsByClient.set(client, serial);
      return { ...action, text: this.getTitlePrefix(client) + serial };
    });
  }

  /** Ignores `panes` if it has a lower serial than the previous report of `client`. */
  addReport(client: number, panes: PaneState[]): void {
    const pluginPanes = panes.filter(({ plugin }) => plugin);
    this.pluginPaneId = pluginPanes.find(({ title }) => title.includes(this.token))?.id ?? this.pluginPaneId;
    const title = pluginPanes.find(({ id }) => id === this.pluginPaneId)?.title;
    const previousSerial = this.getReport(client)?.serial;
    const serial =
      title === undefined ? undefined : Number(title.split(this.getTitlePrefix(client))[1]) || previousSerial;
    if ((serial ?? Infinity) >= (previousSerial ?? 0)) this.reportsByClient.set(client, { panes, serial });
  }

  private getTitlePrefix(client: number): string {
    return ` ${this.token}-${client}-`;
  }
}
