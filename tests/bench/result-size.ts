// The size of the tool results that a model receives for an install with progress bars and ten reads of a dev server.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Job } from './job-cases.ts';

/** Twelve downloads, each with a pip-style progress bar that is drawn 25 times. */
const INSTALL_SCRIPT = String.raw`for p in $(seq 12); do echo "Downloading package_$p-1.4.2-py3-none-any.whl (2.5 MB)"
for n in $(seq 25); do printf '\r\033[2K   \033[38;5;197m%s\033[0m \033[32m%s/25\033[0m \033[31m9.1 MB/s\033[0m eta \033[36m0:00:01\033[0m' "$(printf '━%.0s' $(seq $n))" $n; done; echo; done; echo Successfully installed`;
/**
 * Prints a banner, and then logs three requests for each line that it reads from the FIFO `requests`. It opens the FIFO
 * for writing too, so that it never reads EOF.
 */
const SERVER_SCRIPT = String.raw`printf '\n  \033[32mDEV v1.0\033[0m ready in 312 ms\n\n  Local: \033[36mhttp://localhost:5173/\033[0m\n'
while read -r n; do for f in index.html src/main.ts api/user; do printf '\033[2m12:00:01\033[0m \033[32mGET\033[0m /%s 200 \033[2m(%s ms)\033[0m\n' $f $n; done; done <>requests`;
/** The time that the server's log lines get to reach a side before its one read. */
const LOG_DELAY_MS = 50;

async function readAfterEachRequest(readNewLines: (expected: RegExp) => Promise<string>) {
  for (let n = 1; n <= 10; n++) {
    await fs.promises.writeFile('requests', `${n}\n`);
    await sleep(LOG_DELAY_MS);
    const expected = new RegExp(`api/user 200 \\(${n} ms\\)`);
    assert.match(await readNewLines(expected), expected);
  }
}

export const RESULT_SIZE_JOB: Job = {
  name: 'an install with progress bars, and ten reads of a server',
  writeFiles() {
    if (!fs.existsSync('requests')) execFileSync('mkfifo', ['requests']);
    fs.writeFileSync('install.sh', INSTALL_SCRIPT);
    fs.writeFileSync('dev.sh', SERVER_SCRIPT);
  },
  async runOurs({ call }) {
    const install = await call('spawn', { command: 'sh install.sh', probe: { type: 'exit' } });
    assert.match(install.output.text, /Successfully installed/);
    const { session } = await call('spawn', { command: 'sh dev.sh', probe: { type: 'output', grep: 'Local' } });
    await readAfterEachRequest(async () => (await call('read', { id: session.id, onlyNew: true })).output.text);
  },
  async runPeer({ spawn, readNewLines }) {
    await readNewLines(await spawn('install', ['sh', 'install.sh']), /Successfully installed/);
    const id = await spawn('server', ['sh', 'dev.sh']);
    await readNewLines(id, /Local/);
    await readAfterEachRequest((expected) => readNewLines(id, expected));
  },
};
