// The TCP sockets on which a terminal's own processes listen.
import type { TcpSocket } from '../system/process-table.ts';

export class OwnListeners {
  private latest = { ports: [] as number[], readAt: -Infinity };
  /** Sockets are compared, not ports, so that a server that is restarted on the same port counts as new. */
  private earlierSocketIds = new Set<string>();

  constructor(
    private readonly readSockets: (requestedAt?: number) => TcpSocket[],
    private readonly onPortsChange: () => void,
  ) {}

  /** The result of the latest read. */
  get lastPorts(): number[] {
    return this.latest.ports;
  }

  /** For `requestedAt`, see `IdleCache.memoize`. */
  listSockets(requestedAt?: number): TcpSocket[] {
    const sockets = this.readSockets(requestedAt);
    const previousPorts = this.latest.ports;
    this.latest = { ports: getPorts(sockets), readAt: performance.now() };
    if (this.latest.ports.join() !== previousPorts.join()) this.onPortsChange();
    return sockets;
  }

  /** Reads the kernel's state, unless the previous read is more recent than `maxAgeMs`. */
  listPorts(maxAgeMs = 0): number[] {
    if (performance.now() - this.latest.readAt >= maxAgeMs) this.listSockets();
    return this.latest.ports;
  }

  /** Call it before a shell starts a command. */
  recordEarlierSockets(): void {
    this.earlierSocketIds = new Set(this.listSockets().map(({ id }) => id));
  }

  /** Whether the socket was open before the shell's latest command. */
  isEarlierSocket({ id }: TcpSocket): boolean {
    return this.earlierSocketIds.has(id);
  }
}

/** Distinct and ascending. */
export function getPorts(sockets: TcpSocket[]): number[] {
  return [...new Set(sockets.map(({ localPort }) => localPort))].sort((a, b) => a - b);
}
