// Builds a terminal's description and an excerpt of its output, within the size that the session's host allows.
import { getJsonByteLength } from '../../common/text.ts';
import type { OutputLimits } from '../protocol/arguments.ts';
import type { Output, TerminalResult } from '../protocol/results.ts';
import { waitForCompleteScreen, waitForFrameGap } from '../terminal/probes/complete-screen.ts';
import { createExcerpt, createScreenExcerpt, type ExcerptOptions } from '../terminal/transcript/excerpt.ts';
import type { TypedCommand } from '../terminal/shell/command-tracker.ts';
import type { Transcript } from '../terminal/transcript/transcript.ts';
import type { RequestContext } from './handlers/context.ts';
import type { ManagedTerminal } from './managed-terminal.ts';
import { addPrecedingLines, addScreenState } from './screen-output.ts';
import type { Subscription } from './subscription.ts';
import { getTerminalInfo } from './terminal-info.ts';

const DEFAULT_MAX_LINES = 200;
const DEFAULT_MAX_BYTES = 16_000;
/** However little a host allows, an excerpt may have this size. */
const MIN_EXCERPT_BYTES = 200;
/** For a tool result's field names, notes, warnings, probe and summary of finished terminals. */
const RESERVED_BYTES = 4500;
/** The same for one of several reads in a tool result, which has no probe and no summary. */
const RESERVED_BYTES_PER_READ = 1200;
/** A later read may have fewer bytes available than this result, because of a longer description. */
const NEXT_RESULT_MARGIN_BYTES = 500;

interface ResultOptions
  extends OutputLimits, Pick<ExcerptOptions, 'except' | 'fromLine' | 'keep' | 'pattern' | 'context' | 'quotedLine'> {
  /** With `auto`, the result has the screen while a full-screen program runs. */
  screen?: boolean | 'auto';
  /** The input that the request has written. */
  written?: string;
  /** This result's part of a tool result that has several. */
  maxResultBytes?: number;
  /** The shell command whose end the result's probe reports. */
  reportedCommand?: TypedCommand;
}

/** Advances the session's read position, and counts as reporting the exit if there has been one. */
export async function buildTerminalResult(
  terminal: ManagedTerminal,
  options: ResultOptions,
  { signal, session }: RequestContext,
): Promise<TerminalResult> {
  const { process } = terminal;
  await process.commands.waitUntilIdle(signal);
  const isBusy =
    isAutomaticScreen(terminal, options) && !(await waitForCompleteScreen(process, { ...options, signal }));
  const { isSecret } = await terminal.detectInputState();
  if (options.screen === true || isAutomaticScreen(terminal, options)) await waitForFrameGap(process, signal);
  // The client discards the result of an aborted request.
  signal.throwIfAborted();
  process.commands.updateIdleState();
  const info = getTerminalInfo(terminal, session);
  const subscription = terminal.subscriptions.subscribe(session);
  subscription.isAwareOfSecretPrompt = isSecret;
  subscription.notifications?.markCommandReported(process.commands.lastCommand);
  subscription.notifications?.markCommandReported(options.reportedCommand?.end);
  const { unreportedRestart: restartedBy } = subscription;
  subscription.unreportedRestart = undefined;
  const availableBytes = getMaxPayloadBytes(options, session) - getJsonByteLength(info);
  const output = await buildOutput(terminal, { ...options, reader: subscription }, availableBytes);
  if (isBusy && isAutomaticScreen(terminal, options)) (output.notes ??= []).push({ code: 'screenBusy' });
  if (info.exit) subscription.notifications?.markExitReported(!!info.background);
  terminal.subscriptions.recordReportedExit(session, info.exit?.exitedAt);
  const hasCwdChanged = info.cwd !== (subscription.reportedCwd ?? terminal.launch.cwd);
  subscription.reportedCwd = info.cwd;
  return { terminal: info, output, hasCwdChanged, restartedBy };
}

/** Returns the bytes that a tool result has for a terminal's description and output. */
export function getMaxPayloadBytes({ maxResultBytes }: ResultOptions, session: RequestContext['session']): number {
  return maxResultBytes
    ? maxResultBytes - RESERVED_BYTES_PER_READ
    : (session?.identity.maxResultBytes ?? Infinity) - RESERVED_BYTES;
}

function isAutomaticScreen({ isRunning, process }: ManagedTerminal, { screen }: ResultOptions): boolean {
  return screen === 'auto' && isRunning && process.transcript.isFullScreen;
}

async function buildOutput(
  terminal: ManagedTerminal,
  options: ResultOptions & { reader: Subscription },
  availableBytes: number,
): Promise<Output> {
  const { transcript } = terminal.process;
  const { reader } = options;
  if (!transcript.isFullScreen) reader.selectionTracker.reset();
  const getLines = (except: ResultOptions['except'], byteCount: number): Promise<Output> =>
    fitOutput(transcript, { ...options, except, screen: false }, byteCount);
  const isAutomatic = isAutomaticScreen(terminal, options);
  if (options.screen !== true && !isAutomatic) return getLines(options.except, availableBytes);
  const screen = addScreenState(await fitOutput(transcript, options, availableBytes), transcript, reader);
  return isAutomatic ? addPrecedingLines(screen, transcript, reader, { ...options, availableBytes, getLines }) : screen;
}

/** JSON's escapes make text longer, so `maxBytes` is reduced until the encoded text fits. */
export async function fitOutput(
  transcript: Transcript,
  options: ResultOptions & Pick<ExcerptOptions, 'reader'>,
  availableBytes: number,
): Promise<Output> {
  const limits = {
    maxLines: options.maxLines ?? DEFAULT_MAX_LINES,
    maxBytes: Math.min(options.maxBytes ?? DEFAULT_MAX_BYTES, Math.max(availableBytes, MIN_EXCERPT_BYTES)),
    allowsDigest: (options.maxLines ?? options.maxBytes ?? options.fromLine) === undefined,
    maxEncodedBytes: availableBytes - NEXT_RESULT_MARGIN_BYTES,
  };
  const isDiscarded = (text: string): boolean =>
    limits.maxBytes > Math.max(availableBytes / 2, MIN_EXCERPT_BYTES) && getJsonByteLength(text) > availableBytes;
  const createOutput = options.screen ? createScreenExcerpt : createExcerpt;
  for (;;) {
    const output = await createOutput(transcript, { ...options, ...limits, isDiscarded });
    if (!isDiscarded(output.text)) return output;
    limits.maxBytes = Math.floor(limits.maxBytes * Math.min(availableBytes / getJsonByteLength(output.text), 0.95));
  }
}
