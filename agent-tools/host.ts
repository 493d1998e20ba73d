// What the tool layer needs from the program that runs the agent.
import { addAbortListener } from 'node:events';
import type { TerminalResult } from '../bridge/protocol/results.ts';
import type { Environment } from '../common/paths.ts';
import type { AgentConnection } from './agent-connection.ts';
import type { PermissionProvider } from './permissions/provider.ts';

/** One project directory of a host. */
export interface Host {
  directory: string;
  /** The largest tool result that the host passes to the model. */
  readonly maxResultBytes: number;
  /** Returns the top-level session of a sub-agent's session. */
  getRootSession(session: string): Promise<string>;
  /** Returns the connection for a root session's terminals. */
  getConnection(rootSession: string): Promise<AgentConnection>;
  /** Returns undefined if the session cannot have terminals yet. */
  findConnection(rootSession: string): AgentConnection | undefined;
  /** Returns the shell of the host's own shell tool, and the variables that it adds to the connection's. */
  getShell(cwd: string, session: string): Promise<{ shell: string; pluginEnv: Environment }>;
  showToast(message: string): void;
  /**
   * Starts a turn with `text`, and may show `summary` to the user instead. Rejects if it was not delivered, unless the
   * session no longer exists.
   */
  wakeSession(session: string, text: string, summary: string): Promise<void>;
}

export interface ToolCall {
  session: string;
  signal: AbortSignal;
  permissions: PermissionProvider;
  /** For a host that abandons a call after a timeout of its own. A longer wait returns early, and says so. */
  maxWaitSeconds?: number;
  /** Receives the normalized arguments, for a host that summarizes the call for the user. */
  onArguments?(args: Record<string, unknown>): void;
  /** Receives each of the bridge's results that describes a terminal, for the same purpose. */
  onTerminalResult?: (result: TerminalResult) => void;
  /** Sets the text of a permission prompt. After the call's first `await`, a host may briefly show the earlier text. */
  showInPrompt(command: string): void;
}

/** A prompt outlives an abort. It must not block later calls, nor run anything if it is approved late. */
export async function askUntilAborted(signal: AbortSignal, ask: () => Promise<unknown>): Promise<void> {
  signal.throwIfAborted();
  const { promise: aborted, resolve } = Promise.withResolvers();
  using _listener = addAbortListener(signal, resolve);
  await Promise.race([ask(), aborted]);
  signal.throwIfAborted();
}
