// Runs only the processes that the library needs in Zellij, with none of its code, and prints the samples of the case
// that its argument names, as measure-surfaces.ts does.
import assert from 'node:assert';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { WASM_PLUGIN } from '../../scripts/checkout.ts';
import { Sampler } from './sampler.ts';

/** Lets Zellij finish a layout change before the next sample. */
const RELAYOUT_DELAY_MS = 30;
/** The plugin closes itself 200 ms after the end of its input. */
const PLUGIN_EXIT_DELAY_MS = 300;
const REPORT_FIFO = 'pane-report';
const PANE_SCRIPT = `echo "$ZELLIJ_PANE_ID $$" >${REPORT_FIFO}; exec sleep 600`;

const sampler = new Sampler();
const spawnAction = (...args: string[]) =>
  spawn('zellij', ['--config=/dev/null', 'action', ...args], { stdio: ['pipe', 'pipe', 'inherit'] });
const spawnPipe = (name: string) =>
  spawnAction(
    'pipe',
    `--name=${name}`,
    `--plugin=file:${WASM_PLUGIN}`,
    `--plugin-configuration=ocz_link=floor${process.pid}`,
  );

/** Returns the pane's id and its pid. Only `new-pane` splits in a given direction without a further permission. */
function openPane() {
  spawnAction('new-pane', '--close-on-exit', '--direction', 'right', '--', '/bin/sh', '-c', PANE_SCRIPT);
  return fs.readFileSync(REPORT_FIFO, 'utf8');
}

async function checkAndClose(report: string) {
  assert.match(report, /^\d+ \d+\n$/);
  await sleep(RELAYOUT_DELAY_MS);
  process.kill(Number(report.split(' ')[1]));
  await sleep(RELAYOUT_DELAY_MS);
}

/** Loads the plugin, and exchanges one request with it. A pipe either reads or prints, so that takes two. */
async function connectToPlugin() {
  const pushPipe = spawnPipe('push');
  // The plugin ignores a handshake until it has its permission.
  const handshakeTimer = setInterval(() => pushPipe.stdin.write('handshake\n'), 1);
  await once(pushPipe.stdout, 'data').finally(() => clearInterval(handshakeTimer));
  const requestPipe = spawnPipe('request');
  const actions = [{ type: 'listPaneProcesses', panes: [], text: '' }];
  requestPipe.stdin.write(`${JSON.stringify({ serial: 1, client: 0, actions })}\n`);
  while (!String(await once(pushPipe.stdout, 'data')).includes('paneResponse'));
  return async () => {
    requestPipe.stdin.end();
    await sleep(PLUGIN_EXIT_DELAY_MS);
    pushPipe.kill('SIGKILL');
  };
}

async function measureFirstCall() {
  let disconnect;
  await sampler.time(async () => {
    // It stands for the bridge, which is ready once its first line has run.
    await once(spawn(process.execPath, ['-e', 'fs.writeSync(1, "ready")'], { env: {} }).stdout, 'data');
    disconnect = await connectToPlugin();
    return openPane();
  }, checkAndClose);
  await disconnect();
}

async function measureCreate() {
  await checkAndClose(openPane());
  for (let n = 0; n < 12; n++) await sampler.time(openPane, checkAndClose);
}

const GROUPS = { 'first call': measureFirstCall, createSurface: measureCreate };
const name = process.argv[2];
execFileSync('mkfifo', [REPORT_FIFO]);
await GROUPS[name]();
fs.rmSync(REPORT_FIFO);
console.log(JSON.stringify({ [name]: { ours: sampler } }));
