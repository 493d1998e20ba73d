// Changes the lifetime of a terminal that has already started.
import type { ClientConnection } from './client-connection.ts';
import type { ManagedTerminal } from './managed-terminal.ts';
import type { TerminalRegistry } from './terminal-registry.ts';

export function makePersistent(terminal: ManagedTerminal, registry: TerminalRegistry): void {
  if (terminal.isPersistent) return;
  if (terminal.launch.humanInputOnly) throw new Error('A sudo request cannot be made persistent.');
  if (terminal.lifetime.type !== 'session') throw new Error('It already lasts as long as its pane.');
  registry.assertCapacity(terminal.project);
  terminal.setLifetime({ type: 'persistent' });
}

/** Another client's owner would lose its access, and never be notified of the exit. */
export function assertSoleClient({ subscriptions }: ManagedTerminal, client: ClientConnection): void {
  if (subscriptions.owners.every((owner) => owner.client === client)) return;
  throw new Error('Another running agent also owns it, so it must stay persistent.');
}

/** Binds it to the client of its owners. The readers of other clients lose their access. */
export function revokePersistence(terminal: ManagedTerminal): void {
  if (!terminal.isPersistent) return;
  const client = terminal.subscriptions.owners[0]?.client;
  if (!client) throw new Error('No running agent owns it, so it stays persistent.');
  assertSoleClient(terminal, client);
  client.retainDriver(terminal.multiplexer);
  for (const session of terminal.subscriptions.subscribers)
    if (session.client !== client) terminal.subscriptions.unsubscribe(session);
  terminal.setLifetime({ type: 'session', client });
}
