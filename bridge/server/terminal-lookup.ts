// Finds a terminal by its id, its name, its title or a start of its id.
import { createAmbiguousIdError, createBridgeError, createCandidateList } from '../protocol/errors.ts';
import { matchTerminals, type TerminalSummary } from '../protocol/terminal-id.ts';
import type { ManagedTerminal } from './managed-terminal.ts';
import { findRemovalReason } from './terminal-history.ts';
import type { Requester } from './terminal-registry.ts';

export type Candidate = TerminalSummary & { terminal: ManagedTerminal };

/** Oldest first. In each project, a name refers only to the latest terminal that was started with it. */
export function createCandidates(terminals: ManagedTerminal[], killed: ReadonlySet<ManagedTerminal>): Candidate[] {
  const sorted = terminals.toSorted((a, b) => a.startedAt.getTime() - b.startedAt.getTime());
  const getNameKey = ({ project, launch }: ManagedTerminal): string => `${project}\0${launch.name}`;
  const latestByName = new Map(sorted.map((terminal) => [getNameKey(terminal), terminal]));
  return sorted.map((terminal) => ({
    terminal,
    id: terminal.id,
    name: latestByName.get(getNameKey(terminal)) === terminal ? terminal.launch.name : undefined,
    title: terminal.launch.title,
    status: killed.has(terminal) ? 'killed' : terminal.hasProcesses ? 'running' : 'exited',
  }));
}

/** Throws if `id` is unknown or ambiguous. */
export function selectCandidate(
  id: string,
  candidates: Candidate[],
  { client, session }: Requester,
  includeKilled = false,
): Candidate {
  const { kind, historyFile } = client.identity;
  const isCommandLine = kind === 'user' || kind === 'script';
  // Default titles often collide, so an agent's title never selects another session's terminal.
  const allowsTitle = ({ terminal }: Candidate): boolean =>
    isCommandLine || !session || terminal.subscriptions.isOwnedBy(session);
  const matches = matchTerminals(id, candidates, { allowsShortPrefix: isCommandLine, allowsTitle });
  const match = matches.at(-1);
  const isSelectable = match && (includeKilled || match.status !== 'killed');
  if (isSelectable && matches.length > 1) throw createAmbiguousIdError(id, matches);
  if (isSelectable) return match;
  throw createBridgeError('unknownTerminal', `Unknown terminal: ${id}`, {
    id,
    isReadable: matches.length === 1,
    ...findRemovalReason(historyFile, match?.id ?? id),
    ...createCandidateList(candidates.filter(({ status }) => status !== 'killed')),
  });
}
