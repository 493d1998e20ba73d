import { createBridgeError } from '../../protocol/errors.ts';
import type { ProbeContext } from '../../terminal/probes/context.ts';
import type { AgentSession } from '../agent-session.ts';
import type { BridgeServer } from '../bridge-server.ts';
import type { ManagedTerminal } from '../managed-terminal.ts';
import type { Requester } from '../terminal-registry.ts';

/** The second parameter of every handler. */
export interface RequestContext extends Requester {
  server: BridgeServer;
  signal: AbortSignal;
  /** Notifies the client that the request has taken effect, and now only waits. */
  onProgress: () => void;
}

export function requireSession({ session }: RequestContext): AgentSession {
  if (session) return session;
  throw createBridgeError('invalidRequest', 'This method needs a sessionId.');
}

export function createProbeContext(terminal: ManagedTerminal, { session, signal }: RequestContext): ProbeContext {
  const { process, inputDetector, inputArbiter } = terminal;
  const { reportedLines } = terminal.subscriptions.subscribe(session);
  return { terminal: process, inputDetector, inputArbiter, reportedLines, signal };
}
