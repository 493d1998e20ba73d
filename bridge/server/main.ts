// The bridge's entry point. With `<socket>` it serves. With `--reap <directory> <socket>` it cleans up after a killed one.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { logError, writeDebugLog } from '../../common/debug-log.ts';
import { getErrorMessage } from '../../common/errors.ts';
import { syncInstalledWasm } from '../../common/installation.ts';
import { ensurePrivateDirectory } from '../../common/paths.ts';
import { MultiplexerFactory } from '../mux/factory.ts';
import { PACKAGE_CHANGED } from '../protocol/startup.ts';
import { PROTOCOL_VERSION } from '../protocol/version.ts';
import { RuntimeDirectory } from '../system/runtime-directory.ts';
import { loadNativePty } from '../terminal/pty.ts';
import { TerminalRuntime } from '../terminal/terminal-runtime.ts';
import { BridgeServer } from './bridge-server.ts';
import { reapProcesses, startReaper } from './reaper.ts';
import { claimSocket, releaseSocket } from './socket-link.ts';

async function runBridge(linkPath: string): Promise<void> {
  // The client was loaded before an upgrade that changed the protocol.
  if (!path.basename(linkPath).startsWith(`${PROTOCOL_VERSION}-`)) {
    fs.writeSync(process.stderr.fd, PACKAGE_CHANGED);
    process.exit(1);
  }
  loadNativePty();
  const parentDirectory = ensurePrivateDirectory(path.dirname(linkPath));
  const runtimeDirectory = new RuntimeDirectory(fs.mkdtempSync(path.join(parentDirectory, 'b-')));
  const socketPath = runtimeDirectory.getEntryPath('socket');
  const shutDown = (): never => {
    releaseSocket(linkPath, runtimeDirectory);
    // The reaper terminates the processes that still have a record.
    if (runtimeDirectory.listProcessRecords().length === 0) runtimeDirectory.remove();
    process.exit(0);
  };
  const bundleFile = fileURLToPath(import.meta.url);
  startReaper(bundleFile, runtimeDirectory, linkPath);

  const builtWasmPath = path.join(path.dirname(bundleFile), 'zellij-plugin.wasm');
  // Read now, because an upgrade may replace the file while this bridge runs.
  const wasmModule = fs.readFileSync(builtWasmPath);
  // Called at each use, because `ocz setup` or `ocz uninstall` may have run since.
  const getWasmPath = (): string => {
    const file = syncInstalledWasm(builtWasmPath, process.env, wasmModule);
    return fs.existsSync(file) ? file : runtimeDirectory.ensureFile(path.basename(file), wasmModule);
  };
  const multiplexers = new MultiplexerFactory(runtimeDirectory, getWasmPath);
  const terminalRuntime = await TerminalRuntime.create(runtimeDirectory);
  const server = new BridgeServer(runtimeDirectory, terminalRuntime, multiplexers, shutDown);

  const publishSocket = async (): Promise<boolean> => {
    if (!fs.existsSync(socketPath)) await server.listen(socketPath);
    return claimSocket(linkPath, socketPath);
  };
  const isServing = await publishSocket();
  runtimeDirectory.onRestored = () => void publishSocket().catch(logError('cannot restore the socket'));
  fs.writeSync(process.stdout.fd, 'ready\n');
  if (!isServing) shutDown();
  // The manager's key binding loads the installed copy too.
  getWasmPath();
  // An error in one terminal must not terminate the others.
  process.on('uncaughtException', (error) => writeDebugLog(`unexpected error: ${error.stack}`));
}

const [firstArgument = '', directory = '', linkPath = ''] = process.argv.slice(2);
const run =
  firstArgument === '--reap' ? reapProcesses(new RuntimeDirectory(directory), linkPath) : runBridge(firstArgument);
run.catch((error: unknown) => {
  // The client reports it as the cause of the failed start.
  fs.writeSync(process.stderr.fd, getErrorMessage(error));
  process.exit(1);
});
