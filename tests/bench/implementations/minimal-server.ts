// The process of minimal-bridge.ts. It makes the system calls that the product's guarantees need, with the product's
// own code, and omits the rest: validation, emulation, echo recognition, read positions and digests.
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { ProcessMonitor } from '../../../bridge/system/process-snapshot.ts';
import { ProcessTree } from '../../../bridge/system/process-tree.ts';
import { getProcessIdentity, processTable, sendSignal } from '../../../bridge/system/processes.ts';
import { RuntimeDirectory } from '../../../bridge/system/runtime-directory.ts';
import { BurstScheduler } from '../../../bridge/terminal/burst-scheduler.ts';
import { inspectTty } from '../../../bridge/terminal/input/blocking-state.ts';
import { getInputTarget } from '../../../bridge/terminal/input/target.ts';
import { LeaderPool } from '../../../bridge/terminal/leader-pool.ts';
import { getLeaderParameters } from '../../../bridge/terminal/leader.ts';
import { countMatches, TERMINAL_SIZE } from './implementation.ts';
import { createLinePeer } from './line-peer.ts';

/** As much as the product retains. */
const RETAINED_BYTES = 8 * 1024 * 1024;
const REPLY_SEARCH_BYTES = 1024;
const GREP_BLOCK_BYTES = 64 * 1024;

const [socketPath] = process.argv.slice(2);
const directory = new RuntimeDirectory(path.dirname(socketPath));
const leaderPool = new LeaderPool(directory, new BurstScheduler());
const monitor = new ProcessMonitor();
const env = { ...process.env, TERM: 'xterm-256color' };
const terminals = new Map<number, ReturnType<typeof startTerminal>>();

function startTerminal([file, ...args]: string[]) {
  const exit = Promise.withResolvers<number>();
  const output = { bytes: Buffer.allocUnsafe(RETAINED_BYTES), length: 0, onData: () => {} };
  function onData(chunk: Buffer) {
    // Only a burst reaches the limit, and only its last lines are checked.
    if (output.length + chunk.length > RETAINED_BYTES) output.length = 0;
    output.length += chunk.copy(output.bytes, output.length);
    output.onData();
  }
  const pty = leaderPool.startLeader(
    getLeaderParameters(env, { fileLockMarker: 2 ** 40, file, args }),
    { ...TERMINAL_SIZE, cwd: process.cwd(), env },
    { onData, onExit: exit.resolve },
  );
  const root = { ...getProcessIdentity(pty.pid), marker: 'unused' };
  directory.recordProcess(root);
  const launch = { command: [file, ...args].join(' '), cwd: process.cwd(), isShell: false };
  const terminal = { pty, output, launch, tree: new ProcessTree(root, monitor), exited: exit.promise };
  terminals.set(pty.pid, terminal);
  return terminal;
}

const getTail = ({ bytes, length }, start = 0) =>
  bytes.toString('utf8', Math.max(start, length - REPLY_SEARCH_BYTES), length);

/** A result says whether the program waits for input, and on which ports it listens. */
async function waitForReply({ pty, output, tree }, pattern: string, matchCount = 1) {
  const start = output.length;
  await new Promise<void>((resolve) => {
    output.onData = () => countMatches(getTail(output, start), pattern) >= matchCount && resolve();
  });
  output.onData = () => {};
  const pids = tree.listMembersSync().flatMap(({ pid }) => (pid === pty.pid ? [] : pid));
  return [pty.pid, inspectTty(pty.pid, pty.device), await pty.readMode(), processTable.listTcpListenersOf(pids)];
}

const HANDLERS = {
  spawnUntil: (argv, pattern) => waitForReply(startTerminal(argv), pattern),
  async runToExit(argv) {
    const { pty, exited } = startTerminal(argv);
    const exitCode = await exited;
    pty.close();
    return [pty.pid, exitCode];
  },
  getTarget: (id) => getInputTarget(terminals.get(id).pty, terminals.get(id).launch),
  /** The foreground program must still be the one that was approved. */
  writeUntil(id, data, pattern, matchCount) {
    HANDLERS.getTarget(id);
    terminals.get(id).pty.write(data);
    return waitForReply(terminals.get(id), pattern, matchCount ?? 1);
  },
  readTail: (id) => getTail(terminals.get(id).output),
  /** Counts in the fastest way that Node has: as bytes for a word, or else in one regex call for each block. */
  grep(id, pattern) {
    const { bytes, length } = terminals.get(id).output;
    const log = bytes.subarray(0, length);
    let matchCount = 0;
    if (/^\w+$/.test(pattern)) {
      for (let offset = 0; (offset = log.indexOf(pattern, offset) + 1) > 0;) matchCount++;
      const firstOffset = log.indexOf(pattern);
      return { matchCount, text: log.toString('utf8', firstOffset, log.indexOf('\n', firstOffset)) };
    }
    const regex = new RegExp(pattern, 'g');
    let text = '';
    for (let start = 0, end; start < length; start = end) {
      end = log.indexOf('\n', start + GREP_BLOCK_BYTES) + 1 || length;
      const matches = log.toString('latin1', start, end).match(regex) ?? [];
      matchCount += matches.length;
      text = matches[0] ?? text;
    }
    return { matchCount, text };
  },
  async kill(id) {
    const { pty, exited } = terminals.get(id);
    terminals.delete(id);
    for (const { pid } of processTable.listDescendants(id)) sendSignal(pid, 'SIGKILL');
    await exited;
    pty.close();
    leaderPool.preforkShell();
  },
};

net
  .createServer((socket) => {
    createLinePeer(socket, { onRequest: (method, args) => HANDLERS[method](...(args as unknown[])) });
    socket.on('close', () => process.exit());
  })
  .listen(socketPath, () => fs.writeSync(process.stdout.fd, 'ready\n'));
