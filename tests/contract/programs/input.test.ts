// Writes to real shells, REPLs and prompt libraries: Enter, bracketed paste, and an echo that must match no probe.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { CHECKOUT } from '../../../scripts/checkout.ts';
import { createGate } from '../../support/gate.ts';
import { EXIT_PROBE, IMMEDIATE_PROBE, INPUT_PROBE, matchOutput } from '../../support/tool-calls.ts';
import { useSharedTools } from '../../support/tools.ts';

const MAKEFILE = 'all:\n\techo it\n\n\t@echo $(NAME)\n';
const PADDING = 'word '.repeat(70);

const openAgent = useSharedTools();

async function startProgram(command: string, grep: string, files: Record<string, string> = {}) {
  const agent = await openAgent();
  const getPath = (name: string) => path.join(agent.directory, name);
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(getPath(name), text);
  // Without this directory, fish starts to parse all manual pages.
  fs.mkdirSync(getPath('fish/generated_completions'), { recursive: true });
  // A history file of another test would change the program's suggestions.
  const env = { HOME: agent.directory, XDG_DATA_HOME: agent.directory };
  const id = await agent.spawnUntil(command, grep, { env });
  return {
    agent,
    id,
    readFile: (name: string) => fs.readFileSync(getPath(name), 'utf8'),
    write: (data: string, probe?: object, args?: object) => agent.write({ id, data, probe, ...args }),
    /** Returns the line that matched. */
    writeUntil: async (data: string, pattern: string) =>
      agent.readMatchedLine(id, await agent.write({ id, data, probe: matchOutput(pattern) })),
  };
}

/** The echo of a write contains `FINISHED`, but only the program's reply contains `FINISHED 42`. */
const REPLY = /^\W*FINISHED 42\W*$/;

const TRANSIENT_PROMPT_ZSHRC = `
precmd() { PROMPT=$'top line\\nready➜ ' }; RPROMPT='[%*]'
suggest() { POSTDISPLAY=\${BUFFER:+' # FINISHED suggestion'}; region_highlight=("0 4 bold") }
collapse() { POSTDISPLAY=; PROMPT='➜ '; zle reset-prompt }
zle -N zle-line-pre-redraw suggest; zle -N zle-line-finish collapse`;
const FISH_CONFIG = `
function fish_prompt; echo top line; echo -n 'ready➜ '; end
function fish_right_prompt; date +%T; end`;

describe.each([
  ['bash', 'bash --rcfile rc', { rc: "PS1='top line\\n\\[\\e[32m\\]ready➜\\[\\e[0m\\] '" }],
  ['zsh with a right prompt', 'ZDOTDIR=. zsh -d', { '.zshrc': "PROMPT='ready%% '; RPROMPT='[%~]'" }],
  ['zsh with a transient prompt and suggestions', 'ZDOTDIR=. zsh -d', { '.zshrc': TRANSIENT_PROMPT_ZSHRC }],
  ['fish', 'fish -C "source rc"', { rc: FISH_CONFIG }],
])('%s', (name, command, files) => {
  const FINISH_COMMAND = 'sleep 0.2; echo FINISHED $(expr 40 + 2)';

  test('the echo of a line, a wrapped line or a 60-line paste matches no probe', async () => {
    const { write, writeUntil, agent, id } = await startProgram(command, 'ready', files);
    for (const data of [
      FINISH_COMMAND,
      `true ${PADDING}; ${FINISH_COMMAND}; true ${PADDING}`,
      'true FINISHED\n'.repeat(60) + FINISH_COMMAND,
    ]) {
      expect(await writeUntil(`${data}\n`, 'FINISHED')).toMatch(REPLY);
      await agent.wait({ id, probe: INPUT_PROBE });
    }
    const { probe } = await write('echo FINISHED', matchOutput('FINISHED', 0.3));
    expect(probe.ok).toBe(false);
    expect(await writeUntil('\n', 'FINISHED')).toBe('FINISHED');
  });

  test.for([3, 300])('the echo of type-ahead before %d lines matches no later wait', async (lineCount) => {
    const { write, agent, id } = await startProgram(command, 'ready', files);
    const gate = createGate(agent.sandbox);
    await write(`printf st""arted; sh -c '${gate.wait}'; seq ${lineCount}\n`, matchOutput('started'));
    await write('true FINISHED; printf "re%s" ached; cat\n', IMMEDIATE_PROBE);
    gate.open();
    expect((await agent.wait({ id, probe: matchOutput('reached') })).probe.ok).toBe(true);
    expect((await agent.wait({ id, probe: matchOutput('FINISHED', 0.2), fromLine: 1 })).probe.ok).toBe(false);
    await write('FINISHED 42\n', INPUT_PROBE);
    const result = await agent.wait({ id, probe: matchOutput('FINISHED'), fromLine: 1 });
    expect(await agent.readMatchedLine(id, result)).toMatch(REPLY);
  });

  test('a tab in data is pasted, and the key Tab completes', async () => {
    const { write, readFile } = await startProgram(command, 'ready', files);
    // fish drops the tabs of a paste.
    const text = name === 'fish' ? MAKEFILE.replaceAll('\t', '  ') : MAKEFILE;
    const data = name === 'fish' ? `echo -n '${text}' > Makefile` : `cat > Makefile <<'END'\n${text}END`;
    const { warnings = [] } = await write(`${data}\necho FINISHED\n`, matchOutput('FINISHED'));
    expect([readFile('Makefile'), warnings.join()]).toEqual([text, expect.not.stringContaining('tab')]);
    await write('', INPUT_PROBE, { keys: ['C-l'] });
    expect((await write('cat Makef', matchOutput('NAME'), { keys: ['Tab', 'Enter'] })).probe.ok).toBe(true);
  });
});

test('data with a tab waits for the foreground command of a shell, and warns if it cannot be pasted', async () => {
  const { write, readFile } = await startProgram('bash --norc', '[$#] $');
  await write('echo st""arted; sleep 0.5\n', matchOutput('started'));
  await write(`cat > Makefile <<'END'\r\n${MAKEFILE}END\necho FINISHED\n`, matchOutput('FINISHED'));
  expect(readFile('Makefile')).toBe(MAKEFILE);
  expect((await write('echo a\x01\tb\n')).warnings.join()).toContain('completion');
});

test('the echo of 5 KB matches no probe in a bash without bracketed paste, such as that of macOS', async () => {
  const files = { inputrc: 'set enable-bracketed-paste off' };
  const { writeUntil } = await startProgram('INPUTRC=inputrc bash --norc', '[$#] $', files);
  const lines = Array.from({ length: 50 }, (_, index) => `env true FINISHED ${index} ${PADDING.slice(0, 80)}\n`);
  expect(await writeUntil(`${lines.join('')}sleep 0.2; echo FINISHED $((6 * 7))\n`, 'FINISHED')).toMatch(REPLY);
});

test('without bracketed paste, the echo of type-ahead after 300 lines matches no probe', async () => {
  const files = { inputrc: 'set enable-bracketed-paste off' };
  const { write, writeUntil, agent, id } = await startProgram('INPUTRC=inputrc bash --norc', '[$#] $', files);
  const data = 'seq 300\ntrue FINISHED; seq 300\ntrue FINISHED\necho "re"ached\n';
  await write(data, matchOutput('reached'));
  expect((await agent.wait({ id, probe: matchOutput('FINISHED', 0.2), fromLine: 1 })).probe.ok).toBe(false);
  expect(await writeUntil(`${data}sleep 0.2; echo FINISHED 42\n`, 'FINISHED')).toMatch(REPLY);
});

test('Python runs a pasted block, also one that needs a second Enter', async () => {
  const { write, writeUntil } = await startProgram('python3 -q', '>>>');
  const definition = 'import time\ndef f(n):\n    time.sleep(0.2)\n\n    print("FINISHED", n)\n';
  expect(await writeUntil(`${definition}f(42)\n`, 'FINISHED')).toMatch(REPLY);
  expect(await writeUntil('for n in [42]:\n\tif "FINISHED":\n\t\tf(n)\n', 'FINISHED')).toMatch(REPLY);
  expect(await writeUntil(`f(len("${PADDING} FINISHED ${PADDING}") * 0 + 42)\n`, 'FINISHED')).toMatch(REPLY);
  expect(await writeUntil(`${'x = "FINISHED"\n'.repeat(80)}f(42)\n`, 'FINISHED')).toMatch(REPLY);
  expect(await writeUntil(`x = 1\nf(42) # ${PADDING}\n`, 'FINISHED')).toMatch(REPLY);
  await write('s = """a\n  b\n');
  expect((await write('"""; s\n', matchOutput("^'"))).output.text).toMatch(/^'a\\n  b\\n *'$/m);
});

test('a write waits for a line editor that is still starting', async () => {
  const { writeUntil } = await startProgram('echo starting; sleep 0.3; exec python3 -q', 'starting');
  expect(await writeUntil('def f():\n    if 1:\n        print("FINISHED", 6 * 7)\nf()\n', 'FINISHED')).toMatch(REPLY);
});

test.each([
  [
    'node',
    '^>',
    'function f() {\n\treturn "FINISHED " + 6 * 7;\n}\nvoid setTimeout(() => console.log("\\n" + f()), 200)\n',
  ],
  ['node', '^>', `void setTimeout(() => console.log("\\nFINISHED", 6 * 7), 200) // ${PADDING}\n`],
  ['node', '^>', 'if (true) {\n\n}\nvoid setTimeout(() => console.log("\\nFINISHED", 6 * 7), 200)\n'],
  ['sqlite3', 'sqlite>', ".mode list\n.shell sleep 0.2\nselect\n\t'FINISHED ' || (6 * 7);\n"],
  ['python3 -m pdb -m this', 'Pdb', 'import time\np 1\np time.sleep(0.2) or "FINISHED %d" % (6 * 7)\n'],
  ['gdb -q -nx', 'gdb', 'set $n = 6 * 7\nshell sleep 0.2\nprintf "FINISHED %d\\n", $n\n'],
])('%s runs every line, and its echo matches no probe (%#)', async (command, prompt, data) => {
  const { writeUntil } = await startProgram(command, prompt);
  expect(await writeUntil(data, 'FINISHED')).toMatch(REPLY);
});

test('the reply to the first of several lines matches at a readline prompt with bracketed paste', async () => {
  const { writeUntil } = await startProgram('sqlite3', 'sqlite>');
  expect(await writeUntil("select 'FINISHED ' || (6 * 7);\nselect 1;\n", 'FINISHED')).toMatch(REPLY);
});

test('a program that flushes its tty after a repeated prompt receives every line', async () => {
  const script = `
import os, termios, time, tty
tty.setcbreak(0)
answers = []
while len(answers) < 2:
    print('\\nItem: ', end='', flush=True)
    if answers:
        time.sleep(0.1)
        termios.tcflush(0, termios.TCIFLUSH)
    answer = b''
    while (byte := os.read(0, 1)) not in b'\\r\\n': answer += byte
    answers.append(answer.decode())
print('\\n' + ' '.join(answers))`;
  const { write } = await startProgram('python3 ask.py', 'Item', { 'ask.py': script });
  expect((await write('FINISHED\n42\n', EXIT_PROBE)).output.text).toContain('FINISHED 42');
});

test('a prompt that sets raw mode, discards input and is drawn only then receives its line', async () => {
  // As in Node, the tty stays in the event loop between two prompts.
  const script = `
import os, select, termios, tty
loop = select.epoll()
loop.register(0, select.EPOLLIN)
def ask(delay):
    loop.poll(delay)
    mode = tty.setcbreak(0, termios.TCSANOW)
    loop.poll(delay)
    termios.tcflush(0, termios.TCIFLUSH)
    print('Item: ', end='', flush=True)
    answer = b''
    while (byte := os.read(0, 1)) not in b'\\r\\n': answer += byte
    print(flush=True)
    termios.tcsetattr(0, termios.TCSANOW, mode)
    return answer.decode()
print('answers:', ask(0), ask(0.1))`;
  const { write } = await startProgram('python3 ask.py', 'Item', { 'ask.py': script });
  expect((await write('web\napi\n', EXIT_PROBE)).output.text).toContain('answers: web api');
});

test.each([
  ['Python', "python3 -c \"from getpass import getpass as g; print('got', len(input('User: ') + g() + g() + g()))\""],
  [
    'bash',
    'bash -c \'read -p "User: " u; for i in 1 2 3; do sleep 0.05; read -sp "Key: " k; u+=$k; done; echo got ${#u}\'',
  ],
])('one write answers a question and several password prompts of %s, and no password is echoed', async (_, command) => {
  const { write } = await startProgram(command, 'User');
  const { text } = (await write('me\nsecret1\nsecret2\nsecret3\n', EXIT_PROBE)).output;
  expect(text).toContain('got 23');
  expect(text).not.toContain('secret');
});

test('a surplus password does not reach the shell', async () => {
  const { write, writeUntil, agent, id } = await startProgram('bash --norc', '[$#] $');
  await writeUntil('python3 -c "import getpass; getpass.getpass()"\n', 'Password');
  const { warnings } = await write('secret\nsecret\n', INPUT_PROBE, { keys: ['x'] });
  expect(warnings.join()).toContain('was not sent');
  expect(await writeUntil('echo FINISHED $((6 * 7))\n', 'FINISHED')).toMatch(REPLY);
  expect((await agent.read({ id })).output.text).not.toContain('secret');
});

test('a Ctrl-D after the answers does not reach the shell once the program has exited', async () => {
  const { write, writeUntil } = await startProgram('bash --norc', '[$#] $');
  await writeUntil("printf 'Te''xt: '; head -2 > copy\n", 'Text');
  await write('a\nb\n\x04', INPUT_PROBE);
  expect(await writeUntil('echo FINISHED $((6 * 7))\n', 'FINISHED')).toMatch(REPLY);
});

test.each([
  ['dash', 'PS1= dash -ic "echo ready; exec dash -i"'],
  ['a loop', 'echo ready; while read -r line; do eval "$line"; done'],
])('no reply of %s splits the kernel’s echo of 300 lines that the probe could match', async (_, command) => {
  const { write, agent, id } = await startProgram(command, 'ready');
  await agent.wait({ id, probe: INPUT_PROBE });
  const lines = Array.from({ length: 300 }, (_, index) => `echo ${index} # FINISHED ${PADDING.slice(0, index % 90)}.`);
  const data = `${lines.join('\n')}\necho FINISHED $((6 * 7))\n`;
  const { output } = await write(data, matchOutput('FINISHED|word'), { maxLines: 1000, maxBytes: 50_000 });
  const expected = lines.map((line, index) => `${line}\n${index}\n`).join('');
  expect(output.text).toBe(`${expected}echo FINISHED $((6 * 7))\nFINISHED 42`);
});

test.each([
  ['a loop', 'while read -r line; do [ "$line" = end ] && echo "FINISHED $((6 * 7))" || echo got it; done'],
  ['perl', String.raw`perl -ne '$| = 1; print /^end$/ ? "FINISHED 42\n" : lc'`],
])('a later wait matches no fragment of the echo that the replies of %s have split', async (_, command) => {
  const { write, agent, id } = await startProgram(`echo ready; ${command}`, 'ready');
  const wait = (grep: string, timeoutSeconds = 20) =>
    agent.wait({ id, fromLine: 1, probe: { type: 'output', grep, timeoutSeconds } });
  await agent.wait({ id, probe: INPUT_PROBE });
  await write('true FINISHED now\n'.repeat(1000), INPUT_PROBE);
  for (const grep of ['^FINISHED', 'FI']) expect((await wait(grep, 0.3)).probe.ok).toBe(false);
  await write(`${'true FINISHED now\n'.repeat(1000)}end\n`, INPUT_PROBE);
  expect(await agent.readMatchedLine(id, await wait('FINISHED'))).toMatch(REPLY);
});

test('after a long write to a slow reader, only the reply to its Ctrl-D matches, also if that is a second write', async () => {
  const command = 'echo ready; while read -r line; do sleep 0.002; echo stored; done; echo FINISHED 42; sleep 600';
  const data = 'true FINISHED in the old system\n'.repeat(300);
  const first = await startProgram(command, 'ready');
  expect(await first.writeUntil(`${data}\x04`, 'FINISHED')).toMatch(REPLY);
  const { write, agent, id } = await startProgram(command, 'ready');
  await write(data, IMMEDIATE_PROBE);
  const { probe } = await write('', matchOutput('old sys', 0.5), { keys: ['C-d'] });
  expect(probe.ok).toBe(false);
  await agent.kill({ id });
});

test('vim receives text as a paste without auto-indent, and commands as keystrokes', async () => {
  const { write, readFile } = await startProgram('vim --clean -c "set autoindent" a.txt', 'a.txt');
  await write('i', matchOutput('INSERT'));
  expect((await write('a\n\tb\n  c\nd')).warnings.join()).toContain('pasted');
  await write('\x1b:s/d/e/\n:wq\n', EXIT_PROBE);
  expect(readFile('a.txt')).toBe('a\n\tb\n  c\ne\n');
});

const formatRequire = (name: string) => `createRequire('${pathToFileURL(CHECKOUT)}/')('${name}')`;

test.each([
  ['@clack/prompts', "library.text({ message, placeholder: 'default', defaultValue: 'default' })"],
  ['@inquirer/prompts', "library.input({ message, default: 'default' })"],
  ['prompts', "(await library({ type: 'text', name: 'a', message, initial: 'default' })).a"],
  ['enquirer', "(await library.prompt({ type: 'input', name: 'a', message, initial: 'default' })).a"],
])('%s receives one answer or several, and its echo matches no probe', async (name, promptCall) => {
  const script = `
    import { createRequire } from 'node:module';
    import { setTimeout as sleep } from 'node:timers/promises';
    const library = ${formatRequire(name)};
    const ask = async (message) => ${promptCall};
    const first = await ask('First?');
    await sleep(200);
    console.log(first, 42);
    const rest = [await ask('Second?'), await ask('Third?'), await sleep(100), await ask('Fourth?')];
    console.log('answers:', rest.filter(Boolean).join());`;
  const { write, writeUntil } = await startProgram('node ask.mjs', 'First', { 'ask.mjs': script });
  expect(await writeUntil('FINISHED\n', 'FINISHED|First')).toMatch(REPLY);
  expect((await write('web\r\n\napi\n', EXIT_PROBE)).output.text).toContain('answers: web,default,api');
});

describe('a program that reads raw input', () => {
  const createScript = (setup: string) => `
    process.stdin.setRawMode(true);
    console.log('${setup}ready');
    const reads = [];
    process.stdin.on('data', (bytes) => {
      reads.push(String(bytes));
      console.log(bytes.includes('\\r') && !bytes.includes('\\x1b') ? 'reads ' + JSON.stringify(reads.splice(0)) : '.');
    });`;
  const parseReads = (line: string) => JSON.parse(line.replace('reads ', ''));

  test('receives Enter in a separate read', async () => {
    const { writeUntil } = await startProgram('node raw.cjs', 'ready', { 'raw.cjs': createScript('') });
    expect(parseReads(await writeUntil('web\n', 'reads'))).toEqual(['web', '\r']);
  });

  test('receives a paste and then Enter, but no paste of text that contains the end marker', async () => {
    const { writeUntil } = await startProgram('node raw.cjs', 'ready', { 'raw.cjs': createScript('\\x1b[?2004h') });
    expect(parseReads(await writeUntil('a\r\n\tb\n', 'reads'))).toEqual(['\x1b[200~a\r\tb\x1b[201~', '\r']);
    expect(parseReads(await writeUntil('c\t\x1b[201~\n', 'reads'))).toEqual(['c\t\x1b[201~', '\r']);
  });
});

test('a reply that equals the written text matches, with or without an echo', async () => {
  for (const setup of ['true', 'stty -echo']) {
    const { write, agent, id } = await startProgram(
      `${setup}; echo ready; while read a; do sleep 0.2; echo $a; done`,
      'ready',
    );
    const { output } = await write('one\n', matchOutput('^one$'));
    expect(output.text).toBe(setup === 'true' ? 'one\none' : 'one');
    await write('two\n', IMMEDIATE_PROBE);
    expect((await agent.wait({ id, probe: matchOutput('^two$'), fromLine: 1 })).output.text).toMatch(
      setup === 'true' ? /one\ntwo\ntwo$/ : /one\ntwo$/,
    );
  }
});

test('a write in canonical mode is not bracketed, although an earlier program left bracketed paste enabled', async () => {
  const { write, readFile } = await startProgram("printf '\\033[?2004hready\\n'; head -2 > copy", 'ready');
  await write('a\n\tb\n', EXIT_PROBE);
  expect(readFile('copy')).toBe('a\n\tb\n');
});

test('the echo between two prompts counts neither as initial output nor as an earlier match', async () => {
  const { write, agent, id } = await startProgram('ZDOTDIR=. zsh -d', 'ready', { '.zshrc': TRANSIENT_PROMPT_ZSHRC });
  expect((await write('sleep 30\n')).probe.message).toBe('Still running after 1 s.');
  expect((await agent.wait({ id, probe: matchOutput('sleep', 0.2) })).probe.message).toMatch(/No output matched\.$/);
});
