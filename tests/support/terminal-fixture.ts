// A sandbox with virtual terminals, for any multiplexer. Its processes are killed when the test ends.
import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { sendSignal } from '../../bridge/system/processes.ts';
import { shellEscape } from '../../common/text.ts';
import { BASE_PERMISSIONS } from './agent.ts';
import { startOpenCode } from './opencode.ts';
import { findCommands, killProcesses } from './processes.ts';
import { createSandbox, type Sandbox } from './sandbox.ts';
import { onTestFailed, onTestFinished } from './test-context.ts';
import { startTools, type ToolsOptions } from './tools.ts';
import { spawnVirtualTerminal, type VirtualTerminal } from './virtual-terminal.ts';

const execFileAsync = promisify(execFile);
const LOG_FILES = ['cache/opencode-zellij/debug.log', `tmp/zellij-${process.getuid()}/zellij-log/zellij.log`];
const LOG_TAIL_LENGTH = 6000;

export interface TerminalFixtureOptions {
  cols?: number;
  rows?: number;
  /** Most terminals report this, and Zellij chooses the direction of a split by it. */
  cellPixels?: { width: number; height: number };
  /** The content of our config file. */
  settings?: object;
  /** Returns shell commands that run in the pane before the agent's process. `$WRAPPER` prefixes that process. */
  before?: (sandbox: Sandbox) => string;
}

type Keyboard = Pick<VirtualTerminal, 'type'>;

/** Returns `[rowCount, columnCount]`. */
export async function getTtySize(device: string) {
  const { stdout } = await execFileAsync('stty', [process.platform === 'linux' ? '-F' : '-f', device, 'size']);
  return stdout.split(' ').map(Number);
}

export function writeSettings(sandbox: Sandbox, settings: object) {
  fs.writeFileSync(
    path.join(sandbox.ensureDirectory('config/opencode'), 'opencode-zellij.config.json'),
    JSON.stringify(settings),
  );
}

export function createTerminalFixture({ cols, rows, cellPixels, settings, before }: TerminalFixtureOptions = {}) {
  const sandbox = createSandbox();
  const { env, project: cwd } = sandbox;
  const resolvePath = (name: string) => path.join(sandbox.root, name);
  const readLine = (name: string) => fs.readFileSync(resolvePath(name), 'utf8').trim();
  const terminals: VirtualTerminal[] = [];
  if (settings) writeSettings(sandbox, settings);

  const readLogTail = (file: string) =>
    fs
      .readFileSync(file, 'utf8')
      .replace(/^.*(CliPipe did not complete|Broken pipe).*\n/gm, '')
      .slice(-LOG_TAIL_LENGTH);
  // `onTestFailed` runs after `onTestFinished`, which removes the logs.
  let diagnostics = '';
  onTestFailed(() => console.log(diagnostics));
  onTestFinished(async () => {
    const logTails = LOG_FILES.map(resolvePath).filter(fs.existsSync).map(readLogTail);
    diagnostics = [terminals.at(-1)?.getScreen(), ...findCommands(sandbox), ...logTails].join('\n');
    killProcesses(sandbox);
    await Promise.all(terminals.map((terminal) => terminal.close()));
    sandbox.remove();
  });

  /** Returns a `spawn` that starts the program by typing at the shell prompt of `user`. */
  async function createPaneLauncher(user: Keyboard) {
    const [logFifo, scriptFile] = ['log', 'start.sh'].map(resolvePath);
    await execFileAsync('mkfifo', [logFifo]);
    return (binary, args, options) => {
      const script = [
        ...Object.entries<string>(options.env).map(([key, value]) => `export ${key}=${shellEscape(value)}`),
        before?.(sandbox),
        `echo $$ >${resolvePath('pid')}; tty >${resolvePath('tty')}`,
        // After `clear`, Zellij would scroll the text away when the pane becomes shorter.
        "printf '\\033c\\n\\nAGENT PANE\\n'",
        `exec $WRAPPER ${[binary, ...args].map(shellEscape).join(' ')} >${logFifo} 2>&1 </dev/null`,
      ];
      fs.writeFileSync(scriptFile, script.join('\n'));
      user.type(`sh ${scriptFile}\r`);
      // `cat` is a proxy for the child process: it relays the program's output, and exits with it.
      return spawn('cat', [logFifo], { stdio: options.stdio });
    };
  }

  const agentPane = {
    signalAgent: (signal: NodeJS.Signals) => sendSignal(Number(readLine('pid')), signal),
    getAgentColumns: async () => (await getTtySize(readLine('tty')))[1],
    /** Prints `text` in the agent's pane, as its TUI would. */
    writeToAgentTty: (text: string) =>
      fs.writeFileSync(readLine('tty'), text, { flag: fs.constants.O_WRONLY | fs.constants.O_NOCTTY }),
  };

  return {
    sandbox,
    terminals,
    spawnTerminal(program: string, args: string[], extraEnv = {}) {
      terminals.push(
        spawnVirtualTerminal(program, args, { cwd, env: { ...env, ...extraEnv }, cols, rows, cellPixels }),
      );
      return terminals.at(-1);
    },
    /** Starts OpenCode at the shell prompt of `user`. */
    async startOpenCode(user: Keyboard, options: Parameters<typeof startOpenCode>[0] = {}) {
      const launch = await createPaneLauncher(user);
      const opencode = await startOpenCode({ sandbox, launch, config: { permission: BASE_PERMISSIONS }, ...options });
      onTestFinished(opencode.model.close);
      return { opencode, ...agentPane };
    },
    /** Starts the tool host, without OpenCode, at the shell prompt of `user`. */
    async startTools(user: Keyboard, options: ToolsOptions = {}) {
      return { agent: await startTools({ sandbox, launch: await createPaneLauncher(user), ...options }), ...agentPane };
    },
  };
}

/** Returns the paths of the sandbox's files whose content matches `pattern`. */
export function findFilesContaining({ root }: Sandbox, pattern: RegExp) {
  function hasMatch(file: string) {
    try {
      return pattern.test(fs.readFileSync(file, 'latin1'));
    } catch (error) {
      // A running process may have removed a temporary file since the listing.
      if (error.code === 'ENOENT') return false;
      throw error;
    }
  }
  return fs
    .readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter(hasMatch);
}
