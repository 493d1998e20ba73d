// A frame in Zellij's theme, cached as bytes for each line. Zellij needs the whole frame at each
// render, and from 0.44 on it interprets this module, so only the lines that have changed are encoded again.
//
// Zellij formats and parses three styles for each character of a component that has a background. So each line starts
// with a blank component, and text without emphasis is printed over it, in the style that the component leaves active.
import { COMPONENT_END, Emphasis, formatEmphasis, formatTextComponentStart } from '../ui/components';
import { findFittingEnd, getCellWidth } from '../ui/width';

const SPACE: u32 = 0x20;
const SELECTED = 'x';
/** Draws the theme's background. On the terminal's own background, the theme's text color can be unreadable. */
const OPAQUE = 'z';
/** When a pane shrinks, Zellij counts the removed lines as scrollback, and displays that count in the pane's frame. */
const CLEAR_SCROLLBACK = '\x1b[3J';
const DISABLE_AUTOWRAP = '\x1b[?7l';
const FRAME_START = String.UTF8.encode(CLEAR_SCROLLBACK + DISABLE_AUTOWRAP);

class Line {
  cacheKey: string = '';
  parts: ArrayBuffer[] = [];
  bytes: Uint8Array = new Uint8Array(0);
}

export class Canvas {
  private lines: Line[] = [];
  private currentY: i32 = 0;

  constructor(
    public height: i32,
    public width: i32,
  ) {
    for (let y = 0; y < height; y++) this.lines.push(new Line());
  }

  /** Fills line `y` with the background, for `drawText`. Returns false, and does nothing, if `y` is out of range or has this `cacheKey`. */
  beginLine(y: i32, cacheKey: string, isSelected: bool = false): bool {
    if (y < 0 || y >= this.height || this.lines[y].cacheKey === cacheKey) return false;
    const line = new Line();
    line.cacheKey = cacheKey;
    this.lines[(this.currentY = y)] = line;
    this.drawComponent(0, this.width, isSelected ? SELECTED : OPAQUE, ' ');
    return true;
  }

  /** `text` must fit in `width` cells, unless these end with the line. A selected line must have no `emphasis`. */
  drawText(x: i32, width: i32, text: string, emphasis: Emphasis = Emphasis.None): void {
    width = min(width, this.width - x);
    if (width <= 0 || text === '') return;
    if (emphasis !== Emphasis.None)
      return this.drawComponent(x, width, OPAQUE + formatEmphasis(emphasis, 0, text.length), text);
    const parts = this.lines[this.currentY].parts;
    parts.push(String.UTF8.encode(`\x1b[${this.currentY + 1};${x + 1}H`));
    parts.push(encodePrintable(text));
  }

  /** Draws a line that consists of one text. */
  drawLine(y: i32, text: string, emphasis: Emphasis = Emphasis.None): void {
    if (this.beginLine(y, `${emphasis} ${text}`)) this.drawText(0, this.width, text, emphasis);
  }

  encodeFrame(): Uint8Array {
    const buffers: ArrayBuffer[] = [FRAME_START];
    for (let y = 0; y < this.height; y++) {
      const line = this.lines[y];
      if (line.parts.length > 0) line.bytes = concatBuffers(line.parts);
      line.parts.length = 0;
      buffers.push(line.bytes.buffer);
    }
    return concatBuffers(buffers);
  }

  private drawComponent(x: i32, width: i32, style: string, text: string): void {
    const parts = this.lines[this.currentY].parts;
    const content = style + Uint8Array.wrap(encodePrintable(text)).join(',');
    parts.push(
      String.UTF8.encode(formatTextComponentStart(x, this.currentY, width.toString()) + content + COMPONENT_END),
    );
  }
}

function concatBuffers(parts: ArrayBuffer[]): Uint8Array {
  let length = 0;
  for (let i = 0; i < parts.length; i++) length += parts[i].byteLength;
  const result = new Uint8Array(length);
  for (let i = 0, address = result.dataStart; i < parts.length; address += parts[i++].byteLength)
    memory.copy(address, changetype<usize>(parts[i]), parts[i].byteLength);
  return result;
}

/** Returns UTF-8. Control characters become spaces, or Zellij would interpret them. */
function encodePrintable(text: string): ArrayBuffer {
  const utf8 = String.UTF8.encode(text);
  const start = changetype<usize>(utf8);
  let output = start;
  for (let input = start; input < start + utf8.byteLength; input++) {
    const byte = u32(load<u8>(input));
    const isC1 = byte === 0xc2 && load<u8>(input + 1) < 0xa0;
    if (isC1) input++;
    store<u8>(output++, isC1 || byte < SPACE || byte === 0x7f ? SPACE : byte);
  }
  return utf8.slice(0, i32(output - start));
}

export function truncateEnd(text: string, columns: i32): string {
  return findFittingEnd(text, 0, columns) >= text.length
    ? text
    : `${text.slice(0, findFittingEnd(text, 0, columns - 1))}…`;
}

/** For a path, whose end is the most informative part. */
export function truncateStart(text: string, columns: i32): string {
  if (findFittingEnd(text, 0, columns) >= text.length) return text;
  let start = text.length;
  for (let usedColumns = 1; start > 0;) {
    const previous = start > 1 && text.codePointAt(start - 2) > 0xffff ? start - 2 : start - 1;
    if ((usedColumns += getCellWidth(text.codePointAt(previous))) > columns) break;
    start = previous;
  }
  return `…${text.slice(start)}`;
}
