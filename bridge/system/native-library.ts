// Loads functions of the C library through the runtime's FFI.
import type { DynamicLibraryResult, FunctionSignature } from 'node:ffi';

type Signatures = Record<string, FunctionSignature>;
export type NativeFunctions<S extends Signatures> = DynamicLibraryResult<S>['functions'];

const ARCHITECTURES = ['x64', 'arm64'];

interface BunFfi {
  dlopen<S extends Signatures>(path: string, signatures: object): { symbols: NativeFunctions<S> };
}

/** Returns undefined in a Node without `node:ffi`, and in Bun on Linux, where the library's name varies. */
export function loadNativeFunctions<S extends Signatures>(signatures: S): NativeFunctions<S> | undefined {
  if (!process.versions.bun) return loadInNode(signatures);
  return process.platform === 'darwin' ? loadInBun(signatures) : undefined;
}

/** Like `loadNativeFunctions`, for a caller that can do without them. Their structs must be those of `ARCHITECTURES`. */
export function loadOptionalFunctions<S extends Signatures>(signatures: S): NativeFunctions<S> | undefined {
  try {
    return ARCHITECTURES.includes(process.arch) ? loadNativeFunctions(signatures) : undefined;
  } catch {
    // A statically linked Node has no dlopen, and Node's permission model can deny it.
    return undefined;
  }
}

function loadInNode<S extends Signatures>(signatures: S): NativeFunctions<S> | undefined {
  // Loading the module emits an ExperimentalWarning, which would appear in the output of a library user's program.
  const emitWarning = Reflect.get(process, 'emitWarning');
  process.emitWarning = () => {};
  try {
    const ffi = process.getBuiltinModule('node:ffi') as typeof import('node:ffi') | undefined;
    return ffi?.dlopen(null, signatures).functions;
  } finally {
    process.emitWarning = emitWarning;
  }
}

function loadInBun<S extends Signatures>(signatures: S): NativeFunctions<S> {
  const entries = Object.entries(signatures).map(([name, signature]) => [
    name,
    { args: signature.arguments, returns: signature.return },
  ]);
  const ffi = process.getBuiltinModule('bun:ffi') as BunFfi;
  return ffi.dlopen<S>('/usr/lib/libSystem.B.dylib', Object.fromEntries(entries)).symbols;
}
