// Compares lines by their letters alone, so that counters, clocks, bars and spinners make no difference.

/** The signature of a line without letters. */
const NO_LETTERS = 0;

/** A pseudo-random weight for each byte of a letter. ASCII bytes other than letters weigh nothing. */
const WEIGHTS = Int32Array.from({ length: 256 }, (_, byte) =>
  byte >= 0x80 || /[a-z]/i.test(String.fromCharCode(byte)) ? Math.imul(byte ** 3, 0x9e3779b1) >>> 12 : 0,
);

/**
 * For each line, the sum of its letters' weights, which needs no branch for an ASCII byte. Each line ends with a
 * newline. Other letters are those from U+00C0 to U+1FFF, and from U+3040 to U+D7FF.
 */
export function getLineSignatures(bytes: Uint8Array, start: number, end: number): number[] {
  const weights = WEIGHTS;
  const signatures: number[] = [];
  let sum = 0;
  let isInLetter = false;
  for (let offset = start; offset < end; offset++) {
    const byte = bytes[offset]!;
    if (byte === 0x0a /* LF */) {
      signatures.push(sum);
      sum = 0;
      continue;
    }
    if (byte >= 0x80) {
      if (byte >= 0xc0)
        isInLetter = byte >= 0xc3 && byte < 0xee && byte !== 0xe2 && (byte !== 0xe3 || bytes[offset + 1] !== 0x80);
      if (!isInLetter) continue;
    }
    sum = (sum + weights[byte]!) | 0;
  }
  return signatures;
}

/** The fraction of `previous` that `next` repeats. Lines without letters count only if there are no others. */
export function getOverlap(previous: readonly number[], next: readonly number[]): number {
  let nextSignatures: Set<number> | undefined;
  let comparedCount = 0;
  let repeatedCount = 0;
  for (let index = 0; index < previous.length; index++) {
    const signature = previous[index]!;
    if (signature === NO_LETTERS) continue;
    comparedCount++;
    if (signature === next[index] || (nextSignatures ??= new Set(next)).has(signature)) repeatedCount++;
  }
  return comparedCount > 0 ? repeatedCount / comparedCount : Number(next.includes(NO_LETTERS));
}
