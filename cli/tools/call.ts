// The host of the tools for one call from a shell.
import { AgentConnection } from '../../agent-tools/agent-connection.ts';
import type { Fields } from '../../agent-tools/arguments/fields.ts';
import { loadConfig } from '../../agent-tools/config/load.ts';
import type { Host, ToolCall } from '../../agent-tools/host.ts';
import { TerminalClient } from '../../agent-tools/terminal-client.ts';
import type { Tool } from '../../agent-tools/tools/tool.ts';
import { UsageError } from '../../common/cli/command.ts';
import { getErrorMessage } from '../../common/errors.ts';
import { findGitRoot, findProgram } from '../../common/paths.ts';
import { createNoBridgeError } from '../connection.ts';
import { getCliSession } from '../session.ts';
import { parseToolOptions } from './options.ts';
import { printResult, type ToolResult } from './result.ts';

/** Calls `tool` with the options in `values` and the arguments in `operands`, and prints its result. */
export async function callTool(tool: Tool, values: Fields, operands: Fields & { id?: string }): Promise<ToolResult> {
  const args = { ...parseToolOptions(tool, values), ...operands };
  try {
    tool.parseArguments(args);
  } catch (error) {
    throw new UsageError(getErrorMessage(error));
  }
  const { env, pid } = process;
  const { id: session, directory, maxResultBytes } = getCliSession();
  const worktree = findGitRoot(directory) ?? '/';
  const { config, diagnostics } = loadConfig({ directory, worktree, env });
  // The result has every error of a pane, and no process is left to wake.
  const connection = new AgentConnection({ pid, env }, () => {}, 'script');
  const host: Host = {
    directory,
    maxResultBytes,
    getRootSession: async () => session,
    getConnection: async () => connection,
    findConnection: () => connection,
    // Not $SHELL: an agent writes bash, also for a user of fish.
    getShell: async (cwd) => ({ shell: findProgram('bash', env, cwd) ?? '/bin/sh', pluginEnv: {} }),
    showToast: () => {},
    wakeSession: async () => {},
  };
  const call: ToolCall = {
    session,
    signal: new AbortController().signal,
    // The caller's own rules have allowed this command line.
    permissions: { directory, worktree, ask: async () => {}, hasDenyRules: async () => false },
    showInPrompt: () => {},
  };
  let json: string;
  try {
    if (operands.id !== undefined && !(await connection.client.connectWithoutLaunch()))
      throw await createNoBridgeError(operands.id);
    json = await tool.run(args, call, new TerminalClient(host, config));
  } finally {
    await connection.client[Symbol.asyncDispose]();
  }
  const result = JSON.parse(json) as ToolResult;
  printResult(result, { isJson: !!values.json, diagnostics });
  return result;
}
