// The real MCP clients that the slow tests run.
import path from 'node:path';
import type { Environment } from '../common/paths.ts';
import { ensurePackageSet } from './pinned-packages.ts';

const CLIENTS = {
  claude: {
    setName: 'claude-code',
    // `.bin/claude` is a stub until the package's install script replaces it with this file.
    executable: `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
  },
  codex: { setName: 'codex', executable: '.bin/codex' },
  gemini: { setName: 'gemini-cli', executable: '.bin/gemini' },
  pi: { setName: 'pi', executable: '.bin/pi' },
};

export type AgentClientName = keyof typeof CLIENTS;

/** Returns the path of the client's executable, and installs it into the user's cache if it is missing. */
export function ensureAgentClient(name: AgentClientName, env: Environment = process.env): string {
  const { setName, executable } = CLIENTS[name];
  return path.join(ensurePackageSet(setName, env), executable);
}

export function ensureAgentClients(env: Environment): void {
  for (const name of Object.keys(CLIENTS)) ensureAgentClient(name as AgentClientName, env);
}
