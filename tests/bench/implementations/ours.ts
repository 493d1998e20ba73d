// This package's plugin, called as OpenCode calls it.
import assert from 'node:assert';
import { countMatches, type Implementation } from './implementation.ts';
import { createStubHost, type HostOptions, SESSION_ID } from './stub-host.ts';

export type OurTools = Awaited<ReturnType<typeof loadOurTools>>;

/** The session is in a turn, so it receives no wake-ups. */
export async function loadOurPlugin(options?: HostOptions) {
  const { input, context } = createStubHost(options);
  const plugin = await import(new URL('../../../dist/plugin.js', import.meta.url).href);
  const hooks = await plugin.default.server(input);
  const sendEvent = (type: string, properties = {}) =>
    hooks.event({ event: { type, properties: { sessionID: SESSION_ID, ...properties } } });
  await sendEvent('session.status', { status: { type: 'busy' } });
  // The plugin adds the fields that the chat displays to the object that it receives.
  const execute = (name: string, args: object): Promise<string> =>
    hooks.tool[`zellij_pty_${name}`].execute({ ...args }, context);
  return { hooks, execute, sendEvent };
}

export async function loadOurTools(options: HostOptions = {}, spawnArguments = {}) {
  const { execute, sendEvent } = await loadOurPlugin(options);

  async function callTool(name: string, args: object) {
    const result = JSON.parse(await execute(name, args));
    if (result.probe?.ok === false || result.warnings?.length)
      throw new Error(`zellij_pty_${name} returned a failed probe or a warning: ${JSON.stringify(result)}`);
    return result;
  }
  async function callUntil(name: string, args: object, grep: string, matchCount = 1) {
    const result = await callTool(name, { ...args, probe: { type: 'output', grep } });
    const { text } = result.output;
    if (countMatches(text, grep) < matchCount) throw new Error(`Expected ${matchCount} of /${grep}/ in:\n${text}`);
    return result;
  }
  const readOutput = async (args: object) =>
    (await callTool('read', { ...args, cleanupExitedPaneOnRead: false })).output;

  const tools: Implementation = {
    spawnUntil: async ([command, ...args], pattern) =>
      (await callUntil('spawn', { command, args, ...spawnArguments }, pattern)).session.id,
    async runToExit([command, ...args]) {
      const probe = { type: 'exit', timeoutSeconds: 300 };
      const { session } = await callTool('spawn', { command, args, probe, ...spawnArguments });
      assert.equal(session.exitCode, 0);
      return session.id;
    },
    writeUntil: (id, data, pattern, matchCount) => callUntil('write', { id, data }, pattern, matchCount),
    async writeUntilExit(id, data) {
      const { session } = await callTool('write', { id, data, probe: { type: 'exit' } });
      assert.equal(session.exitCode, 0);
    },
    readLastLines: async (id, maxLines) => (await readOutput({ id, maxLines, maxBytes: 50_000 })).text,
    async grep(id, grep) {
      const { matched, text } = await readOutput({ id, grep });
      return { matchCount: matched, text };
    },
    list: () => execute('list', {}),
    kill: async (id) => assert((await callTool('kill', { id })).killed),
  };
  return { ...tools, execute, callTool, deleteSession: () => sendEvent('session.deleted') };
}
