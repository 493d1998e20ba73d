// The replies to the queries that `isStateQuery` accepts.

import { ALTERNATE_MODES } from './modes.ts';
import type { Screen } from './screen.ts';

const MODE_QUERY = /^\x1b\[(\??)(\d*)\$p$/;
const SETTING_QUERY = /^\x1bP\$q([ -~]*)/;

/** `query` is Latin-1. */
export function getStateReply(query: string, screen: Screen): string {
  const [, prefix, mode] = MODE_QUERY.exec(query) ?? [];
  if (mode !== undefined) {
    const isEnabled = getMode(screen, prefix === '?', Number(mode));
    return `\x1b[${prefix}${Number(mode)};${isEnabled === undefined ? 0 : isEnabled ? 1 : 2}$y`;
  }
  const name = SETTING_QUERY.exec(query)?.[1];
  if (name !== undefined) {
    const value = getSetting(screen, name);
    return value === undefined ? '\x1bP0$r\x1b\\' : `\x1bP1$r${value}${name}\x1b\\`;
  }
  const { x, y, cols } = screen.grid;
  return `\x1b[${query[2] === '?' ? '?' : ''}${y - screen.originRow + 1};${Math.min(x + 1, cols)}R`;
}

function getMode({ modes }: Screen, isPrivate: boolean, mode: number): boolean | undefined {
  if (isPrivate) return ALTERNATE_MODES.includes(mode) ? modes.isAlternateScreen : modes.getPrivateMode(mode);
  return mode === 4 ? modes.isInserting : mode === 20 ? modes.isNewLineMode : undefined;
}

/** The style is always reported as the default, since programs read it back to detect what the real terminal draws. */
function getSetting({ grid }: Screen, name: string): string | undefined {
  switch (name) {
    case 'r':
      return `${grid.scrollTop + 1};${grid.scrollBottom + 1}`;
    case 'm':
    case '"q':
      return '0';
    case '"p':
      return '61;1';
    case ' q':
      return '2';
    default:
      return undefined;
  }
}
