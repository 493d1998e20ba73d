// Forking the bridge and starting a shell take half the time of a spawn. So the next terminal's session leader is
// preforked with the previous terminal's environment, and blocks on a FIFO until it receives its command.
import fs from 'node:fs';
import { readIfPresent } from '../../common/atomic-file.ts';
import { TERMINAL_ID_VARIABLE } from '../../common/environment.ts';
import type { Environment } from '../../common/paths.ts';
import { shellEscape } from '../../common/text.ts';
import type { RuntimeDirectory } from '../system/runtime-directory.ts';
import type { BurstScheduler } from './burst-scheduler.ts';
import { getLeaderCommand } from './leader.ts';
import { loadNativePty, Pty, type PtyHandlers, type PtyOptions } from './pty.ts';

/** These are sent with the command. A difference in any other variable requires a new leader. */
const PER_TERMINAL_VARIABLES = [
  'PWD',
  'OLDPWD',
  TERMINAL_ID_VARIABLE,
  'ZELLIJ_PANE_ID',
  'TMUX_PANE',
  'ORCA_TERMINAL_HANDLE',
];
/** The kernel often wakes the client on this process's core, where it would wait for the fork. */
const PREFORK_DELAY_MS = 1;
/** PIPE_BUF: a write of up to this size is atomic. */
const MAX_COMMAND_BYTES = 4096;
/** bash 3 sources only as many bytes as `stat` reports, which is 0 for a FIFO. */
const PROLOGUE = `command -p mkfifo -m 600 "$1" || exit
case $BASH_VERSION in 3.*) eval "$(command -p cat "$1")";; *) . "$1";; esac
`;

type LaunchOptions = Omit<PtyOptions, 'file' | 'args'>;

interface PreforkedShell {
  pty: Pty;
  fifoPath: string;
  /** Its environment, as JSON. */
  envKey: string;
}

/** Holds at most one preforked shell. */
export class LeaderPool {
  private preforked?: PreforkedShell;
  private lastEnv?: Environment;
  private forkCount = 0;
  /** Only macOS has it. Read now, because an upgrade may delete the file while the bridge runs. */
  private readonly spawnHelper = readIfPresent(loadNativePty().spawnHelperPath);

  constructor(
    private readonly directory: RuntimeDirectory,
    private readonly scheduler: BurstScheduler,
  ) {}

  /** `parameters` are from `getLeaderParameters`. */
  startLeader(parameters: string[], options: LaunchOptions, handlers: PtyHandlers): Pty {
    const sharedEntries = Object.entries(options.env).filter(([name]) => !PER_TERMINAL_VARIABLES.includes(name));
    this.lastEnv = Object.fromEntries(sharedEntries);
    const pty = this.claimPreforkedShell(parameters, options);
    if (pty) return Object.assign(pty, { handlers });
    return new Pty(
      { ...options, ...getLeaderCommand(options.env, parameters) },
      handlers,
      this.getSpawnHelperPath(),
      this.scheduler,
    );
  }

  /** The fork blocks for several milliseconds, so it follows the response that the caller is about to send. */
  schedulePrefork(): void {
    setTimeout(() => this.preforkShell(), PREFORK_DELAY_MS);
  }

  preforkShell(): void {
    const { lastEnv } = this;
    if (!lastEnv || this.preforked?.envKey === JSON.stringify(lastEnv)) return;
    this.preforked?.pty.close();
    try {
      this.preforked = this.forkShell(lastEnv);
    } catch {
      // The next spawn starts its own leader, and reports the error.
      this.preforked = undefined;
    }
  }

  private forkShell(env: Environment): PreforkedShell {
    const fifoPath = this.directory.getEntryPath(`prefork-${++this.forkCount}`);
    const onExit = (): void => {
      pty.close();
      fs.rmSync(fifoPath, { force: true });
      if (this.preforked?.pty === pty) this.preforked = undefined;
    };
    const options = { ...getLeaderCommand(env, [fifoPath], PROLOGUE), env, cwd: '/', cols: 80, rows: 24 };
    const pty = new Pty(options, { onData() {}, onExit }, this.getSpawnHelperPath(), this.scheduler);
    return { pty, fifoPath, envKey: JSON.stringify(env) };
  }

  private getSpawnHelperPath(): string {
    const { spawnHelperPath } = loadNativePty();
    if (!this.spawnHelper || fs.existsSync(spawnHelperPath)) return spawnHelperPath;
    return this.directory.ensureFile('spawn-helper', this.spawnHelper, 0o700);
  }

  /** Sends the command to the preforked shell. Returns undefined if there is none that can run it. */
  private claimPreforkedShell(parameters: string[], { cwd, env, cols, rows }: LaunchOptions): Pty | undefined {
    if (!this.preforked || this.preforked.envKey !== JSON.stringify(this.lastEnv)) return undefined;
    const script = [
      `cd -P ${shellEscape(cwd)} || exit 1`,
      ...PER_TERMINAL_VARIABLES.map((name) =>
        env[name] === undefined ? `unset ${name}` : `export ${name}=${shellEscape(env[name])}`,
      ),
      `set -- ${parameters.map(shellEscape).join(' ')}`,
    ].join('\n');
    if (Buffer.byteLength(script) > MAX_COMMAND_BYTES) return undefined;
    const { pty, fifoPath } = this.preforked;
    let fd: number;
    try {
      fd = fs.openSync(fifoPath, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
    } catch {
      // The shell has not opened the FIFO yet.
      return undefined;
    }
    this.preforked = undefined;
    pty.resize({ cols, rows });
    fs.writeSync(fd, script);
    fs.closeSync(fd);
    fs.rmSync(fifoPath, { force: true });
    return pty;
  }
}
