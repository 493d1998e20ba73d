// WebSockets over Unix sockets, for the bridge, the TUI and the inspector.
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer, type Server } from 'node:http';
import net from 'node:net';
import WebSocket, { WebSocketServer } from 'ws';
import { writeDebugLog } from './debug-log.ts';
import { getErrorMessage } from './errors.ts';
import { type RpcHandlers, type RpcMessage, RpcPeer } from './rpc.ts';

export function connectWebSocket(socketPath: string): WebSocket {
  return new WebSocket(`ws+unix://${socketPath}:/`, { perMessageDeflate: false });
}

export async function listenForWebSockets(
  socketPath: string,
  maxPayload: number,
  onClient: (socket: WebSocket) => void,
): Promise<Server> {
  const server = createServer();
  // It re-emits the server's errors, which `once` reports.
  new WebSocketServer({ server, maxPayload }).on('connection', onClient).on('error', () => {});
  await once(server.listen(socketPath), 'listening');
  return server;
}

export function isSocketListening(socketPath: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = net.connect(socketPath, () => resolve(!!socket.destroy()));
    socket.on('error', () => resolve(false));
  });
}

/**
 * Removes the socket, or the symbolic link to one, that a terminated server left at `socketPath`.
 * Returns false, and removes nothing, if a server is listening there.
 */
export async function removeStaleSocket(socketPath: string): Promise<boolean> {
  const getFileIdentity = (): string | undefined => {
    const stats = fs.lstatSync(socketPath, { throwIfNoEntry: false, bigint: true });
    return stats && `${stats.ino} ${stats.ctimeNs}`;
  };
  const identity = getFileIdentity();
  if (await isSocketListening(socketPath)) return false;
  // Another server may have replaced the file during the connection attempt.
  if (identity !== undefined && getFileIdentity() === identity) fs.rmSync(socketPath, { force: true });
  return true;
}

/**
 * Returns an RPC peer that exchanges one JSON message per frame. The caller closes it when `socket` closes.
 * A request over `maxRequestBytes` is rejected, because the other side would close the connection.
 */
export function createSocketPeer(socket: WebSocket, handlers: RpcHandlers, maxRequestBytes = Infinity): RpcPeer {
  const peer = new RpcPeer((message) => {
    const json = JSON.stringify(message);
    if (message.type === 'request' && Buffer.byteLength(json) > maxRequestBytes) {
      throw new Error(`The request is too large: the limit is ${maxRequestBytes} bytes.`);
    }
    socket.send(json, () => {});
  }, handlers);
  // A `close` event follows each error.
  socket.on('error', () => {});
  socket.on('message', (data: Buffer) => {
    try {
      peer.receive(JSON.parse(data.toString()) as RpcMessage);
    } catch (error) {
      writeDebugLog(
        `cannot handle a message: ${error instanceof SyntaxError ? 'invalid JSON' : getErrorMessage(error)}`,
      );
    }
  });
  return peer;
}
