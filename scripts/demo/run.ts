// npm start -- --demo: the scripted agent, in a project and a home that are deleted afterwards.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ensureSubdirectory, prepareHomeEnvironment, prepareOfflineEnvironment } from '../offline-opencode.ts';
import { startScriptedModel } from '../scripted-model.ts';
import { stripVariables } from '../start/environment.ts';
import { isInsideZellij, launchOpenCode, type LaunchOptions } from '../start/launch.ts';
import { formatLauncherScript, resolveOpenCode } from '../start/opencode.ts';
import { createTemporaryRoot } from '../temporary-root.ts';
import { createDemoAgent, DEMO_PROMPT } from './agent.ts';
import { waitForPermissionReply } from './permission-prompt.ts';
import { createDemoProject, killDemoTerminals } from './project.ts';

/** These variables would point OpenCode or Zellij at the user's own files. */
const USER_CONFIG_VARIABLES = /^(OPENCODE_(?!ZELLIJ_)|ZELLIJ_CONFIG_)/;

export async function runDemo({ zellij, env: userEnv }: Pick<LaunchOptions, 'zellij' | 'env'>): Promise<number> {
  await using resources = new AsyncDisposableStack();
  const root = resources.use(createTemporaryRoot('ocz-demo-')).path;
  const sessionName = path.basename(root);
  const directory = createDemoProject(root);

  const binDirectory = ensureSubdirectory(root, 'bin');
  // A version manager's `node` shim would not work in the private home.
  fs.symlinkSync(process.execPath, path.join(binDirectory, 'node'));
  const searchPath = [binDirectory, userEnv.PATH].join(path.delimiter);
  const opencode = resolveOpenCode(userEnv, { ...prepareHomeEnvironment(root), PATH: searchPath });
  const wrapperScript = path.join(binDirectory, 'opencode-demo');
  fs.writeFileSync(wrapperScript, formatLauncherScript(opencode, ['--prompt', DEMO_PROMPT]), { mode: 0o755 });

  const ownsSession = !isInsideZellij(userEnv);
  const getNextReply = createDemoAgent(ownsSession ? 'Press Ctrl q to quit.' : 'Type /exit to quit.');
  // A spawn while the layout's permission prompt is open would open a second prompt on top of it.
  const permissionReply = ownsSession ? waitForPermissionReply(prepareHomeEnvironment(root)) : Promise.resolve();
  const model = await startScriptedModel({
    getDefaultReply: (outputs) => permissionReply.then(() => getNextReply(outputs)),
    summary: 'Demo',
  });
  resources.defer(() => model.close());
  const env = {
    ...stripVariables(userEnv, USER_CONFIG_VARIABLES),
    ...prepareOfflineEnvironment({ root, major: opencode.major, searchPath, modelUrl: model.url }),
    // zsh would open its first-run wizard in the empty home.
    SHELL: '/bin/sh',
  };
  // After a detach the session would keep running without its model and its files.
  if (ownsSession)
    resources.defer(() => void spawnSync(zellij, ['kill-session', sessionName], { env, stdio: 'ignore' }));
  resources.defer(() => killDemoTerminals(directory, env));
  return await launchOpenCode({ zellij, opencode: wrapperScript, directory, env, sessionName });
}
