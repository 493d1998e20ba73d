// The surface library's calls in Zellij. Any process in the session can reach any of its surfaces by pane handle.
import { once } from 'node:events';
import { waitForEvent } from '../../../common/events.ts';
import { ZellijDriver } from '../../mux/zellij/driver.ts';
import { createBridgeError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { BridgedSurfaces, CallerContext, SurfaceSnapshot } from '../../protocol/surfaces.ts';
import { launchSurface } from '../launch-surface.ts';
import type { ManagedTerminal } from '../managed-terminal.ts';
import { getTailText } from '../terminal-info.ts';
import { WatchBuffer } from '../watch-buffer.ts';
import type { RequestContext } from './context.ts';

export function callSurfaceMethod({ context: caller, call }: Params<'surface'>, context: RequestContext): unknown {
  const [method, ...args] = call;
  return Reflect.apply(createSurfaceMethods(caller, context)[method], undefined, args);
}

function createSurfaceMethods(caller: CallerContext, { server, client, signal }: RequestContext): BridgedSurfaces {
  const zellij = client.getMultiplexer({ ...caller, backend: 'zellij' });
  if (!(zellij instanceof ZellijDriver)) {
    throw createBridgeError('notInZellij', 'This process is not running in Zellij: ZELLIJ_SESSION_NAME is not set.');
  }
  // Zellij can reuse a handle, so the newest terminal counts.
  const findSurface = (handle: string): ManagedTerminal | undefined =>
    server.registry
      .listAll({ includeKilled: true })
      .findLast(
        ({ lifetime, paneController }) =>
          lifetime.type === 'pane' && lifetime.sessionKey === zellij.sessionKey && paneController.pane?.id === handle,
      );

  function getOpenSurface(handle: string): ManagedTerminal {
    const surface = findSurface(handle);
    if (surface && isOpen(surface)) return surface;
    throw surface ? createBridgeError('surfaceClosed', `${handle} has closed.`) : createUnknownSurfaceError(handle);
  }

  return {
    split: (request) => launchSurface(client, zellij, caller, request, signal),
    getScope: () => zellij.getScope(signal),
    send: async (handle, text, enter) => getOpenSurface(handle).process.pty.write(enter ? `${text}\r` : text),
    findTty: async (handle) => getOpenSurface(handle).process.pty.device,
    read: async (handle, lineCount) => getTailText(getOpenSurface(handle), lineCount),
    async readSnapshot(handle, lineCount, since, watchId) {
      const surface = findSurface(handle);
      if (surface) return readSnapshot(surface, lineCount, since, client.watchBuffers.get(watchId), signal);
      if (await zellij.hasPane(handle, signal)) throw createUnknownSurfaceError(handle);
      return { text: '', next: { revision: 0, line: 0 }, ended: { exitCode: null } };
    },
    async retainLines(handle, watchId) {
      const surface = findSurface(handle);
      if (!surface || signal.aborted) return;
      using buffer = new WatchBuffer(surface.process);
      client.watchBuffers.set(watchId, buffer);
      await once(signal, 'abort');
      client.watchBuffers.delete(watchId);
    },
    async getState(handle) {
      const surface = findSurface(handle);
      return (surface ? isOpen(surface) : await zellij.hasPane(handle, signal)) ? 'present' : 'absent';
    },
    async close(handle) {
      await (findSurface(handle) ? getOpenSurface(handle).paneController.close() : zellij.closePane(handle, signal));
    },
    async rename(handle, name) {
      await zellij.renameTabOfPane(handle, name, signal);
      zellij.renamePane(handle, name);
      findSurface(handle)?.setTitle(name);
    },
    getTargetId: async (target, handle) => (target === 'session' ? zellij.sessionName : handle),
    renameTarget: (target, id, title) =>
      target === 'session' ? zellij.renameSession(title, signal) : zellij.renameTabOfPane(id, title, signal),
  };
}

function isOpen({ isRunning, paneController }: ManagedTerminal): boolean {
  return isRunning && paneController.isOpen && !paneController.cancelSignal.aborted;
}

async function readSnapshot(
  surface: ManagedTerminal,
  lineCount: number,
  since: SurfaceSnapshot['next'] | null,
  buffer: WatchBuffer | undefined,
  signal: AbortSignal,
): Promise<SurfaceSnapshot> {
  const { process } = surface;
  const { transcript } = process;
  if (surface.isRunning && since?.revision === transcript.revision) {
    await waitForEvent(process, ['output', 'exit'], signal);
  }
  const retainedText = buffer?.takeText() ?? '';
  // No transcript has this revision, so the next call does not wait.
  if (buffer?.isEmpty === false) return { text: retainedText, next: { revision: -1, line: 0 } };
  const { state } = surface;
  const to = transcript.lineCount + 1;
  const text = retainedText + transcript.getText({ from: buffer?.nextLine ?? since?.line ?? to - lineCount, to });
  if (buffer) buffer.nextLine = transcript.firstMutableLine;
  return {
    text: transcript.isFullScreen ? text + transcript.getScreenText() : text,
    next: { revision: transcript.revision, line: transcript.firstMutableLine },
    ended: state.type === 'exited' ? { exitCode: state.wasPaneClosed ? null : process.exitCode } : undefined,
  };
}

function createUnknownSurfaceError(handle: string): Error {
  const hint = 'In Zellij, only panes that this library opened can be read or typed into.';
  return createBridgeError('unknownSurface', `${handle} is not a surface. ${hint}`);
}
