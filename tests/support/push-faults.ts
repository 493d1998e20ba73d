// A filter for the output of the `push` pipe, with the faults of a busy Zellij: `reorder` writes the previous report
// after each change of the panes, `delay` stalls at the first report in which a pane has closed, and `drop` omits the
// reports until the connection is ready.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { parsePush } from '../../bridge/mux/zellij/messages.ts';

/** Longer than the bridge's `REMOVAL_TIMEOUT_MS`. */
const DELAY_MS = 2500;

const fault = process.argv[2];
let previousReport = { line: '', paneCount: 0, stateWithoutTitles: '' };
let isDelayPending = fault === 'delay';
let isDropping = fault === 'drop';

for await (const line of createInterface({ input: process.stdin })) {
  const { panes, tabs, attachedClients } = parsePush(line) ?? {};
  const paneCount = panes?.length;
  isDropping &&= !attachedClients;
  if (isDropping && (panes || tabs)) continue;
  if (isDelayPending && paneCount < previousReport.paneCount) isDelayPending = await sleep(DELAY_MS, false);
  const stateWithoutTitles = JSON.stringify(panes?.map((pane) => ({ ...pane, title: '' })));
  const isReordered = panes && fault === 'reorder' && stateWithoutTitles !== previousReport.stateWithoutTitles;
  console.log(isReordered ? `${line}\n${previousReport.line}` : line);
  if (panes) previousReport = { line, paneCount, stateWithoutTitles };
}
