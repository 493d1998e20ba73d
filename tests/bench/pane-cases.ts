// Our calls with a pane, beside Zellij's own commands on a plain pane.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Comparison } from './comparison.ts';
import { pollUntil } from './implementations/implementation.ts';
import type { OurTools } from './implementations/ours.ts';
import { ensureBurstFile, LAST_LINE } from './output-bursts.ts';
import { SED, timeReplies, timeRunToExit } from './rounds.ts';
import { collectSamples, type MeasureRound, type Sampler } from './sampler.ts';

/** Zellij recomputes the tab's layout after a pane closes, which would otherwise count against the next sample. */
const RELAYOUT_DELAY_MS = 100;
const REPLY_COUNT = 20;

const runAction = (...args: string[]) => execFileSync('zellij', ['action', ...args], { stdio: 'ignore' });
const createLogCommand = () => ['cat', ensureBurstFile('coloured log', 20)];

function waitForScreenDump(expectedText: string) {
  return pollUntil(() => {
    fs.rmSync('screen', { force: true });
    runAction('dump-screen', 'screen');
    return fs.existsSync('screen') && fs.readFileSync('screen', 'utf8').includes(expectedText);
  }, `"${expectedText}" in \`dump-screen\``);
}

function openPlainPane() {
  runAction('new-pane', '--', ...SED.argv);
  return waitForScreenDump(SED.readyPattern);
}

async function closePlainPane() {
  runAction('close-pane');
  await sleep(RELAYOUT_DELAY_MS);
}

/** `measureBaseline` opens a plain pane. On a loaded machine, that sometimes never shows its first output. */
function compareRounds(
  roundCount: number,
  measureOurs: (tools: OurTools, sampler: Sampler) => Promise<unknown>,
  measureBaseline: MeasureRound,
) {
  return (tools: OurTools) =>
    collectSamples(
      roundCount,
      { ours: (sampler) => measureOurs(tools, sampler).then(() => sleep(RELAYOUT_DELAY_MS)) },
      { baseline: (sampler) => measureBaseline(sampler).finally(closePlainPane) },
    );
}

export const PANE_CASES: Comparison<[OurTools]>[] = [
  {
    name: 'spawn to first output',
    baseline: '`new-pane`, then `dump-screen`',
    goal: 0.5,
    measure: compareRounds(
      20,
      (tools, sampler) => sampler.time(() => tools.spawnUntil(SED.argv, SED.readyPattern), tools.kill),
      (sampler) => sampler.time(openPlainPane),
    ),
  },
  {
    name: 'write to reply',
    baseline: '`write-chars`, then `dump-screen`',
    goal: 0.1,
    measure: compareRounds(
      3,
      (tools, sampler) => timeReplies(tools, sampler, SED, REPLY_COUNT),
      async (sampler) => {
        await openPlainPane();
        for (let n = 0; n < REPLY_COUNT; n++) {
          await sampler.time(() => {
            runAction('write-chars', `ping ${n}.\n`);
            return waitForScreenDump(`pong ${n}.`);
          });
        }
      },
    ),
  },
  {
    name: '20 MB of coloured log',
    baseline: 'a plain pane',
    goal: 1,
    measure: compareRounds(
      3,
      (tools, sampler) => timeRunToExit(tools, sampler, createLogCommand(), LAST_LINE),
      (sampler) => {
        const script = `${createLogCommand().join(' ')}; : >done; exec cat`;
        fs.rmSync('done', { force: true });
        return sampler.time(
          async () => {
            runAction('new-pane', '--', 'sh', '-c', script);
            while (!fs.existsSync('done')) await sleep(2);
          },
          () => waitForScreenDump(LAST_LINE),
        );
      },
    ),
  },
];
