// The functions of macOS's libSystem that read the process table, through the runtime's FFI.
import { loadNativeFunctions, type NativeFunctions } from './native-library.ts';

const SIGNATURES = {
  sysctl: { arguments: ['pointer', 'u32', 'pointer', 'pointer', 'pointer', 'u64'], return: 'i32' },
  getsid: { arguments: ['i32'], return: 'i32' },
  proc_pidinfo: { arguments: ['i32', 'i32', 'u64', 'pointer', 'i32'], return: 'i32' },
  proc_pidfdinfo: { arguments: ['i32', 'i32', 'i32', 'pointer', 'i32'], return: 'i32' },
  proc_pidpath: { arguments: ['i32', 'pointer', 'u32'], return: 'i32' },
  mach_timebase_info: { arguments: ['pointer'], return: 'i32' },
} as const;

export type DarwinFunctions = NativeFunctions<typeof SIGNATURES>;

let loadedFunctions: DarwinFunctions | undefined;

/** Loaded on first use, because most calls of the surface library read no process. */
export function getDarwinFunctions(): DarwinFunctions {
  loadedFunctions ??= loadNativeFunctions(SIGNATURES);
  if (loadedFunctions) return loadedFunctions;
  throw new Error(
    `On macOS, terminals need the module node:ffi, which Node ${process.version} lacks. Install the latest Node from nodejs.org.`,
  );
}
