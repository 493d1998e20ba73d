// Rewrites a call into the form of its tool's schema. Throws if the call is ambiguous.
import { coerceFields } from './coerce.ts';
import { normalizeData, rejectCommandAsData } from './data.ts';
import { createArgumentError, type Fields, isBlank, isFields, mergeField, type SchemaNode } from './fields.ts';
import { normalizeGrep } from './grep.ts';
import { foldName, resolveName } from './names.ts';
import { normalizeProbe } from './probe.ts';

/** Objects whose fields are also accepted at the top level. A name that both have belongs to the first. */
const NESTED_OBJECTS = ['probe', 'notify'];
/** The arguments that default to the `description` that models copy from a host's shell tool. */
const DESCRIPTION_TARGETS = ['title', 'summary'];
/** Options of a host's shell tool. They are ignored, because a spawn always runs in the background. */
const BACKGROUND_NAMES = ['background', 'runinbackground'];

export interface NormalizedCall {
  fields: Fields;
  /** For the result: interpretations that the model may not expect. */
  warnings: string[];
}

export interface NormalizeOptions {
  /** Names that are removed first. */
  ignored: string[];
  /** The tool waits without a probe, for a top-level `timeoutSeconds`. */
  hasDefaultProbe: boolean;
}

export function normalizeArguments(raw: Fields, schema: SchemaNode, options: NormalizeOptions): NormalizedCall {
  const { properties = {} } = schema;
  const retained = Object.fromEntries(Object.entries(raw).filter(([name]) => !options.ignored.includes(name)));
  const { own, nested, description } = partitionArguments(splitCommandList(retained), properties);
  const fields = coerceFields(own, schema, '');
  for (const [name, topLevelFields] of nested) {
    const target = (fields[name] ??= {});
    if (!isFields(target)) continue;
    for (const [field, value] of Object.entries(coerceFields(topLevelFields, properties[name]!, name))) {
      if (value !== '') mergeField(target, field, value, name);
    }
  }
  const descriptionTarget = DESCRIPTION_TARGETS.find((name) => name in properties);
  if (descriptionTarget && description && isBlank(fields[descriptionTarget])) fields[descriptionTarget] = description;

  if (isFields(fields.probe)) fields.probe = normalizeProbe(fields.probe);
  const hasTopLevelProbe = isFields(fields.probe) && !!fields.probe.type && isBlank(own.probe);
  const warnings = getTimeoutWarnings(own, fields, hasTopLevelProbe);
  if (isFields(fields.probe) && !fields.probe.type && fields.probe.timeoutSeconds !== undefined) {
    if (!options.hasDefaultProbe)
      throw createArgumentError('probe.type', 'is required with probe.timeoutSeconds, to say what to wait for.');
    fields.timeoutSeconds = fields.probe.timeoutSeconds;
    delete fields.probe;
  }
  normalizeGrep(fields, true);
  if (isFields(fields.probe)) normalizeGrep(fields.probe, true);
  if (isFields(fields.notify)) normalizeGrep(fields.notify, false);
  for (const name of NESTED_OBJECTS) if (isBlank(fields[name])) delete fields[name];
  normalizeData(fields);
  if ('data' in properties) rejectCommandAsData(raw.command, fields);
  return { fields, warnings };
}

/** `command: ["ls", "-l"]` is a program and its arguments. */
function splitCommandList(raw: Fields): Fields {
  if (!Array.isArray(raw.command) || raw.command.length < 2) return raw;
  if (!isBlank(raw.args)) throw createArgumentError('command', 'must be a string when args is given.');
  const [command, ...args] = raw.command as unknown[];
  return { ...raw, command, args };
}

function partitionArguments(
  raw: Fields,
  properties: Record<string, SchemaNode>,
): { own: Fields; nested: Map<string, Fields>; description?: string } {
  const ownEntries: [string, unknown][] = [];
  const nested = new Map<string, Fields>();
  let description: string | undefined;
  for (const [name, value] of Object.entries(raw)) {
    const belongsTo = (names = {}): boolean => resolveName(name, Object.keys(names)) !== undefined;
    const parent = belongsTo(properties)
      ? undefined
      : NESTED_OBJECTS.find((candidate) => belongsTo(properties[candidate]?.properties));
    if (foldName(name) === 'description' && typeof value === 'string') description = value.trim();
    else if (BACKGROUND_NAMES.includes(foldName(name)) && 'command' in properties) continue;
    else if (parent) nested.set(parent, { ...nested.get(parent), [name]: value });
    else if (name === 'id' && Array.isArray(value) && 'ids' in properties && !raw.ids) ownEntries.push(['ids', value]);
    else ownEntries.push([name, value]);
  }
  return { own: Object.fromEntries(ownEntries), nested, description };
}

/** A spawn's timeout terminates the command. Under another name, or beside probe fields, it may be meant for the probe. */
function getTimeoutWarnings(raw: Fields, { timeoutSeconds, probe }: Fields, hasTopLevelProbe: boolean): string[] {
  if (typeof timeoutSeconds !== 'number' || (raw.timeoutSeconds && !hasTopLevelProbe)) return [];
  if (isFields(probe) && probe.type === 'exit') return [];
  return [
    `The timeout is timeoutSeconds: ${timeoutSeconds}, after which the command is terminated. To limit only the wait, use probe.timeoutSeconds.`,
  ];
}
