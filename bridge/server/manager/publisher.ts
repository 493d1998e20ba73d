// Sends the agents and terminals of one multiplexer session to its managers, and runs their commands. It is idle while none is open.
import { getErrorMessage } from '../../../common/errors.ts';
import { logError } from '../../../common/debug-log.ts';
import { sanitizeLine } from '../../../common/text.ts';
import type { ManagerCommand, ManagerEntry, ManagerRegistry, ManagerView } from '../../mux/managers.ts';
import { DEFAULT_GRACE_MS } from '../../system/termination.ts';
import { CTRL_C } from '../../terminal/terminal.ts';
import type { BridgeServer } from '../bridge-server.ts';
import type { ManagedTerminal } from '../managed-terminal.ts';
import { restartForUser } from '../named-launch.ts';
import { makePersistent, revokePersistence } from '../persistence.ts';
import { assertNoSurvivors } from '../restart.ts';
import { getLastLine } from '../terminal-info.ts';
import { type AgentInfo, createAgentEntry, createEntry, getPreviewLines } from './entry.ts';
import { runPager } from './pager.ts';

/** The minimum interval between updates for output. A state change is sent immediately. */
const OUTPUT_THROTTLE_MS = 100;
/** Zellij may run the plugin in an interpreter, so an update with many rows is followed by a longer interval. */
const THROTTLE_PER_ENTRY_MS = 10;
/** Output causes up to ten updates a second, which do not each read the ports. */
const MAX_PORTS_AGE_MS = 400;
/** The ports are not checked again once all terminals have been without input and output for this long. */
const PORT_CHECK_PERIOD_MS = 30_000;
const MAX_NOTE_LENGTH = 200;

export class ManagerPublisher {
  /** Removed from the list, but still in the registry, because an agent may not have read them. */
  private readonly cleared = new WeakSet<ManagedTerminal>();
  private readonly lastLineCache = new WeakMap<ManagedTerminal, { revision: number; text: string }>();
  private isScheduled = false;
  private throttleTimer?: NodeJS.Timeout;
  private portCheckTimer?: NodeJS.Timeout;
  private hasNewOutput = false;

  constructor(
    private readonly managers: ManagerRegistry,
    private readonly server: BridgeServer,
    private readonly listTerminals: () => ManagedTerminal[],
    private readonly listAgents: () => AgentInfo[],
  ) {
    managers.on('change', () => this.refresh());
    managers.on('command', (command, id, view) => {
      const showError = (error: unknown): void => view.setNote(sanitizeLine(getErrorMessage(error), MAX_NOTE_LENGTH));
      this.runCommand(command, id, view)
        .catch(showError)
        .then(() => this.refresh(), logError('cannot run a manager command'));
    });
  }

  refresh(): void {
    if (!this.isScheduled) setImmediate(() => this.publish());
    this.isScheduled = true;
  }

  refreshThrottled(): void {
    if (this.throttleTimer) this.hasNewOutput = true;
    else this.refresh();
  }

  private get terminals(): ManagedTerminal[] {
    return this.listTerminals().filter((terminal) => !this.cleared.has(terminal));
  }

  private publish(): void {
    this.isScheduled = false;
    this.hasNewOutput = false;
    const { views } = this.managers;
    const changedCount = views.length > 0 ? this.sendUpdates(views) : 0;
    clearTimeout(this.portCheckTimer);
    if (views.length > 0) this.checkPorts();
    clearTimeout(this.throttleTimer);
    const onThrottleEnd = (): void => {
      this.throttleTimer = undefined;
      if (this.hasNewOutput) this.refresh();
    };
    this.throttleTimer = setTimeout(onThrottleEnd, Math.max(OUTPUT_THROTTLE_MS, changedCount * THROTTLE_PER_ENTRY_MS));
  }

  /**
   * It follows an update, so that it does not delay one, and a change causes another. The kernel has no event for a
   * port, and a program may open or close one some time after its last output, so it also schedules the next check.
   */
  private checkPorts(): void {
    for (const { process } of this.terminals) process.ownListeners.listPorts(MAX_PORTS_AGE_MS);
    const activityTimes = this.terminals
      .filter(({ process }) => process.hasProcesses)
      .map(({ process }) => Math.max(process.lastOutputAt, process.lastInputAt));
    const idleMs = performance.now() - Math.max(...activityTimes);
    if (idleMs >= PORT_CHECK_PERIOD_MS) return;
    this.portCheckTimer = setTimeout(() => this.refresh(), MAX_PORTS_AGE_MS + idleMs / 4).unref();
  }

  /** Returns the largest number of entries that a view received. */
  private sendUpdates(views: ManagerView[]): number {
    const { terminals, managers } = this;
    // Reviews are shown one at a time, oldest first.
    const shownReview = terminals.find(({ state }) => state.type === 'inReview');
    const terminalEntries = terminals.map((terminal) => {
      const { isOpen, pane } = terminal.paneController;
      const reviewLocation = terminal === shownReview ? managers.reviewLocation : undefined;
      const location = isOpen && pane ? managers.findPaneLocation(pane.id) : reviewLocation;
      return createEntry(terminal, this.getCachedLastLine(terminal), location);
    });
    const entries = [...this.createAgentEntries(), ...terminalEntries];
    const counts = views.map((view) => {
      const selected = terminals.find(({ id }) => id === view.preview.id);
      return view.sendUpdate(entries, selected && getPreviewLines(selected, view.preview.lines));
    });
    return Math.max(...counts);
  }

  private createAgentEntries(): ManagerEntry[] {
    const { managers } = this;
    return this.listAgents().flatMap((agent) => {
      const location = managers.findPaneLocation(agent.paneId);
      return location ? createAgentEntry(agent, managers.findPaneTitle(agent.paneId) ?? '', location) : [];
    });
  }

  private getCachedLastLine(terminal: ManagedTerminal): string {
    const { revision } = terminal.process.transcript;
    const cached = this.lastLineCache.get(terminal);
    if (cached?.revision === revision) return cached.text;
    const text = getLastLine(terminal);
    this.lastLineCache.set(terminal, { revision, text });
    return text;
  }

  private async runCommand(command: ManagerCommand, id: string, view: ManagerView): Promise<void> {
    if (command === 'clear') {
      for (const terminal of this.terminals) if (!terminal.isRunning) this.clear(terminal);
      return;
    }
    const terminal = this.terminals.find((each) => each.id === id);
    if (!terminal) return;
    const { pane } = terminal.paneController;
    switch (command) {
      case 'page':
        return runPager(terminal, view, this.server);
      case 'show':
        return pane?.show?.();
      case 'hide':
        if (terminal.needsUser) throw new Error('A pane that needs your input cannot be hidden.');
        return pane?.hide?.();
      case 'interrupt':
        if (terminal.isRunning) terminal.inputArbiter.writeUserInput(Buffer.from(CTRL_C));
        return;
      case 'kill':
        return assertNoSurvivors(await terminal.terminate(DEFAULT_GRACE_MS, { code: 'userKill' }));
      case 'persist':
        return makePersistent(terminal, this.server.registry);
      case 'unpersist':
        return revokePersistence(terminal);
      case 'restart':
        return restartForUser(terminal, this.server);
    }
  }

  private clear(terminal: ManagedTerminal): void {
    this.cleared.add(terminal);
    terminal.closePane().catch(logError(`cannot close the pane of ${terminal.id}`));
  }
}
