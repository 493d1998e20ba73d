// UTF-8 for single characters. A library would need a native call and a string for each run of text, which costs more
// than all other work on a short one.

/** It starts the C1 controls, and the characters from U+00A0 to U+00BF. */
export const C1_LEAD_BYTE = 0xc2;

/** The length of the well-formed, printable, non-ASCII character that starts a little-endian word, or else 0. */
export function getCharacterLength(word: number): number {
  if ((word & 0xc0c0f0) === 0x8080e0) {
    // These bits identify overlong forms and surrogates.
    const topBits = word & 0x200f;
    return topBits !== 0 && topBits !== 0x200d ? 3 : 0;
  }
  if ((word & 0xc0e0) === 0x80c0) return decodeCharacter(word, 2) >= 0xa0 ? 2 : 0;
  if (((word ^ 0x808080f0) & 0xc0c0c0f8) !== 0) return 0;
  const codePoint = decodeCharacter(word, 4);
  return codePoint >= 0x10000 && codePoint <= 0x10ffff ? 4 : 0;
}

export function decodeCharacter(word: number, length: number): number {
  const second = (word >> 8) & 0x3f;
  if (length === 2) return ((word & 0x1f) << 6) | second;
  const third = (word >> 16) & 0x3f;
  if (length === 3) return ((word & 0xf) << 12) | (second << 6) | third;
  return ((word & 0x7) << 18) | (second << 12) | (third << 6) | ((word >> 24) & 0x3f);
}

export function isContinuationByte(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}

/** Whether all four bytes are printable ASCII. */
export function isPrintableAscii(word: number): boolean {
  return (((word - 0x20202020) | (word + 0x01010101) | word) & 0x80808080) === 0;
}

/** Whether none of four bytes of well-formed UTF-8 can belong to a control character. */
export function isPrintableUtf8(word: number): boolean {
  const deleteBytes = word ^ 0x7f7f7f7f;
  const leadBytes = word ^ 0xc2c2c2c2;
  // Subtracting sets the top bit of a byte that was below 0x20, or of one that was zero.
  const asciiControls = ((word - 0x20202020) | (deleteBytes - 0x01010101)) & ~word;
  return ((asciiControls | ((leadBytes - 0x01010101) & ~leadBytes)) & 0x80808080) === 0;
}

/** Writes a code point as UTF-8, and returns the offset after it. */
export function encodeCodePoint(codePoint: number, target: DataView, offset: number): number {
  if (codePoint < 0x80) {
    target.setUint8(offset, codePoint);
    return offset + 1;
  }
  const lastBytes = ((codePoint << 2) & 0x3f00) | (codePoint & 0x3f);
  if (codePoint < 0x800) {
    target.setUint16(offset, 0xc080 | lastBytes);
    return offset + 2;
  }
  if (codePoint < 0x10000) {
    target.setUint8(offset, 0xe0 | (codePoint >> 12));
    target.setUint16(offset + 1, 0x8080 | lastBytes);
    return offset + 3;
  }
  target.setUint16(offset, 0xf080 | ((codePoint >> 10) & 0x700) | ((codePoint >> 12) & 0x3f));
  target.setUint16(offset + 2, 0x8080 | lastBytes);
  return offset + 4;
}

export function createDataView({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}
