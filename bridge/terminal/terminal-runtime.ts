// The resources that all terminals of one bridge share.
import type { ServiceLabel } from '../protocol/probe-outcomes.ts';
import { ProcessMonitor } from '../system/process-snapshot.ts';
import { IS_DARWIN } from '../system/processes.ts';
import type { RuntimeDirectory } from '../system/runtime-directory.ts';
import { BurstScheduler } from './burst-scheduler.ts';
import { ExitFifo } from './exit-fifo.ts';
import { LeaderPool } from './leader-pool.ts';
import { PollSchedule } from './poll-schedule.ts';

export class TerminalRuntime {
  readonly processMonitor = new ProcessMonitor();
  readonly pollSchedule = new PollSchedule();
  readonly leaderPool: LeaderPool;
  /** macOS only. */
  readonly exitFifo?: ExitFifo;
  /** Set by the owner of the terminals, for the description of a port conflict. */
  findServiceLabel?: (terminalId: string) => ServiceLabel | undefined;

  private constructor(readonly directory: RuntimeDirectory) {
    this.leaderPool = new LeaderPool(directory, new BurstScheduler());
    if (IS_DARWIN) this.exitFifo = new ExitFifo(directory);
  }

  static async create(directory: RuntimeDirectory): Promise<TerminalRuntime> {
    const runtime = new TerminalRuntime(directory);
    await runtime.exitFifo?.open();
    return runtime;
  }
}
