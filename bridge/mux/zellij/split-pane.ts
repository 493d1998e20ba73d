// Splits a given pane in a given direction, for the library's surfaces. No plugin command does that, so
// this is the only operation that starts a `zellij` process.
import type { SplitDirection } from '../../protocol/surfaces.ts';
import type { Action, PaneState, TabState } from './messages.ts';
import { openPane, waitForTtyResize } from './open-pane.ts';
import type { OpenedPane, Session } from './session.ts';

/** Half of a smaller pane would be unusable. Zellij silently drops a pane that does not fit. */
const MIN_SPLITTABLE_SIZE = { columns: 24, rows: 10 };

interface SplitOptions {
  /** Default: the pane with the user's focus. */
  sourcePaneId: number | undefined;
  direction: SplitDirection;
  title: string;
  cwd: string;
}

export async function splitPane(session: Session, options: SplitOptions): Promise<OpenedPane> {
  const { layout, connection } = session;
  const { sourcePaneId, direction, title, cwd } = options;
  await session.syncPanes();
  await session.waitUntil('report its tabs', () => layout.isKnown);
  const source =
    sourcePaneId === undefined ? layout.findFocusedPane(layout.currentTab) : layout.findTerminal(sourcePaneId);
  const tab = layout.findTab(source);
  if (!source || !tab)
    throw new Error(`Zellij has no ${sourcePaneId === undefined ? 'focused pane' : `pane terminal_${sourcePaneId}`}.`);
  const isSideBySide = direction === 'left' || direction === 'right';
  const axis = isSideBySide ? 'columns' : 'rows';
  if (source[axis] < MIN_SPLITTABLE_SIZE[axis] || source.floating || source.hidden || source.plugin)
    return openPane(session, source.plugin ? undefined : source.id, { title, cwd, placement: 'floating' });

  const { argv, started } = await session.createPlaceholder(cwd);
  const needsFocus = !connection.capabilities.canSplitWithoutFocus || tab.floatingVisible;
  const restoreFocus = needsFocus ? await focusTemporarily(session, source, tab) : undefined;
  const flags = [
    '--close-on-exit',
    '--direction',
    isSideBySide ? 'right' : 'down',
    ...(needsFocus ? [] : ['--no-focus']),
  ];
  const requestSplit = (): Promise<void> =>
    connection.runCliAction(['new-pane', ...flags, '--', ...argv], { ZELLIJ_PANE_ID: String(source.id) });
  const pane = await session.startPlaceholder(started, requestSplit).finally(restoreFocus);
  const needsMove = direction === 'left' || direction === 'up';
  if (needsMove) session.send({ type: 'move', pane: pane.id, direction });
  // Otherwise the layout already has the pane's final position, and the focus has not moved.
  const synced = needsFocus || needsMove ? session.syncPanes({ needsTabs: false }) : undefined;
  // It follows the sync's request, because Zellij responds to it with another report.
  session.send({ type: 'rename', pane: pane.id, title });
  try {
    await synced;
    await waitForTtyResize(session, pane, tab);
    return pane;
  } catch (error) {
    session.discardPane(pane);
    throw error;
  }
}

/** Focuses `pane`, and returns the function that restores the previous focus. */
async function focusTemporarily(session: Session, pane: PaneState, tab: TabState): Promise<() => void> {
  const { layout } = session;
  session.assertLayoutUnlocked();
  const createFocusAction = ({ id, plugin }: PaneState): Action => ({ type: 'focus', pane: id, plugin });
  const previouslyFocused = [...new Set([tab, layout.currentTab])].flatMap(
    (each) => layout.findFocusedPane(each) ?? [],
  );
  // With several clients, the layout does not identify the one that has focused a pane.
  if (!layout.isFocusedByClient(pane) || layout.tabs.flatMap(({ clients }) => clients).length > 1) {
    session.send(createFocusAction(pane));
    await session.syncPanes({ needsTabs: false });
  }
  return () => session.send(...previouslyFocused.map(createFocusAction));
}
