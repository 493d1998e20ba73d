// Five whole jobs with real programs. Both sides must obtain the same facts, and each step depends on the previous
// result, so neither side batches its input. opencode-pty reads with a pattern wherever a model could know one in
// advance. Edits and the final kills are not counted.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { CHECKOUT } from '../../scripts/checkout.ts';
import type { OurClient, PeerClient } from './job-clients.ts';

export interface Job {
  name: string;
  /** Called in the project's directory before each side runs. */
  writeFiles(): void;
  runOurs(client: OurClient): Promise<void>;
  runPeer(client: PeerClient): Promise<void>;
}

const getBinaryPath = (name: string) => path.join(CHECKOUT, 'node_modules/.bin', name);
const toSpawnArguments = ([command, ...args]: string[]) => ({ command, args });

const SERVERS = Object.entries({
  api: ['python3', '-m', 'http.server', '--bind', '127.0.0.1', '0'],
  web: ['npm', 'run', 'dev'],
});
const assertServesPage = async (url: string) => assert.match(await (await fetch(url)).text(), /Shop/);

const stackJob: Job = {
  name: 'start two servers and find their URLs',
  writeFiles() {
    fs.writeFileSync('index.html', '<h1>Shop</h1>');
    const dev = `${getBinaryPath('vite')} --host 127.0.0.1 --port 0`;
    fs.writeFileSync('package.json', JSON.stringify({ type: 'module', scripts: { dev } }));
    fs.writeFileSync('.npmrc', 'update-notifier=false\n');
  },
  async runOurs({ call }) {
    for (const [name, argv] of SERVERS) {
      const { session } = await call('spawn', { ...toSpawnArguments(argv), name, probe: { type: 'tcp' } });
      await assertServesPage(`http://127.0.0.1:${session.ports[0]}/`);
    }
  },
  async runPeer({ spawn, pollUntilMatch, call }) {
    const urlPattern = /http:\/\/[\d.]+:\d+\//;
    for (const [name, argv] of SERVERS) {
      const id = await spawn(name, argv);
      await pollUntilMatch(id, urlPattern);
      await assertServesPage(urlPattern.exec(await call('read', { id, pattern: 'http:', limit: 1 }))[0]);
    }
  },
};

const WATCH_COMMAND = [getBinaryPath('vitest'), '--watch', '--globals'];
const RUN_END = 'for file changes';
const TEST_FAILURE = /expected -1 to be 5[^]*sum\.test\.js:2/;
const TEST_SUCCESS = /Tests +1 passed/;
const writeSum = (operator: string) => fs.writeFileSync('sum.js', `export const sum = (a, b) => a ${operator} b;\n`);

const watcherJob: Job = {
  name: 'fix a test under `vitest --watch`',
  writeFiles() {
    writeSum('-');
    fs.writeFileSync(
      'sum.test.js',
      `import { sum } from './sum.js';\ntest('adds', () => expect(sum(2, 3)).toBe(5));\n`,
    );
  },
  async runOurs({ call }) {
    const probe = { type: 'output', grep: RUN_END, timeoutSeconds: 60 };
    const { session, output } = await call('spawn', { ...toSpawnArguments(WATCH_COMMAND), probe });
    assert.match(output.text, TEST_FAILURE);
    writeSum('+');
    assert.match((await call('wait', { id: session.id, probe })).output.text, TEST_SUCCESS);
  },
  async runPeer({ spawn, readNewLines, pollUntilMatch, call }) {
    const id = await spawn('test', WATCH_COMMAND);
    assert.match(await readNewLines(id, new RegExp(RUN_END)), TEST_FAILURE);
    writeSum('+');
    await pollUntilMatch(id, new RegExp(`${TEST_SUCCESS.source}[^]*${RUN_END}`));
    assert.match(await call('read', { id, pattern: 'Tests.*[1-9]\\d* passed', limit: 1 }), TEST_SUCCESS);
  },
};

const BUILD_COMMAND = ['sh', '-c', 'cc -Wall -c *.c'];
const BUILD_ERROR = /module17\.c:\d+:\d+: error: .missing_total. undeclared/;

const buildJob: Job = {
  name: "find the error in a build's 3,000 lines",
  writeFiles() {
    for (let index = 10; index < 50; index++) {
      const variables = Array.from({ length: 25 }, (_, n) => `  int unused_${n};\n`).join('');
      const value = index === 17 ? 'missing_total' : '0';
      fs.writeFileSync(`module${index}.c`, `int run${index}(void) {\n${variables}  return ${value};\n}\n`);
    }
  },
  async runOurs({ call }) {
    const probe = { type: 'exit', timeoutSeconds: 60 };
    const { session, output } = await call('spawn', { ...toSpawnArguments(BUILD_COMMAND), probe });
    assert.equal(session.exitCode, 1);
    assert.match(output.text, BUILD_ERROR);
  },
  async runPeer({ spawn, waitForExitNotification, pollUntilMatch, call }) {
    const id = await spawn('build', BUILD_COMMAND, { notifyOnExit: true });
    assert.match(await waitForExitNotification(), /Exit Code: 1\n/);
    await pollUntilMatch(id, BUILD_ERROR);
    assert.match(await call('read', { id, pattern: 'error' }), BUILD_ERROR);
  },
};

/** Each has its exit code, and a pattern for its output. */
const SHELL_COMMANDS: [string, number, RegExp?][] = [
  ['mkdir -p notes', 0],
  ['cd notes', 0],
  ['seq 3 >list.txt', 0],
  ['wc -l list.txt', 0, /3 list\.txt/],
  ['grep 7 list.txt', 1],
  ['ls missing.txt', 2, /No such file/],
  ['sort -r list.txt >sorted.txt', 0],
  ['cmp list.txt sorted.txt', 1, /differ/],
  ['test -s sorted.txt', 0],
  ['./deploy', 127, /No such file/],
];

const shellJob: Job = {
  name: 'run ten commands in bash, with each exit code',
  writeFiles: () => fs.rmSync('notes', { recursive: true, force: true }),
  async runOurs({ call }) {
    const { id } = (await call('spawn', { command: 'bash', probe: { type: 'input' } })).session;
    for (const [command, exitCode, expected = /^/] of SHELL_COMMANDS) {
      const { session, output } = await call('write', { id, data: `${command}\n`, probe: { type: 'exit' } });
      assert.equal(session.lastCommand.exitCode, exitCode);
      assert.match(output.text, expected);
    }
  },
  async runPeer({ spawn, pollUntilMatch, readNewLines, call }) {
    const id = await spawn('sh', ['bash']);
    await pollUntilMatch(id, /[$#>] $/m);
    for (const [command, exitCode, expected = /^/] of SHELL_COMMANDS) {
      await call('write', { id, data: `${command};echo =$?\n` });
      const text = await readNewLines(id, /=\d+\r[^]*[$#>] $/m);
      assert.equal(Number(/=(\d+)\r/.exec(text)[1]), exitCode);
      assert.match(text, expected);
    }
  },
};

const DEBUGGED_SOURCE = `def get_price(item):
    price = item["price"]
    return price * item["count"]

def get_total(items):
    total = 0
    for item in items:
        total = get_price(item)
    return total

get_total([{"price": 3, "count": 2}, {"price": 5, "count": 1}])
`;
const DEBUGGER_COMMAND = ['python3', '-m', 'pdb', '-c', 'tbreak 8', '-c', 'continue', 'cart.py'];
const BREAKPOINT = /cart\.py\(8\)/;
const DEBUGGER_STEPS: [string, RegExp][] = [
  ['step', /cart\.py\(1\)/],
  ['next', /cart\.py\(2\)/],
  ['p item', /'price': 3/],
  ['return', /->6/],
  ['next', /cart\.py\(7\)/],
  ['until 9', /cart\.py\(9\)/],
  ['p total', /\b5\s/],
];

const debuggerJob: Job = {
  name: 'seven steps in `pdb`',
  writeFiles: () => fs.writeFileSync('cart.py', DEBUGGED_SOURCE),
  async runOurs({ call }) {
    const probe = { type: 'input' };
    const { session, output } = await call('spawn', { ...toSpawnArguments(DEBUGGER_COMMAND), probe });
    assert.match(output.text, BREAKPOINT);
    for (const [command, expected] of DEBUGGER_STEPS)
      assert.match((await call('write', { id: session.id, data: `${command}\n` })).output.text, expected);
  },
  async runPeer({ spawn, readNewLines, call }) {
    const id = await spawn('pdb', DEBUGGER_COMMAND);
    const readUntilPrompt = async (expected: RegExp) =>
      assert.match(await readNewLines(id, new RegExp(`${expected.source}[^]*\\(Pdb\\)`)), expected);
    await readUntilPrompt(BREAKPOINT);
    for (const [command, expected] of DEBUGGER_STEPS) {
      await call('write', { id, data: `${command}\n` });
      await readUntilPrompt(expected);
    }
  },
};

export const JOBS = [stackJob, watcherJob, buildJob, shellJob, debuggerJob];
