// The agent receives a program's output once, complete, and without escape sequences.
import { expect, test } from 'vitest';
import { createGate } from '../support/gate.ts';
import { BRIDGE_COMMAND, findProcesses, getMemoryBytes } from '../support/processes.ts';
import { EXIT_PROBE, matchOutput } from '../support/tool-calls.ts';
import { useSharedTools } from '../support/tools.ts';

const openAgent = useSharedTools();
const formatRange = (first: number, last: number) =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index).join('\n');

test.concurrent('a line that is redrawn 300 times appears once', async () => {
  const agent = await openAgent();
  const command = `echo start; for i in $(seq 300); do printf '\\r\\033[Kstep %s' $i; sleep 0.01; done; echo; echo end`;
  const { id } = (await agent.runToExit(command)).session;
  expect((await agent.read({ id })).output.text).toBe('start\nstep 300\nend');
});

test.concurrent('onlyNew returns each line once, and a full read returns all lines', async () => {
  const agent = await openAgent();
  const gate = createGate(agent.sandbox);
  const first = await agent.spawn({
    command: `echo one; ${gate.wait}; echo two; sleep 600`,
    probe: matchOutput('one'),
  });
  const { id } = first.session;
  const readNew = async () => (await agent.read({ id, onlyNew: true })).output.text;
  expect([first.output.text, await readNew()]).toEqual(['one', '']);
  gate.open();
  await expect.poll(readNew).toBe('two');
  expect(await readNew()).toBe('');
  expect((await agent.read({ id })).output.text).toBe('one\ntwo');
});

test.concurrent('a truncated result keeps the last lines, and its note names the fromLine for the rest', async () => {
  const agent = await openAgent();
  const { session, output } = await agent.runToExit('seq 1 500; clear; echo after', { maxLines: 200 });
  const { id } = session;
  expect(output).toMatchObject({
    text: `${formatRange(302, 500)}\nafter`,
    truncated: true,
    note: expect.stringContaining('fromLine: 1'),
  });
  expect((await agent.read({ id, fromLine: 1, maxLines: 3 })).output.text).toBe('1\n2\n3');
  expect((await agent.read({ id, maxBytes: 10 })).output.text).toBe('500\nafter');
  expect((await agent.read({ id, grep: '^250$', context: 1 })).output).toMatchObject({
    text: '249-249\n250:250\n251-251',
    matched: 1,
  });
  expect((await agent.read({ id, grep: 'AFTER', ignoreCase: true })).output.text).toBe('after');
});

test.concurrent('a result stays within the host’s 51,200 bytes when JSON escaping doubles its text', async () => {
  const agent = await openAgent();
  const { id } = (await agent.runToExit(`yes '${'"\\'.repeat(40)}' | head -n 4000; echo end`)).session;
  const text = await agent.callTool('read', { id, maxLines: 5000, maxBytes: 1_000_000 });
  expect(Buffer.byteLength(text)).toBeGreaterThan(40_000);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(51_200);
  expect(JSON.parse(text).output).toMatchObject({ text: expect.stringMatching(/end$/), truncated: true });
});

test.concurrent.for([{}, { grep: '"' }])(
  'lines that JSON escaping displaces from a read with %j stay unread',
  async (filter) => {
    const agent = await openAgent();
    const command = `yes '${'"'.repeat(80)}' | head -n 1000`;
    const { id } = (await agent.spawn({ command, probe: { type: 'exit' }, maxLines: 1 })).session;
    const { output } = await agent.read({ id, maxLines: 5000, maxBytes: 1_000_000, ...filter });
    const unread = await agent.read({ id, onlyNew: true, grep: '"' });
    expect(unread.output.matched).toBe(1000 - output.text.split('\n').length);
  },
);

test.concurrent('keys arrive in order, and Up follows the application cursor-key mode', async () => {
  const agent = await openAgent();
  const script = `process.stdin.setRawMode(true).on('data', (key) => console.log((key == 'm' ? '\\x1b[?1h' : '') + JSON.stringify(String(key)))); console.log('up')`;
  const id = await agent.spawnUntil('node', 'up', { args: ['-e', script] });
  const sendKeys = async (data, keys, lastKeyPattern) =>
    (await agent.write({ id, data, keys, probe: matchOutput(lastKeyPattern) })).output.text
      .split('\n')
      .map((line) => JSON.parse(line))
      .join('');
  expect(await sendKeys('a', ['Up', 'Escape', 'F5', 'Enter'], '\\\\r')).toBe('a\x1b[A\x1b\x1b[15~\r');
  await agent.write({ id, data: 'm', probe: matchOutput('"m"') });
  expect(await sendKeys(undefined, ['Up', 'C-c'], 'u0003')).toBe('\x1bOA\x03');
});

test.concurrent('a cursor position query gets exactly one response without a pane', async () => {
  const agent = await openAgent();
  // `head` waits for the response, and `cat` collects any duplicate for 1 s.
  const { output } = await agent.runToExit(
    `stty -icanon -echo; printf 'ab\\033[6n'; { head -c 6; stty min 0 time 10; cat; } | tr -d '\\033'`,
  );
  expect(output.text).toBe('ab[1;3R');
});

test.concurrent('the session leader prints nothing on SIGSEGV, and C-z does not suspend the command', async () => {
  const agent = await openAgent();
  expect(await agent.runToExit('kill -SEGV $$')).toMatchObject({ session: { exitCode: 139 }, output: { text: '' } });
  const id = await agent.spawnUntil('echo up; exec cat', 'up');
  await agent.write({ id, keys: ['C-z'] });
  expect((await agent.write({ id, data: 'on\n', probe: matchOutput('^on') })).session.status).toBe('running');
  expect((await agent.write({ id, keys: ['C-d'], probe: EXIT_PROBE })).session.exitCode).toBe(0);
});

test('the result includes output that a child relays 20 ms after the exit', async () => {
  const agent = await openAgent();
  // The relay uses only builtins, because starting a program could take longer than the bridge waits.
  const relay = `mapfile; read -t 0.02 <${createGate(agent.sandbox).fifo}; printf %s "\${MAPFILE[*]}"`;
  const command = `IFS=; exec > >(${relay}) 2>&1; seq 2000; echo FAILED; exit 1`;
  expect(await agent.runToExit(command, { maxLines: 2 })).toMatchObject({
    session: { exitCode: 1 },
    output: { text: '2000\nFAILED' },
  });
});

test('40 parallel commands each return the last of their 3000 lines', async () => {
  const agent = await openAgent();
  const results = await Promise.all(Array.from({ length: 40 }, () => agent.runToExit('seq 1 3000', { maxLines: 2 })));
  for (const { output } of results) expect(output).toMatchObject({ text: '2999\n3000', lineCount: 3000 });
});

test.for([
  { source: 'yes crashed', byteCount: 24_000_000, expectedNote: 'dropped' },
  { source: `tr '\\0' c </dev/zero`, byteCount: 50_000_000, expectedNote: 'omitted' },
])('the output burst of `$source` blocks no other terminal, and uses under 250 MiB', async (burst) => {
  const agent = await openAgent();
  const gate = createGate(agent.sandbox);
  const otherId = await agent.spawnUntil('echo up; cat', 'up');
  // The first burst lasts until the other terminal has responded. The second has a fixed size.
  const command = `${burst.source} & ${gate.wait}; kill $!; wait; ${burst.source} | head -c ${burst.byteCount}; echo; echo last`;
  const id = await agent.spawnUntil(command, 'c', { maxLines: 1 });
  const [reply, { sessions }] = await Promise.all([
    agent.write({ id: otherId, data: 'ping\n', probe: matchOutput('ping') }),
    agent.list(),
  ]);
  expect([reply.probe.ok, sessions[1].status]).toEqual([true, 'running']);
  gate.open();
  await agent.wait({ id, maxLines: 1, probe: { type: 'exit', timeoutSeconds: 170 } });
  const { text, note } = (await agent.read({ id })).output;
  expect(text).toMatch(/last$/);
  expect(note).toMatch(burst.expectedNote);
  const [{ pid }] = findProcesses(agent.sandbox, BRIDGE_COMMAND);
  expect(getMemoryBytes(pid, 'VmHWM')).toBeLessThan(250 * 1024 * 1024);
});
