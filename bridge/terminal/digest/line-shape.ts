const MAX_HASHED_BYTES = 200;
const FNV_PRIME = 0x01000193;
/** A word with one of these is a value: a number, a path, an identifier or a quotation. */
const VALUE_CHARACTERS = '0123456789/\\_\'"`';
const IS_VALUE_BYTE = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(VALUE_CHARACTERS.includes(String.fromCharCode(byte))),
);

/**
 * A hash of the words that are not values, for the line whose newline precedes `end`. Lines are similar if it is
 * equal. A blank line has 0.
 */
export function getLineShape(view: DataView, start: number, end: number): number {
  const isValueByte = IS_VALUE_BYTE;
  const hashedEnd = Math.min(end - 1, start + MAX_HASHED_BYTES) | 0;
  let shape = 0;
  let wasValue = false;
  for (let offset = start | 0; offset < hashedEnd; offset++) {
    if (view.getUint8(offset) <= 0x20) continue;
    let wordHash = 0;
    let isValue = false;
    for (let bytes; offset + 4 <= hashedEnd && isPlainText((bytes = view.getInt32(offset, true))); offset += 4)
      wordHash = Math.imul(wordHash ^ (wordHash >>> 16) ^ bytes, FNV_PRIME);
    for (let previous = 0, byte; offset < hashedEnd && (byte = view.getUint8(offset)) > 0x20; offset++) {
      // So is a word that continues after a dot, or that has a left single quotation mark.
      isValue = isValueByte[byte] === 1 || previous === 0x2e || (byte === 0x98 && view.getUint8(offset - 1) === 0x80);
      if (isValue) break;
      wordHash = Math.imul(wordHash ^ byte, FNV_PRIME);
      previous = byte;
    }
    while (offset < hashedEnd && view.getUint8(offset) > 0x20) offset++;
    // Consecutive values count as one.
    if (!isValue || !wasValue) shape = Math.imul(shape ^ (isValue ? 1 : wordHash), FNV_PRIME);
    wasValue = isValue;
  }
  return shape;
}

/** Whether four bytes are all from `a` upwards, and none is 0x98, so that they neither end a word nor make it a value. */
function isPlainText(bytes: number): boolean {
  const quoteBytes = bytes ^ 0x98989898;
  return ((((bytes - 0x61616161) & ~bytes) | ((quoteBytes - 0x01010101) & ~quoteBytes)) & 0x80808080) === 0;
}
