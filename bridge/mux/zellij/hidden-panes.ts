// The panes that the user has hidden from a manager. The layout alone does not identify them: from Zellij 0.45 on,
// a collapsed member of a stack is reported as hidden too.
import { logError } from '../../../common/debug-log.ts';
import { addDisposableListener } from '../disposable-listener.ts';
import type { PaneTty } from '../pane-tty.ts';
import type { TabState } from './messages.ts';
import { createMoveActions, createStackOntoActions } from './move-actions.ts';
import { choosePlacement, findStackRoot, type TabLayout } from './placement.ts';
import type { OpenedPane, Session } from './session.ts';
import { Tiler } from './tiler.ts';

export class HiddenPanes {
  private readonly records = new WeakMap<PaneTty, { wasFloating: boolean; layoutListener: Disposable }>();

  constructor(private readonly session: Session) {}

  has(paneId: number): boolean {
    const tty = this.session.ttys.get(paneId);
    return !!tty && this.records.has(tty);
  }

  hide(paneId: number): void {
    const { session } = this;
    const tty = session.ttys.get(paneId);
    const pane = session.layout.findTerminal(paneId);
    if (!tty || !pane || this.records.has(tty)) return;
    if (pane.hidden) return void this.expandAndHide(paneId).catch(logError(`cannot hide pane terminal_${paneId}`));
    let wasReportedHidden = false;
    let request = this.sendHideRequest(paneId);
    // A jump from a manager unhides the pane without a command to the bridge.
    const layoutListener = addDisposableListener(tty, 'layout', () => {
      if (!request.isSynced()) return;
      if (session.layout.findTerminal(paneId)?.hidden) wasReportedHidden = true;
      else if (wasReportedHidden) this.removeRecord(tty);
      // The request may have been lost when the pipes were restarted.
      else if (session.connection.connectStartTime !== request.connectStartTime) request = this.sendHideRequest(paneId);
    });
    this.records.set(tty, { wasFloating: pane.floating, layoutListener });
  }

  /** Places the pane as a new pane would be placed. */
  show(pane: OpenedPane, { mustFloat = false } = {}): void {
    this.session.layoutQueue
      .run(() => this.restore(pane, mustFloat))
      .catch(logError(`cannot show pane terminal_${pane.id}`));
  }

  private sendHideRequest(paneId: number): { isSynced: () => boolean; connectStartTime: number } {
    const { session } = this;
    session.send({ type: 'hide', pane: paneId }, { type: 'pushLayout' });
    return { isSynced: session.layout.createSyncPredicate(), connectStartTime: session.connection.connectStartTime };
  }

  /** Zellij 0.45 ignores a request to hide a collapsed member of a stack. */
  private async expandAndHide(paneId: number): Promise<void> {
    const { session } = this;
    const tab = session.layout.findTab(session.layout.findTerminal(paneId));
    const root = tab && findStackRoot(session.getOwnedPanes(tab));
    if (!tab || !root) return;
    session.send(...createStackOntoActions(session, root.id, paneId, tab), { type: 'pushLayout' });
    await session.waitUntil('expand a pane', () => !session.layout.findTerminal(paneId)?.hidden);
    this.hide(paneId);
  }

  private async restore({ id, tty, agentPaneId }: OpenedPane, mustFloat: boolean): Promise<void> {
    const { session } = this;
    await session.waitForRemovals();
    const record = this.records.get(tty);
    const findTab = (): TabState | undefined => session.layout.findTab(session.layout.findTerminal(id));
    const tab = findTab();
    if (!record || !tab) return;
    const getLayout = (): TabLayout => {
      const layout = session.getTabLayout(findTab() ?? tab, agentPaneId);
      return { ...layout, ownedPanes: layout.ownedPanes.filter((pane) => !this.has(pane.id)) };
    };
    const isFloating = record.wasFloating || mustFloat || tab.fullscreen;
    if (!isFloating) await session.refreshFixedSizes(getLayout());
    const placement = choosePlacement(isFloating ? 'floating' : 'split', getLayout());
    this.removeRecord(tty);
    if (placement.kind === 'tile') await new Tiler(session, getLayout).insert(id);
    else session.send(...createMoveActions(session, id, placement, getLayout()), { type: 'pushLayout' });
  }

  private removeRecord(tty: PaneTty): void {
    this.records.get(tty)?.layoutListener[Symbol.dispose]();
    this.records.delete(tty);
  }
}
