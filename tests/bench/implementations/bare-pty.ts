// The floor: Bun's own PTY in this process, which takes only the time of the program and the kernel. It emulates
// nothing, and keeps only the last chunks of output.
import assert from 'node:assert';
import { type BasicImplementation, countMatches, TERMINAL_SIZE, toKeystrokes } from './implementation.ts';

const RETAINED_CHUNK_COUNT = 16;

function spawnTerminal(argv: string[]) {
  const chunks: Uint8Array[] = [];
  const endOfOutput = Promise.withResolvers<void>();
  let onOutput: (() => void) | undefined;
  function data(_: unknown, chunk: Uint8Array) {
    if (chunks.push(chunk) > RETAINED_CHUNK_COUNT) chunks.shift();
    onOutput?.();
  }
  const env = { ...process.env, TERM: 'xterm-256color' };
  const child = Bun.spawn(argv, { env, terminal: { ...TERMINAL_SIZE, data, exit: () => endOfOutput.resolve() } });
  const getText = () => Buffer.concat(chunks).toString();
  return {
    child,
    getText,
    endOfOutput: endOfOutput.promise,
    /** Matches only output that arrives after this call. */
    waitForMatch(pattern: string, matchCount = 1) {
      const match = Promise.withResolvers<void>();
      chunks.length = 0;
      onOutput = () => countMatches(getText(), pattern) >= matchCount && match.resolve();
      return match.promise;
    },
  };
}

export function createBarePty(): BasicImplementation {
  const terminals: ReturnType<typeof spawnTerminal>[] = [];
  const spawn = (argv: string[]) => String(terminals.push(spawnTerminal(argv)) - 1);
  return {
    async spawnUntil(argv, pattern) {
      const id = spawn(argv);
      await terminals[id].waitForMatch(pattern);
      return id;
    },
    async runToExit(argv) {
      const id = spawn(argv);
      await terminals[id].endOfOutput;
      assert.equal(await terminals[id].child.exited, 0);
      return id;
    },
    writeUntil(id, data, pattern, matchCount) {
      const match = terminals[id].waitForMatch(pattern, matchCount);
      terminals[id].child.terminal.write(toKeystrokes(data));
      return match;
    },
    readLastLines: async (id) => terminals[id].getText(),
    async kill(id) {
      const { child } = terminals[id];
      child.kill('SIGKILL');
      await child.exited;
      child.terminal.close();
    },
  };
}
