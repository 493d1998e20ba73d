import { findProgram } from '../../../common/paths.ts';
import { createBridgeError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { SpawnResult } from '../../protocol/results.ts';
import { addTitlePrefix } from '../../protocol/title.ts';
import { runProbe } from '../../terminal/probes/run.ts';
import { getAgentEnvironment } from '../launch.ts';
import { launchOrReuse } from '../named-launch.ts';
import { buildTerminalResult } from '../terminal-result.ts';
import { createSpawnTitle } from '../title.ts';
import { takeUnreportedExits } from '../unreported-exits.ts';
import { createProbeContext, type RequestContext, requireSession } from './context.ts';

export async function spawn(params: Params<'spawn'>, context: RequestContext): Promise<SpawnResult> {
  const { command, args = [], cwd, maxLines, maxBytes } = params;
  const { server, signal } = context;
  const session = requireSession(context);
  if (args.length > 0 && !findProgram(command, getAgentEnvironment(params), cwd)) {
    throw createBridgeError('programNotFound', 'The program was not found.', { program: command });
  }
  const title = addTitlePrefix(params.origin.pid, createSpawnTitle({ ...params, title: params.title ?? params.name }));
  const { terminal, reuse } = await launchOrReuse({ ...params, title }, session, signal);
  // With `fromLine`, an output probe ignores the earlier runs of a watcher, as in a wait.
  const fromLine = reuse && 1;
  const probe = await runProbe(params.probe, { ...createProbeContext(terminal, context), fromLine });
  const options = { maxLines, maxBytes, quotedLine: probe.line, screen: 'auto' as const };
  const result = await buildTerminalResult(terminal, options, context);
  server.terminalRuntime.leaderPool.schedulePrefork();
  const finished = takeUnreportedExits(
    server.registry.listAll().filter((other) => other !== terminal),
    session,
  );
  return { ...result, probe, reuse, paneError: terminal.paneController.error, finished };
}
