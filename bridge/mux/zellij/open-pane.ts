// Opens a pane in the agent's tab without moving the focus. Zellij has no single command for that, so the pane
// starts hidden in the user's current tab, and is then moved with commands that do not affect the focus.
import { waitForEvent } from '../../../common/events.ts';
import { type PaneRequest, PaneUnavailableError } from '../multiplexer.ts';
import { isHiddenInStack } from './geometry.ts';
import type { PaneState, TabState } from './messages.ts';
import { createMoveActions } from './move-actions.ts';
import { choosePlacement, isEverySplitTarget, isFlexible, type Placement, type TabLayout } from './placement.ts';
import type { OpenedPane, Session } from './session.ts';
import { createSuspendSwapLayoutActions, Tiler } from './tiler.ts';

const RESIZE_TIMEOUT_MS = 500;

export async function openPane(
  session: Session,
  agentPaneId: number | undefined,
  request: Pick<PaneRequest, 'title' | 'cwd' | 'placement'>,
): Promise<OpenedPane> {
  const { layout } = session;
  await session.waitUntil('report its tabs', () => layout.isKnown);
  await session.waitForRemovals();
  const tab = await session.waitUntil('report the agent’s tab', () => layout.findAgentTab(agentPaneId));
  session.assertLayoutUnlocked();
  assertNotFullscreen(tab);
  const getLayout = (): TabLayout => session.getTabLayout(layout.findAgentTab(agentPaneId) ?? tab, agentPaneId);
  await session.refreshFixedSizes(getLayout());
  const placement = choosePlacement(request.placement, getLayout());
  const rootId = 'rootId' in placement ? placement.rootId : undefined;
  // Without a pane to stack onto, only a launcher can open a pane in a tab other than the user's current one.
  const needsLauncher = rootId === undefined && tab.position !== layout.currentTab?.position;
  const bar = needsLauncher ? getBarForLauncher(getLayout()) : undefined;

  const tiler = new Tiler(session, getLayout);
  if (bar) session.send(...createSuspendSwapLayoutActions(getLayout()));
  const pane = await session.openPlaceholder(request.cwd, bar?.id);
  const { id } = pane;
  try {
    session.send({ type: 'rename', pane: id, title: request.title });
    const isInOtherTab = layout.findTerminal(id)?.tab !== getLayout().tab.position;
    if (isInOtherTab && rootId === undefined) throw new PaneUnavailableError('The user is changing tabs.');
    if (bar) await session.waitUntil('restore the tab’s bar', () => layout.findPlugin(bar.id)?.hidden === false);
    if (placement.kind === 'tile') await (bar ? tiler.adjust(id) : tiler.insert(id));
    else {
      if (bar) await tiler.remove(id);
      session.send(...createMoveActions(session, id, placement, getLayout(), isInOtherTab), { type: 'pushLayout' });
      await session.waitUntil('place a pane', () => {
        if (isPlaced(layout.findTerminal(id), placement, getLayout())) return true;
        // Zellij drops a pane that is stacked onto one which fullscreen has just hidden.
        assertNotFullscreen(getLayout().tab);
        if (pane.tty.closed || (rootId !== undefined && !layout.findTerminal(rootId)))
          throw new PaneUnavailableError(`Cannot place pane terminal_${id}: it or the root of its stack was closed.`);
        return false;
      });
    }
    await waitForTtyResize(session, pane, tab);
    return { ...pane, agentPaneId };
  } catch (error) {
    session.discardPane(pane);
    throw error;
  }
}

/** Zellij 0.45 reports a pane's position before it resizes the tty, and the program must start with the final size. */
export async function waitForTtyResize(session: Session, { id, tty }: OpenedPane, tab: TabState): Promise<void> {
  if (!session.connection.capabilities.resizesTtyReliably || tab.clients.length === 0) return;
  const timeout = AbortSignal.timeout(RESIZE_TIMEOUT_MS);
  const isResized = (): boolean => tty.hasDeviceSize && session.layout.isSizePlausible(id, tty.size);
  while (!isResized() && (await waitForEvent(tty, ['layout'], timeout)));
}

function assertNotFullscreen(tab: TabState): void {
  if (tab.fullscreen) throw new PaneUnavailableError('A pane fills the tab.');
}

function isPlaced(pane: PaneState | undefined, placement: Placement, { tab, panes }: TabLayout): boolean {
  if (pane?.tab !== tab.position || pane.floating !== (placement.kind === 'float')) return false;
  return !pane.hidden || isHiddenInStack(pane, panes);
}

/** Returns the tab bar or status bar that a launcher can replace temporarily. Replacing a terminal could destroy it. */
function getBarForLauncher(layout: TabLayout): PaneState {
  const { tab, panes } = layout;
  const bar = panes.find((pane) => pane.plugin && !pane.selectable && !pane.hidden && !pane.floating);
  // Zellij does not restore the bar if the launcher closes while floating panes are visible. It also tiles
  // the pane that the launcher opens, even one that will float.
  if (!bar || tab.floatingVisible || !isEverySplitTarget(panes, (pane) => isFlexible(pane, layout)))
    throw new PaneUnavailableError('The pane can open only while the agent’s tab is in view.');
  return bar;
}
