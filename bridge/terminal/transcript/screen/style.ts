// The colours and attributes that SGR sequences select. A cell stores them in two words, each of which has a colour
// below ATTRIBUTE_SHIFT and half of the attributes above it.

import type { ControlSequence } from '../control-sequence.ts';

const ATTRIBUTE_SHIFT = 26;
const ATTRIBUTES_PER_WORD = 5;
export const COLOUR_MASK = (1 << ATTRIBUTE_SHIFT) - 1;
/** A colour is 0 for the default, or one of these kinds with a value below it. */
const NAMED = 1 << 24;
const PALETTE = 2 << 24;
const RGB = 3 << 24;
const KIND_MASK = RGB;

/** Bit n of the attributes is set by the nth of these SGR codes. */
const ATTRIBUTE_CODES = [1, 2, 3, 4, 5, 6, 7, 8, 9, 53];
const getAttributeBits = (...codes: number[]): number =>
  codes.reduce((bits, code) => bits | (1 << ATTRIBUTE_CODES.indexOf(code)), 0);
const UNDERLINE = getAttributeBits(4);
const OVERLINE = getAttributeBits(53);
const INVERSE = getAttributeBits(7);
/** The attributes that the codes 22 to 29 reset. */
const RESET_BITS = [[1, 2], [3], [4], [5, 6], [], [7], [8], [9]].map((codes) => getAttributeBits(...codes));

export class Style {
  private foreground = 0;
  /** Also the background word of an erased cell. */
  background = 0;
  private attributes = 0;

  get foregroundWord(): number {
    return this.foreground | ((this.attributes % (1 << ATTRIBUTES_PER_WORD)) << ATTRIBUTE_SHIFT);
  }

  get backgroundWord(): number {
    return this.background | ((this.attributes >> ATTRIBUTES_PER_WORD) << ATTRIBUTE_SHIFT);
  }

  reset(): void {
    this.foreground = this.background = this.attributes = 0;
  }

  copyFrom(source: Style): void {
    this.foreground = source.foreground;
    this.background = source.background;
    this.attributes = source.attributes;
  }

  apply(sequence: ControlSequence): void {
    for (let index = 0; index < sequence.parameterCount; index++) {
      const code = sequence.getParameter(index);
      if (code === 0) this.reset();
      else if (code >= 30 && code <= 37) this.foreground = NAMED | (code - 30);
      else if (code === 39) this.foreground = 0;
      else if (code === 4 && sequence.isSubparameter(index + 1) && sequence.getParameter(index + 1) === 0)
        this.attributes &= ~UNDERLINE;
      else if (code <= 9) this.attributes |= 1 << (code - 1);
      else if (code >= 22 && code <= 29) this.attributes &= ~RESET_BITS[code - 22]!;
      else if (code >= 40 && code <= 47) this.background = NAMED | (code - 40);
      else if (code === 49) this.background = 0;
      else if (code >= 90 && code <= 97) this.foreground = NAMED | (code - 82);
      else if (code >= 100 && code <= 107) this.background = NAMED | (code - 92);
      else if (code === 38 || code === 48 || code === 58) index = this.applyExtendedColour(sequence, index);
      else if (code === 21) this.attributes |= UNDERLINE;
      else if (code === 53) this.attributes |= OVERLINE;
      else if (code === 55) this.attributes &= ~OVERLINE;
      while (sequence.isSubparameter(index + 1)) index++;
    }
  }

  /** Returns the index of the colour's last parameter. The underline's colour, code 58, is not kept. */
  private applyExtendedColour(sequence: ControlSequence, start: number): number {
    const kind = sequence.getParameter(start + 1);
    let last = start + 2;
    let colour: number;
    if (kind === 5) {
      colour = PALETTE | (sequence.getParameter(last) & 0xff);
    } else if (kind === 2) {
      // With colons, a colour space may precede the channels.
      last = sequence.isSubparameter(start + 5) ? start + 5 : start + 4;
      colour = RGB;
      for (let index = 0; index < 3; index++) colour |= (sequence.getParameter(last - index) & 0xff) << (8 * index);
    } else {
      return start + 1;
    }
    const code = sequence.getParameter(start);
    if (code === 38) this.foreground = colour;
    else if (code === 48) this.background = colour;
    return last;
  }
}

export function isInverse(backgroundWord: number): boolean {
  return (getAttributes(0, backgroundWord) & INVERSE) !== 0;
}

/** The SGR sequence that selects a cell's style, whatever the current one is. */
export function formatStyle(foregroundWord: number, backgroundWord: number): string {
  const attributes = getAttributes(foregroundWord, backgroundWord);
  const codes = [
    0,
    ...ATTRIBUTE_CODES.filter((_, bit) => attributes & (1 << bit)),
    ...getColourCodes(foregroundWord & COLOUR_MASK, 30),
    ...getColourCodes(backgroundWord & COLOUR_MASK, 40),
  ];
  return `\x1b[${codes.join(';')}m`;
}

function getAttributes(foregroundWord: number, backgroundWord: number): number {
  return (foregroundWord >> ATTRIBUTE_SHIFT) | ((backgroundWord >> ATTRIBUTE_SHIFT) << ATTRIBUTES_PER_WORD);
}

/** `blackCode` is 30 for the foreground, and 40 for the background. */
function getColourCodes(colour: number, blackCode: number): number[] {
  const value = colour & ~KIND_MASK;
  switch (colour & KIND_MASK) {
    case NAMED:
      return [blackCode + (value < 8 ? value : value + 52)];
    case PALETTE:
      return [blackCode + 8, 5, value];
    case RGB:
      return [blackCode + 8, 2, value >> 16, (value >> 8) & 0xff, value & 0xff];
    default:
      return [];
  }
}
