// Every terminal of one bridge, whichever client started it: lookup, access control, limits and removal.
import { EventEmitter } from 'node:events';
import { logError, writeDebugLog } from '../../common/debug-log.ts';
import { KeyedQueue } from '../../common/serial-queue.ts';
import { createBridgeError } from '../protocol/errors.ts';
import type { RemovalEvent } from '../protocol/history.ts';
import { DEFAULT_GRACE_MS } from '../system/termination.ts';
import type { AgentSession } from './agent-session.ts';
import type { ClientConnection } from './client-connection.ts';
import type { Lifetime, ManagedTerminal } from './managed-terminal.ts';
import { TerminalHistory } from './terminal-history.ts';
import { type Candidate, createCandidates, selectCandidate } from './terminal-lookup.ts';

// Each limit applies to one client's terminals, to one project's persistent terminals, and to all surfaces.
/** Each takes a PTY and a few file descriptors, of which a process usually has 1024 or more. */
const MAX_RUNNING = 200;
/** Older finished terminals are evicted, to free their transcripts. */
const MAX_FINISHED = 100;
const MAX_FINISHED_PANES = 8;
/** A killed terminal stays readable, because the kill's result may omit most of its output. */
const MAX_KILLED = 64;
/** At least three full transcripts, or `MAX_KILLED` ordinary ones. */
const MAX_KILLED_BYTES = 64 * 1024 * 1024;

/** A client, the project of persistent terminals, or undefined for the surfaces. */
type LimitGroup = ClientConnection | string | undefined;

export interface Requester {
  client: ClientConnection;
  session?: AgentSession;
}

/** `change` is emitted when a terminal is added or removed, and with each `change` of its own. */
export class TerminalRegistry extends EventEmitter<{ add: [ManagedTerminal]; change: [ManagedTerminal] }> {
  /** Orders the spawns and restarts of each name. */
  readonly launchQueue = new KeyedQueue();
  /** Oldest first. */
  private readonly terminals = new Map<string, ManagedTerminal>();
  /** In the order of their removal. They are readable, but not listed. */
  private readonly killedTerminals = new Set<ManagedTerminal>();
  private readonly history = new TerminalHistory();

  constructor() {
    super();
    this.setMaxListeners(0);
  }

  /** It replaces an earlier run with the same id. */
  add(terminal: ManagedTerminal): void {
    for (const killed of this.killedTerminals) if (killed.id === terminal.id) this.killedTerminals.delete(killed);
    const previous = this.terminals.get(terminal.id);
    this.terminals.set(terminal.id, terminal);
    this.history.track(terminal);
    terminal.on('change', () => this.emit('change', terminal));
    terminal.process.once('exit', () => setImmediate(() => this.evictFinished(terminal)));
    this.emit('add', terminal);
    this.emit('change', terminal);
    if (previous) this.emit('change', previous);
  }

  /** Throws if `group` has no capacity for another running terminal. */
  assertCapacity(group: LimitGroup): void {
    if (this.listByGroup(group).filter(({ isRunning }) => isRunning).length < MAX_RUNNING) return;
    throw createBridgeError(
      'terminalLimit',
      group
        ? `${MAX_RUNNING} terminals are running, which is the limit. Kill some first.`
        : `${MAX_RUNNING} surfaces are open in Zellij, which is the limit. Close some first.`,
    );
  }

  /** Oldest first. */
  listAll({ includeKilled = false } = {}): ManagedTerminal[] {
    return [...(includeKilled ? this.killedTerminals : []), ...this.terminals.values()];
  }

  listAccessible(requester: Requester, options?: { includeKilled?: boolean }): ManagedTerminal[] {
    return this.listAll(options).filter((terminal) => isAccessible(terminal, requester));
  }

  listCandidates(requester: Requester): Candidate[] {
    return createCandidates(this.listAccessible(requester, { includeKilled: true }), this.killedTerminals);
  }

  /** `id` may also be a name, a title or a start of an id. */
  getTerminal(id: string, requester: Requester, { includeKilled = false } = {}): ManagedTerminal {
    const exact = this.terminals.get(id);
    if (exact && isAccessible(exact, requester)) return exact;
    return selectCandidate(id, this.listCandidates(requester), requester, includeKilled).terminal;
  }

  /** False once it has been removed, or replaced by a restart. */
  isListed(terminal: ManagedTerminal): boolean {
    return this.terminals.get(terminal.id) === terminal;
  }

  /** Unlists a terminal that has been terminated, and keeps its output. */
  markKilled(terminal: ManagedTerminal): void {
    if (this.remove(terminal, 'killed')) this.retainOutput(terminal);
  }

  /** Removes a finished terminal, and terminates none of the processes that it has left. */
  forget(terminal: ManagedTerminal): void {
    if (!this.killedTerminals.delete(terminal)) this.remove(terminal, 'evicted');
  }

  /** Terminates the terminals that no other session owns, except shared ones. */
  async endSession(session: AgentSession): Promise<void> {
    session.isEnded = true;
    const terminals = this.listAll({ includeKilled: true });
    const unowned = terminals.filter(
      (terminal) =>
        terminal.subscriptions.unsubscribe(session) && terminal.subscriptions.owners.length === 0 && !terminal.isShared,
    );
    await this.terminateAll(unowned, 'sessionEnded');
  }

  async removeClientTerminals(client: ClientConnection): Promise<void> {
    const terminals = this.listAll({ includeKilled: true });
    // The user also reads other clients' terminals.
    for (const terminal of terminals.filter(({ isShared }) => isShared || client.identity.kind === 'user')) {
      for (const session of terminal.subscriptions.subscribers)
        if (session.client === client) terminal.subscriptions.suspend(session);
    }
    const own = terminals.filter((terminal) => terminal.client === client);
    // A resumed session can read them. The running ones are added last, so the limits drop them last.
    const retained = own
      .filter((terminal) => this.isListed(terminal))
      .sort((a, b) => Number(a.hasProcesses) - Number(b.hasProcesses));
    const termination = this.terminateAll(own, 'clientDisconnected');
    for (const terminal of retained) this.retainOutput(terminal);
    await termination;
  }

  /** Restores the read positions and the wake-ups that a session with the same id had in an earlier connection. */
  resumeSession(session: AgentSession): void {
    for (const terminal of this.listAccessible({ client: session.client, session }, { includeKilled: true })) {
      terminal.subscriptions.resume(session);
    }
  }

  /** Records the removal of the finished terminals that remain when the bridge exits. */
  removeRemaining(): void {
    for (const terminal of this.listAll()) this.remove(terminal, 'evicted');
  }

  private listByGroup(group: LimitGroup): ManagedTerminal[] {
    return this.listAll().filter((terminal) => getLimitGroup(terminal) === group);
  }

  /** The terminals of all disconnected clients share one limit. */
  private retainOutput(terminal: ManagedTerminal): void {
    this.killedTerminals.add(terminal);
    const getGroup = (each: ManagedTerminal): LimitGroup | null => (each.client?.isClosed ? null : getLimitGroup(each));
    const newestFirst = [...this.killedTerminals].filter((killed) => getGroup(killed) === getGroup(terminal)).reverse();
    let byteCount = 0;
    for (const [index, killed] of newestFirst.entries()) {
      byteCount += killed.process.transcript.allocatedBytes;
      if (index >= MAX_KILLED || (index > 0 && byteCount > MAX_KILLED_BYTES)) this.killedTerminals.delete(killed);
    }
  }

  private remove(terminal: ManagedTerminal, event: RemovalEvent): boolean {
    if (!this.isListed(terminal)) return false;
    this.terminals.delete(terminal.id);
    this.history.recordRemoval(terminal, event);
    this.emit('change', terminal);
    return true;
  }

  /** Never rejects. */
  private async terminateAll(terminals: ManagedTerminal[], event: RemovalEvent): Promise<void> {
    const terminate = async (terminal: ManagedTerminal): Promise<void> => {
      if (this.killedTerminals.delete(terminal)) return;
      this.remove(terminal, event);
      const { survivors } = await terminal.terminate(DEFAULT_GRACE_MS, { code: 'agent' });
      if (survivors.length > 0) writeDebugLog(`cannot terminate ${survivors.length} processes of ${terminal.id}`);
      await terminal.paneController.close();
    };
    await Promise.all(terminals.map((terminal) => terminate(terminal).catch(logError(`cannot remove ${terminal.id}`))));
  }

  private evictFinished(latest: ManagedTerminal): void {
    const finished = this.listByGroup(getLimitGroup(latest))
      .flatMap((terminal) => (terminal.state.type === 'exited' ? { terminal, time: terminal.state.exitedAt } : []))
      .sort((a, b) => a.time.getTime() - b.time.getTime())
      .map(({ terminal }) => terminal);
    const visible = finished.filter(({ paneController }) => paneController.isOpen);
    for (const { paneController } of visible.slice(0, -MAX_FINISHED_PANES)) paneController.closeWhenUnfocused();
    // A background process must stay killable, and an exit must not go unreported.
    const evictable = finished
      .slice(0, -MAX_FINISHED)
      .filter((terminal) => !terminal.subscriptions.hasUnreportedExit && terminal.process.background.length === 0);
    this.terminateAll(evictable, 'evicted').catch(logError('cannot evict terminals'));
  }
}

export function getLimitGroup({ lifetime, project }: { lifetime: Lifetime; project: string }): LimitGroup {
  if (lifetime.type === 'pane') return undefined;
  if (lifetime.type === 'attachment') return `${project}\0attachment`;
  return lifetime.type === 'persistent' ? project : lifetime.client;
}

function isAccessible(terminal: ManagedTerminal, { client, session }: Requester): boolean {
  if (client.identity.kind === 'user') return true;
  // A resumed session has the same id in a new connection.
  if (terminal.client?.isClosed && terminal.subscriptions.owners.some(({ id }) => id === session?.id)) return true;
  if (!session || (terminal.client !== client && !terminal.isShared)) return false;
  return terminal.project === session.project || terminal.subscriptions.isOwnedBy(session);
}
