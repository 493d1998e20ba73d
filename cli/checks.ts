// The checks that `ocz doctor` runs.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { findZellij } from '../bridge/mux/zellij/locate.ts';
import { getDebugLogPath } from '../common/debug-log.ts';
import { getInstalledWasmPath, readInstallation } from '../common/installation.ts';
import { MIN_NODE_MAJOR } from '../bridge/client/launch.ts';
import { findProgram } from '../common/paths.ts';
import { sanitizeLine } from '../common/text.ts';
import { runHelper } from '../bridge/system/helper-process.ts';
import { getChildren, findNode, parseKdl } from './config/kdl.ts';
import {
  selectOpenCodeConfig,
  getOpenCodeDirectory,
  listPluginSpecs,
  type OpenCodeConfig,
  readTuiConfig,
} from '../opencode-api/config-file.ts';
import { readConfigText } from '../common/config-edit/text.ts';
import { renderLayouts, getPermissionsPath, readZellijConfig, getZellijConfigPath } from './config/zellij-files.ts';
import { findBoundKey, isBound, findKeyConflict } from './config/zellij-key.ts';
import { findKeyHint } from './key-hint.ts';
import { PACKAGE } from '../common/cli/package.ts';
import { getErrorMessage } from '../common/errors.ts';
import { createPackageEntry } from './config/plugin-entry.ts';
import { checkRoundTrip } from './round-trip.ts';

export interface CheckResult {
  status: 'ok' | 'failed' | 'skipped';
  detail: string;
  hint?: string;
}

export interface Check {
  name: string;
  run(): Promise<CheckResult>;
  /** The hint for any error that `run` throws. */
  hint: string;
}

const { env } = process;
const RUN_SETUP = 'Run `ocz setup`.';
const FIX_AND_RUN_SETUP = 'Correct the file, and run `ocz setup`.';
const CHECK_TIMEOUT_MS = 10_000;

const createOkResult = (detail: string): CheckResult => ({ status: 'ok', detail });
const createFailedResult = (detail: string, hint: string): CheckResult => ({ status: 'failed', detail, hint });
const createSkippedResult = (detail: string): CheckResult => ({ status: 'skipped', detail });

/** Skips the check if Zellij is missing, so that only the `Zellij` check fails. */
function requireZellij(run: (zellij: { binary: string; version: string }) => Promise<CheckResult>): Check['run'] {
  return () => findZellij(env).then(run, () => createSkippedResult('requires Zellij'));
}

/** Skips the check for a user who has set up only other agents. */
function requireOpenCode(run: Check['run']): Check['run'] {
  return async () => {
    const installation = readInstallation(env);
    return installation?.agents && !installation.plugin ? createSkippedResult('OpenCode is not set up') : run();
  };
}

/** Checks that the file which `readConfig` finds in OpenCode's directory lists this package, and no other copy of it. */
function createPluginListCheck(name: string, readConfig: (directory: string) => OpenCodeConfig): Check {
  return {
    name,
    hint: FIX_AND_RUN_SETUP,
    run: requireOpenCode(async () => {
      const config = readConfig(getOpenCodeDirectory(env));
      const specs = listPluginSpecs(config, createPackageEntry(readInstallation(env)?.plugin));
      if (specs.length === 0) return createFailedResult(`${config.file} does not list the plugin`, RUN_SETUP);
      if (specs.join() !== PACKAGE.spec)
        return createFailedResult(
          `${config.file} lists ${specs.join(' and ')}; expected only ${PACKAGE.spec}`,
          RUN_SETUP,
        );
      return createOkResult(config.file);
    }),
  };
}

/** Converts an error that the check throws into a failed result. */
export function runCheck(check: Check): Promise<CheckResult> {
  return check.run().catch((error) => createFailedResult(getErrorMessage(error), check.hint));
}

export const CHECKS: Check[] = [
  {
    name: 'Node',
    hint: `Run \`ocz setup\` with Node ${MIN_NODE_MAJOR} or later.`,
    async run() {
      const node = readInstallation(env)?.node;
      if (!node) throw new Error("setup.json records no Node path, so the bridge uses the `node` on OpenCode's PATH");
      if (!fs.existsSync(node)) throw new Error(`${node}, which ran setup, no longer exists`);
      const version = (await runHelper(node, ['--version'])).trim();
      if (!(parseInt(version.slice(1)) >= MIN_NODE_MAJOR)) throw new Error(`${node} is ${version}`);
      return createOkResult(`${version}, ${node}`);
    },
  },
  {
    name: 'OpenCode',
    hint: 'Install OpenCode 1 or 2 from opencode.ai and put it on PATH.',
    run: requireOpenCode(async () => {
      const binary = findProgram('opencode', env);
      if (!binary) throw new Error('`opencode` was not found');
      const version = sanitizeLine(await runHelper(binary, ['--version']), 100);
      if (!/^(opencode )?v?[12]\./.test(version))
        throw new Error(`${binary} is ${version}, and the plugin is for versions 1 and 2`);
      return createOkResult(`${version}, ${binary}`);
    }),
  },
  {
    name: 'Zellij',
    hint: 'Then run `ocz setup`. Until then, terminals are headless.',
    run: () => findZellij(env).then(({ binary, version }) => createOkResult(`${version}, ${binary}`)),
  },
  createPluginListCheck('OpenCode config', (directory) => selectOpenCodeConfig('plugin', directory)),
  createPluginListCheck('OpenCode TUI config', readTuiConfig),
  {
    name: 'Zellij config',
    hint: FIX_AND_RUN_SETUP,
    run: requireZellij(async ({ binary, version }) => {
      const config = readZellijConfig(getZellijConfigPath(env, version));
      const key = findBoundKey(config);
      if (!key || !isBound(config, key, getInstalledWasmPath(env)))
        return createFailedResult(`${config.file} has no key binding for the manager`, RUN_SETUP);
      const conflict = findKeyConflict(config, key, '');
      if (conflict) return createFailedResult(conflict, 'Choose another with `ocz setup --key`.');
      const options = { encoding: 'utf8', timeout: CHECK_TIMEOUT_MS } as const;
      const { status, stderr } = spawnSync(binary, ['--config', config.file, 'setup', '--check'], options);
      if (status === 0)
        return { ...createOkResult(`${key} opens the manager, ${config.file}`), hint: findKeyHint(key) };
      return createFailedResult(
        `Zellij rejects ${config.file}:\n${stripVTControlCharacters(stderr).trimEnd()}`,
        'Correct the file.',
      );
    }),
  },
  {
    name: 'Layouts',
    hint: FIX_AND_RUN_SETUP,
    run: requireOpenCode(
      requireZellij(async ({ version }) => {
        const files = renderLayouts(env, version, getInstalledWasmPath(env)).map(({ file }) => file);
        const missing = files.find((file) => !fs.existsSync(file));
        return missing ? createFailedResult(`${missing} is missing`, RUN_SETUP) : createOkResult(files.join(', '));
      }),
    ),
  },
  {
    name: 'Round trip',
    hint: `Install the package again, and run \`ocz setup\`. See ${getDebugLogPath(env)} for details.`,
    run: () =>
      checkRoundTrip('none').then(() => createOkResult('a headless terminal received input and produced output')),
  },
  {
    name: 'Pane',
    hint: 'Run `ocz doctor` again, and press y if Zellij asks for permission.',
    run: requireZellij(async () => {
      if (!env.ZELLIJ_SESSION_NAME) return createSkippedResult('this shell is not in Zellij');
      await checkRoundTrip('split');
      return createOkResult('a terminal opened in a pane and produced output');
    }),
  },
  // These run last, because the earlier checks start a bridge, which updates the installed .wasm, and open a pane,
  // which triggers Zellij's permission prompt.
  {
    name: 'Zellij plugin',
    hint: RUN_SETUP,
    async run() {
      const wasm = getInstalledWasmPath(env);
      if (!fs.existsSync(wasm)) throw new Error(`${wasm} is missing`);
      if (!fs.readFileSync(wasm).equals(fs.readFileSync(PACKAGE.wasm)))
        throw new Error(`${wasm} differs from the packaged plugin`);
      return createOkResult(wasm);
    },
  },
  {
    name: 'Permission',
    hint: "Run `ocz doctor` in Zellij, and press y at Zellij's prompt.",
    run: requireZellij(async () => {
      const file = getPermissionsPath(env);
      const wasm = fs.existsSync(getInstalledWasmPath(env)) ? getInstalledWasmPath(env) : PACKAGE.wasm;
      const granted = getChildren(findNode(parseKdl(readConfigText(file) ?? '', file).nodes, wasm));
      if (granted.length === 0) throw new Error(`Zellij has not granted permissions to ${wasm}`);
      return createOkResult(`granted in ${file}`);
    }),
  },
];
