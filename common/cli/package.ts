// Metadata of the package that contains this program. The paths are relative to the bundles in dist/.
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { name, version } from '../../package.json';

const PACKAGE_ROOT = path.resolve(fileURLToPath(import.meta.url), '../..');

export const PACKAGE = {
  name,
  version,
  /** The specifier for OpenCode's `plugin` list. OpenCode would resolve a bare name in the npm registry. */
  spec: pathToFileURL(PACKAGE_ROOT).href,
  cli: path.join(PACKAGE_ROOT, 'dist/ocz.js'),
  mcpServer: path.join(PACKAGE_ROOT, 'dist/mcp.cjs'),
  wasm: path.join(PACKAGE_ROOT, 'dist/zellij-plugin.wasm'),
  layouts: path.join(PACKAGE_ROOT, 'layouts'),
};
