// Recognizes error messages by features that programs share: a label, a verdict, an exception's name or a phrase.

/** `explicit` is a line that declares itself an error. `probable` only has the vocabulary of one. */
export type ErrorConfidence = 'explicit' | 'probable';

/** The rest of a longer line is not examined, which also bounds the backtracking of the regexes. */
export const MAX_EXAMINED_LENGTH = 1000;

/** A word that is not part of a path, an option or an identifier, as in `error.c`, `-Werror` or `on_error`. */
const matchWord = (words: string): string => String.raw`(?<![\w/\\.'\x60‘-])(?:${words})(?![\w/\\(=-]|\.\w|::)`;
const createRegex = (sources: string[], flags = ''): RegExp => new RegExp(sources.join('|'), flags);

// Each alternative of these two needs a keyword in keyword-scanner.ts.
const EXPLICIT = createRegex([
  // `error:`, `error[E0308]:`, `error TS2322:`
  String.raw`${matchWord('[Ee]rror|[Ff]atal|[Pp]anic|Exception')}(?:\[\w+\]| [A-Z]+\d+)?:`,
  // A log level: the first word, the word after a tag or a position, or a field.
  String.raw`^\s*(?:[a-z]+ |\S*[\d\]:] +)?error\s|\[(?:error|fatal)\]|(?:level|severity)"?[=:] ?"?(?:error|fatal)`,
  matchWord('ERROR|ERR!|FATAL|CRITICAL|PANIC|FAIL|FAILED|FAILURE'),
  String.raw`\w(?:Error|Exception)(?:: | \[\w+\]:)|^[\w.$]+(?:Error|Exception)$`,
  String.raw`^[ \t]*(?:[✗✘✖×⨯]|not ok) |^E {2,}\S|^Traceback |panicked at|undefined (?:reference|symbol)`,
  'Segmentation fault|core dumped|command not found|No such file or directory|Permission denied',
]);

const PROBABLE = createRegex(
  [
    matchWord('errors?|fail(?:s|ed|ures?)?|exception|aborted|killed|denied|refused|timed out'),
    matchWord("cannot|can't|could not|couldn't|unable to|not found"),
  ],
  'i',
);

/** `0 errors`, `Failures: 0` or `error: null`, but not `worker 0 ERROR` or `error: undefined symbol`. */
const ZERO_COUNT = createRegex(
  [
    String.raw`(?<![\w.:-])(?:0|[Nn]o|zero|without) (?:\w+ )?(?:[Ee]rrors?|[Ff]ail[a-z]*)\b(?!:| [A-Z]+\d)`,
    String.raw`\b(?:[Ee]rrors?|[Ff]ail[a-z]*|ERRORS?|FAIL[A-Z]*)"? ?[:=] ?(?:0|null|nil|[Nn]one|false|undefined)(?=$|[,;)}]| +\w+=|(?<=0) +\w+:)`,
  ],
  'g',
);
/** The name of a test that has started or passed can contain anything. */
const PASSING_TEST =
  /^\s*(?:[✓✔√↓]|ok\s|(?:--- )?(?:PASS|SKIP)|=== [A-Z]+ |# Subtest|\[ +(?:OK|RUN) +\])|\s(?:\.\.\. ok|PASSED|SKIPPED|XFAIL)\b/;
/** A line of source code that a diagnostic quotes, or the annotation below it. */
const SOURCE_QUOTE = /^[\s>]*\d+ ?[|│](?:\s|$)|^\s+\| +[|^~-]/;
const WARNING_LABEL = /\b(?:warning|note|help|hint)(?:\[[\w-]+\]| [A-Z]+\d+)?:|\bWARN(?:ING)?\b|\bwarn\s|Warning:/;
const INFO_LABEL = /\b(?:INFO|DEBUG|TRACE)\b/;

export function classifyError(line: string): ErrorConfidence | undefined {
  const start = line.slice(0, MAX_EXAMINED_LENGTH);
  if (PASSING_TEST.test(start) || SOURCE_QUOTE.test(start)) return undefined;
  const text = start.replace(ZERO_COUNT, '');
  const explicitMatch = EXPLICIT.exec(text);
  const match = explicitMatch ?? PROBABLE.exec(text);
  if (!match) return undefined;
  // The first label on a line determines its severity.
  const prefix = text.slice(0, match.index + 1);
  if (WARNING_LABEL.test(prefix)) return undefined;
  if (explicitMatch) return 'explicit';
  return INFO_LABEL.test(prefix) ? undefined : 'probable';
}

/** Whether `line` is a message of its own, and so no context of an adjacent error. */
export function isUnrelatedMessage(line: string): boolean {
  const start = line.slice(0, MAX_EXAMINED_LENGTH);
  return PASSING_TEST.test(start) || /\bwarning(?:\[[\w-]+\])?:/.test(start);
}

/** Equal for repetitions of one error: numbers are ignored, except in a source position such as `a.c:12`. */
export function getErrorKey(line: string): string {
  return line.slice(0, MAX_EXAMINED_LENGTH).replace(/(\.[a-z]+[:(]\d+)|0x[\da-f]+|\d+/gi, '$1');
}
