// Derives faster searches from a regex's source. Syntax that is not recognized disables the optimization.

const ESCAPE_OR_CLASS = /\\.|\[(?:\\.|[^\]\\])*\]/gs;
const ASSERTION_OR_ATOM = new RegExp(String.raw`([$^]|\\[bB])|${ESCAPE_OR_CLASS.source}`, 'gs');
/** Back references, and escapes of more than two characters. */
const UNPARSED_ESCAPE = /\\[\dckux]/;
/** Lookaround, the `m` and `s` modifiers, and a raw newline. */
const NEWLINE_SENSITIVE = /\(\?(?:<?[=!]|[i-]*[ms])|\n/;
/** Syntax that can match or count a character outside ASCII. */
const UNICODE_SENSITIVE = /[^ -~]|\[\^|\\[\dsSWDBcux]|(?<!\\)(?:\\\\)*\.|\(\?<?!/;

const ATOM = String.raw`(?:${ESCAPE_OR_CLASS.source}|[^\\[()|?*+{])`;
const NO_QUANTIFIER = '(?![?*+{])';
/** The capture is a fixed part: atoms, or one group of alternatives, without any quantifier. */
const TOKEN = new RegExp(
  String.raw`((?:${ATOM}${NO_QUANTIFIER})+|\((?:\?i?:)?(?:${ATOM}|\|)*\)${NO_QUANTIFIER})` +
    String.raw`|\((?:${ATOM}|[|?*+{])*\)|\{\d+,?\d*\}|${ATOM}|.`,
  'gs',
);

/** The capture is a run of printable ASCII characters that match only themselves. */
const LITERAL_OR_ATOM = new RegExp(
  String.raw`((?:(?![\\[.^$])[ -~]|\\[ -/:-@[-^{-~])+)|${ESCAPE_OR_CLASS.source}`,
  'gs',
);

/** Whether the regex matches the same lines in UTF-8 bytes that are read as Latin-1 as in the decoded text. */
export function isBytewiseSafe(source: string): boolean {
  return !UNICODE_SENSITIVE.test(source);
}

/** A source that, with the `m` flag, matches within every line that `source` matches, and never across lines. */
export function createMultilineSource(source: string): string | undefined {
  if (UNPARSED_ESCAPE.test(source) || NEWLINE_SENSITIVE.test(source)) return undefined;
  return source.replace(ESCAPE_OR_CLASS, excludeNewline);
}

/**
 * A source that, with the `m` flag, matches every text in which `source` matches a line: `(passed|failed)` for
 * `\d+ (passed|failed)`. It has no quantifier and no sequence of groups, so it runs in linear time.
 */
export function createPrefilterSource(source: string): string | undefined {
  if (UNPARSED_ESCAPE.test(source)) return undefined;
  // The longest fixed part of each top-level alternative.
  const parts = [''];
  for (const [token, fixedPart = ''] of source.matchAll(TOKEN)) {
    // A parenthesis is a token by itself only in nested groups.
    if (token === '(') return undefined;
    if (token === '|') parts.push('');
    else if (fixedPart.length > parts.at(-1)!.length) parts[parts.length - 1] = fixedPart;
  }
  return parts.includes('') ? undefined : parts.join('|');
}

/** Removes `^`, `$`, `\b` and `\B` from a source without quantifiers. */
export function stripAssertions(source: string): string {
  return source.replace(ASSERTION_OR_ATOM, (atom, assertion) => (assertion ? '' : atom));
}

/** The longest ASCII text that every match contains, if the regex has no top-level alternatives. */
export function findRequiredLiteral(source: string): string | undefined {
  const prefilter = createPrefilterSource(source) ?? '';
  if (/[(|]/.test(prefilter.replace(ESCAPE_OR_CLASS, ''))) return undefined;
  const literals = Array.from(prefilter.matchAll(LITERAL_OR_ATOM), ([, text = '']) => text.replace(/\\(.)/g, '$1'));
  return literals.sort((a, b) => b.length - a.length)[0] || undefined;
}

/**
 * Returns a function that bounds the steps of a search in a text of `length`. At each offset, backtracking tries each
 * combination of alternatives and repetition counts. A repeated group or a back reference has no useful bound.
 */
export function createStepEstimator(source: string): (length: number) => number {
  const syntax = source.replace(ESCAPE_OR_CLASS, 'a');
  if (UNPARSED_ESCAPE.test(source) || /\)[*+{]/.test(syntax)) return () => Infinity;
  const repetitionCount = syntax.match(/[*+{]/g)?.length ?? 0;
  const optionCount = syntax.match(/(?<![(*+?])\?/g)?.length ?? 0;
  const groupCount = syntax.split('(').length - 1;
  const alternativeCount = syntax.split('|').length - 1;
  const pathCount = 2 ** optionCount * (groupCount > 1 ? 2 ** alternativeCount : groupCount * alternativeCount + 1);
  return (length) => source.length * pathCount * (length + 1) ** (repetitionCount + 1);
}

/** Counts groups, quantifiers and alternatives, but not the words of a list such as `a|b|c` or `x(a|b|c)`. */
export function countOperators(source: string): number {
  const hasSeveralGroups = source.indexOf('(') !== source.lastIndexOf('(');
  return source.match(hasSeveralGroups ? /\(\??|[?*+{|]/g : /\(\??|[?*+{]|\|(?![\w ])/g)?.length ?? 0;
}

function excludeNewline(atom: string): string {
  return new RegExp(`^${atom}$`).test('\n') ? `(?:(?!\\n)${atom})` : atom;
}
