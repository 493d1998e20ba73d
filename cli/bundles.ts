// The bundles of main.ts. A call reads its whole bundle, so the commands that scripts call often have smaller ones.

export const FULL_BUNDLE = 'ocz-main.cjs';

/** By file name: the only commands that the bundle contains. */
export const PARTIAL_BUNDLES: Record<string, string[]> = {
  'ocz-tools.cjs': ['spawn', 'write', 'wait', 'restart'],
  'ocz-terminals.cjs': ['list', 'read', 'kill', 'mcp'],
};
