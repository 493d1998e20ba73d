// Starts a terminal, with its pane if it is to have one, and adds it to the registry.
import { randomBytes } from 'node:crypto';
import type { Environment } from '../../common/paths.ts';
import { logError } from '../../common/debug-log.ts';
import type { Size } from '../mux/pane-tty.ts';
import { createBridgeError } from '../protocol/errors.ts';
import type { Params } from '../protocol/methods.ts';
import type { PaneError } from '../protocol/results.ts';
import { TERMINAL_ID_PREFIX } from '../protocol/terminal-id.ts';
import { checkPortBeforeStart } from '../terminal/probes/network.ts';
import { injectShellIntegration } from '../terminal/shell/injection.ts';
import { Terminal, type TerminalOptions } from '../terminal/terminal.ts';
import type { AgentSession } from './agent-session.ts';
import type { BridgeServer } from './bridge-server.ts';
import type { ClientConnection } from './client-connection.ts';
import { type LaunchOptions, type Lifetime, ManagedTerminal, type ManagedTerminalOptions } from './managed-terminal.ts';
import { PaneController } from './pane-controller.ts';
import { getLimitGroup } from './terminal-registry.ts';
import { createPaneTitle } from './title.ts';

/** Wide enough that programs which fit their output to the terminal truncate little of it. */
const HEADLESS_SIZE = { cols: 120, rows: 40 };

type Program = Pick<TerminalOptions, 'file' | 'args' | 'variables' | 'hasShellIntegration' | 'privateOutput'>;

export type SpawnRequest = Params<'spawn'> & { title: string };

/** A `ClientConnection`, or what a persistent terminal has kept of one. */
type LaunchClient = Pick<ClientConnection, 'server' | 'identity'>;

/** Who starts a command. The user's restart of a persistent terminal has no session. */
export type Launcher =
  { session: AgentSession } | { session?: undefined; server: BridgeServer; previous: ManagedTerminal };

/**
 * The pane opens first, so that the program starts with its size and its id. The new terminal takes the id, the project
 * and the pane of `previous`, which must have exited. `beforeStart` can cancel the start by throwing.
 */
export async function launchCommand(
  request: SpawnRequest,
  launcher: Launcher,
  { signal, previous, beforeStart }: { signal?: AbortSignal; previous?: ManagedTerminal; beforeStart?: () => void },
): Promise<ManagedTerminal> {
  const { placement, origin, cwd } = request;
  const title = createPaneTitle(request);
  const { session } = launcher;
  const client = session ? session.client : { server: launcher.server, identity: launcher.previous.clientIdentity };
  const project = session ? (previous ?? session).project : launcher.previous.project;
  // The user can make `previous` persistent while the pane opens.
  const getLifetime = (): Lifetime =>
    !session || session.client.identity.kind === 'script' || (request.persist ?? previous?.isPersistent)
      ? { type: 'persistent' }
      : { type: 'session', client: session.client };
  const assertCanStart = (): void => {
    const lifetime = getLifetime();
    // A service must not stay terminated because the agent has quit during its restart.
    if (session && !(previous && lifetime.type === 'persistent')) assertSessionOpen(session);
    client.server.registry.assertCapacity(getLimitGroup({ lifetime, project }));
  };
  const recordPort = await checkPortBeforeStart(request.probe);
  if (previous?.lifetime.type === 'attachment') {
    beforeStart?.();
    const terminal = previous.lifetime.run.restart(request);
    terminal.subscriptions.addOwner(session, { matchesEarlierOutput: true });
    recordPort(terminal.process);
    return terminal;
  }
  // A service stays in its pane when an agent in another multiplexer, or in none, restarts it.
  const keepsPane = !!previous?.isPersistent && previous.paneController.isOpen;
  const keepsDriver = keepsPane || !session || session.client.isClosed;
  const multiplexer = keepsDriver ? previous?.multiplexer : session.client.getMultiplexer(origin);
  await using _driverReference = multiplexer && client.server.multiplexers.retainDriver(multiplexer);
  const isVisible = multiplexer && (keepsPane || placement !== 'none');
  const paneController = new PaneController(isVisible ? { type: 'agent', title } : { type: 'headless' });
  try {
    assertCanStart();
    // The rest of a password must not be typed into the new run.
    const hasPane = previous && !previous.isUserTypingSecret && paneController.takePane(previous.paneController);
    if (previous && !hasPane) await previous.closePane();
    if (multiplexer && placement !== 'none' && !hasPane) {
      const notifyUser = (error: PaneError): void =>
        session?.client.sendEvent({ type: 'paneError', directory: session.identity.directory, error });
      const aborted = new Promise((resolve) => signal?.addEventListener('abort', resolve));
      await Promise.race([paneController.open(multiplexer, { title, cwd, placement }, notifyUser), aborted]);
    }
    signal?.throwIfAborted();
    beforeStart?.();
    assertCanStart();
    const terminal = startTerminal(
      client,
      { ...getProgram(request, client), env: getAgentEnvironment(request, paneController.pane?.env) },
      { id: previous?.id, project, lifetime: getLifetime(), launch: request, paneController, multiplexer },
    );
    terminal.subscriptions.addOwner(session, { matchesEarlierOutput: true });
    if (keepsPane) terminal.client?.retainDriver(multiplexer);
    recordPort(terminal.process);
    return terminal;
  } catch (error) {
    paneController.close().catch(logError('cannot close a pane'));
    throw error;
  }
}

function getProgram(request: Params<'spawn'>, { server }: LaunchClient): Program {
  const { command, args, shell } = request;
  const injected = injectShellIntegration(
    request,
    () => getAgentEnvironment(request),
    server.terminalRuntime.directory,
  );
  if (injected) return { ...injected, hasShellIntegration: true };
  return args?.length ? { file: command, args } : { file: shell, args: ['-c', command] };
}

export function startSessionTerminal(
  session: AgentSession,
  launch: LaunchOptions,
  program: Program,
  paneController: PaneController,
): ManagedTerminal {
  assertSessionOpen(session);
  const { client, project } = session;
  client.server.registry.assertCapacity(client);
  const terminal = startTerminal(
    client,
    { ...program, env: getAgentEnvironment(launch, paneController.pane?.env) },
    {
      project,
      lifetime: { type: 'session', client },
      launch,
      paneController,
      multiplexer: client.getMultiplexer(launch.origin),
    },
  );
  terminal.subscriptions.addOwner(session, { matchesEarlierOutput: true });
  return terminal;
}

export function startTerminal(
  { server, identity }: LaunchClient,
  { size, ...program }: Program & Pick<TerminalOptions, 'env' | 'passthrough'> & { size?: Size },
  options: Omit<ManagedTerminalOptions, 'id' | 'process' | 'clientIdentity'> & { id?: string },
): ManagedTerminal {
  const id = options.id ?? TERMINAL_ID_PREFIX + randomBytes(5).toString('hex');
  const process = new Terminal({
    id,
    ...program,
    cwd: options.launch.cwd,
    ...(size ?? options.paneController.pane?.tty.size ?? HEADLESS_SIZE),
    contextScript: identity.contextScript,
    maxLines: options.launch.maxBufferLines,
    runtime: server.terminalRuntime,
  });
  const terminal = new ManagedTerminal({ ...options, id, process, clientIdentity: identity });
  server.registry.add(terminal);
  return terminal;
}

export function getAgentEnvironment(
  { origin, pluginEnv, env, cwd }: Omit<LaunchOptions, 'title'>,
  paneEnv?: Environment,
): Environment {
  const inherited = getTerminalEnvironment({ ...origin.env, ...pluginEnv }, cwd);
  return { ...inherited, PAGER: 'cat', GIT_PAGER: 'cat', ...paneEnv, ...env };
}

export function getTerminalEnvironment(inherited: Environment, cwd: string): Environment {
  return {
    ...inherited,
    TERM: !inherited.TERM || inherited.TERM === 'dumb' ? 'xterm-256color' : inherited.TERM,
    PWD: cwd,
    // These would override the terminal's real size.
    COLUMNS: undefined,
    LINES: undefined,
    // With this set, a nested program that was compiled with Bun would start as Bun itself.
    BUN_BE_BUN: undefined,
  };
}

function assertSessionOpen({ client, isEnded }: AgentSession): void {
  if (isEnded || client.isClosed) throw createBridgeError('sessionEnded', 'The session has ended.');
}
