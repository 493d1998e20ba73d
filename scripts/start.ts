// npm start: opens Zellij with OpenCode and our plugin in it.
import { statSync } from 'node:fs';
import path from 'node:path';
import { runDemo } from './demo/run.ts';
import { resolveZellijForStart } from './find-zellij.ts';
import { runMain, SetupError } from './run-process.ts';
import { addPluginToConfig, stripNpmEnvironment, addZellijToPath } from './start/environment.ts';
import { launchOpenCode } from './start/launch.ts';
import { resolveOpenCode, writeLauncherScript } from './start/opencode.ts';

const USAGE = `Usage:
  npm start                 OpenCode in this directory, with your own configuration
  npm start -- <directory>  the same in another directory
  npm start -- --demo       a scripted agent in a temporary project; needs no API key`;

await runMain(async () => {
  const [argument = '.', ...extraArguments] = process.argv.slice(2);
  if (argument === '--help' || argument === '-h') {
    console.log(USAGE);
    return 0;
  }
  // Without the `--`, the flag is consumed by npm, which passes it as an environment variable.
  const isDemo = argument === '--demo' || process.env.npm_config_demo === 'true';
  const unexpected = argument.startsWith('-') && !isDemo ? argument : extraArguments[0];
  if (unexpected) throw new SetupError(`Unexpected argument "${unexpected}".\n${USAGE}`);

  const directory = path.resolve(process.env.INIT_CWD ?? '', argument);
  if (!isDemo && !statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new SetupError(`${directory} is not a directory.`);
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new SetupError('npm start opens Zellij, so stdin and stdout must be TTYs. Remove the pipe or redirection.');

  const zellij = resolveZellijForStart(process.env);
  const env = addZellijToPath(stripNpmEnvironment(process.env), zellij);
  if (isDemo) return runDemo({ zellij, env });
  const pluginEnv = addPluginToConfig(env);
  return launchOpenCode({
    zellij,
    opencode: writeLauncherScript(resolveOpenCode(env), env),
    directory,
    env: pluginEnv,
  });
});
