// `ocz mcp`: serves the tools over stdio, to clients that open with `initialize` or with `server/discover`.
/* oxlint-disable typescript/no-deprecated -- only `Server` passes arguments on unvalidated, and only its accessors describe a client that sent `initialize` */
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { PACKAGE } from '../common/cli/package.ts';
import { logError } from '../common/debug-log.ts';
import { McpHost } from './host.ts';
import { PendingCalls } from './pending-calls.ts';
import { describeTools, getToolsByName } from './tool-list.ts';
import { ToolRunner } from './tool-runner.ts';

const PROGRESS_INTERVAL_MS = 2000;

/** Exits when the client has closed stdin or has died. */
function serveUntilDisconnect(): void {
  // A client may close the pipe of stderr.
  process.stderr.on('error', () => {});
  serveStdio(createServer, { onerror: logError('MCP error') });
  // The open connection would keep this process alive. Its end makes the bridge terminate the agent's terminals.
  const exit = (): never => process.exit(0);
  process.stdin.once('end', exit).once('close', exit);
  process.stdout.once('error', exit);
}

/** The low-level `Server`, because `McpServer` would reject arguments that the tools normalize. */
function createServer(): Server {
  const server = new Server({ name: 'ocz', version: PACKAGE.version }, { capabilities: { tools: {} } });
  const pendingCalls = new PendingCalls();
  let runner: ToolRunner | undefined;
  const getRunner = (context: ServerContext): ToolRunner =>
    (runner ??= new ToolRunner(new McpHost(describeClient(server, context).name)));

  server.setRequestHandler('tools/list', (_request, context) => {
    const { config, profile } = getRunner(context).host;
    return { tools: describeTools(config, profile.wakeSession !== undefined) };
  });
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: args = {} } }, context) => {
    const tool = getToolsByName(getRunner(context).host.config).get(name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool: ${name}`);
    using _progress = startProgress(context);
    return await pendingCalls.handleRequest(context, (signal, askUser) =>
      getRunner(context).run(tool, {
        tool: name,
        meta: context.mcpReq._meta ?? {},
        args,
        signal,
        askUser: describeClient(server, context).canElicit ? askUser : undefined,
      }),
    );
  });
  return server;
}

/** A client states these in `initialize`, or else in each request. */
function describeClient(server: Server, { mcpReq }: ServerContext): { name: string; canElicit: boolean } {
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  const info = (envelope[CLIENT_INFO_META_KEY] as Implementation | undefined) ?? server.getClientVersion();
  const { elicitation } =
    (envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined) ?? server.getClientCapabilities() ?? {};
  // An empty capability means forms.
  return { name: info?.name ?? '', canElicit: !!elicitation && (!!elicitation.form || !elicitation.url) };
}

/** `progress` is the elapsed time in seconds. */
function startProgress({ mcpReq: request }: ServerContext): Disposable | undefined {
  const progressToken = request._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return setInterval(() => {
    progress += PROGRESS_INTERVAL_MS / 1000;
    request
      .notify({ method: 'notifications/progress', params: { progressToken, progress } })
      .catch(logError('cannot send progress'));
  }, PROGRESS_INTERVAL_MS);
}

serveUntilDisconnect();
