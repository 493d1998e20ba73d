// Decides what a spawn with a name does: start a terminal, return the running one, or restart it.
import { isDeepStrictEqual } from 'node:util';
import { waitForEvent } from '../../common/events.ts';
import { createBridgeError } from '../protocol/errors.ts';
import type { SpawnResult } from '../protocol/results.ts';
import type { AgentSession } from './agent-session.ts';
import type { BridgeServer } from './bridge-server.ts';
import { launchCommand, type SpawnRequest } from './launch.ts';
import type { LaunchOptions, ManagedTerminal } from './managed-terminal.ts';
import { makePersistent } from './persistence.ts';
import { isRestartable, restartTerminal } from './restart.ts';
import { assertRestartable } from './run/read-only.ts';
import type { TerminalRegistry } from './terminal-registry.ts';

/** If these are equal, two spawns run the same command. */
const COMMAND_ARGUMENTS = ['command', 'args', 'cwd', 'env'] as const;
const OPTION_ARGUMENTS = ['timeoutSeconds', 'notify'] as const;

type LaunchResult = { terminal: ManagedTerminal } & Pick<SpawnResult, 'reuse'>;

export async function launchOrReuse(
  request: SpawnRequest,
  session: AgentSession,
  signal: AbortSignal,
): Promise<LaunchResult> {
  const { name, restartId } = request;
  const { registry } = session.client.server;
  const launch = async (): Promise<LaunchResult> => ({
    terminal: await launchCommand(request, { session }, { signal }),
  });
  if (restartId !== undefined) return { terminal: await restartById(restartId, request, session) };
  if (name === undefined) return launch();
  return runExclusively(registry, session.project, name, async () => {
    let holder = findNameHolder(registry, session.project, name);
    if (holder?.state.type === 'terminating' && !request.restart) {
      await waitForEvent(holder.process, ['exit'], signal);
      holder = findNameHolder(registry, session.project, name);
    }
    signal.throwIfAborted();
    if (holder && !holder.isShared && holder.client !== session.client) throw createNameInUseError(name);
    if (!request.restart) return holder ? reuseTerminal(holder, name, request, session) : launch();
    const previous = holder ?? findNamedTerminal(session, name);
    if (previous) assertRestartable(previous, request, session);
    return previous ? { terminal: await restartTerminal(previous, request, { session }, 'agent') } : launch();
  });
}

function restartById(id: string, request: SpawnRequest, session: AgentSession): Promise<ManagedTerminal> {
  const { client, project } = session;
  const { registry } = client.server;
  return runExclusively(registry, project, id, async () => {
    const previous = registry.getTerminal(id, { client, session });
    assertRestartable(previous, request, session);
    if (previous.launch.humanInputOnly) throw new Error('A sudo request cannot be restarted.');
    if (previous.lifetime.type === 'attachment' && !previous.isRunning) throw new Error('Its `ocz run` has exited.');
    return restartTerminal(previous, request, { session }, 'agent');
  });
}

/** Runs the same command again, at the user's request. */
export async function restartForUser(terminal: ManagedTerminal, server: BridgeServer): Promise<void> {
  const { id, launch, project } = terminal;
  const { registry } = server;
  if (!isRestartable(launch)) {
    throw new Error(`${launch.humanInputOnly ? 'A sudo request' : 'A surface'} cannot be restarted.`);
  }
  using _keepAlive = server.acquireKeepAlive();
  const { name } = launch;
  await runExclusively(registry, project, name ?? id, async () => {
    if (!registry.isListed(terminal)) return;
    const holder = name === undefined ? undefined : findNameHolder(registry, project, name);
    if (holder && holder !== terminal) throw new Error(`The name "${name}" now belongs to ${holder.id}.`);
    const session = terminal.isPersistent ? undefined : terminal.subscriptions.owners[0];
    if (!session && !terminal.isPersistent) return;
    const launcher = session ? { session } : { server, previous: terminal };
    await restartTerminal(terminal, { ...launch, probe: undefined, persist: undefined }, launcher, 'user');
  });
}

/** Returns the session's latest terminal with `name`, unless that has been killed or its `ocz run` has exited. */
export function findNamedTerminal(session: AgentSession, name: string): ManagedTerminal | undefined {
  const { client, project } = session;
  return client.server.registry
    .listCandidates({ client, session })
    .filter(({ terminal }) => terminal.lifetime.type !== 'attachment' || terminal.isRunning)
    .find((each) => each.name === name && each.status !== 'killed' && each.terminal.project === project)?.terminal;
}

function runExclusively<T>(
  registry: TerminalRegistry,
  project: string,
  name: string,
  task: () => Promise<T>,
): Promise<T> {
  return registry.launchQueue.run(getLaunchKey(project, name), task);
}

export function getLaunchKey(project: string, name: string): string {
  return `${project}\0${name}`;
}

/** The holder may belong to any client. */
export function findNameHolder(registry: TerminalRegistry, project: string, name: string): ManagedTerminal | undefined {
  return registry
    .listAll()
    .filter(({ lifetime, isRunning }) => lifetime.type !== 'attachment' || isRunning)
    .find((terminal) => terminal.launch.name === name && terminal.project === project && terminal.hasProcesses);
}

function reuseTerminal(
  terminal: ManagedTerminal,
  name: string,
  request: SpawnRequest,
  session: AgentSession,
): LaunchResult {
  const normalize = (launch: LaunchOptions): LaunchOptions => ({
    ...launch,
    args: launch.args ?? [],
    env: { ...launch.env },
  });
  const [stored, requested] = [normalize(terminal.launch), normalize(request)];
  const isDifferent = (key: keyof LaunchOptions): boolean => !isDeepStrictEqual(stored[key], requested[key]);
  const differences = COMMAND_ARGUMENTS.filter(isDifferent);
  if (differences.length > 0 || request.persist) assertRestartable(terminal, request, session);
  if (differences.length > 0) throw createNameInUseError(name, { id: terminal.id, differences });
  if (request.persist) makePersistent(terminal, session.client.server.registry);
  terminal.subscriptions.addOwner(session);
  const ignoredArguments: string[] = OPTION_ARGUMENTS.filter((key) => request[key] !== undefined && isDifferent(key));
  if (request.persist === false && terminal.isPersistent) ignoredArguments.push('persist');
  return { terminal, reuse: { ignoredArguments } };
}

function createNameInUseError(name: string, holder?: { id: string; differences: string[] }): Error {
  return createBridgeError('nameInUse', `The name "${name}" is in use.`, { name, holder });
}
