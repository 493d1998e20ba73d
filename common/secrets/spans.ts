/** The offsets of a secret in a text. `to` is exclusive. */
export type Span = [from: number, to: number];

/** Returns the spans in order, with those that overlap or touch merged. */
export function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  return merged;
}

/** `spans` must be merged. */
export function replaceSpans(text: string, spans: Span[], getMask: (secret: string) => string): string {
  let result = '';
  let offset = 0;
  for (const [from, to] of spans) {
    result += text.slice(offset, from) + getMask(text.slice(from, to));
    offset = to;
  }
  return result + text.slice(offset);
}
