import { logError } from '../../../common/debug-log.ts';
import { getErrorMessage } from '../../../common/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { GrepError, PaneCleanup, ReadResult } from '../../protocol/results.ts';
import { Pattern, PatternTimeoutError } from '../../terminal/search/pattern.ts';
import type { ManagedTerminal } from '../managed-terminal.ts';
import type { PaneController } from '../pane-controller.ts';
import { getExitSummary, getTerminalInfo } from '../terminal-info.ts';
import { buildTerminalResult } from '../terminal-result.ts';
import type { RequestContext } from './context.ts';

export async function read(params: Params<'read'>, context: RequestContext): Promise<ReadResult> {
  const { id, grep, ignoreCase = false, onlyNew, cleanupExitedPaneOnRead, ...options } = params;
  const { server, session } = context;
  const terminal = server.registry.getTerminal(id, context, { includeKilled: true });
  try {
    const pattern = grep ? new Pattern(grep, ignoreCase) : undefined;
    // With `fromLine`, truncation keeps the start of the range; otherwise it keeps the end.
    const keep = options.fromLine === undefined ? 'end' : 'start';
    const except = onlyNew ? terminal.subscriptions.subscribe(session).delivered : undefined;
    const result = await buildTerminalResult(terminal, { ...options, pattern, except, keep }, context);
    const isOwner = session !== undefined && terminal.subscriptions.isOwnedBy(session);
    if (cleanupExitedPaneOnRead === false && isOwner) terminal.paneStatus?.cancelClose();
    if (!cleanupExitedPaneOnRead || !isOwner || !result.terminal.exit || result.terminal.background) return result;
    const cleanup = await cleanUpPane(terminal.paneController);
    return { ...result, terminal: { ...result.terminal, pane: getExitSummary(terminal).pane }, cleanup };
  } catch (error) {
    return reportGrepError(terminal, context, toGrepError(error));
  }
}

/** Rethrows an error that `grep` has not caused. */
export function toGrepError(error: unknown): GrepError {
  if (error instanceof SyntaxError) return { code: 'invalid', message: error.message };
  if (error instanceof PatternTimeoutError) return { code: 'timeout', source: error.source };
  throw error;
}

async function reportGrepError(
  terminal: ManagedTerminal,
  { session }: RequestContext,
  grepError: ReadResult['grepError'],
): Promise<ReadResult> {
  const info = getTerminalInfo(terminal, session, await terminal.detectInputState());
  const output = { text: '', lineCount: info.lineCount, truncated: false };
  return { terminal: info, output, grepError };
}

async function cleanUpPane(controller: PaneController): Promise<PaneCleanup> {
  if (controller.isOpen) await controller.pane?.refreshFocus?.().catch(logError('cannot read the focus'));
  if (!controller.isOpen) return { code: 'alreadyClosed' };
  if (controller.pane?.hasUserFocus) {
    controller.closeWhenUnfocused();
    return { code: 'deferredForFocus' };
  }
  try {
    await controller.close();
    return { code: controller.closedAt ? 'closed' : 'deferredForPrompt' };
  } catch (error) {
    return { code: 'failed', message: getErrorMessage(error) };
  }
}
