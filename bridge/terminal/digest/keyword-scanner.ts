// A prefilter for `classifyError` that is fast enough for an output burst. A keyword of four bytes contains a trigram
// at either alignment, so one table lookup for every second byte finds it.

/** Four bytes of each word or mark that can make a line an error. The first may be the preceding line's newline. */
const KEYWORDS = [
  ['erro', 'err!', 'fata', 'pani', 'xcep', 'riti', 'ceba', 't ok', 'gmen', 'umpe', 'ndef', 'fail', 'abor', 'kill'],
  ['deni', 'refu', 'cann', "an't", "dn't", 'd no', 'd ou', 'o su', 'foun', 'unab'],
  ['\nE  ', '\n× ', ' × ', '\t× ', '✗ ', '✘ ', '✖ ', '⨯ '],
].flat();
const STRIDE = 2;
const LOWER_CASE = 0x20202020;

const KEYWORD_TRIGRAMS = createTrigramTable();
const KEYWORD_WORDS = new Set(KEYWORDS.map((keyword) => Buffer.from(keyword).readInt32LE() | LOWER_CASE));

/** The offset of the next keyword, in either case, or `end`. It has false positives, and can miss one in the last four bytes of `view`. */
export function findKeyword(view: DataView, start: number, end: number): number {
  const table = KEYWORD_TRIGRAMS;
  const lastOffset = Math.min(end, view.byteLength - 3) | 0;
  for (let offset = start | 0; offset < lastOffset; offset = (offset + STRIDE) | 0) {
    // Nearly all lookups miss, so four share one branch.
    while (
      offset + 4 * STRIDE < lastOffset &&
      (table[hashTrigram(view.getInt32(offset, true))]! |
        table[hashTrigram(view.getInt32(offset + STRIDE, true))]! |
        table[hashTrigram(view.getInt32(offset + 2 * STRIDE, true))]! |
        table[hashTrigram(view.getInt32(offset + 3 * STRIDE, true))]!) ===
        0
    )
      offset += 4 * STRIDE;
    const positions = table[hashTrigram(view.getInt32(offset, true))]!;
    if (positions === 0) continue;
    for (let position = Math.min(STRIDE - 1, offset - start); position >= 0; position--) {
      if (positions & (1 << position) && isKeyword(view, offset - position)) return offset - position;
    }
  }
  return end;
}

function isKeyword(view: DataView, offset: number): boolean {
  return KEYWORD_WORDS.has(view.getInt32(offset, true) | LOWER_CASE);
}

/** Hashes the first three bytes of a little-endian word. */
function hashTrigram(word: number): number {
  return Math.imul((word | LOWER_CASE) << 8, 0x2545f491) >>> 18;
}

/** For each hash, a bit for every position at which a keyword has such a trigram. */
function createTrigramTable(): Uint8Array {
  const table = new Uint8Array(1 << 14);
  for (const keyword of KEYWORDS) {
    for (let position = 0; position < STRIDE; position++)
      table[hashTrigram(Buffer.from(`${keyword} `).readInt32LE(position))]! |= 1 << position;
  }
  return table;
}
