import { startServerWithCache } from '../../common/bytecode-cache.ts';
import { defineCommand, EXIT_CODE } from '../../common/cli/command.ts';
import { PACKAGE } from '../../common/cli/package.ts';
import { getBytecodePath } from '../../common/paths.ts';
import { runClaudeCodeHook } from '../../mcp-server/clients/claude-code-hook.ts';

export const mcpCommand = defineCommand({
  name: 'mcp',
  summary: 'Serve the terminal tools to an MCP client over stdio',
  options: { hook: { help: 'Run as a hook of Claude Code, with the event on stdin' } },
  async run({ hook }) {
    if (hook) return runClaudeCodeHook(process.env);
    // A bundle of its own, so that no other command loads the SDK. It exits the process itself.
    startServerWithCache(PACKAGE.mcpServer, getBytecodePath('mcp-server', process.env));
    return EXIT_CODE.success;
  },
});
