// Character widths, from the tables of xterm.js.

import { Unicode11Addon } from '@xterm/addon-unicode11';
import type { IUnicodeVersionProvider, Terminal } from '@xterm/headless';

/** Immutable once loaded. Building the tables is deferred, since ASCII output does not need them. */
let provider: IUnicodeVersionProvider | undefined;
/** One more than the width of each character so far, up to the emoji. The provider searches for those. */
const cachedWidths = new Uint8Array(0x20000);

/** The number of cells that a character occupies: 0, 1 or 2. */
export function getCellWidth(codePoint: number): number {
  if (codePoint >= 0x20000) return getUnicodeProvider().wcwidth(codePoint);
  return (cachedWidths[codePoint] ||= getUnicodeProvider().wcwidth(codePoint) + 1) - 1;
}

function getUnicodeProvider(): IUnicodeVersionProvider {
  if (!provider) {
    // The addon passes its provider only to a terminal, so a stub receives it.
    const register = (registered: IUnicodeVersionProvider): void => void (provider = registered);
    new Unicode11Addon().activate({ unicode: { register } } as unknown as Terminal);
  }
  return provider!;
}
