// The program that a multiplexer runs in each pane: a shell script that reports its tty and then blocks.
// As a result, no command or environment ever reaches a multiplexer's arguments or saved layouts.
import fs from 'node:fs';
import net from 'node:net';
import { createInterface } from 'node:readline';
import { writeAtomically } from '../../common/atomic-file.ts';
import { logError } from '../../common/debug-log.ts';
import { SerialQueue } from '../../common/serial-queue.ts';
import { runHelper } from '../system/helper-process.ts';
import type { RuntimeDirectory } from '../system/runtime-directory.ts';
import { PaneTty } from './pane-tty.ts';

// Arguments: the placeholder's key, the name of the variable with the pane id, and the working directory, which
// panes that are split from this one inherit.
// A path through /proc would avoid running `tty`, but a bridge in a sandbox cannot open it.
// The FIFO `hold` reaches EOF when the bridge exits. A signal also interrupts `read` or `wait`, so the trap sets a flag.
// bash restarts `read` after SIGWINCH without running the trap, so under bash a child process reads.
export const PLACEHOLDER_SCRIPT = `PATH=/usr/bin:/bin:$PATH
exec 3<"\${0%/*}/hold" 4>"\${0%/*}/reports"
reader=
trap 'echo "$1 closed" >&4; [ -z "$reader" ] || kill "$reader" 2>/dev/null' EXIT
trap exit HUP TERM
trap 'resized=1; echo "$1 resized" >&4' WINCH
stty raw -echo -iexten
cd "$3" 2>/dev/null
eval "pane=\\$$2"
device=$(tty)
if [ -n "$BASH_VERSION" ]; then read -r _ <&3 & reader=$!; fi
echo "$1 opened $pane $device" >&4
resized=1
while [ -n "$resized" ]; do
  resized=
  if [ -n "$reader" ]; then wait "$reader"; else read -r _ <&3; fi
done
reader=
`;

/** Orca starts the user's shell first, whose startup files can be slow. */
const START_TIMEOUT_MS = 10_000;

interface StartedPlaceholder {
  paneId: string;
  tty: PaneTty;
}

export interface Placeholder {
  argv: string[];
  /** Resolves when the placeholder runs in a pane. Never rejects. */
  started: Promise<StartedPlaceholder>;
}

/** Whether a pane with this start command displays a terminal of any bridge. tmux may quote the script's path. */
export function isPlaceholderCommand(command: string): boolean {
  return /\/pane\.sh["']? \w+-\d+ /.test(command);
}

/** Returns the tty of a placeholder that a multiplexer was asked to run. Calls `closePane` on a timeout. */
export async function waitForPlaceholder({ started }: Placeholder, closePane: () => Promise<void>): Promise<PaneTty> {
  const timeout = Promise.withResolvers<void>();
  using _timer = setTimeout(timeout.resolve, START_TIMEOUT_MS);
  const placeholder = await Promise.race([started, timeout.promise]);
  if (placeholder) return placeholder.tty;
  started.then(({ tty }) => tty.destroy()).catch(logError('cannot close the tty of a pane that started late'));
  await closePane().catch(() => {});
  throw new Error(`The pane did not start within ${START_TIMEOUT_MS / 1000} s.`);
}

export class PlaceholderFactory {
  /** By key: the placeholders that have not reported their tty yet. */
  private readonly pending = new Map<string, (placeholder: StartedPlaceholder) => void>();
  private readonly ttys = new Map<string, PaneTty>();
  private readonly setupQueue = new SerialQueue();
  private createdCount = 0;

  constructor(private readonly runtimeDirectory: RuntimeDirectory) {}

  /** `tag` becomes a part of the pane's command line. */
  async create(tag: string, paneVariable: string, cwd: string): Promise<Placeholder> {
    // Any of the files can be missing after a cleanup of /tmp, or if the disk was full.
    const scriptPath = this.runtimeDirectory.getEntryPath('pane.sh');
    if (!fs.existsSync(scriptPath)) writeAtomically(scriptPath, PLACEHOLDER_SCRIPT);
    await this.ensureFifos();
    const key = `${tag}-${++this.createdCount}`;
    const started = new Promise<StartedPlaceholder>((resolve) => this.pending.set(key, resolve));
    return { argv: ['/bin/sh', scriptPath, key, paneVariable, cwd], started };
  }

  /** The first call runs `mkfifo`, so a driver can make it while it is connecting. */
  ensureFifos(): Promise<void> {
    return this.setupQueue.run(async () => {
      const holdFifo = this.runtimeDirectory.getEntryPath('hold');
      const reportFifo = this.runtimeDirectory.getEntryPath('reports');
      if (!fs.existsSync(holdFifo) || !fs.existsSync(reportFifo)) await this.createFifos(holdFifo, reportFifo);
    });
  }

  private async createFifos(holdFifo: string, reportFifo: string): Promise<void> {
    for (const fifo of [holdFifo, reportFifo]) fs.rmSync(fifo, { force: true });
    await runHelper('mkfifo', ['-m', '600', holdFifo, reportFifo]);
    // Both stay open until the bridge exits. With O_RDWR, neither blocks on open nor reaches EOF.
    const flags = fs.constants.O_RDWR | fs.constants.O_NONBLOCK;
    fs.openSync(holdFifo, flags);
    const input = new net.Socket({ fd: fs.openSync(reportFifo, flags), writable: false });
    createInterface({ input }).on('line', (line) => this.onReport(line));
  }

  private onReport(line: string): void {
    const [key = '', event, paneId = '', device = ''] = line.split(' ');
    if (event === 'resized') this.ttys.get(key)?.emit('layout');
    else if (event === 'closed') this.ttys.get(key)?.destroy();
    else this.openTty(key, paneId, device);
  }

  private openTty(key: string, paneId: string, device: string): void {
    const resolve = this.pending.get(key);
    if (!resolve) return;
    this.pending.delete(key);
    try {
      const tty = new PaneTty(device).once('close', () => this.ttys.delete(key));
      this.ttys.set(key, tty);
      resolve({ paneId, tty });
    } catch {
      // The pane has already closed. The caller's wait for it times out.
    }
  }
}
