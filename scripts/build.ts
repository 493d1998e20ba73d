// npm run build: writes everything in dist/.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { findPackageJSON } from 'node:module';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { createConfigJsonSchema } from '../agent-tools/config/json-schema.ts';
import { FULL_BUNDLE, PARTIAL_BUNDLES } from '../cli/bundles.ts';
import { CHECKOUT } from './checkout.ts';
import { generateDeclarations, formatPluginDeclaration, compileReExports } from './declarations.ts';
import { formatNotices } from './notices.ts';

/** The packages whose code the AssemblyScript compiler puts into the Zellij plugin. */
const WASM_PACKAGES = ['assemblyscript', '@assemblyscript/wasi-shim', 'json-as'];
/** A dependency of json-as, which may be installed below it. */
const XJB_MANIFEST = findPackageJSON('xjb-as', path.join(CHECKOUT, 'node_modules/json-as/package.json'))!;
/** Every file whose code is in dist/. Each bundle adds its inputs. */
const bundledFiles = new Set([...WASM_PACKAGES.map((name) => `node_modules/${name}/package.json`), XJB_MANIFEST]);

/** Replaces built-in modules that the package `name` loads at once, but that a bundle never makes it use. */
function omitUnusedImports(name: string, filter: RegExp): Plugin {
  return {
    name: `omit-unused-${name}-imports`,
    setup(bundler) {
      bundler.onResolve({ filter }, ({ path: builtin, importer }) =>
        importer.includes(`/node_modules/${name}/`) ? { path: builtin, namespace: 'omitted' } : undefined,
      );
      bundler.onLoad({ filter: /./, namespace: 'omitted' }, () => ({ contents: 'module.exports = {};' }));
    },
  };
}

/** A Unix socket without compression uses none. They take a third of Node's own start. */
const OMIT_UNUSED_WS_IMPORTS = omitUnusedImports('ws', /^(https|tls|zlib)$/);

/** Otherwise esbuild defines a getter for every export of a built-in module, once for each file that imports it. */
const SHARE_BUILTIN_IMPORTS: Plugin = {
  name: 'share-builtin-imports',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path: name, kind }) =>
      kind === 'import-statement' ? { path: name, namespace: 'builtin' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path: name }) => {
      // Tree shaking removes the unused ones, some of which are lazy.
      const namedExports = Object.keys(process.getBuiltinModule(name)!).map(
        (key) => `export const ${key} = /* @__PURE__ */ (() => builtin.${key})();`,
      );
      return {
        contents: `const builtin = /* @__PURE__ */ (() => require("${name}"))(); export default builtin; ${namedExports.join('')}`,
      };
    });
  },
};

/** OpenCode's TUI resolves these to its own instances. */
const TUI_HOST_MODULES = ['solid-js', '@opentui/solid'];

const SPLIT_TUI_MAIN: Plugin = {
  name: 'split-tui-main',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/main\.ts$/ }, () => ({ path: './tui-main.js', external: true }));
  },
};

const WS_DEFINES = { 'process.env.WS_NO_BUFFER_UTIL': 'true' };

/** An ES module's import of a built-in module evaluates all its lazy exports, which doubles the start of `ocz`. */
const COMMONJS_OPTIONS: BuildOptions = {
  format: 'cjs',
  define: { 'import.meta.url': 'moduleUrl', ...WS_DEFINES },
  plugins: [OMIT_UNUSED_WS_IMPORTS, SHARE_BUILTIN_IMPORTS],
  // Each call reads the whole file. Without comments it is ASCII, which needs no decoding.
  minifyWhitespace: true,
  lineLimit: 200,
  banner: { js: '"use strict"; const moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
};

const BRIDGE_OPTIONS: BuildOptions = {
  ...COMMONJS_OPTIONS,
  // A script that runs from cached bytecode cannot call `import()`.
  supported: { 'dynamic-import': false },
  // Inlines constants, which the bundle would otherwise turn into variables that each loop iteration loads.
  minifySyntax: true,
};

const MCP_OPTIONS: BuildOptions = {
  ...BRIDGE_OPTIONS,
  define: { ...COMMONJS_OPTIONS.define, BUNDLE_KIND: '"mcp"' },
  minifyIdentifiers: true,
};

const CLI_OPTIONS = {
  ...COMMONJS_OPTIONS,
  define: { ...COMMONJS_OPTIONS.define, BUNDLE_KIND: '"cli"' },
  plugins: [
    // bridge/client/open-socket.ts makes the handshake and the masks.
    omitUnusedImports('ws', /^(crypto|http)$/),
    // Only a subcommand that is an executable of its own needs it.
    omitUnusedImports('commander', /^node:child_process$/),
    ...COMMONJS_OPTIONS.plugins!,
  ],
  minifyIdentifiers: true,
} satisfies BuildOptions;

const DIST_DIRECTORY = path.join(CHECKOUT, 'dist');
const writtenFiles = new Set<string>();

/** A running OpenCode or Zellij may load a file at any time, so each is replaced atomically. */
function writeDistFile(name: string, content: Uint8Array | string, mode = 0o666): void {
  const file = path.join(DIST_DIRECTORY, name);
  writtenFiles.add(file);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.${process.pid}`, content, { mode });
  fs.renameSync(`${file}.${process.pid}`, file);
}

async function compileWasm(): Promise<Uint8Array> {
  await using directory = await fs.promises.mkdtempDisposable(path.join(tmpdir(), 'ocz-build-'));
  const outputFile = path.join(directory.path, 'out.wasm');
  const shim = './node_modules/@assemblyscript/wasi-shim/asconfig.json';
  const args = [
    'zellij-plugin/src/index.ts',
    '--config',
    shim,
    '--transform',
    'json-as/transform',
    '-O3',
    '-o',
    outputFile,
  ];
  // The optimized parsers of json-as would make the module 70% larger, and Zellij compiles or interprets all of it.
  const env = { ...process.env, JSON_MODE: 'NAIVE', JSON_LAZY: 'false', JSON_USE_FAST_PATH: '0' };
  await promisify(execFile)(process.execPath, ['node_modules/assemblyscript/bin/asc.js', ...args], { env });
  return fs.readFileSync(outputFile);
}

async function buildBundle(entry: string, options: BuildOptions = {}): Promise<Uint8Array> {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node26',
    // The `main` of jsonc-parser is a UMD module whose `require` calls esbuild cannot resolve.
    mainFields: ['module', 'main'],
    // For bundled CommonJS, such as ws.
    banner: {
      js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
    },
    ...options,
    write: false,
    metafile: true,
  });
  for (const { inputs } of Object.values(metafile.outputs))
    for (const file of Object.keys(inputs)) bundledFiles.add(file);
  return outputFiles[0]!.contents;
}

/** The launcher runs it only for one of `commands`, so the modules of the others are omitted. */
function buildPartialCliBundle(commands: string[]): Promise<Uint8Array> {
  const omitOtherCommands: Plugin = {
    name: 'omit-other-commands',
    setup(bundler) {
      bundler.onResolve({ filter: /^\.\/commands\// }, ({ path: file }) =>
        commands.includes(path.basename(file, '.ts')) ? undefined : { external: true },
      );
    },
  };
  return buildBundle('cli/main.ts', { ...CLI_OPTIONS, plugins: [omitOtherCommands, ...CLI_OPTIONS.plugins] });
}

process.chdir(CHECKOUT);
const [wasm, bridge] = await Promise.all([compileWasm(), buildBundle('bridge/server/main.ts', BRIDGE_OPTIONS)]);
const [plugin, cli, library, libraryWorker, inspector, inspectorCli, tui, inspectorTui] = await Promise.all([
  buildBundle('opencode-plugin/index.ts'),
  buildBundle('cli/main.ts', CLI_OPTIONS),
  buildBundle('surface/mux.ts', { banner: {} }),
  buildBundle('surface/worker.ts', { define: WS_DEFINES, plugins: COMMONJS_OPTIONS.plugins }),
  buildBundle('inspector/plugin/index.ts'),
  buildBundle('inspector/cli/main.ts'),
  buildBundle('opencode-plugin/tui/index.ts', { external: TUI_HOST_MODULES, plugins: [SPLIT_TUI_MAIN], banner: {} }),
  buildBundle('inspector/plugin/tui.ts'),
]);

writeDistFile('zellij-plugin.wasm', wasm);
writeDistFile('bridge-main.cjs', bridge);
writeDistFile('bridge.js', await buildBundle('bridge/server/launcher.ts', { banner: {} }));
writeDistFile('mcp.cjs', await buildBundle('mcp-server/main.ts', MCP_OPTIONS));
writeDistFile('opencode-zellij.schema.json', `${JSON.stringify(createConfigJsonSchema(), null, 2)}\n`);
writeDistFile('surface-worker.js', libraryWorker);
writeDistFile('mux.js', library);
// orca.js re-exports from mux.js, so that both share one module instance.
writeDistFile('orca.js', compileReExports('surface/orca.ts', './mux.js'));
for (const [name, text] of generateDeclarations(['surface/mux.ts', 'surface/orca.ts'])) {
  writeDistFile(`types/${name}`, text);
}
writeDistFile('THIRD-PARTY-NOTICES.txt', formatNotices(bundledFiles));
writeDistFile('inspector.d.ts', formatPluginDeclaration(['server', 'setup']));
writeDistFile('plugin.d.ts', formatPluginDeclaration(['server', 'setup']));
writeDistFile('tui.d.ts', formatPluginDeclaration(['setup']));
writeDistFile(FULL_BUNDLE, cli);
for (const [name, commands] of Object.entries(PARTIAL_BUNDLES)) {
  writeDistFile(name, await buildPartialCliBundle(commands));
}
writeDistFile('ocz.js', await buildBundle('cli/launcher.ts', { banner: {} }), 0o777);
writeDistFile('ohi.js', inspectorCli, 0o777);
writeDistFile('inspector.js', inspector);
writeDistFile('inspector-tui.js', inspectorTui);
writeDistFile('tui-main.js', await buildBundle('opencode-plugin/tui/main.ts', { external: TUI_HOST_MODULES }));
writeDistFile('tui.js', tui);
// Written last, because `prepare` skips the build if this file exists.
writeDistFile('plugin.js', plugin);

// `npm pack` would include the files of an earlier build.
for (const entry of fs.readdirSync(DIST_DIRECTORY, { recursive: true, withFileTypes: true })) {
  const file = path.join(entry.parentPath, entry.name);
  if (entry.isFile() && !writtenFiles.has(file)) fs.rmSync(file);
}
