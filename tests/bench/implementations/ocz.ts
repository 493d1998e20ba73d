// The tools as commands of `ocz`, each in a new process.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { OCZ } from '../../support/ocz.ts';

export const runNode = async (...args: string[]) => (await promisify(execFile)('node', args)).stdout;

function formatOptions(options: object): string[] {
  return Object.entries(options).flatMap(([name, value]) => {
    const option = `--${name.replaceAll(/[A-Z]/g, '-$&').toLowerCase()}`;
    return [value ?? []].flat().flatMap((each) => (each === true ? [option] : [option, String(each)]));
  });
}

function formatProbe({ type, ...fields }): string[] {
  if (type === 'tcp') return ['--port', 'any'];
  return formatOptions(type === 'exit' || type === 'input' ? { [type]: true } : fields);
}

function formatArguments(tool: string, { id, command, args, data, probe, restart, ...options }) {
  const probeOptions = probe ? formatProbe(probe) : [];
  if (restart) return ['restart', options.name, '--json', ...probeOptions];
  if (tool === 'spawn') return [tool, '--json', ...formatOptions(options), ...probeOptions, '--', command, ...args];
  const { maxLines, ...readOptions } = options;
  const toolOptions = formatOptions(tool === 'read' ? { ...readOptions, lines: maxLines } : options);
  return [tool, id, data, '--json', ...toolOptions, ...probeOptions].filter(Boolean);
}

/** Takes a tool's arguments, and returns the fields of its result that `ocz` prints. A failure rejects. */
export async function callOcz(tool: string, args) {
  if (tool === 'kill') return runNode(OCZ, tool, args.id).then(() => ({ killed: true }));
  const [id, ...ids] = args.ids ?? [args.id];
  // Every terminal of `ocz` is a service, so `persist` has no option.
  const result = JSON.parse(await runNode(OCZ, ...formatArguments(tool, { ...args, id, ids, persist: undefined })));
  return tool === 'list' ? { sessions: result } : result;
}
