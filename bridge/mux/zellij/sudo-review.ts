// Shows a sudo review in the agent's tab. On approval, the command's pane replaces the review.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { waitForEvent } from '../../../common/events.ts';
import { addDisposableListener } from '../disposable-listener.ts';
import { PaneUnavailableError, type ReviewRequest } from '../multiplexer.ts';
import type { Action, PaneState, Push, TabState } from './messages.ts';
import type { OpenedPane, Session } from './session.ts';

/** Makes an approved review push `drained` after the last key that it has received. */
const DRAIN = 'drain';

export class SudoReview {
  /** Also the name of the file with the text. */
  private readonly key = `review-${randomUUID()}`;
  private pluginId?: number;
  /** Only the first decision counts. `client` is the client that typed it. */
  private decision?: { isApproved: boolean; client: number };
  private isDrained = false;

  constructor(
    private readonly session: Session,
    private readonly agentPaneId: number | undefined,
    private readonly request: ReviewRequest,
  ) {}

  /** Resolves with the command's pane, which has the focus, or with undefined if the request was not approved. */
  async run(): Promise<OpenedPane | undefined> {
    const { connection } = this.session;
    const textPath = path.join(connection.sharedDirectory, this.key);
    fs.writeFileSync(textPath, this.request.text);
    using cleanup = new DisposableStack();
    cleanup.use(addDisposableListener(connection, 'push', (push: Push) => this.onPush(push)));
    cleanup.defer(() => this.closeReviewPane());
    // An instance that starts after this finds no file, and closes itself.
    cleanup.defer(() => fs.rmSync(textPath, { force: true }));
    await this.openReviewPane();
    await this.waitForDecisionOrClose();
    return this.decision?.isApproved ? await this.openCommandPane(this.decision.client) : undefined;
  }

  private get reviewPane(): PaneState | undefined {
    return this.session.layout.findPlugin(this.pluginId);
  }

  private get agentTab(): TabState | undefined {
    return this.session.layout.findAgentTab(this.agentPaneId);
  }

  private onPush({ client, review }: Push): void {
    if (review?.key !== this.key) return;
    if (review.event === 'shown') this.pluginId ??= review.plugin;
    if (review.plugin !== this.pluginId) return;
    if (review.event === 'typed') this.request.onTypeAhead(review.text);
    else if (review.event === 'drained') this.isDrained = true;
    else if (review.event !== 'shown')
      this.decision ??= { isApproved: review.event === 'approved' && review.text === this.request.text, client };
  }

  /** Zellij opens a plugin only in the user's current tab. Meanwhile, the status indicator alerts the user. */
  private async openReviewPane(): Promise<void> {
    const { session, request } = this;
    const { layout } = session;
    const floating = request.paneOptions.mode === 'floating';
    for (;;) {
      await this.waitForUser(
        () =>
          layout.isKnown &&
          !layout.isDetached &&
          this.agentTab === layout.currentTab &&
          (floating || session.layoutLocks.size === 1),
      );
      if (this.pluginId === undefined) session.send({ type: 'openReview', text: this.key, floating });
      const pane = await session.waitUntil('show the review', () => this.reviewPane).catch(ignoreUnavailablePane);
      if (!pane) continue;
      if (pane.tab === this.agentTab?.position) {
        return session.send(
          { type: 'rename', pane: pane.id, plugin: true, title: request.title },
          this.createPlacementAction(pane.id, true),
          { type: 'pushLayout' },
        );
      }
      this.closeReviewPane();
      await session.waitUntil('close the review', () => !this.reviewPane);
      this.pluginId = undefined;
    }
  }

  private async waitForDecisionOrClose(): Promise<void> {
    do {
      await this.waitForUser(() => !!this.decision || !this.reviewPane);
      if (this.decision) return;
      // Zellij 0.43 can deliver a layout from before the review after a newer one.
      await this.session.syncPanes().catch(ignoreUnavailablePane);
    } while (this.reviewPane);
  }

  private async openCommandPane(client: number): Promise<OpenedPane> {
    const { session, request } = this;
    const sendToClient = (...actions: Action[]): void => session.sendToClient(client, ...actions);
    const { argv, started } = await session.createPlaceholder(request.cwd);
    const pane = await session.startPlaceholder(started, () => sendToClient({ type: 'open', argv }));
    const { id } = pane;
    const reviewId = this.pluginId!;
    const isFloating = request.paneOptions.mode === 'floating';
    const placementAction = this.createPlacementAction(id, false);
    try {
      // The focus moves before the review closes. Otherwise the agent's pane would have it in between.
      sendToClient(
        { type: 'rename', pane: id, title: request.title },
        ...(isFloating ? [placementAction] : []),
        { type: 'focus', pane: id },
        { type: 'sendToView', pane: reviewId, text: DRAIN },
      );
      // Zellij unloads a closed plugin immediately, and drops the keys that are still queued for it.
      await session.waitUntil('deliver the keys typed after the approval', () => this.isDrained || !this.reviewPane);
      sendToClient({ type: 'close', pane: reviewId, plugin: true }, ...(isFloating ? [] : [placementAction]), {
        type: 'pushLayout',
      });
      await session.waitUntil(
        'focus the pane of the approved command',
        () => !this.reviewPane && session.layout.findTerminal(id)?.hidden === false,
      );
      return pane;
    } catch (error) {
      session.discardPane(pane);
      throw error;
    }
  }

  private createPlacementAction(pane: number, plugin: boolean): Action {
    const { mode, width, height, pinned } = this.request.paneOptions;
    if (mode === 'fullscreen') return { type: 'fullscreen', pane, plugin };
    const [x, boxWidth] = centerOnAxis(width, this.agentTab?.columns ?? 80);
    const [y, boxHeight] = centerOnAxis(height, this.agentTab?.rows ?? 24);
    return { type: 'float', pane, plugin, pinned, box: [x, y, boxWidth, boxHeight] };
  }

  private closeReviewPane(): void {
    if (this.pluginId !== undefined) this.session.send({ type: 'close', pane: this.pluginId, plugin: true });
  }

  /** Unlike `Session.waitUntil`, it has no timeout and continues while no client is attached. */
  private async waitForUser(predicate: () => boolean): Promise<void> {
    const { connection } = this.session;
    for (;;) {
      this.request.signal.throwIfAborted();
      connection.throwIfClosed();
      if (predicate()) return;
      await waitForEvent(connection, ['change'], this.request.signal);
    }
  }
}

function ignoreUnavailablePane(error: unknown): undefined {
  if (!(error instanceof PaneUnavailableError)) throw error;
}

/** `size` is a number of cells or a percentage. Returns the offset in percent, and the size as a `Box` encodes it. */
function centerOnAxis(size: string, availableCells: number): [offset: number, size: number] {
  const value = parseInt(size, 10);
  if (size.endsWith('%')) return [Math.floor((100 - value) / 2), value];
  const cells = Math.min(value, availableCells);
  return [Math.floor((50 * (availableCells - cells)) / availableCells), -cells];
}
