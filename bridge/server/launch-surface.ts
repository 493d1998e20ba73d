// Starts a surface in Zellij: a terminal that has no owning session, and that lasts as long as its pane.
import { getProject } from '../../common/paths.ts';
import { logError } from '../../common/debug-log.ts';
import { waitForEvent } from '../../common/events.ts';
import type { Pane } from '../mux/multiplexer.ts';
import type { ZellijDriver } from '../mux/zellij/driver.ts';
import type { CallerContext, SplitRequest } from '../protocol/surfaces.ts';
import type { ClientConnection } from './client-connection.ts';
import { getTerminalEnvironment, startTerminal } from './launch.ts';
import type { ManagedTerminal } from './managed-terminal.ts';
import { PaneController } from './pane-controller.ts';
import type { TerminalRegistry } from './terminal-registry.ts';

/** Zellij's default scrollback for its own panes. */
const MAX_BUFFER_LINES = 10_000;
const GRACE_MS = 3000;

/** Returns the pane's handle. */
export async function launchSurface(
  client: ClientConnection,
  driver: ZellijDriver,
  caller: CallerContext,
  request: SplitRequest,
  signal: AbortSignal,
): Promise<string> {
  const { server } = client;
  const { env, cwd } = caller;
  server.registry.assertCapacity(undefined);
  await using resources = new AsyncDisposableStack();
  resources.use(server.acquireKeepAlive());
  // The connection to Zellij stays open after the client has disconnected.
  resources.use(server.multiplexers.retainDriver(driver));
  const pane = await driver.splitPane(request, cwd, signal);
  const paneController = new PaneController({ type: 'surface' });
  paneController.setPane(pane);
  resources.defer(() => paneController.close());

  const shell = env.SHELL || '/bin/sh';
  const command = request.command || shell;
  const terminal = startTerminal(
    client,
    // The space keeps a leading `-` from being parsed as an option.
    {
      file: shell,
      args: request.command ? ['-c', ` ${command}`] : [],
      env: { ...getTerminalEnvironment(env, cwd), ...pane.env },
    },
    {
      project: getProject(cwd),
      lifetime: { type: 'pane', sessionKey: driver.sessionKey },
      launch: {
        command,
        title: request.name,
        cwd,
        shell,
        origin: caller,
        pluginEnv: {},
        maxBufferLines: MAX_BUFFER_LINES,
      },
      paneController,
      multiplexer: driver,
    },
  );
  removeWhenClosed(terminal, pane, server.registry, resources.move()).catch(logError(`cannot close ${pane.id}`));
  server.terminalRuntime.leaderPool.schedulePrefork();
  return pane.id;
}

async function removeWhenClosed(
  terminal: ManagedTerminal,
  pane: Pane,
  registry: TerminalRegistry,
  resources: AsyncDisposable,
): Promise<void> {
  await using _ = resources;
  if (!pane.tty.closed)
    await Promise.race([waitForEvent(pane.tty, ['close']), waitForEvent(terminal.process, ['exit'])]);
  await Promise.allSettled([terminal.paneController.close(), terminal.terminate(GRACE_MS, { code: 'paneClosed' })]);
  registry.markKilled(terminal);
}
