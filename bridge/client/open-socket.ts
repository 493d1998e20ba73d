// Opens the WebSocket to a bridge. ws frames the messages, but its handshake would load Node's HTTP client, which
// takes a fifth of the time of an `ocz` call.
import net from 'node:net';
import WebSocket from 'ws';
import { BridgeTimeoutError, RESPONSE_TIMEOUT_MS } from './watchdog.ts';

/** A random key and random masks (RFC 6455) protect against HTTP proxies, which a Unix socket does not pass. */
const UPGRADE_REQUEST = [
  'GET / HTTP/1.1',
  'Host: localhost',
  'Connection: Upgrade',
  'Upgrade: websocket',
  'Sec-WebSocket-Version: 13',
  'Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==',
].join('\r\n');
const UPGRADE_STATUS = 'HTTP/1.1 101 ';
const END_OF_HEADERS = '\r\n\r\n';
/** ws's defaults for a client, and a mask of zeros. */
const SOCKET_OPTIONS = {
  allowSynchronousEvents: true,
  maxPayload: 100 * 1024 * 1024,
  generateMask: (mask: Buffer): unknown => mask.fill(0),
};

/** The members through which ws adopts an upgraded socket. They are private, so ws is bundled at a locked version. */
interface UnconnectedWebSocket extends WebSocket {
  _isServer: boolean;
  setSocket(socket: net.Socket, head: Buffer, options: typeof SOCKET_OPTIONS): void;
}

/** Resolves with undefined if no bridge listens. The kernel also accepts connections for a stopped process. */
export function openSocket(socketPath: string): Promise<WebSocket | undefined> {
  const { promise, resolve, reject } = Promise.withResolvers<WebSocket | undefined>();
  const socket = net.connect(socketPath);
  let response = Buffer.alloc(0);
  const onData = (chunk: Buffer): void => {
    response = Buffer.concat([response, chunk]);
    const headerLength = response.indexOf(END_OF_HEADERS);
    if (headerLength < 0) return;
    socket.off('data', onData);
    if (response.toString('latin1', 0, UPGRADE_STATUS.length) !== UPGRADE_STATUS) socket.destroy();
    else resolve(adoptSocket(socket, response.subarray(headerLength + END_OF_HEADERS.length)));
  };
  // A `close` event follows each error.
  socket.on('error', () => {});
  socket.on('close', () => resolve(undefined));
  socket.on('data', onData);
  socket.write(UPGRADE_REQUEST + END_OF_HEADERS);
  const timer = setTimeout(() => {
    reject(new BridgeTimeoutError());
    socket.destroy();
  }, RESPONSE_TIMEOUT_MS);
  return promise.finally(() => clearTimeout(timer));
}

function adoptSocket(socket: net.Socket, head: Buffer): WebSocket {
  const webSocket = Reflect.construct(WebSocket, [null, undefined, {}]) as UnconnectedWebSocket;
  Object.assign(webSocket, { _isServer: false }).setSocket(socket, head, SOCKET_OPTIONS);
  return webSocket;
}
