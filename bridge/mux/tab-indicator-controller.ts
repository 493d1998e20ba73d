// Keeps the status indicator in each tab's name up to date, for any multiplexer. An agent's tab is looked up
// from its pane at every update, so the indicator follows moved panes, moved tabs and the user's renames.
import { logError, writeDebugLog } from '../../common/debug-log.ts';
import { getErrorMessage } from '../../common/errors.ts';
import { SerialQueue } from '../../common/serial-queue.ts';
import { findMostUrgent } from '../protocol/agent-status.ts';
import { PaneUnavailableError } from './multiplexer.ts';
import { appendSuffix, findSuffix, formatSuffix, type TabIndicator } from './tab-indicator.ts';

/**
 * A bridge with other indicator settings takes our indicator for a part of the title, and appends its own. So after
 * this many overwrites of external names in quick succession, no indicator is added until an agent's state changes.
 */
const MAX_CONSECUTIVE_OVERWRITES = 8;
/** Overwrites that are further apart are not consecutive. */
const OVERWRITE_INTERVAL_MS = 10_000;

export interface Tab {
  /** Undefined if the multiplexer has no stable tab ids. */
  id: string | undefined;
  name: string;
  paneIds: string[];
  isNamedAutomatically: boolean;
  /** For an automatic name: the pane whose title it is, if the backend has `findPaneTitle`. */
  titleSourcePaneId?: string;
}

export interface TabBackend<T extends Tab = Tab> {
  /** Returns undefined while the tabs are unknown. */
  listTabs(): Promise<T[] | undefined>;
  /**
   * Returns the name that the multiplexer then reports, which may be escaped or truncated, or undefined if the rename
   * is unconfirmed. With `restoreAutomaticName`, the multiplexer resumes naming the tab.
   */
  renameTab(tab: T, name: string, restoreAutomaticName: boolean): Promise<string | undefined>;
  /**
   * Returns false if the tabs must be listed again before `renameTab`. `arrangementKey` changes with the order and the
   * titles of the tabs, and when an agent moves to another tab.
   */
  prepareRename?(tab: T, arrangementKey: string): Promise<boolean>;
  /** Returns how long to postpone an indicator. With `Infinity`, the backend calls `refresh` when that changes. */
  getIndicatorDelayMs?(tab: T, hasOwnName: boolean): number;
  /** For a multiplexer where `isNamedAutomatically` is a heuristic. It may reset the name, so a rename must follow. */
  confirmAutomaticName?(tab: T): Promise<boolean>;
  findPaneTitle?(paneId: string): string | undefined;
  /** Whether the tab that contains `paneId` is the active tab of an attached user. Default: true. */
  isTabViewed?(paneId: string): Promise<boolean>;
}

interface Agent {
  paneId: string | undefined;
  /** Undefined while the indicator is being removed. */
  indicator: TabIndicator | undefined;
  /** The indicator's `endedTurnCount` when the user last viewed the tab. */
  viewedTurnCount: number;
  /** The multiplexer has confirmed that the user was not on the tab after the last ended turn. */
  isAwayConfirmed: boolean;
}

/** A tab's name without its indicator. */
interface Title {
  text: string;
  isAutomatic: boolean;
  sourcePaneId?: string;
}

/** The name that this controller last gave to a tab. */
interface NameRecord {
  tabId: string | undefined;
  name: string;
  title: Title;
  hasIndicator: boolean;
  /** Undefined until the multiplexer has confirmed the rename. */
  reportedName?: string;
}

interface Rename<T> {
  tab: T;
  current: NameRecord | undefined;
  next: NameRecord;
  isRemoval: boolean;
}

export class TabIndicatorController<T extends Tab = Tab> {
  private readonly agents = new Map<object, Agent>();
  private readonly knownSuffixes = new Set<string>();
  private readonly queue = new SerialQueue();
  private records: NameRecord[] = [];
  private queuedUpdate?: Promise<void>;
  private delayTimer?: NodeJS.Timeout;
  /** A rename that has failed is not retried until an agent's state changes. */
  private failedRenameKey?: string;
  private overwriteCount = 0;
  private lastOverwriteTime = 0;

  constructor(private readonly backend: TabBackend<T>) {}

  /** Whether a turn of `owner` has ended since the user last viewed its tab. False until that is confirmed. */
  hasUnviewedTurn(owner: object): boolean {
    const agent = this.agents.get(owner);
    return !!agent?.isAwayConfirmed && hasUnviewedTurn(agent);
  }

  /** `undefined` removes the indicator of `owner`. Resolves after the update, even if that has failed. */
  async setIndicator(owner: object, paneId: string | undefined, indicator: TabIndicator | undefined): Promise<void> {
    if (!indicator && !this.agents.has(owner)) return;
    const agent = { viewedTurnCount: 0, isAwayConfirmed: false, ...this.agents.get(owner), paneId, indicator };
    this.agents.set(owner, agent);
    for (const emoji of Object.values(indicator?.emojis ?? {})) this.knownSuffixes.add(formatSuffix(emoji));
    this.failedRenameKey = undefined;
    this.overwriteCount = 0;
    await this.scheduleUpdate();
    if (!indicator && this.agents.get(owner) === agent) this.agents.delete(owner);
  }

  /** Call it when the tabs may have changed. */
  refresh(): void {
    if (this.agents.size + this.records.length > 0)
      this.scheduleUpdate().catch(logError('cannot update the tab status'));
  }

  /** Runs `task` between updates. */
  runExclusive<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.queue.run(task);
  }

  /** Returns the tab's name without its indicator. */
  getTitleText(tab: T): string {
    return this.getTitle(tab).text;
  }

  private scheduleUpdate(): Promise<void> {
    return (this.queuedUpdate ??= this.queue
      .run(() => {
        this.queuedUpdate = undefined;
        return this.updateTabs();
      })
      .catch((error) => {
        if (!(error instanceof PaneUnavailableError)) writeDebugLog(`tab status: ${getErrorMessage(error)}`);
      }));
  }

  /** The tabs can change during any request to the multiplexer, so each rename is planned from a new list. */
  private async updateTabs(): Promise<void> {
    for (;;) {
      const checkedAgents = new Set(this.agents.values());
      await this.markViewedTurns();
      const tabs = (await this.backend.listTabs()) ?? [];
      // An indicator that was set during these requests may have a turn that `markViewedTurns` has not checked.
      if (this.agents.values().some((agent) => hasUnviewedTurn(agent) && !checkedAgents.has(agent))) continue;
      const [rename, ...otherRenames] = this.planRenames(tabs);
      if (!rename) return;
      try {
        if ((await this.backend.prepareRename?.(rename.tab, this.getArrangementKey(tabs))) === false) continue;
        await this.applyRename(rename, tabs);
      } catch (error) {
        if (!(error instanceof PaneUnavailableError)) this.failedRenameKey = getRenameKey(rename);
        throw error;
      }
      if (otherRenames.length === 0) return;
    }
  }

  private async markViewedTurns(): Promise<void> {
    for (const agent of this.agents.values()) {
      const { paneId, indicator } = agent;
      if (paneId === undefined || !indicator || !hasUnviewedTurn(agent)) continue;
      agent.isAwayConfirmed = (await this.backend.isTabViewed?.(paneId)) === false;
      if (!agent.isAwayConfirmed) agent.viewedTurnCount = indicator.endedTurnCount;
    }
  }

  /** Returns the renames that are due now, and schedules an update for those that are postponed. */
  private planRenames(tabs: T[]): Rename<T>[] {
    const renames: Rename<T>[] = [];
    let minDelayMs = Infinity;
    for (const tab of tabs) {
      const rename = this.planRename(tab);
      if (!rename || getRenameKey(rename) === this.failedRenameKey) continue;
      const { current, next, isRemoval } = rename;
      const hasOwnName = isOwnName(tab, current);
      // A removal is never postponed, because the connection to the multiplexer may be about to close.
      const delayMs = isRemoval ? 0 : (this.backend.getIndicatorDelayMs?.(tab, hasOwnName) ?? 0);
      if (delayMs > 0) {
        minDelayMs = Math.min(minDelayMs, delayMs);
      } else if (next.name === tab.name) {
        const title = current ? next.title : { text: next.title.text, isAutomatic: false };
        this.replaceRecord(tab, tabs, isRemoval ? undefined : { ...next, title, reportedName: tab.name });
      } else if (isRemoval || hasOwnName || this.overwriteCount < MAX_CONSECUTIVE_OVERWRITES) {
        renames.push(rename);
      }
    }
    clearTimeout(this.delayTimer);
    if (minDelayMs < Infinity) this.delayTimer = setTimeout(() => this.refresh(), minDelayMs);
    return renames;
  }

  private planRename(tab: T): Rename<T> | undefined {
    const agents = this.getAgents(tab);
    const current = this.findRecord(tab);
    if (agents.length === 0 && !isOwnName(tab, current)) return undefined;
    const emoji = selectEmoji(agents);
    const suffix = formatSuffix(emoji ?? '');
    const title = this.getTitle(tab);
    const name = appendSuffix(title.text, suffix);
    // An indicator that another bridge has written since then stays. Otherwise the two would alternate forever.
    if (name === current?.name && current.reportedName !== undefined) return undefined;
    return {
      tab,
      current,
      next: { tabId: tab.id, name, title, hasIndicator: !!suffix },
      isRemoval: emoji === undefined,
    };
  }

  private async applyRename({ tab, current, next, isRemoval }: Rename<T>, tabs: T[]): Promise<void> {
    if (!current) {
      next.title.isAutomatic &&= next.hasIndicator && ((await this.backend.confirmAutomaticName?.(tab)) ?? true);
      this.countOverwrite();
    }
    // Added first, because a rename that rejects may still have taken effect.
    if (!isRemoval) this.records.push(next);
    next.reportedName = await this.backend.renameTab(tab, next.name, !next.hasIndicator && next.title.isAutomatic);
    this.replaceRecord(tab, tabs, isRemoval ? undefined : next);
  }

  private countOverwrite(): void {
    const isConsecutive = Date.now() - this.lastOverwriteTime < OVERWRITE_INTERVAL_MS;
    this.overwriteCount = isConsecutive ? this.overwriteCount + 1 : 1;
    this.lastOverwriteTime = Date.now();
  }

  /** Also drops the records that no other tab uses. */
  private replaceRecord(tab: T, tabs: T[], record: NameRecord | undefined): void {
    const usedRecords = tabs.flatMap((other) => {
      if (other === tab) return record ?? [];
      const found = this.findRecord(other) ?? this.findRecordByPrefix(other);
      return found && (isOwnName(other, found) || this.getAgents(other).length > 0) ? found : [];
    });
    this.records = [...new Set(usedRecords)];
  }

  /** Finds the record whose name the tab has, or else one from which the tab's name differs only in its indicator. */
  private findRecord(tab: T): NameRecord | undefined {
    const records = this.records.filter(({ tabId }) => tabId === tab.id);
    const ownRecord = records.find((record) => isOwnName(tab, record));
    const suffix = findSuffix(tab.name, this.knownSuffixes);
    return ownRecord ?? records.find(({ title }) => suffix && appendSuffix(title.text, suffix) === tab.name);
  }

  /** Finds the record to whose name the user has appended text, as happens after a pause in typing. */
  private findRecordByPrefix(tab: T): NameRecord | undefined {
    return this.records.find(
      ({ tabId, name, hasIndicator }) => tabId === tab.id && hasIndicator && tab.name.startsWith(name),
    );
  }

  private getTitle(tab: T): Title {
    const title = this.findRecord(tab)?.title;
    if (title) {
      const { sourcePaneId = '' } = title;
      const paneTitle = tab.paneIds.includes(sourcePaneId) && this.backend.findPaneTitle?.(sourcePaneId);
      return { ...title, text: paneTitle || title.text };
    }
    const extended = this.findRecordByPrefix(tab);
    if (extended) return { text: extended.title.text + tab.name.slice(extended.name.length), isAutomatic: false };
    const text = tab.name.slice(0, tab.name.length - findSuffix(tab.name, this.knownSuffixes).length);
    return { text, isAutomatic: tab.isNamedAutomatically, sourcePaneId: tab.titleSourcePaneId };
  }

  private getAgents(tab: T): Agent[] {
    return [...this.agents.values()].filter(({ paneId }) => paneId !== undefined && tab.paneIds.includes(paneId));
  }

  private getArrangementKey(tabs: T[]): string {
    return JSON.stringify(tabs.map((tab) => [this.getTitleText(tab), this.getAgents(tab).map(({ paneId }) => paneId)]));
  }
}

function hasUnviewedTurn({ indicator, viewedTurnCount }: Agent): boolean {
  return !!indicator && indicator.endedTurnCount > viewedTurnCount;
}

/** Returns undefined if none of `agents` has an indicator. */
function selectEmoji(agents: Agent[]): string | undefined {
  const indicator = findMostUrgent(agents.flatMap((agent) => agent.indicator ?? []));
  if (indicator?.state !== 'idle') return indicator?.emojis[indicator.state];
  return agents.find(hasUnviewedTurn)?.indicator?.emojis.done ?? indicator.emojis.idle;
}

function isOwnName(tab: Tab, record: NameRecord | undefined): boolean {
  return !!record?.hasIndicator && (tab.name === record.name || tab.name === record.reportedName);
}

function getRenameKey({ tab, next }: Rename<Tab>): string {
  return JSON.stringify([tab.id, tab.name, next.name]);
}
