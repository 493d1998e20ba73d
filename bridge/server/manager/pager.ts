// Shows a terminal's retained output in `less`, in a pane of its own. The pager is not in the registry.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { waitForEvent } from '../../../common/events.ts';
import { findProgram } from '../../../common/paths.ts';
import type { ManagerView } from '../../mux/managers.ts';
import { DEFAULT_GRACE_MS } from '../../system/termination.ts';
import { Terminal } from '../../terminal/terminal.ts';
import type { BridgeServer } from '../bridge-server.ts';
import type { ManagedTerminal } from '../managed-terminal.ts';
import { PaneController } from '../pane-controller.ts';
import { getDisplayName } from './entry.ts';

/** The file is unlinked as soon as it is open. */
const PAGER_SCRIPT = 'exec <"$1" && rm -f "$1" && shift && exec "$@"';
/** None of the user's `less` settings apply: they could interpret the text, or quit at once. */
const PAGER_ENVIRONMENT = {
  PATH: '/usr/bin:/bin',
  TERM: 'xterm-256color',
  LESS: '-c -i -~ -Ps?ltLines %lt-%lb?L of %L.  ./ search  g start  G end  q close$',
  LESSCHARSET: 'utf-8',
  LESSHISTFILE: '-',
  LESSSECURE: '1',
};
const FALLBACK_SIZE = { cols: 80, rows: 24 };

/** Resolves when the user has quit the pager or closed its pane. */
export async function runPager(terminal: ManagedTerminal, view: ManagerView, server: BridgeServer): Promise<void> {
  const pagerPath = findProgram('less', terminal.launch.origin.env) ?? findProgram('less', PAGER_ENVIRONMENT);
  if (!pagerPath) throw new Error(`less is not installed. Run: ocz read ${terminal.id}`);
  // The pager stays open after the last agent has quit.
  await using resources = new AsyncDisposableStack();
  resources.use(server.acquireKeepAlive());
  if (terminal.multiplexer) resources.use(server.multiplexers.retainDriver(terminal.multiplexer));

  const id = `pager-${randomUUID()}`;
  const file = server.runtimeDirectory.getEntryPath(id);
  resources.defer(() => fs.rmSync(file, { force: true }));
  fs.writeFileSync(file, getOutputText(terminal), { mode: 0o600 });
  const status = terminal.isRunning ? 'so far' : `[exit ${terminal.process.exitCode}]`;
  const pane = await view.openPagerPane(`Output of ${getDisplayName(terminal)} ${status}`);
  const paneController = new PaneController({ type: 'surface' });
  paneController.setPane(pane);
  resources.defer(() => paneController.close());

  const size = pane.tty.size ?? FALLBACK_SIZE;
  // With +G, less would align a short text with the bottom of the pane.
  const pagerArgs = terminal.process.transcript.lineCount < size.rows ? [] : ['+G'];
  const pager = new Terminal({
    id,
    file: '/bin/sh',
    args: ['-c', PAGER_SCRIPT, 'sh', file, pagerPath, ...pagerArgs],
    cwd: '/',
    env: PAGER_ENVIRONMENT,
    ...size,
    maxLines: size.rows,
    runtime: server.terminalRuntime,
  });
  const paneClosed = new AbortController();
  paneController.attach(pager, {
    onInput: (bytes) => pager.write(bytes),
    onClosedExternally: () => paneClosed.abort(),
    onChange() {},
  });
  if (!(await waitForEvent(pager, ['exit'], paneClosed.signal))) await pager.supervisor.terminate(DEFAULT_GRACE_MS);
}

function getOutputText({ process: { transcript } }: ManagedTerminal): string {
  const { firstLine, lineCount, isFullScreen, isFinished } = transcript;
  const notice = firstLine > 1 ? `[Lines 1-${firstLine - 1} are no longer retained.]\n` : '';
  const hasLiveScreen = isFullScreen && !isFinished;
  const text = transcript.getText({
    from: firstLine,
    to: hasLiveScreen ? transcript.fullScreenLines.from : lineCount + 1,
  });
  return notice + text + (hasLiveScreen ? transcript.getScreenText() : '') || '[no output]\n';
}
