// The sequences to which a terminal replies, and the replies that do not depend on the emulator's state.

import type { ControlSequence } from './control-sequence.ts';

const ST = '\x1b\\';

const QUERY_FORMS = [
  /\[[>=]?0?c/, // device attributes
  /Z/, // identify
  /\[\??[\d;]*n/, // status and cursor position
  /\[\??\d*\$p/, // mode
  /\[>0?q/, // name and version
  /\[(?:11|1[3-689]|2[01])(?:;\d*)*t/, // window reports
  /\[\?\d*[um]/, // keyboard protocols
  /\[\?[\d;]*S/, // graphics limits
  /\[[01]?x/, // terminal parameters
  /\[\d*\$w/, // presentation state
  /P[$+]q.*/, // settings and terminfo
  /\](?:4|5|1\d|52);(?:.*;)?\?(?:[;\x07\x1b].*)?/, // colours and clipboard
  /_G(?:[^;]*,)?a=q.*/, // graphics support
];
const QUERY = new RegExp(`^\x1b(?:${QUERY_FORMS.map((form) => form.source).join('|')})$`, 's');

const TERMINAL_NAME = 'opencode-zellij-bridge';
const CELL_PIXELS = { width: 8, height: 16 };

/** Foreground, background and cursor, by OSC number: light on dark. */
const DYNAMIC_COLOURS: Record<number, string> = { 10: 'e5e5e5', 11: '000000', 12: 'e5e5e5' };
// prettier-ignore
const ANSI_COLOURS = [
  '000000', 'cd0000', '00cd00', 'cdcd00', '0000ee', 'cd00cd', '00cdcd', 'e5e5e5',
  '7f7f7f', 'ff0000', '00ff00', 'ffff00', '5c5cff', 'ff00ff', '00ffff', 'ffffff',
];

export interface Size {
  readonly cols: number;
  readonly rows: number;
}

export function isQuery(sequence: string): boolean {
  return QUERY.test(sequence);
}

/** A quick test that excludes the sequences that draw. If it passes, `isQuery` decides. */
export function mayBeQuery({ prefix, finalByte }: ControlSequence): boolean {
  return (
    finalByte.charCodeAt(0) >= 0x53 /* S */ &&
    (prefix === '?' ? finalByte !== 'h' && finalByte !== 'l' : finalByte !== 'm')
  );
}

/** Whether the reply is the cursor position, a mode or a setting, which only the emulator tracks. */
export function isStateQuery(query: string): boolean {
  return /^\x1b(?:\[\??6n|\[.*\$p|P\$q)/.test(query);
}

/** Returns undefined for an unsupported feature. Programs detect that by the missing reply. */
export function getStaticReply(query: string, { cols, rows }: Size): string | undefined {
  if (query[1] === ']') return getColourReply(query);
  if (query.startsWith('\x1bP+q')) return `\x1bP0+r${ST}`;
  switch (query.slice(1).replace(/(?<=[[>])0(?=[cq])/, '')) {
    case 'Z':
    case '[c':
      return '\x1b[?1;2c';
    case '[>c':
      return '\x1b[>0;276;0c';
    case '[=c':
      return `\x1bP!|00000000${ST}`;
    case '[5n':
      return '\x1b[0n';
    case '[?996n':
      return '\x1b[?997;1n';
    case '[>q':
      return `\x1bP>|${TERMINAL_NAME}${ST}`;
    case '[14t':
      return `\x1b[4;${rows * CELL_PIXELS.height};${cols * CELL_PIXELS.width}t`;
    case '[16t':
      return `\x1b[6;${CELL_PIXELS.height};${CELL_PIXELS.width}t`;
    case '[18t':
      return `\x1b[8;${rows};${cols}t`;
    case '[19t':
      return `\x1b[9;${rows};${cols}t`;
    default:
      return undefined;
  }
}

/** `OSC 4;1;?;2;?` queries palette entries, and `OSC 10;?;?` colours 10 and 11. */
function getColourReply(query: string): string | undefined {
  const terminator = query.endsWith('\x07') ? '\x07' : ST;
  const [command, ...fields] = query.slice(2).replace(terminator, '').split(';');
  const replies = fields.map((field, index) => {
    const colourIndex = command === '4' ? Number(fields[index - 1]) : Number(command) + index;
    const colour = command === '4' ? getPaletteColour(colourIndex) : DYNAMIC_COLOURS[colourIndex];
    if (field !== '?' || !colour) return '';
    const channels = colour.replace(/(..)(..)(..)/, '$1$1/$2$2/$3$3');
    return `\x1b]${command === '4' ? '4;' : ''}${colourIndex};rgb:${channels}${terminator}`;
  });
  return replies.join('') || undefined;
}

/** xterm's palette: 16 named colours, a 6x6x6 cube and 24 greys. */
function getPaletteColour(index: number): string | undefined {
  if (!(index >= 16 && index < 256)) return ANSI_COLOURS[index];
  const cubeLevels = [36, 6, 1].map((weight) => Math.floor((index - 16) / weight) % 6);
  const channels = cubeLevels.map((level) => (index >= 232 ? 8 + (index - 232) * 10 : level && 55 + level * 40));
  return Buffer.from(channels).toString('hex');
}
