// Searches text with its JSON escapes decoded, since `\nghp_…` has no word boundary and `\"a b\"` no quotes.
// It does not parse, so it also works on JSON that is truncated or embedded in other text.
import { mergeSpans, type Span } from './spans.ts';

const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/g;
const CONTROL_CHARACTERS: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

/** Decodes one level of escapes, and returns the spans that `search` finds as offsets in `text`. */
export function searchUnescaped(text: string, search: (decoded: string) => Span[]): Span[] {
  const decoded = text.replace(ESCAPE, decodeEscape);
  if (decoded.length === text.length) return [];

  const escapes = text.matchAll(ESCAPE);
  let escape = escapes.next().value;
  let shift = 0;
  /** Must be called with ascending offsets. */
  function getSourceOffset(offset: number): number {
    for (; escape && escape.index < offset + shift; escape = escapes.next().value) shift += escape[0].length - 1;
    return offset + shift;
  }
  return mergeSpans(search(decoded)).map(([from, to]) => [getSourceOffset(from), getSourceOffset(to)]);
}

function decodeEscape(escape: string): string {
  const letter = escape[1]!;
  return letter === 'u' ? String.fromCharCode(parseInt(escape.slice(2), 16)) : (CONTROL_CHARACTERS[letter] ?? letter);
}
