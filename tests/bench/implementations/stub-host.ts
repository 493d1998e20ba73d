// A stand-in for OpenCode that responds immediately, so that only a plugin's own time is measured.

export const SESSION_ID = 'bench';
const DENY_RULES = { '*': 'allow', 'rm *': 'deny', 'git push *': 'deny' };

export interface HostOptions {
  /** Whether the user's bash permission has deny rules. No case runs a command that they deny. */
  hasDenyRules?: boolean;
  onPrompt?: (text: string) => void;
}

/** Returns the `input` of a plugin and the `context` of a tool call, with only the members that the plugins use. */
export function createStubHost({ hasDenyRules, onPrompt }: HostOptions = {}) {
  const directory = process.cwd();
  const createEndpoint = (data) => async () => ({ data });
  async function promptAsync({ body }) {
    onPrompt?.(body.parts[0].text);
    return { data: null };
  }
  const bashRules = hasDenyRules ? DENY_RULES : undefined;
  const agentRules = Object.entries(bashRules ?? {}).map(([pattern, action]) => ({
    permission: 'bash',
    pattern,
    action,
  }));
  const client = {
    app: { log: createEndpoint(true), agents: createEndpoint([{ name: 'build', permission: agentRules }]) },
    config: { get: createEndpoint({ permission: { bash: bashRules } }) },
    session: { get: createEndpoint({ id: SESSION_ID }), promptAsync },
    tui: { showToast: async ({ body }) => console.error(body.message) },
  };
  const project = { directory, worktree: directory };
  const abort = new AbortController().signal;
  return {
    input: { ...project, client } as never,
    context: { ...project, sessionID: SESSION_ID, agent: 'build', abort, ask: async () => {} } as never,
  };
}
