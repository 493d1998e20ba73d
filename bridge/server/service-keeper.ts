// Keeps the bridge and the multiplexer drivers alive for persistent terminals, whose clients may have disconnected.
import { logError } from '../../common/debug-log.ts';
import { RESTORE_INTERVAL_MS } from '../system/runtime-directory.ts';
import type { BridgeServer } from './bridge-server.ts';
import type { ManagedTerminal } from './managed-terminal.ts';

/** How long an exit that no agent has received keeps the bridge running. It covers a weekend. */
const UNREPORTED_EXIT_TIMEOUT_MS = 72 * 3600 * 1000;
/** A script has no connection between its calls, and its next one may read the output or restart the command. */
const SCRIPT_EXIT_TIMEOUT_MS = 15 * 60 * 1000;

export class ServiceKeeper {
  private readonly resourcesByTerminal = new Map<ManagedTerminal, AsyncDisposableStack>();
  private readonly expiryTimers = new Map<ManagedTerminal, NodeJS.Timeout>();
  private restoreTimer?: NodeJS.Timeout;

  constructor(private readonly server: BridgeServer) {
    server.registry.on('change', (terminal) => this.update(terminal));
  }

  private update(terminal: ManagedTerminal): void {
    clearTimeout(this.expiryTimers.get(terminal));
    this.expiryTimers.delete(terminal);
    const remainingMs = this.server.registry.isListed(terminal) ? getRemainingRetentionMs(terminal) : 0;
    if (remainingMs <= 0) return this.release(terminal);
    this.resourcesByTerminal.getOrInsertComputed(terminal, () => this.acquireResources(terminal));
    this.restoreTimer ??= setInterval(() => this.restoreSocket(), RESTORE_INTERVAL_MS);
    if (remainingMs === Infinity) return;
    const timer = setTimeout(() => this.update(terminal), remainingMs);
    this.expiryTimers.set(terminal, timer);
  }

  private acquireResources({ multiplexer }: ManagedTerminal): AsyncDisposableStack {
    const resources = new AsyncDisposableStack();
    resources.use(this.server.acquireKeepAlive());
    if (multiplexer) resources.use(this.server.multiplexers.retainDriver(multiplexer));
    return resources;
  }

  private release(terminal: ManagedTerminal): void {
    this.resourcesByTerminal
      .get(terminal)
      ?.disposeAsync()
      .catch(logError(`cannot release ${terminal.id}`));
    this.resourcesByTerminal.delete(terminal);
    if (this.resourcesByTerminal.size > 0) return;
    clearInterval(this.restoreTimer);
    this.restoreTimer = undefined;
  }

  /** Without a client, no spawn restores a socket that a temporary-file cleaner has deleted. */
  private restoreSocket(): void {
    Promise.try(() => this.server.runtimeDirectory.restoreEntries()).catch(logError('cannot restore the socket'));
  }
}

function getRemainingRetentionMs(terminal: ManagedTerminal): number {
  const { state } = terminal;
  if (!terminal.isPersistent) return 0;
  if (state.type !== 'exited' || terminal.hasProcesses || terminal.paneController.isOpen) return Infinity;
  if (state.cause?.code === 'restarted') return Infinity;
  if (terminal.subscriptions.scriptReceivedExitAt)
    return terminal.subscriptions.scriptReceivedExitAt + SCRIPT_EXIT_TIMEOUT_MS - Date.now();
  const isUnexpected = !state.cause || state.cause.code === 'timeout';
  if (!isUnexpected || terminal.subscriptions.wasExitReported) return 0;
  return state.exitedAt.getTime() + UNREPORTED_EXIT_TIMEOUT_MS - Date.now();
}
