import type { Socket } from 'node:net';
import { LineSplitter } from '../../../common/line-splitter.ts';
import { type RpcHandlers, RpcPeer } from '../../../common/rpc.ts';

/** Returns an RPC peer that exchanges JSON Lines, the cheapest framing. */
export function createLinePeer(socket: Socket, handlers?: RpcHandlers) {
  const peer = new RpcPeer((message) => socket.write(`${JSON.stringify(message)}\n`), handlers);
  const splitter = new LineSplitter();
  socket.setEncoding('utf8').on('data', (text: string) => {
    for (const line of splitter.push(text)) peer.receive(JSON.parse(line));
  });
  return peer;
}
