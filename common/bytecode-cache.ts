// Runs a CommonJS bundle with the bytecode of an earlier run.
// Node's own compile cache is created before a module runs, so it lacks every function that is compiled on demand.
import type { Script } from 'node:vm';

// An import statement would evaluate every lazy export of these modules.
const fs = process.getBuiltinModule('node:fs');
const vm = process.getBuiltinModule('node:vm');

/** By then the first call has usually run, and V8 has not yet discarded the bytecode of the initialization. */
const SERVER_CACHE_DELAY_MS = 1000;

/**
 * The bundle can require only built-in modules. If `cacheFile` is missing or stale, returns a function that writes it,
 * with all the code that has run by then.
 */
export function runWithCache(bundleFile: string, cacheFile: string): (() => void) | undefined {
  const descriptor = fs.openSync(bundleFile, 'r');
  const { ino, size, ctimeMs } = fs.fstatSync(descriptor);
  const source = `(function (require, __filename) {${fs.readFileSync(descriptor, 'utf8')}\n})`;
  fs.closeSync(descriptor);
  // V8 checks its flags and its version, which Node's patches do not change, and of the source only the length.
  const header = Buffer.from(`${process.version} ${process.arch} ${ino} ${size} ${ctimeMs}\n`);
  const cachedData = readCache(cacheFile, header);
  const script = new vm.Script(source, { filename: bundleFile, cachedData });
  (script.runInThisContext() as (...args: unknown[]) => void)(process.getBuiltinModule.bind(process), bundleFile);
  return cachedData && !script.cachedDataRejected ? undefined : () => writeCache(cacheFile, header, script);
}

/** For a bundle that keeps running. */
export function startServerWithCache(bundleFile: string, cacheFile: string): void {
  const write = runWithCache(bundleFile, cacheFile);
  if (write) setTimeout(write, SERVER_CACHE_DELAY_MS).unref();
}

function readCache(file: string, header: Buffer): Buffer | undefined {
  try {
    // With `sudo`, HOME can be another user's.
    if (fs.statSync(file).uid !== process.geteuid?.()) return undefined;
    const content = fs.readFileSync(file);
    return content.subarray(0, header.length).equals(header) ? content.subarray(header.length) : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(file: string, header: Buffer, script: Script): void {
  const temporaryFile = `${file}.${process.pid}`;
  try {
    fs.mkdirSync(file.slice(0, file.lastIndexOf('/')), { recursive: true, mode: 0o700 });
    // V8 has no checksum, so the file must be complete even after a power failure.
    fs.writeFileSync(temporaryFile, Buffer.concat([header, script.createCachedData()]), { mode: 0o600, flush: true });
    fs.renameSync(temporaryFile, file);
  } catch {
    // In a read-only home, each run compiles its code.
  }
}
