// The tools of `ocz mcp`, behind the SDK's client.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { OCZ } from '../../support/ocz.ts';

/** Returns a function that calls a tool and returns its result. A failure rejects. */
export async function connectMcpTools() {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ command: 'node', args: [OCZ, 'mcp'], env: { ...process.env } }));
  return async function callTool(name: string, args: Record<string, unknown>) {
    const { content, isError } = await client.callTool({ name, arguments: args });
    const { text } = content.find((block) => block.type === 'text');
    if (isError) throw new Error(text);
    return JSON.parse(text);
  };
}
