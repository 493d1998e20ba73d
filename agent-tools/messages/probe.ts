// The wording of a probe's result.
import type {
  IgnoredMatch,
  PortConflict,
  ProbeOutcome,
  ProbeResult,
  ProbeStatus,
  ServiceLabel,
} from '../../bridge/protocol/probe-outcomes.ts';
import { sanitizeLine } from '../../common/text.ts';
import type { GrepError } from '../../bridge/protocol/results.ts';

export type FormattedProbeResult = Omit<ProbeResult, 'outcome'> & { message: string };

const MAX_PROJECT_LENGTH = 300;
const OPEN_BEFORE_START = 'That host already accepted connections before the command started.';

/** Returns the `probe` field of a tool's result. */
export function formatProbeResult({ type, ok, outcome, line, elapsedMs }: ProbeResult): FormattedProbeResult {
  return { type, ok, message: formatOutcome(outcome, ok), line, elapsedMs };
}

export function formatPatternTimeout(source: string): string {
  return joinSentences(
    `The regex /${source}/ took too long and was stopped.`,
    'Use a simpler one: no nested repetition such as (a+)+, and no leading .* (it matches anywhere in a line).',
  );
}

function formatOutcome(outcome: ProbeOutcome | ProbeStatus, ok: boolean): string {
  switch (outcome.code) {
    case 'matched':
      return `Matched: ${outcome.text}`;
    case 'noMatch':
      return joinSentences('No output matched.', formatIgnoredMatch(outcome.ignoredMatch));
    case 'blockedWithoutMatch':
      return joinSentences(
        'No output matched, and the program is waiting for input.',
        formatIgnoredMatch(outcome.ignoredMatch),
      );
    case 'patternTimeout':
      return formatPatternTimeout(outcome.pattern);
    case 'quiet':
      return `No output for ${outcome.ms} ms.`;
    case 'awaitingInput':
      return outcome.isCertain
        ? 'The program is waiting for input.'
        : 'The program is idle at a prompt, so it is probably waiting for input.';
    case 'outputPaused':
      return outcome.isAtPrompt ? 'The output has paused at a prompt.' : 'The output has paused.';
    case 'connected':
      return joinSentences(`${outcome.target} accepts connections.`, outcome.wasOpenBeforeStart && OPEN_BEFORE_START);
    case 'listening':
      return `Listening on ${[...new Set(outcome.endpoints.map(formatEndpoint))].join(', ')}.`;
    case 'notListening':
      return outcome.earlierPorts.length > 0
        ? `No new port is open. Open before the latest write: ${outcome.earlierPorts.join(', ')}.`
        : 'No listening port was found. A port of Docker or of another user needs probe.port.';
    case 'httpStatus':
      return joinSentences(
        `${outcome.url} answered ${outcome.status} (expected ${outcome.expectStatus ?? '2xx or 3xx'}).`,
        outcome.wasOpenBeforeStart && OPEN_BEFORE_START,
      );
    case 'connectionFailed':
      return `${outcome.target}: ${outcome.error}.`;
    case 'noResponse':
      return 'The last attempt has had no answer.';
    case 'portConflict':
      return formatPortConflict(outcome);
    case 'exited':
      return joinSentences(
        `The command exited with code ${outcome.exitCode}${ok ? '' : ' first'}.`,
        outcome.lastStatus && formatOutcome(outcome.lastStatus, ok),
      );
    case 'commandFinished':
      return `The command finished with code ${outcome.exitCode}; the shell is still running.`;
    case 'noCommand':
      return 'The shell is at its prompt and ran no command: the line was empty, cancelled or invalid.';
    case 'timedOut': {
      const state = outcome.exitCode === null ? 'is still running' : `exited with code ${outcome.exitCode}`;
      return joinSentences(
        `Timed out after ${outcome.seconds} s; the command ${state}.`,
        outcome.lastStatus && formatOutcome(outcome.lastStatus, ok),
      );
    }
    case 'stillRunning':
      return `Still running after ${outcome.seconds} s.`;
    case 'interrupted':
      // An `auto` probe always succeeds.
      return `Ctrl-C was sent after ${outcome.seconds} s. ${formatOutcome(outcome.reaction, true)}`;
  }
}

function formatIgnoredMatch(match: IgnoredMatch | undefined): string | undefined {
  if (!match) return undefined;
  const { line, text, reason } = match;
  return {
    screenCleared: `Line ${line} matched (${text}), but the screen was cleared since.`,
    newerRun: `Line ${line} matched (${text}), but a newer run has started since.`,
    alreadyDelivered: `Line ${line} matches (${text}), but an earlier result gave it to you.`,
    outsideRange: `Line ${line} matches (${text}), but it is outside the searched lines.`,
    possibleEcho: `Line ${line} matches (${text}), but output and the echo of your input are mixed there, so it may be either.`,
  }[reason];
}

function formatEndpoint({ address, port }: { address: string; port: number }): string {
  if (address === '0.0.0.0' || address === '::') return `port ${port}`;
  return address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`;
}

function formatPortConflict({ port, wasOpenBeforeStart, owner, commandPorts = [] }: PortConflict): string {
  const relation = wasOpenBeforeStart ? 'was in use before the command started, by' : 'belongs to';
  return joinSentences(
    `Port ${port} ${relation} ${formatPortOwner(owner)}.`,
    commandPorts.length > 0 && `The command listens on ${commandPorts.join(', ')}.`,
  );
}

function formatPortOwner(owner: PortConflict['owner']): string {
  if (owner === 'hidden') return 'a process that is hidden from us';
  if (owner === 'otherUser') return 'a process of another user';
  const { pid, command, terminalId, service } = owner;
  return `pid ${pid} (${command})${terminalId ? ` of terminal ${terminalId}` : ''}${service ? formatService(service) : ''}`;
}

function formatService({ name, project }: ServiceLabel): string {
  const label = name === undefined ? 'a persistent service' : `the persistent service ${JSON.stringify(name)}`;
  return `, ${label} of the project ${JSON.stringify(sanitizeLine(project, MAX_PROJECT_LENGTH))}`;
}

function joinSentences(first: string, second: string | false | undefined): string {
  return second ? `${first} ${second}` : first;
}

export function formatGrepError(error: GrepError): string {
  return error.code === 'invalid' ? `Invalid grep regex: ${error.message}` : formatPatternTimeout(error.source);
}
