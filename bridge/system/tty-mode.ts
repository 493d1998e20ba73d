// Reads a tty's termios settings: with tcgetattr(3), or by running `stty` where the runtime has no FFI.
import fs from 'node:fs';
import { runHelper } from './helper-process.ts';
import { loadOptionalFunctions, type NativeFunctions } from './native-library.ts';

export interface TtyMode {
  /** ICANON: the kernel buffers and edits a line before the program reads it. */
  isCanonical: boolean;
  hasEcho: boolean;
  /** The kernel processes neither input nor output. A relay, such as ssh, sets this mode. */
  isTransparent: boolean;
  /** The mode is readline's: non-canonical, but with signal keys and extended input processing enabled. */
  isReadline: boolean;
}

/** The settings under their names in `stty`. `lnext` is whether that key is defined. */
type Settings = Record<'icrnl' | 'opost' | 'isig' | 'icanon' | 'echo' | 'iexten' | 'lnext', boolean>;

export const DEVICE_FLAG = process.platform === 'linux' ? '-F' : '-f';

/**
 * The byte offsets in `struct termios` and the constants that differ between systems, from <termios.h>. The input
 * flags are at offset 0.
 */
const TERMIOS =
  process.platform === 'darwin'
    ? { outputFlags: 8, localFlags: 24, lnext: 46, disabledKey: 0xff, isig: 0x80, icanon: 0x100, iexten: 0x400 }
    : { outputFlags: 4, localFlags: 12, lnext: 32, disabledKey: 0, isig: 0x1, icanon: 0x2, iexten: 0x8000 };
const TERMIOS_MAX_BYTES = 128;
const ICRNL = 0x100;
const OPOST = 0x1;
const ECHO = 0x8;
const OPEN_FLAGS = fs.constants.O_RDONLY | fs.constants.O_NOCTTY | fs.constants.O_NONBLOCK;
const SIGNATURES = { tcgetattr: { arguments: ['i32', 'pointer'], return: 'i32' } } as const;

type Library = NativeFunctions<typeof SIGNATURES>;

/** Loaded on first use. Null if it is unavailable. */
let library: Library | null | undefined;

/** Returns undefined if the tty no longer exists. `fd`, an open descriptor of `device`, saves opening it. */
export async function readTtyMode(device: string, fd?: number): Promise<TtyMode | undefined> {
  if (library === undefined) library = loadOptionalFunctions(SIGNATURES) ?? null;
  const settings = library
    ? ((fd === undefined ? undefined : readDescriptorSettings(library, fd)) ?? readDeviceSettings(library, device))
    : await runStty(device);
  if (!settings) return undefined;
  const { icrnl, opost, isig, icanon, echo, iexten, lnext } = settings;
  return {
    isCanonical: icanon,
    hasEcho: echo,
    isTransparent: !icanon && !isig && !opost,
    isReadline: !icanon && !icrnl && isig && iexten && !lnext,
  };
}

function readDescriptorSettings({ tcgetattr }: Library, fd: number): Settings | undefined {
  const termios = Buffer.allocUnsafe(TERMIOS_MAX_BYTES);
  if (tcgetattr(fd, termios) !== 0) return undefined;
  const localFlags = termios.readUInt32LE(TERMIOS.localFlags);
  return {
    icrnl: !!(termios.readUInt32LE(0) & ICRNL),
    opost: !!(termios.readUInt32LE(TERMIOS.outputFlags) & OPOST),
    isig: !!(localFlags & TERMIOS.isig),
    icanon: !!(localFlags & TERMIOS.icanon),
    echo: !!(localFlags & ECHO),
    iexten: !!(localFlags & TERMIOS.iexten),
    lnext: termios[TERMIOS.lnext] !== TERMIOS.disabledKey,
  };
}

function readDeviceSettings(functions: Library, device: string): Settings | undefined {
  let fd: number | undefined;
  try {
    fd = fs.openSync(device, OPEN_FLAGS);
    return readDescriptorSettings(functions, fd);
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

async function runStty(device: string): Promise<Settings | undefined> {
  const output = await runHelper('stty', [DEVICE_FLAG, device, '-a']).catch(() => undefined);
  if (output === undefined) return undefined;
  const words = new Set(output.split(/\s+/));
  const flags = ['icrnl', 'opost', 'isig', 'icanon', 'echo', 'iexten'].map((name) => [name, words.has(name)]);
  return { ...Object.fromEntries(flags), lnext: !output.includes('lnext = <undef>') } as Settings;
}
