import { setMaxListeners } from 'node:events';
import type { Params } from '../../protocol/methods.ts';
import type { WaitResult } from '../../protocol/results.ts';
import type { ProbeContext } from '../../terminal/probes/context.ts';
import { runProbe } from '../../terminal/probes/run.ts';
import type { ManagedTerminal } from '../managed-terminal.ts';
import type { Subscription } from '../subscription.ts';
import { buildTerminalResult } from '../terminal-result.ts';
import { createProbeContext, type RequestContext } from './context.ts';
import { type WaitGroup, waitForExitOrPrompt } from './default-wait.ts';
import { selectAwaitedCommand } from './typed-command.ts';

export async function wait(params: Params<'wait'>, context: RequestContext): Promise<WaitResult> {
  const { timeoutSeconds, fromLine, maxLines, maxBytes } = params;
  const { server, session } = context;
  const targets = [...new Set(params.ids)]
    .map((id) => server.registry.getTerminal(id, context))
    .map((terminal) => ({ terminal, subscription: terminal.subscriptions.addOwner(session) }));
  // Of several that have already exited, one whose exit is unreported comes first.
  const getPriority = ({ notifications }: Subscription): number => Number(!!notifications?.hasPendingExit);
  targets.sort((a, b) => getPriority(b.subscription) - getPriority(a.subscription));

  const completion = new AbortController();
  const signal = AbortSignal.any([context.signal, completion.signal]);
  setMaxListeners(0, signal);
  const group: WaitGroup = { terminalCount: targets.length, idleTerminals: new Set(), timeoutSeconds };
  const runs = targets.map(async ({ terminal, subscription }) => {
    const range = fromLine ? { fromLine } : { except: subscription.delivered.clone() };
    const ignorePrompts = getIgnoredPrompts(terminal, subscription, group);
    const typedCommand = selectAwaitedCommand(terminal, subscription, params);
    const isRepeatedEnd = !!typedCommand?.end && typedCommand !== subscription.notifications?.finishedCommand;
    const probeContext = { ...createProbeContext(terminal, context), ...range, ignorePrompts, typedCommand, signal };
    const probe = await (params.probe
      ? runProbe(params.probe, probeContext)
      : waitForExitOrPrompt(terminal, subscription, probeContext, group));
    const reportedCommand = probe.outcome.code === 'commandFinished' ? typedCommand : undefined;
    return { terminal, range, probe, reportedCommand, isRepeatedEnd };
  });
  const first = await Promise.race(runs).finally(() => completion.abort(null));
  // A probe that succeeds at the same time takes precedence over one that has failed.
  const { terminal, range, probe, reportedCommand, isRepeatedEnd } = first.probe.ok
    ? first
    : ((await Promise.all(runs)).find((run) => run.probe.ok) ?? first);
  const options = { ...range, maxLines, maxBytes, quotedLine: probe.line, reportedCommand, screen: 'auto' as const };
  return { ...(await buildTerminalResult(terminal, options, context)), probe, isRepeatedEnd };
}

function getIgnoredPrompts(
  { launch, paneController }: ManagedTerminal,
  { isAwareOfSecretPrompt }: Subscription,
  { terminalCount }: WaitGroup,
): ProbeContext['ignorePrompts'] {
  // An idle REPL among several terminals must not end the wait for the others.
  if (terminalCount > 1 || launch.humanInputOnly) return 'always';
  return isAwareOfSecretPrompt && paneController.isOpen ? 'secretOnly' : undefined;
}
