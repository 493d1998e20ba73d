// The tools of each side as a model calls them, with a count of the calls and of the bytes that the model receives.
import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { loadOpenCodePtyPlugin } from './implementations/opencode-pty.ts';
import { loadOurPlugin } from './implementations/ours.ts';

const POLL_MS = 20;
const POLL_TIMEOUT_MS = 60_000;

export interface Usage {
  callCount: number;
  byteCount: number;
}

export type OurClient = Awaited<ReturnType<typeof createOurClient>>;
export type PeerClient = Awaited<ReturnType<typeof createPeerClient>>;

function createUsageCounter() {
  let usage: Usage = { callCount: 0, byteCount: 0 };
  return {
    record(text: string, callCount = 1) {
      usage.callCount += callCount;
      usage.byteCount += Buffer.byteLength(text);
      if (process.env.BENCH_VERBOSE) console.error(`${JSON.stringify(text)}\n`);
      return text;
    },
    takeUsage() {
      const result = usage;
      usage = { callCount: 0, byteCount: 0 };
      return result;
    },
  };
}

const getDefinitionBytes = (name: string, description: string, parameters: object) =>
  Buffer.byteLength(JSON.stringify({ name, description, parameters }));

export async function createOurClient() {
  const { hooks, execute } = await loadOurPlugin();
  const { record, takeUsage } = createUsageCounter();
  let definitionBytes = 0;
  for (const [toolID, { description }] of Object.entries<{ description: string }>(hooks.tool)) {
    const definition = { description, jsonSchema: {} };
    await hooks['tool.definition']({ toolID }, definition);
    definitionBytes += getDefinitionBytes(toolID, definition.description, definition.jsonSchema);
  }
  return {
    definitionBytes,
    takeUsage,
    async call(name: string, args: object) {
      const text = record(await execute(name, args));
      const result = JSON.parse(text);
      assert.notEqual(result.probe?.ok, false, text);
      return result;
    },
    async killAll() {
      for (const { id } of JSON.parse(await execute('list', {})).sessions) await execute('kill', { id });
    },
  };
}

export async function createPeerClient() {
  const { tool, execute } = await loadOpenCodePtyPlugin({ onPrompt: (text) => notification.resolve(text) });
  const { record, takeUsage } = createUsageCounter();
  const readOffsets = new Map<string, number>();
  let notification = Promise.withResolvers<string>();
  const call = async (name: string, args: object) => stripVTControlCharacters(record(await execute(name, args)));

  /** These polls are not counted, as if the model made each read at exactly the right time. */
  async function pollUntilMatch(id: string, expected: RegExp) {
    for (const deadline = performance.now() + POLL_TIMEOUT_MS; ; await sleep(POLL_MS)) {
      const text = stripVTControlCharacters(await execute('read', { id, offset: readOffsets.get(id), limit: 1e6 }));
      if (expected.test(text)) return;
      assert(performance.now() < deadline, `No match for ${expected} after ${POLL_TIMEOUT_MS} ms in:\n${text}`);
    }
  }

  return {
    definitionBytes: Object.entries(tool)
      .map(([name, { description, args }]) => getDefinitionBytes(name, description, z.toJSONSchema(z.object(args))))
      .reduce((sum, byteCount) => sum + byteCount),
    takeUsage,
    call,
    pollUntilMatch,
    /** The result repeats the title, whose default is the whole command. */
    async spawn(title: string, [command, ...args]: string[], options = {}) {
      const id = /ID: (\S+)/.exec(await call('spawn', { command, args, title, description: title, ...options }))[1];
      readOffsets.set(id, 0);
      return id;
    },
    /** One counted read of the lines after the previous one, once they match `expected`. */
    async readNewLines(id: string, expected: RegExp) {
      await pollUntilMatch(id, expected);
      const text = await call('read', { id, offset: readOffsets.get(id) });
      readOffsets.set(id, Number(/total (\d+) lines/.exec(text)[1]));
      return text;
    },
    /** Its bytes count, but it is not a call. */
    async waitForExitNotification() {
      const text = record(await notification.promise, 0);
      notification = Promise.withResolvers();
      return text;
    },
    async killAll() {
      for (const id of readOffsets.keys()) await execute('kill', { id, cleanup: true });
      readOffsets.clear();
    },
  };
}
