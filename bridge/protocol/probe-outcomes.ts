// Why a probe returned, as codes and data. Clients do the wording.
import type { Probe } from './arguments.ts';

export interface ProbeResult {
  /** `auto` is the short wait of a spawn or write that has no probe. */
  type: Probe['type'] | 'auto';
  ok: boolean;
  outcome: ProbeOutcome;
  /** The number of the line that matched an output probe. */
  line?: number;
  elapsedMs: number;
}

/** `text` is always one line without control characters. `text` and `url` are truncated. */
export type ProbeOutcome =
  | { code: 'matched'; text: string }
  /** An output probe returned early, because the program can only continue with input. */
  | { code: 'blockedWithoutMatch'; ignoredMatch?: IgnoredMatch }
  | { code: 'patternTimeout'; pattern: string }
  | { code: 'quiet'; ms: number }
  /** Without `isCertain`, the kernel does not show the read, and the evidence is an idle program at a prompt. */
  | { code: 'awaitingInput'; isCertain: boolean }
  | { code: 'outputPaused'; isAtPrompt: boolean }
  /** A `tcp` probe without a port is met. */
  | { code: 'listening'; endpoints: { address: string; port: number }[] }
  | EndpointResponse
  | PortConflict
  | { code: 'exited'; exitCode: number; lastStatus?: ProbeStatus }
  /** A command that was typed into a shell has finished, and the shell is still running. */
  | { code: 'commandFinished'; exitCode: number }
  /** The shell has returned to its prompt without running a command. */
  | { code: 'noCommand' }
  /** `exitCode` is null while the command runs. A probe can outlast the command while its background jobs run. */
  | { code: 'timedOut'; seconds: number; exitCode: number | null; lastStatus?: ProbeStatus }
  /** The duration of a `sleep` or `auto` probe has elapsed. */
  | { code: 'stillRunning'; seconds: number }
  /** Ctrl-C was sent after `interruptAfterSeconds`. `reaction` is the outcome of the `auto` probe that followed. */
  | { code: 'interrupted'; seconds: number; reaction: ProbeOutcome };

/** What an unmet probe last observed before the exit or the timeout. */
export type ProbeStatus =
  | { code: 'noMatch'; ignoredMatch?: IgnoredMatch }
  | { code: 'noResponse' }
  /** `earlierPorts` were open before the shell's latest command. */
  | { code: 'notListening'; earlierPorts: number[] }
  /** `target` is a URL or `host:port`. `error` is an error code such as `ECONNREFUSED`, or else a message. */
  | { code: 'connectionFailed'; target: string; error: string }
  | EndpointResponse
  | PortConflict;

/** A line that matches the pattern but does not meet the probe. */
export interface IgnoredMatch {
  line: number;
  text: string;
  reason: 'screenCleared' | 'newerRun' | 'alreadyDelivered' | 'outsideRange' | 'possibleEcho';
}

export type EndpointResponse = (
  { code: 'connected'; target: string } | { code: 'httpStatus'; url: string; status: number; expectStatus?: number }
) & {
  /** The endpoint is on another host, and accepted connections before the command started. */
  wasOpenBeforeStart?: boolean;
};

/** The probed port is open, but its listener is not the command's. */
/** Identifies a persistent terminal, also to the agents of another project. */
export interface ServiceLabel {
  name?: string;
  project: string;
}

export interface PortConflict {
  code: 'portConflict';
  port: number;
  /** If false, another terminal has opened the port since the command started. */
  wasOpenBeforeStart: boolean;
  /** `hidden` means that the kernel lists no socket for the port. */
  owner: { pid: number; command: string; terminalId?: string; service?: ServiceLabel } | 'otherUser' | 'hidden';
  /** The ports on which the command listens instead. */
  commandPorts?: number[];
}
