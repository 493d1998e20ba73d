// How a sentence for a model refers to each tool. It is fixed for each bundle, so no finished text is ever rewritten.

/** scripts/build.ts defines it in the bundles of `ocz` and of the MCP server. */
declare const BUNDLE_KIND: 'cli' | 'mcp' | undefined;

const bundleKind = typeof BUNDLE_KIND === 'undefined' ? undefined : BUNDLE_KIND;
const isMcp = bundleKind === 'mcp';

/** The prefix of each `Tool.name`. The MCP server omits it, because its clients add the server's name. */
export const TOOL_NAME_PREFIX = 'zellij_pty_';

/** Starts each text that is not a tool's result. */
export const TAG = isMcp ? '[ocz]' : '[zellij_pty]';

/** Each MCP client has its own prefix, and most have a `read` and a `write` of their own. */
export function formatToolName(name: 'spawn' | 'read' | 'write' | 'wait' | 'list' | 'kill' | 'request_sudo'): string {
  if (bundleKind === 'cli') return `ocz ${name}`;
  return isMcp ? `ocz’s ${name}` : `${TOOL_NAME_PREFIX}${name}`;
}
