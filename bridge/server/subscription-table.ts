// The sessions that read or own one terminal, each with its subscription.
import type { RestartSource } from '../protocol/results.ts';
import { ReadTracker } from '../terminal/transcript/read-tracker.ts';
import type { AgentSession } from './agent-session.ts';
import type { ManagedTerminal } from './managed-terminal.ts';
import { NotificationQueue } from './notification-queue.ts';
import { Subscription } from './subscription.ts';
import { getExitCause, type TerminationCause } from './terminal-state.ts';

/** The number of disconnected sessions whose read position a shared terminal keeps. */
const MAX_SUSPENDED_SUBSCRIPTIONS = 32;

export class SubscriptionTable {
  /** A session that is no longer subscribed has received the exit. */
  wasExitReported = false;
  /** When a script first received the exit, as a value of `Date.now()`. */
  scriptReceivedExitAt?: number;
  private readonly active = new Map<AgentSession, Subscription>();
  /** By session id, oldest first. */
  private readonly suspended = new Map<string, { subscription: Subscription; wasOwner: boolean }>();

  constructor(private readonly terminal: ManagedTerminal) {}

  /** The sessions that have a read position, including the owners. */
  get subscribers(): AgentSession[] {
    return [...this.active.keys()];
  }

  /** Oldest first. */
  get owners(): AgentSession[] {
    return this.subscribers.filter((session) => this.isOwnedBy(session));
  }

  get hasUnreportedExit(): boolean {
    return this.active.values().some(({ notifications }) => notifications?.hasPendingExit);
  }

  isOwnedBy(session: AgentSession): boolean {
    return this.active.get(session)?.notifications !== undefined;
  }

  /** It is not stored without a session, nor for a request that completes after its client has disconnected. */
  subscribe(session: AgentSession | undefined): Subscription {
    if (!session || session.client.isClosed) return new Subscription();
    return this.active.getOrInsertComputed(session, () => {
      const peer = this.active.entries().find(([{ id }]) => id === session.id)?.[1];
      return new Subscription(peer ?? this.suspended.get(session.id)?.subscription);
    });
  }

  /** The session then receives notifications, and a terminal with the `session` lifetime runs while it exists. */
  addOwner(session: AgentSession | undefined, { matchesEarlierOutput = false } = {}): Subscription {
    const subscription = this.subscribe(session);
    if (!session || session.isEnded || session.client.isClosed || subscription.notifications) return subscription;
    subscription.notifications = new NotificationQueue(this.terminal.process, subscription.delivered, {
      ...this.terminal.launch.notify,
      except: matchesEarlierOutput ? undefined : ReadTracker.createAtEnd(this.terminal.process.transcript),
      onPending: () => session.announceNotifications(),
    });
    if (this.terminal.state.type === 'exited') subscription.notifications.addExit();
    return subscription;
  }

  /** Records the exit that `session` has received. `exitedAt` is undefined if the command was reported as running. */
  recordReportedExit(session: AgentSession | undefined, exitedAt: string | undefined): void {
    this.subscribe(session).reportedExitAt = exitedAt;
    if (exitedAt && session && this.isOwnedBy(session)) this.terminal.paneStatus?.scheduleClose();
  }

  /** Returns whether the session was an owner. */
  unsubscribe(session: AgentSession): boolean {
    const { notifications, reportedExitAt } = this.active.get(session) ?? {};
    this.active.delete(session);
    notifications?.[Symbol.dispose]();
    const { kind } = session.client.identity;
    if (reportedExitAt && this.terminal.isPersistent && kind !== 'user') {
      if (kind === 'script') this.scriptReceivedExitAt ??= Date.now();
      this.wasExitReported = true;
      this.terminal.emit('change');
    }
    return notifications !== undefined;
  }

  /** Unsubscribes a session whose client has disconnected, and keeps its read position for `resume`. */
  suspend(session: AgentSession): void {
    const subscription = this.active.get(session);
    if (!subscription) return;
    const wasOwner = this.unsubscribe(session);
    subscription.notifications = undefined;
    const { suspended } = this;
    suspended.delete(session.id);
    suspended.set(session.id, { subscription, wasOwner });
    for (const id of [...suspended.keys()].slice(0, -MAX_SUSPENDED_SUBSCRIPTIONS)) suspended.delete(id);
  }

  /** An exit that has happened in between causes no wake-up. */
  resume(session: AgentSession): void {
    const suspended = this.suspended.get(session.id);
    this.suspended.delete(session.id);
    if (!suspended || this.active.has(session)) return;
    this.active.set(session, suspended.subscription);
    if (suspended.wasOwner && this.terminal.isRunning) this.addOwner(session);
  }

  /** The sessions that were disconnected during a restart detect it in their next result. */
  inheritSuspended(previous: SubscriptionTable, by: RestartSource): void {
    for (const [id, { wasOwner }] of previous.suspended) {
      const subscription = new Subscription();
      subscription.unreportedRestart = by;
      this.suspended.set(id, { subscription, wasOwner });
    }
  }

  /** A session is not notified of an exit that it has caused, nor of a clean-up. */
  notifyExit(cause: TerminationCause | undefined): void {
    for (const [session, { notifications }] of this.active) {
      if (cause?.code !== 'agent' || getExitCause(cause, session)) notifications?.addExit();
    }
  }

  notifyBackgroundExit(): void {
    for (const { notifications } of this.active.values()) notifications?.addBackgroundExit();
  }
}
