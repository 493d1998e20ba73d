// The scripts behind `npm start` and `npm test`, with a PATH that contains only stub programs.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { findProgram } from '../../common/paths.ts';
import { CHECKOUT, PLUGIN_SPEC } from '../../scripts/checkout.ts';
import { installLatestZellij, resolveZellijForStart, resolveZellijForTests } from '../../scripts/find-zellij.ts';
import { listPlatformPackages } from '../../scripts/pinned-packages.ts';
import { addPluginToConfig, stripNpmEnvironment, addZellijToPath } from '../../scripts/start/environment.ts';
import { resolveOpenCode, writeLauncherScript } from '../../scripts/start/opencode.ts';
import { requireTestPrograms } from '../../scripts/test-environment.ts';
import { createSandbox } from '../support/sandbox.ts';

let sandbox, env, errorSpy, cacheDirectory;
beforeEach(() => {
  sandbox = createSandbox();
  env = { HOME: sandbox.env.HOME, PATH: sandbox.ensureDirectory("it's on path") };
  cacheDirectory = path.join(env.HOME, '.cache/opencode-zellij-bridge');
  errorSpy = vi.spyOn(console, 'error').mockImplementation(() => {});
});
afterEach(() => {
  errorSpy.mockRestore();
  sandbox.remove();
});

function createStub(name, body, directory = env.PATH) {
  fs.mkdirSync(directory, { recursive: true });
  fs.writeFileSync(path.join(directory, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path.join(directory, name);
}

const createZellijStub = (version, directory?) => createStub('zellij', `echo zellij ${version}`, directory);

/** The stub appends its arguments to ~/calls, and then runs `body`. */
const createRecordingStub = (name, body = '') => createStub(name, `echo "${name} $*" >>"$HOME/calls"\n${body}`);

function readCalls() {
  const file = path.join(env.HOME, 'calls');
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim().split('\n') : [];
}

/** The stub installs into $5, the prefix of both conda and cargo. Like conda, it fails if that directory exists. */
function createInstallerStub(name, version) {
  const source = createZellijStub(version, sandbox.ensureDirectory(`${name}-package`));
  createRecordingStub(name, `PATH=/usr/bin:/bin; [ ! -e "$5" ] && mkdir -p "$5/bin" && cp "${source}" "$5/bin"`);
}

describe.each([
  ['npm start', resolveZellijForStart],
  ['npm test', resolveZellijForTests],
])('Zellij for %s', (_, findZellij) => {
  test('ZELLIJ_BIN takes precedence, and is resolved against INIT_CWD', () => {
    createZellijStub('0.43.1');
    const other = createZellijStub('0.100.0', sandbox.ensureDirectory('other'));
    expect(findZellij({ ...env, ZELLIJ_BIN: 'other/zellij', INIT_CWD: sandbox.root })).toBe(other);
  });

  test('a ZELLIJ_BIN that is missing, another program or too old is reported', () => {
    createZellijStub('0.43.1');
    expect(() => findZellij({ ...env, ZELLIJ_BIN: '/no/zellij' })).toThrow(
      'ZELLIJ_BIN is "/no/zellij", which does not run as Zellij',
    );
    createStub('tmux', 'echo tmux 3.3.0');
    expect(() => findZellij({ ...env, ZELLIJ_BIN: 'tmux' })).toThrow('ZELLIJ_BIN is "tmux"');
    expect(() =>
      findZellij({ ...env, ZELLIJ_BIN: createZellijStub('0.43.0', sandbox.ensureDirectory('old')) }),
    ).toThrow(/0\.43\.0 .* is too old/);
  });

  test('0.43.1 on PATH needs no install', () => {
    createInstallerStub('micromamba', '0.43.1');
    const original = createZellijStub('0.43.1');
    expect(findZellij(env)).toBe(original);
    expect(readCalls()).toEqual([]);
  });

  test.each(['micromamba', 'mamba', 'conda'])(
    'with none on PATH, %s installs it once, from conda-forge only',
    (client) => {
      createInstallerStub(client, '0.43.1');
      const installed = `${cacheDirectory}/zellij-0.43.1/bin/zellij`;
      expect([findZellij(env), findZellij(env)]).toEqual([installed, installed]);
      expect(readCalls()).toEqual([
        `${client} create --yes --quiet --prefix ${cacheDirectory}/zellij-0.43.1 --override-channels -c conda-forge zellij=0.43.1`,
      ]);
    },
  );

  test('a partial install and a failing client are followed by the next client', () => {
    const XDG_CACHE_HOME = sandbox.ensureDirectory('xdg');
    const prefix = sandbox.ensureDirectory('xdg/opencode-zellij-bridge/zellij-0.43.1');
    createRecordingStub('micromamba', 'exit 1');
    createInstallerStub('conda', '0.43.1');
    expect(findZellij({ ...env, XDG_CACHE_HOME })).toBe(`${prefix}/bin/zellij`);
  });

  test('with no Zellij and no installer, the error lists the ways to install it', () => {
    expect(() => findZellij(env)).toThrow(/No working Zellij is on PATH\..*cargo install --locked zellij.*micromamba/);
  });

  test('a version that is too old is reported with an installation hint', () => {
    const old = createZellijStub('0.9.0');
    expect(() => findZellij(env)).toThrow(`Zellij 0.9.0 (${old}) is too old. Install Zellij 0.43.1 or newer`);
  });
});

describe('another Zellij on PATH', () => {
  test('npm start uses it, and npm test prefers 0.43.1', () => {
    createInstallerStub('micromamba', '0.43.1');
    const original = createZellijStub('0.45.1');
    expect(resolveZellijForStart(env)).toBe(original);
    expect(resolveZellijForTests(env)).toBe(`${cacheDirectory}/zellij-0.43.1/bin/zellij`);
  });

  test('npm test falls back to it with a notice', () => {
    const original = createZellijStub('0.45.1');
    expect(resolveZellijForTests(env)).toBe(original);
    expect(errorSpy).toHaveBeenCalledWith(expect.stringContaining('so this run uses 0.45.1'));
  });
});

describe('the newest Zellij', () => {
  test('is built by cargo into the cache', () => {
    createInstallerStub('cargo', '0.45.1');
    expect(installLatestZellij(env)).toBe(`${cacheDirectory}/zellij-latest/bin/zellij`);
    expect(readCalls()).toEqual([`cargo install --locked zellij --root ${cacheDirectory}/zellij-latest`]);
  });

  test('a missing cargo or a failed build is reported, even with an older build in the cache', () => {
    createZellijStub('0.44.0', `${cacheDirectory}/zellij-latest/bin`);
    expect(() => installLatestZellij(env)).toThrow(/cargo, which is not on PATH/);
    createRecordingStub('cargo', 'exit 101');
    expect(() => installLatestZellij(env)).toThrow(/could not build.*rustup update/);
  });
});

describe('OpenCode for npm start', () => {
  const createNpmStub = () =>
    createRecordingStub('npm', `PATH=/usr/bin:/bin; mkdir -p ${listPlatformPackages('opencode-1')[0]}`);

  test.each([
    ['1.19.6', ''],
    ['opencode v2.2.5', '--standalone'],
  ])('the one on PATH with version "%s" runs with the arguments "%s"', (version, expected) => {
    createStub('opencode', `[ "$1" = --version ] && echo '${version}' || printf %s "$*"`);
    const launcher = writeLauncherScript(resolveOpenCode(env), env);
    expect(spawnSync(launcher, { env, encoding: 'utf8' })).toMatchObject({ status: 0, stdout: expected });
  });

  test('with none on PATH, only the pinned OpenCode 1 is installed', () => {
    createNpmStub();
    expect(resolveOpenCode(env)).toEqual({ file: expect.stringContaining(`${cacheDirectory}/opencode-1-`), major: 1 });
    expect(readCalls()).toHaveLength(1);
  });

  test('a shim that fails in the home of the demo is replaced by the pinned one, with a notice', () => {
    createNpmStub();
    const shim = createStub('opencode', `[ "$HOME" = '${env.HOME}' ] && echo 1.19.6`);
    expect(resolveOpenCode(env, { HOME: sandbox.root }).file).toContain(cacheDirectory);
    expect(errorSpy).toHaveBeenCalledWith(expect.stringContaining(`${shim} does not run as OpenCode 1 or 2`));
  });
});

test('missing test programs are reported with their packages', () => {
  const list = fs.readFileSync(path.join(CHECKOUT, 'scripts/test-programs.txt'), 'utf8');
  for (const name of list.match(/^\S+/gm)) if (name !== 'top' && name !== 'vim') createStub(name, '');
  expect(() => requireTestPrograms(env)).toThrow(/not on PATH: top, vim\..*apt-get install procps vim$/);
});

describe('the environment of npm start', () => {
  test("has none of npm's additions", () => {
    const added = [`${CHECKOUT}/node_modules/.bin`, '/node_modules/.bin', '/lib/npm/run-script/lib/node-gyp-bin'];
    const original = { PATH: '/my/tools/node_modules/.bin:/usr/bin', NODE_ENV: 'test', NPM_TOKEN: 'mine' };
    const npm = { npm_config_local_prefix: CHECKOUT, npm_lifecycle_event: 'start', INIT_CWD: '/', NODE: '/bin/node' };
    expect(stripNpmEnvironment({ ...original, ...npm, PATH: [...added, original.PATH].join(':') })).toEqual(original);
  });

  test('finds the chosen Zellij, but not the programs beside it', () => {
    createZellijStub('0.45.1');
    const chosen = createZellijStub('0.43.1', sandbox.ensureDirectory('conda'));
    createStub('openssl', '', sandbox.ensureDirectory('conda'));
    const resultEnv = addZellijToPath(env, chosen);
    expect(fs.realpathSync(findProgram('zellij', resultEnv))).toBe(chosen);
    expect(findProgram('openssl', resultEnv)).toBeUndefined();
    expect(addZellijToPath(env, chosen)).toEqual(resultEnv);
  });

  test("adds our plugin to the user's own inline config", () => {
    const getConfig = (text) =>
      JSON.parse(addPluginToConfig({ OPENCODE_CONFIG_CONTENT: text }).OPENCODE_CONFIG_CONTENT);
    expect(getConfig(undefined)).toEqual({ plugin: [PLUGIN_SPEC] });
    expect(getConfig('{"model": "a/b", "plugin": ["mine"],}')).toEqual({ model: 'a/b', plugin: ['mine', PLUGIN_SPEC] });
    for (const text of ['{', '[]', 'null', '{"plugin": "mine"}'])
      expect(() => getConfig(text)).toThrow('OPENCODE_CONFIG_CONTENT');
  });
});

describe('the bootstrap', () => {
  const INSTALL = 'npm ci --include=dev --include=optional';
  const BUILD = 'npm run build';

  function runBootstrap({ installed, nodeArgs = [], flags = [] }) {
    const writeLockFile = (file, packages) =>
      fs.writeFileSync(path.join(sandbox.project, file), JSON.stringify({ packages }));
    writeLockFile('package-lock.json', {
      '': {},
      'node_modules/a': { version: '2.0.0' },
      'node_modules/b': { version: '1.0.0', optional: true },
    });
    if (installed) {
      sandbox.ensureDirectory('project/node_modules/a');
      writeLockFile('node_modules/.package-lock.json', { 'node_modules/a': { version: installed } });
    }
    const args = [...nodeArgs, path.join(CHECKOUT, 'scripts/bootstrap.mjs'), ...flags];
    return spawnSync(process.execPath, args, { cwd: sandbox.project, env, encoding: 'utf8' });
  }

  test.each([
    ['installs in a fresh clone', undefined, [INSTALL, BUILD]],
    ['installs when the lock file has changed', '1.0.0', [INSTALL, BUILD]],
    ['only builds when the packages match', '2.0.0', [BUILD]],
  ])('%s', (_, installed, expected) => {
    createRecordingStub('npm');
    expect(runBootstrap({ installed }).status).toBe(0);
    expect(readCalls()).toEqual(expected);
  });

  test('only installs with --no-build', () => {
    createRecordingStub('npm');
    expect(runBootstrap({ flags: ['--no-build'] }).status).toBe(0);
    expect(readCalls()).toEqual([INSTALL]);
  });

  test('does not build again after an install that has built', () => {
    sandbox.ensureDirectory('project/dist');
    createRecordingStub('npm', ': >dist/plugin.js');
    expect(runBootstrap({}).status).toBe(0);
    expect(readCalls()).toEqual([INSTALL]);
  });

  test('stops when the install fails', () => {
    createRecordingStub('npm', 'exit 1');
    expect(runBootstrap({})).toMatchObject({ status: 1, stderr: expect.stringContaining(INSTALL) });
    expect(readCalls()).toEqual([INSTALL]);
  });

  test('reports a Node that is too old, with an installation hint', () => {
    const oldNodeImport = 'data:text/javascript,Object.defineProperty(process.versions, "node", { value: "18.19.0" })';
    const { status, stderr } = runBootstrap({ nodeArgs: ['--import', oldNodeImport] });
    expect(status).toBe(1);
    expect(stderr).toContain('Node 18.19.0 is too old. Install Node 26 or newer');
  });
});
