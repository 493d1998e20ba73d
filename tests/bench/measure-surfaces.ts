// Uses the surface library as a user's script does, under Node or Bun. Runs the group of cases that its argument
// names, and prints their samples by case name and side as JSON.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as mux from '../../dist/mux.js';
import { Sampler } from './sampler.ts';

/** Lets the multiplexer finish a layout change before the next sample. */
const RELAYOUT_DELAY_MS = 30;
/** Lets a wait start before the command exits. */
const WAIT_DELAY_MS = 60;
const LOG_COMMAND = `awk 'BEGIN { for (i = 1; i <= 5000; i++) print "✓ request " i " took " i % 90 " ms" }'`;
const READY_COMMAND = 'echo ready; exec sleep 600';

const backend = mux.getMuxBackend();
const runTmux = (...args: string[]) => execFileSync('tmux', args, { encoding: 'utf8' });
const results: Record<string, { ours: Sampler; baseline: Sampler }> = {};
const getSamplers = (name: string) => (results[name] ??= { ours: new Sampler(), baseline: new Sampler() });

/** In tmux, samples alternate with the baseline, which starts one `tmux` process per call. */
async function compareCalls(name: string, sampleCount: number, callLibrary, callTmux, check) {
  const { ours, baseline } = getSamplers(name);
  for (let n = 0; n < sampleCount; n++) {
    await ours.time(callLibrary, check);
    if (backend === 'tmux') await baseline.time(callTmux, check);
  }
}

async function checkAndClose(surface: string) {
  await mux.waitForOutput(surface, /ready/);
  await sleep(RELAYOUT_DELAY_MS);
  mux.closeSurface(surface);
  await sleep(RELAYOUT_DELAY_MS);
}

const createReadySurface = () => mux.createSurface('new', { command: READY_COMMAND });
const measureFirstCall = () => getSamplers('first call').ours.time(createReadySurface, checkAndClose);

async function measureCreate() {
  await checkAndClose(createReadySurface());
  const splitFlags = ['-d', '-h', '-t', process.env.TMUX_PANE, '-P', '-F', '#{pane_id}'];
  const splitWindow = () => runTmux('split-window', ...splitFlags, READY_COMMAND).trim();
  await compareCalls('createSurface', 12, createReadySurface, splitWindow, checkAndClose);
}

async function measureRead() {
  const surface = mux.createSurface('log', { command: `${LOG_COMMAND}; exec sleep 600` });
  await mux.waitForOutput(surface, /request 5000/);
  for (const lineCount of [50, 1500]) {
    await compareCalls(
      `readScreen, ${lineCount} lines`,
      30,
      () => mux.readScreen(surface, lineCount),
      () => runTmux('capture-pane', '-p', '-S', `-${lineCount}`, '-t', surface),
      (text: string) => assert(text.includes('request 5000') && text.includes(`request ${5005 - lineCount} `)),
    );
  }
  mux.closeSurface(surface);
}

async function measureSend() {
  // A headless surface accepts no input.
  if (!backend) return;
  const surface = mux.createSurface('input', { command: 'stty raw -echo; echo ready; exec cat >received' });
  await mux.waitForOutput(surface, /ready/);
  let expectedText = '';
  for (const [size, text] of Object.entries({ 'one line': 'npm test', '8 KB': 'word '.repeat(1600) })) {
    await compareCalls(
      `sendCommand, ${size}`,
      25,
      () => mux.sendCommand(surface, text),
      () => runTmux('send-keys', '-t', surface, '-l', text) + runTmux('send-keys', '-t', surface, 'Enter'),
      async () => {
        expectedText += `${text}\r`;
        while (fs.statSync('received').size < expectedText.length) await sleep(1);
        assert.equal(fs.readFileSync('received', 'utf8'), expectedText);
      },
    );
  }
  mux.closeSurface(surface);
}

/** The command blocks on a FIFO, and the sample starts when closing the FIFO unblocks it. */
async function measureExitDetection() {
  const variants = [
    { name: 'exit, by `waitForExit`', script: 'exit 3', waitForExit: mux.waitForExit },
    {
      name: 'exit, by `pollForExit`',
      script: backend ? 'echo __SUBAGENT_DONE_$((3))__; sleep 600' : 'exit 3',
      waitForExit: (surface) => mux.pollForExit(surface, new AbortController().signal, { interval: 250 }),
    },
  ];
  execFileSync('mkfifo', ['trigger']);
  for (let n = 0; n < 7; n++) {
    for (const { name, script, waitForExit } of variants) {
      const surface = mux.createSurface('job', { command: `read x <trigger; ${script}` });
      const exited = waitForExit(surface);
      await sleep(WAIT_DELAY_MS);
      const triggerFd = fs.openSync('trigger', 'w');
      await getSamplers(name).ours.time(
        () => {
          fs.closeSync(triggerFd);
          return exited;
        },
        ({ exitCode }) => assert.equal(exitCode, 3),
      );
      if (script.includes('sleep')) mux.closeSurface(surface);
      await sleep(RELAYOUT_DELAY_MS);
    }
  }
  fs.rmSync('trigger');
}

const GROUPS = {
  'first call': measureFirstCall,
  createSurface: measureCreate,
  readScreen: measureRead,
  sendCommand: measureSend,
  exit: measureExitDetection,
};
await GROUPS[process.argv[2]]();
console.log(JSON.stringify(results));
