// The results of the bridge's methods. They hold data only: agent-tools turns them into tool results.
import type { SpawnArguments } from './arguments.ts';
import type { InputBuffer } from './input-buffer.ts';
import type { InputTarget } from './methods.ts';
import type { OutputNote } from './output-notes.ts';
import type { ProbeResult } from './probe-outcomes.ts';

export type RestartSource = 'user' | 'agent';

/** Why a terminal exited, if its command did not exit by itself. */
export type ExitCause =
  /** Another session killed it or sent Ctrl-C. A session's own kill has no cause. */
  | { code: 'otherSession' }
  /** The agent's process has quit. Only the resumed session can see this. */
  | { code: 'clientDisconnected' }
  | { code: 'userInterrupt' | 'userKill' | 'paneClosed' | 'multiplexerExited' | 'timeout' | 'reviewDeclined' }
  /** The user's own terminal has closed, or its `ocz run` was killed. */
  | { code: 'userTerminalClosed' }
  /** A new run has replaced this one under the same id, or is about to. */
  | { code: 'restarted'; by: RestartSource }
  | { code: 'restartFailed' | 'reviewFailed'; message: string };

export interface ExitInfo {
  exitedAt: string;
  cause?: ExitCause;
  /** The terminal was terminated because its pane closed. */
  wasPaneClosed: boolean;
  /** The processes that the command had left running have exited since. */
  hasBackgroundExited: boolean;
}

/** Why a terminal has no pane although one was requested. */
export interface PaneError {
  message: string;
  /** The pane may still open. */
  isTemporary: boolean;
}

export interface TerminalInfo {
  id: string;
  name?: string;
  title: string;
  /** Truncated. */
  command: string;
  /** In a shell, its current directory, which may be on another host. */
  cwd: string;
  /** In a shell that is at its prompt, the latest command. */
  lastCommand?: { exitCode: number };
  state: 'running' | 'awaiting input' | 'needs password' | 'needs review' | 'exited';
  exitCode: number | null;
  /** Null if the kernel does not show it. */
  isAwaitingInput: boolean | null;
  lineCount: number;
  /** Null if it never had a pane. */
  pane: { id: string; closedAt: string | null } | null;
  humanInputOnly?: true;
  /** Set if it is the user's own terminal, shared with `ocz run`. */
  userTerminal?: 'read-only' | 'writable';
  /** It outlives its sessions and their clients. */
  persistent?: true;
  sharing?: Sharing;
  background?: { pid: number; command: string }[];
  /** The TCP ports on which its processes listen, in ascending order. Never empty. */
  ports?: number[];
  exit?: ExitInfo;
}

export interface ListedTerminal extends TerminalInfo {
  /** Both are truncated. */
  args: string[];
  commandLine: string;
  startedAt: string;
  lastLine: string;
  /** The sessions that own it, oldest first. A surface has none. */
  sessionIds: string[];
}

/** Why all agents of a project have access to a terminal: it is persistent, or the user shares it with `ocz run`. */
export type Sharing = 'service' | 'user';

export type SharedTerminal = Pick<TerminalInfo, 'id' | 'name' | 'title' | 'ports' | 'sharing'>;

export interface ProjectOverview {
  /** The running ones, oldest first. */
  shared: SharedTerminal[];
  /** Those of `endedIds` whose output the session can read. */
  readableIds: string[];
}

export const MAX_FINISHED_IN_RESULT = 20;

export type FinishedTerminal = Pick<TerminalInfo, 'id' | 'pane' | 'exitCode' | 'exit'>;

export interface Output {
  text: string;
  lineCount: number;
  truncated: boolean;
  matched?: number;
  /** With the screen of a full-screen program in `text`: the requested lines that precede it. */
  before?: string;
  /** With the screen in `text`, unless the cursor is hidden. Rows and columns are numbered from 1. */
  cursor?: { row: number; column: number };
  /** With the screen in `text`: the selected item, if one can be identified. */
  highlighted?: { row: number; text: string };
  notes?: OutputNote[];
}

export interface TerminalResult {
  terminal: TerminalInfo;
  output: Output;
  /** `terminal.cwd` differs from that of the session's previous result, or from the launch directory. */
  hasCwdChanged?: boolean;
  /** Set in the session's first result after a restart that it has not requested. */
  restartedBy?: RestartSource;
}

export interface ProbedResult extends TerminalResult {
  probe: ProbeResult;
}

export interface WaitResult extends ProbedResult {
  /** The wait has ended with a shell command whose end an earlier result has reported. */
  isRepeatedEnd?: boolean;
}

export interface SpawnResult extends ProbedResult {
  paneError?: PaneError;
  /** Set if the named terminal was already running. `ignoredArguments` differ from those that it was started with. */
  reuse?: { ignoredArguments: string[] };
  /** The session's other terminals whose exit it has not received yet, oldest first. */
  finished: FinishedTerminal[];
}

/** The arguments with which a terminal was spawned. */
export type StoredLaunch = Pick<SpawnArguments, 'args' | 'cwd' | 'env' | 'title' | 'timeoutSeconds' | 'notify'> & {
  command: string;
};

export interface InputContext {
  target: InputTarget;
  /** Unset before the first write. */
  buffer?: InputBuffer;
  /** Increases with each write, from any client. */
  revision: number;
}

export type WriteWarning = 'unfinishedUserLine' | 'typedTab' | 'fullScreenPaste' | 'discardedAfterPassword';

export interface WriteResult extends ProbedResult {
  warnings: WriteWarning[];
  /** The shell's previous command has ended with this code, which no result has reported. */
  unreportedExitCode?: number;
}

export type GrepError = { code: 'invalid'; message: string } | { code: 'timeout'; source: string };

export type PaneCleanup =
  { code: 'closed' | 'alreadyClosed' | 'deferredForFocus' | 'deferredForPrompt' } | { code: 'failed'; message: string };

export interface ReadResult extends TerminalResult {
  /** If this is set, `output` is empty. */
  grepError?: GrepError;
  /** Set if the read was to close the pane. */
  cleanup?: PaneCleanup;
}

export interface FollowResult {
  /** Whole lines, each with a newline. */
  text: string;
  /** The lines before `text` that left the transcript before the client requested them. */
  droppedLineCount: number;
  hasEnded: boolean;
}

export interface KillResult extends TerminalResult {
  wasRunning: boolean;
  /** The processes that could not be terminated, and the shared daemons that were left running. */
  survivors: string[];
  spared: string[];
  paneCloseError?: string;
}

export interface NotificationOutput {
  tail: string;
  isDigest?: true;
}

export interface TerminalNotification {
  id: string;
  paneId: string | null;
  name?: string;
  title: string;
  /** The user has restarted it. */
  wasRestarted?: boolean;
  /** Set by the client: the bridge has died, and the terminal with it. */
  isLost?: true;
  /** Also true if the exit has been reported before, or is not to be reported. */
  hasExited?: boolean;
  exit?: Partial<ExitInfo> & NotificationOutput & { code: number; hasBackground?: boolean };
  /** A command that the session typed into a shell has finished. */
  command?: NotificationOutput & { exitCode: number };
  /** Lines that match `notify.grep`. After a regex timeout, `timedOutPattern` is set and the search stops. */
  matches?: { lines: string[]; omittedCount: number; timedOutPattern?: string };
}
