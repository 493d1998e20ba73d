// The environment in which `npm start` runs OpenCode: the user's own, plus our plugin and the selected Zellij.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import { type Environment, findProgram } from '../../common/paths.ts';
import { CHECKOUT, PLUGIN_SPEC } from '../checkout.ts';
import { getToolCacheDirectory } from '../pinned-packages.ts';
import { SetupError } from '../run-process.ts';

/** If inherited, these would point the agent's own npm commands at this checkout. */
const NPM_VARIABLES = /^(npm_.*|INIT_CWD|NODE|COLOR)$/;

export function stripVariables(env: Environment, namePattern: RegExp): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !namePattern.test(name)));
}

export function stripNpmEnvironment(env: Environment): Environment {
  const directories = (env.PATH ?? '').split(path.delimiter).filter((directory) => !isAddedByNpm(directory));
  return { ...stripVariables(env, NPM_VARIABLES), PATH: directories.join(path.delimiter) };
}

/** npm adds its own node-gyp, and node_modules/.bin of the checkout and of every directory above it. */
function isAddedByNpm(directory: string): boolean {
  const packageRoot = /^(.*\/)node_modules\/\.bin$/.exec(directory)?.[1];
  return packageRoot ? `${CHECKOUT}/`.startsWith(packageRoot) : path.basename(directory) === 'node-gyp-bin';
}

/** Makes the name `zellij` resolve to this file, without adding the other programs of its conda directory to PATH. */
export function addZellijToPath(env: Environment, zellij: string): Environment {
  if (findProgram('zellij', env) === zellij) return env;
  // The symlink is in the cache, because a detached session outlives `npm start`.
  const directory = path.join(
    getToolCacheDirectory(env),
    'links',
    createHash('sha256').update(zellij).digest('hex').slice(0, 12),
  );
  const link = path.join(directory, 'zellij');
  fs.mkdirSync(directory, { recursive: true });
  if (!fs.existsSync(link)) fs.symlinkSync(zellij, link);
  return { ...env, PATH: [directory, env.PATH].join(path.delimiter) };
}

/** OpenCode adds the plugins of this variable to those of the user's files, so no file needs an edit. */
export function addPluginToConfig(env: Environment): Environment {
  const errors: ParseError[] = [];
  const config = parse(env.OPENCODE_CONFIG_CONTENT || '{}', errors, { allowTrailingComma: true });
  const plugins: unknown = config?.plugin ?? [];
  if (errors.length || config?.constructor !== Object || !Array.isArray(plugins)) {
    throw new SetupError(
      'OPENCODE_CONFIG_CONTENT must contain a JSON object whose "plugin", if any, is an array. Correct it or unset it.',
    );
  }
  return {
    // OpenCode 1 loads the sidebar from a TUI config, and has no variable for its content.
    OPENCODE_TUI_CONFIG: path.join(import.meta.dirname, 'tui.json'),
    ...env,
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, plugin: [...new Set([...plugins, PLUGIN_SPEC])] }),
  };
}
