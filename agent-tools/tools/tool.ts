// What all tools share: the published schema, and the normalization and validation of a model's arguments.
import * as z from 'zod';
import type { Probe } from '../../bridge/protocol/arguments.ts';
import type { Fields, SchemaNode } from '../arguments/fields.ts';
import { findGrepHint } from '../arguments/grep.ts';
import { normalizeArguments } from '../arguments/normalize.ts';
import { validateArguments } from '../arguments/validate.ts';
import type { ToolCall } from '../host.ts';
import type { CompactResult } from '../messages/compact.ts';
import { authorizeProbeTarget } from '../permissions/network.ts';
import type { TerminalClient } from '../terminal-client.ts';
import { runWithWaitLimit } from '../wait-limit.ts';

/** The model reads the schema at every step, so it has no limits. Validation reports a value that exceeds one. */
const OMITTED_KEYWORDS = new Set([
  '$schema',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'propertyNames',
  'format',
]);

/** A read of several terminals has `results`. */
type HintSource = Partial<CompactResult> & { results?: Partial<CompactResult>[] };

export interface Tool {
  name: string;
  description: string;
  schema: z.ZodObject;
  /** What the model receives. */
  jsonSchema: object;
  /** `description` and `jsonSchema` are those for a host that can wake a session. */
  describe(canWake: boolean): Pick<Tool, 'description' | 'jsonSchema'>;
  /** Returns the arguments that would run. Throws if they are invalid. */
  parseArguments(rawArguments: Fields): { args: Fields; warnings: string[] };
  /** Returns the result as compact JSON. */
  run(rawArguments: Fields, call: ToolCall, terminals: TerminalClient): Promise<string>;
}

type WakeDependent<T> = T | ((canWake: boolean) => T);

interface ToolDefinition<Schema extends z.ZodObject> extends Pick<Tool, 'name'> {
  description: WakeDependent<string>;
  schema: Schema;
  /** By dotted path. */
  argumentDescriptions?: WakeDependent<Record<string, string>>;
  /** See `NormalizeOptions`. */
  hasDefaultProbe?: boolean;
  /** Arguments that a model may add by analogy with another tool. */
  ignored?: string[];
  /** The result has `warnings` even if the list is empty. */
  keepsEmptyWarnings?: boolean;
  run(args: z.infer<Schema>, call: ToolCall, terminals: TerminalClient): Promise<object>;
}

export function defineTool<Schema extends z.ZodObject>(definition: ToolDefinition<Schema>): Tool {
  const { name, description, schema, argumentDescriptions = {}, hasDefaultProbe = false, ignored = [] } = definition;
  const schemaNode = z.toJSONSchema(schema, { io: 'input' }) as SchemaNode;
  const publishedNode = { ...schemaNode, properties: { ...schemaNode.properties } };
  const describe: Tool['describe'] = (canWake) => ({
    description: typeof description === 'function' ? description(canWake) : description,
    jsonSchema: createPublishedSchema(
      publishedNode,
      typeof argumentDescriptions === 'function' ? argumentDescriptions(canWake) : argumentDescriptions,
    ),
  });
  // With a probe it is that probe's field. Normalization moves it back to the top level if there is none.
  if (hasDefaultProbe) delete schemaNode.properties?.timeoutSeconds;

  function parseArguments(rawArguments: Fields): { args: z.infer<Schema>; warnings: string[] } {
    const { fields, warnings } = normalizeArguments(rawArguments ?? {}, schemaNode, { ignored, hasDefaultProbe });
    return { args: validateArguments(fields, schema), warnings };
  }

  async function run(rawArguments: Fields, call: ToolCall, terminals: TerminalClient): Promise<string> {
    const { args, warnings } = parseArguments(rawArguments);
    call.onArguments?.(args);
    const result: Partial<CompactResult> = await runWithWaitLimit(name, args, call.maxWaitSeconds, (limitedArgs) =>
      definition.run(limitedArgs, call, terminals),
    );
    result.warnings?.push(...warnings, ...getGrepHints(args, result));
    return JSON.stringify(definition.keepsEmptyWarnings ? result : omitEmptyWarnings(result));
  }

  return { name, schema, ...describe(true), describe, parseArguments, run };
}

export async function authorizeProbe(probe: Probe | undefined, { permissions }: ToolCall): Promise<void> {
  const { host = 'localhost', port, type, url = '' } = probe ?? {};
  if (type === 'http') await authorizeProbeTarget(url, permissions);
  const isIPv6 = /^[^[]*:/.test(host);
  if (type === 'tcp' && port !== undefined)
    await authorizeProbeTarget(`tcp://${isIPv6 ? `[${host}]` : host}:${port}`, permissions);
}

/** A replacer function would make `JSON.stringify` several times slower. */
function omitEmptyWarnings(result: HintSource): HintSource {
  const { warnings, results } = result;
  return { ...result, warnings: warnings?.length ? warnings : undefined, results: results?.map(omitEmptyWarnings) };
}

function createPublishedSchema(schemaNode: SchemaNode, descriptions: Record<string, string>): SchemaNode {
  const filter = (key: string, value: unknown): unknown =>
    OMITTED_KEYWORDS.has(key) || (key === 'additionalProperties' && value === false) ? undefined : value;
  const published = JSON.parse(JSON.stringify(schemaNode, filter)) as SchemaNode;
  for (const [path, description] of Object.entries(descriptions)) {
    const node = path.split('.').reduce<SchemaNode | undefined>((parent, key) => parent?.properties?.[key], published);
    if (node) Object.assign(node, { description });
  }
  return published;
}

/** Returns a hint for each `grep` that has not matched and may have been misread. */
function getGrepHints({ grep, probe, notify }: Fields, result: HintSource): string[] {
  const unmatchedPatterns = [
    !(result.results ?? [result]).some(({ output }) => output?.matched) && grep,
    !result.probe?.ok && (probe as Probe | undefined)?.grep,
    (notify as Fields | undefined)?.grep,
  ];
  return [...new Set(unmatchedPatterns.flatMap((pattern) => findGrepHint(pattern) ?? []))];
}
