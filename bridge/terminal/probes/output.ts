// The output probe. It waits for a matching line of the latest run, and fails early if the program is blocked on input.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { waitForEvent } from '../../../common/events.ts';
import type { Probe } from '../../protocol/arguments.ts';
import type { IgnoredMatch } from '../../protocol/probe-outcomes.ts';
import { processTable } from '../../system/processes.ts';
import { findLines } from '../search/find-lines.ts';
import { OutputMatcher } from '../search/output-matcher.ts';
import { Pattern, PatternTimeoutError } from '../search/pattern.ts';
import { filterByRanges, mergeRanges } from '../transcript/ranges.ts';
import type { ProbeContext, WaitResult } from './context.ts';
import { LatestRunFilter, quoteLine } from './latest-run.ts';

/** The probe fails once the program has been blocked on its tty for this long. */
const BLOCKED_TIMEOUT_MS = 1000;
/** The first poll is early, because it reads the tty mode that `OutputMatcher` needs to identify the echo. */
const FIRST_POLL_MS = 20;
const POLL_INTERVAL_MS = 125;

export async function waitForOutput(probe: Probe, context: ProbeContext): Promise<WaitResult> {
  const { grep = '', ignoreCase = false } = probe;
  try {
    return await waitForMatch(new Pattern(grep, ignoreCase), context);
  } catch (error) {
    if (error instanceof PatternTimeoutError) return { ok: false, outcome: { code: 'patternTimeout', pattern: grep } };
    throw error;
  }
}

async function waitForMatch(pattern: Pattern, context: ProbeContext): Promise<WaitResult> {
  const { terminal, inputDetector, signal, except, fromLine, written } = context;
  const { transcript } = terminal;
  // True for a wait request, and false for the probe of a spawn or a write.
  const searchesBacklog = written === undefined && (except !== undefined || fromLine !== undefined);
  const matcher = new OutputMatcher(transcript, pattern, context);
  const latestRun = new LatestRunFilter(terminal, pattern, searchesBacklog);
  const checkBlocked = createBlockedCheck(context, matcher);
  const findIgnoredMatch = async (): Promise<IgnoredMatch | undefined> => {
    if (latestRun.rejectedMatch) return latestRun.rejectedMatch;
    const match = await matcher.findAmbiguousMatch();
    if (match) return { line: match.line, text: quoteLine(match.text), reason: 'possibleEcho' };
    return searchesBacklog ? findExcludedMatch(context, pattern) : undefined;
  };

  for (let pollMs = FIRST_POLL_MS, isFirstCheck = true; ; isFirstCheck = false) {
    const { revision, isFinished } = transcript;
    const isLastCheck = isFinished || signal.aborted || !!terminal.exitCode;
    const match = await matcher.findNewMatch();
    if (match) {
      const { text, line } = match;
      // A match on the screen of a full-screen program has no line number, and belongs to no run.
      if (line === undefined) return createMatchResult(match);
      if (!isFirstCheck || !(await isSuperseded(line, context, pattern))) {
        latestRun.addCandidate({ text, line }, isFirstCheck);
      }
    }
    const isConfirmed = await latestRun.confirmCandidate();
    const { candidate } = latestRun;
    // A program that is blocked on its tty starts no newer run.
    if (candidate && (isConfirmed || isLastCheck || inputDetector.getBlockingState() === 'blockedOnTty')) {
      return createMatchResult(candidate);
    }
    if (isLastCheck) return { lastStatus: { code: 'noMatch', ignoredMatch: await findIgnoredMatch() } };

    if (revision !== transcript.revision || transcript.isFinished) await yieldToEventLoop();
    else if (await waitForEvent(terminal, ['output', 'exit', 'close'], signal, pollMs)) pollMs = FIRST_POLL_MS;
    else if (candidate || !(await checkBlocked())) pollMs = POLL_INTERVAL_MS;
    else return { ok: false, outcome: { code: 'blockedWithoutMatch', ignoredMatch: await findIgnoredMatch() } };
  }
}

function createMatchResult({ text, line }: { text: string; line?: number }): WaitResult {
  return { ok: true, outcome: { code: 'matched', text: quoteLine(text) }, line };
}

/** Whether an earlier result omitted `line` and included a later match, which makes `line` obsolete. */
async function isSuperseded(
  line: number,
  { terminal: { transcript }, except, reportedLines }: ProbeContext,
  pattern: Pattern,
): Promise<boolean> {
  if (!except || !reportedLines?.isRead(line)) return false;
  const { matchedLines } = await findLines(transcript, [{ from: line + 1, to: transcript.lineCount + 1 }], pattern);
  return matchedLines.some((laterLine) => except.isRead(laterLine));
}

/** Returns the last match that `except` or `fromLine` excludes from the search. Echoed input does not count. */
async function findExcludedMatch(
  { terminal: { transcript }, except, inputArbiter: { writeLog } }: ProbeContext,
  pattern: Pattern,
): Promise<IgnoredMatch | undefined> {
  const { lines, matchedLines } = await findLines(transcript, [{ from: 1, to: transcript.lineCount + 1 }], pattern);
  const echoLines = new Map<number, string>();
  writeLog.collectEchoRemainders(echoLines, 1);
  const ambiguousLines = new Set(filterByRanges(matchedLines, mergeRanges(writeLog.listAmbiguousRanges(pattern, 1))));
  const isEcho = (line: number): boolean =>
    echoLines.has(line) || ambiguousLines.has(line) || writeLog.isLateEcho(pattern, line);
  const line = matchedLines.findLast((matched) => !isEcho(matched) && (except?.isRead(matched) ?? true));
  if (line === undefined) return undefined;
  return { line, text: quoteLine(lines.at(line)), reason: except ? 'alreadyDelivered' : 'outsideRange' };
}

/** Returns a function that polls once, and returns whether the program has been blocked for `BLOCKED_TIMEOUT_MS`. */
function createBlockedCheck(
  { terminal, inputDetector, inputArbiter, ignorePrompts, written }: ProbeContext,
  matcher: OutputMatcher,
): () => Promise<boolean> {
  let blockedSince = Infinity;
  let revisionAtModeCheck: number | undefined;
  let isEchoAmbiguous = written !== undefined;
  return async () => {
    if (isEchoAmbiguous && revisionAtModeCheck !== terminal.transcript.revision) {
      revisionAtModeCheck = terminal.transcript.revision;
      const mode = await terminal.pty.readMode();
      if (mode?.isCanonical) {
        matcher.setCanonicalMode(mode.hasEcho);
        isEchoAmbiguous = false;
        return false;
      }
    }
    const { isBlockedOnTty, isSecret } = await inputDetector.detectState();
    const isIgnored = ignorePrompts === 'always' || (ignorePrompts === 'secretOnly' && isSecret);
    blockedSince = isBlockedOnTty && !isIgnored ? Math.min(blockedSince, performance.now()) : Infinity;
    const inactiveSince = Math.max(blockedSince, terminal.lastOutputAt, inputArbiter.lastUserInputAt);
    if (performance.now() - inactiveSince < BLOCKED_TIMEOUT_MS) return false;
    blockedSince = Infinity;
    // The blocking state covers only descendants, and an orphaned process may still print.
    const members = await terminal.listProcesses();
    const descendantPids = new Set(processTable.listDescendants(terminal.pty.pid).map(({ pid }) => pid));
    return members.every(({ pid }) => descendantPids.has(pid));
  };
}
