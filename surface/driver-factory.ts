import { createOrcaSurfaceDriver } from '../bridge/mux/orca/surfaces.ts';
import { TmuxSurfaceDriverFactory } from '../bridge/mux/tmux/surfaces.ts';
import type { MuxBackend } from '../bridge/protocol/backends.ts';
import type { CallerContext, SurfaceDriver } from '../bridge/protocol/surfaces.ts';
import type { BridgedDriverFactory } from './bridged.ts';
import type { PrelaunchedBridge } from './worker-protocol.ts';

/** Creates a driver for each request, and owns the connections that outlive the requests. */
export class DriverFactory {
  private readonly tmuxDrivers = new TmuxSurfaceDriverFactory();
  private bridgedDrivers?: Promise<BridgedDriverFactory>;

  constructor(private readonly prelaunchedBridge: PrelaunchedBridge | undefined) {}

  async createDriver(backend: MuxBackend, context: CallerContext): Promise<SurfaceDriver> {
    switch (backend) {
      case 'tmux':
        return this.tmuxDrivers.createDriver(context);
      case 'orca':
        return createOrcaSurfaceDriver(context);
      case 'zellij':
        // Imported lazily, because loading the WebSocket client would delay the first call on every backend.
        this.bridgedDrivers ??= import('./bridged.ts').then(
          ({ BridgedDriverFactory }) => new BridgedDriverFactory(this.prelaunchedBridge),
        );
        return (await this.bridgedDrivers).createDriver(context);
    }
  }
}
