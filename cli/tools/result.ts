// Prints a tool's result. stdout has only the terminal's output, and stderr has everything about it.
import type { CompactResult } from '../../agent-tools/messages/compact.ts';
import { EXIT_CODE } from '../../common/cli/command.ts';
import { printJson } from '../../common/cli/output.ts';
import { escapeControlCharacters } from '../../common/text.ts';

/** As from `timeout`, so that it differs from the usual codes of a command and from a failure of `ocz`. */
export const PROBE_NOT_MET = 124;

export type ToolResult = Omit<CompactResult, 'warnings'> & { warnings?: string[]; reused?: true };

export function printResult(result: ToolResult, options: { isJson: boolean; diagnostics?: string[] }): void {
  const { output, probe, warnings = [] } = result;
  printNotes(options.diagnostics ?? []);
  if (options.isJson) return printJson(result);
  for (const text of [output.before, output.text]) if (text) printOutput(`${text}\n`);
  const probeNote = probe?.ok === false ? `Probe not met: ${probe.message}` : probe?.message;
  printNotes([formatStatus(result), probeNote, output.note, ...warnings]);
}

export function printOutput(text: string): boolean {
  return process.stdout.write(process.stdout.isTTY ? escapeControlCharacters(text) : text);
}

export function printNotes(notes: (string | undefined)[]): void {
  for (const note of notes) if (note) process.stderr.write(`${escapeControlCharacters(note)}\n`);
}

export function getProbeExitCode({ probe, session }: ToolResult): number {
  // Without a probe, a command that has failed at once must not look like a successful start.
  if (probe?.type === 'auto' && session.exitCode) return session.exitCode;
  return probe?.ok === false ? PROBE_NOT_MET : EXIT_CODE.success;
}

function formatStatus({ session, reused }: ToolResult): string | undefined {
  const { id, status, exitCode, lastCommand, awaitingInput, ports, background } = session;
  const details = [
    reused && 'reused',
    status === 'exited' && `exited with code ${exitCode}`,
    lastCommand && `last command exited with code ${lastCommand.exitCode}`,
    awaitingInput && 'awaiting input',
    ports && `listening on ${ports.join(', ')}`,
    background && `background processes: ${background.map(({ pid }) => pid).join(', ')}`,
  ].filter(Boolean);
  return id ? `${id}: ${details.join('; ') || status}` : details.join('; ');
}
