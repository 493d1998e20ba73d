// Creates the multiplexer drivers of one bridge, and owns the state that they share.
import { getEnclosingBackends, type MuxBackend, PANE_VARIABLES, SESSION_VARIABLES } from '../protocol/backends.ts';
import type { ClientProcessInfo } from '../protocol/methods.ts';
import { IS_DARWIN, processTable } from '../system/processes.ts';
import type { RuntimeDirectory } from '../system/runtime-directory.ts';
import type { Multiplexer } from './multiplexer.ts';
import { OrcaDriver } from './orca/driver.ts';
import { PlaceholderFactory } from './placeholder.ts';
import { ResourcePool } from './resource-pool.ts';
import type { TabIndicatorController } from './tab-indicator-controller.ts';
import { TmuxDriver } from './tmux/driver.ts';
import type { TmuxPaneLayout } from './tmux/pane-layout.ts';
import { ZellijDriver } from './zellij/driver.ts';
import { SharedSession } from './zellij/shared-session.ts';

const DISPLAY_NAMES = { zellij: 'Zellij', tmux: 'tmux', orca: 'Orca' };

export class MultiplexerFactory {
  private readonly placeholders: PlaceholderFactory;
  private readonly zellijSessions = new ResourcePool<SharedSession>();
  private readonly tmuxLayouts = new ResourcePool<TmuxPaneLayout>();
  private readonly orcaTabs = new ResourcePool<TabIndicatorController>();
  private readonly referenceCounts = new WeakMap<Multiplexer, number>();

  /** `getWasmPath` is called for each connection to Zellij, because the installed plugin can change in between. */
  constructor(
    private readonly runtimeDirectory: RuntimeDirectory,
    private readonly getWasmPath: () => string,
  ) {
    this.placeholders = new PlaceholderFactory(runtimeDirectory);
  }

  /** Returns undefined if the client's terminals are headless. The caller must `release` the driver. */
  createDriver(client: ClientProcessInfo): Multiplexer | undefined {
    const { backend: requestedBackend = 'auto', env } = client;
    const backend = requestedBackend === 'auto' ? findInnermostBackend(client) : requestedBackend;
    if (!backend || backend === 'headless') return undefined;
    if (!getEnclosingBackends(env).includes(backend))
      return createUnavailableDriver(
        `pty.backend is "${backend}", but the agent is not running in ${DISPLAY_NAMES[backend]}.`,
      );
    if (backend === 'zellij') return this.createZellijDriver(client);
    if (backend === 'tmux') return new TmuxDriver(client, this.placeholders, this.tmuxLayouts);
    return new OrcaDriver(client, this.placeholders, this.orcaTabs);
  }

  /** Shares a driver, which is released when the last result for it is disposed. */
  retainDriver(driver: Multiplexer): AsyncDisposable {
    const addReferences = (count: number): number => {
      const total = (this.referenceCounts.get(driver) ?? 0) + count;
      this.referenceCounts.set(driver, total);
      return total;
    };
    addReferences(1);
    return {
      async [Symbol.asyncDispose]() {
        if (addReferences(-1) === 0) await driver.release();
      },
    };
  }

  private createZellijDriver(client: ClientProcessInfo): ZellijDriver {
    return new ZellijDriver(client, (address) =>
      this.zellijSessions.acquire(
        address.key,
        () => new SharedSession(address, this.runtimeDirectory, this.getWasmPath(), this.placeholders),
      ),
    );
  }
}

/** Walks up the client's ancestors. The innermost multiplexer is the first whose variables differ from the client's. */
function findInnermostBackend({ pid, env }: ClientProcessInfo): MuxBackend | undefined {
  const candidates = getEnclosingBackends(env);
  if (candidates.length < 2) return candidates[0];
  for (let ancestor = processTable.getProcess(pid); ancestor; ancestor = processTable.getProcess(ancestor.parent)) {
    const entries = processTable.getEnvironment(ancestor.pid);
    // macOS hides the environment of its own shells, so an empty one does not count as a difference.
    if (IS_DARWIN && entries.length === 0) continue;
    const isDifferent = (name: string): boolean => !!env[name] && !entries.includes(`${name}=${env[name]}`);
    const innermost = candidates.find(
      (backend) => isDifferent(SESSION_VARIABLES[backend]) || isDifferent(PANE_VARIABLES[backend]),
    );
    if (innermost) return innermost;
  }
  return candidates[0];
}

function createUnavailableDriver(errorMessage: string): Multiplexer {
  return { openPane: () => Promise.reject(new Error(errorMessage)), setTabIndicator() {}, async release() {} };
}
