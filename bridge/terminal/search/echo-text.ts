// Compares written text with the rows in which a line editor has drawn it.

/** The endings of shell and REPL prompts. Ordinary output rarely ends like this. */
const EDITOR_PROMPT = /(?:[>$#%❯»›〉λ]|\.\.\.:?|\]:|\(\w+\)|^\|) *$/;
/** Also matches a question such as `Name: `. */
const ANY_PROMPT = new RegExp(`${EDITOR_PROMPT.source}|[:?\\]] *$`);
/** A themed prompt can end in any arrow, dingbat or icon. Output does too, so this needs further evidence. */
const SYMBOL_PROMPT = /(?!\p{ASCII})[\p{S}\p{Co}]\ufe0f? +$/u;
/** Only the end of a line is tested, which keeps a long line cheap. */
const PROMPT_END_LENGTH = 40;
/** What editors add or remove: whitespace, `^I` for a tab, wrap markers and the border of an input box. */
const LAYOUT = /\^I|[\s\\…↩\u2500-\u259f]/g;
/** readline inserts a space where a double-width character does not fit into the last column. */
const WRAP_PADDING = /(?<! ) +(?=[\u1100-\uffff]|$)/g;
/** Symbols with which an editor may start a continuation row, such as `...:` or `⋮`. */
const CONTINUATION_PROMPT = /^[^\p{L}\p{N}]{0,8}/u;
/** A shorter text is not expected to wrap, and its start would match the end of many lines by chance. */
const MIN_WRAPPED_LENGTH = 8;
/** Wider than any pane: a longer line was wrapped by the terminal and contains its whole echo. */
const MAX_ROW_LENGTH = 1000;

export function endsWithEditorPrompt(text: string): boolean {
  return EDITOR_PROMPT.test(text.slice(-PROMPT_END_LENGTH));
}

export function endsWithAnyPrompt(text: string): boolean {
  return ANY_PROMPT.test(text.slice(-PROMPT_END_LENGTH));
}

export function endsWithSymbolPrompt(text: string): boolean {
  return SYMBOL_PROMPT.test(text.slice(-PROMPT_END_LENGTH));
}

export function stripLayout(text: string): string {
  return text.replace(LAYOUT, '');
}

/** Formats control characters in caret notation (`^C`), as the kernel does. */
export function formatEcho(text: string): string {
  const toCaretNotation = (control: string): string => `^${String.fromCharCode(control.charCodeAt(0) ^ 0x40)}`;
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f]/g, toCaretNotation).trim();
}

/** The text before `echo`, if `text` ends with it. Trailing spaces are ignored, since editors add and remove them. */
export function findLeadingText(echo: string, text: string): string | undefined {
  const trimmed = text.trimEnd();
  // V8 compares whole strings much faster than it runs `endsWith`.
  if (trimmed === echo) return '';
  if (trimmed.endsWith(echo)) return trimmed.slice(0, trimmed.length - echo.length);
  if (trimmed.length <= echo.length || trimmed.at(-1) !== echo.at(-1)) return undefined;
  const [unpaddedEcho, unpaddedText] = [stripWrapPadding(echo), stripWrapPadding(trimmed)];
  return unpaddedText.endsWith(unpaddedEcho) ? unpaddedText.slice(0, -unpaddedEcho.length) : undefined;
}

function stripWrapPadding(text: string): string {
  return text.replace(WRAP_PADDING, '');
}

/** Whether `echo` follows a prompt in `text`, and a gap separates it from a right prompt. */
export function isBetweenPrompts(echo: string, text: string): boolean {
  const start = echo === '' ? -1 : text.indexOf(`${echo}  `);
  const leading = text.slice(Math.max(start - PROMPT_END_LENGTH, 0), start);
  // A padded cell of a table has the same form.
  return (
    start > 0 && !leading.trimEnd().endsWith('|') && (endsWithEditorPrompt(leading) || endsWithSymbolPrompt(leading))
  );
}

/** Whether `text` ends with a prefix of `echo`, after text that `canPrecede` accepts. */
export function endsWithEchoPrefix(echo: string, text: string, canPrecede: (leading: string) => boolean): boolean {
  return (
    endsWithExactPrefix(echo, text, canPrecede) ||
    endsWithExactPrefix(stripWrapPadding(echo), stripWrapPadding(text), canPrecede)
  );
}

/** Like `endsWithEchoPrefix`, for an editor's line, in which a right prompt may follow the prefix. */
export function showsEchoPrefix(echo: string, text: string): boolean {
  return endsWithEchoPrefix(echo, text.split(/ {3}/)[0]!, (leading) => leading.endsWith(' '));
}

function endsWithExactPrefix(echo: string, text: string, canPrecede: (leading: string) => boolean): boolean {
  if (echo === '') return false;
  const minStart = Math.max(text.length - echo.length, 0);
  for (let start = text.indexOf(echo[0]!, minStart); start >= 0; start = text.indexOf(echo[0]!, start + 1)) {
    if (canPrecede(text.slice(0, start)) && echo.startsWith(text.slice(start))) return true;
  }
  return false;
}

/**
 * The number of rows over which an editor has wrapped `compactEcho` (see `stripLayout`), or 0. `getRow(0)` is the row
 * in which it would start. An echo that the end of the output truncates also counts.
 */
export function countWrappedRows(compactEcho: string, getRow: (index: number) => string | undefined): number {
  const firstRow = getRow(0) ?? '';
  if (compactEcho.length < MIN_WRAPPED_LENGTH || firstRow.length > MAX_ROW_LENGTH || getRow(1) === undefined) return 0;
  const compactFirstRow = stripLayout(firstRow);
  let start = compactFirstRow.indexOf(compactEcho[0]!);
  while (start >= 0 && !compactEcho.startsWith(compactFirstRow.slice(start)))
    start = compactFirstRow.indexOf(compactEcho[0]!, start + 1);
  let remainingEcho = start < 0 ? '' : compactEcho.slice(compactFirstRow.length - start);
  for (let index = 1; remainingEcho !== ''; index++) {
    const text = getRow(index);
    if (text === undefined) return index;
    const compactRow = stripLayout(text);
    const promptLength = CONTINUATION_PROMPT.exec(compactRow)![0].length;
    const row = Array.from({ length: promptLength + 1 }, (_, length) => compactRow.slice(length)).find(
      (candidate) => candidate !== '' && (remainingEcho.startsWith(candidate) || candidate.startsWith(remainingEcho)),
    );
    if (row === undefined) return 0;
    remainingEcho = remainingEcho.slice(row.length);
    if (remainingEcho === '') return index + 1;
  }
  return 0;
}
