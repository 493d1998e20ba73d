// Makes text from a user, a model or a program safe to put into a title, a prompt, a terminal or a shell command.

/** Characters that a terminal interprets, or that reorder the text around them. */
const CONTROL_CHARACTER = /[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu;

/** Truncates `text` to `maxLength` code points, including an ellipsis. */
export function truncateText(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const codePoints = Array.from(text.slice(0, maxLength * 2 + 1));
  return codePoints.length <= maxLength ? text : `${codePoints.slice(0, maxLength - 1).join('')}…`;
}

/** Replaces each control character with a space. */
export function replaceControlCharacters(text: string): string {
  return text.replace(CONTROL_CHARACTER, ' ');
}

/** Returns one trimmed line of at most `maxLength` code points, with single spaces and no control characters. */
export function sanitizeLine(text: string, maxLength: number): string {
  return truncateText(replaceControlCharacters(text).replace(/\s+/g, ' ').trim(), maxLength);
}

/** Replaces control characters, except newline and tab, with JSON's `\uXXXX` escapes. */
export function escapeControlCharacters(text: string): string {
  return text.replace(CONTROL_CHARACTER, (character) =>
    '\n\t'.includes(character) ? character : `\\u${formatCodePoint(character).toLowerCase()}`,
  );
}

/** For text that the user approves. Space, tab and newline stay. */
export function revealInvisibleCharacters(
  text: string,
  format: (character: string) => string = formatCharacter,
): string {
  // Control characters, and all others that render as nothing or look like a space. It is slow to create at load time.
  const invisibleCharacter = /(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
  // It is also slow to run, so it skips printable ASCII.
  return text.replace(/[^\t\n -~]+/g, (run) => run.replace(invisibleCharacter, (character) => format(character)));
}

/** Returns a placeholder such as `<U+200B>`. */
export function formatCharacter(character: string): string {
  return `<U+${formatCodePoint(character)}>`;
}

function formatCodePoint(character: string): string {
  return character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0');
}

/** Quotes `text` as one word for a POSIX shell. */
export function shellEscape(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

export function isOlderVersion(version: string, other: string): boolean {
  // A numeric `localeCompare` would load ICU's collator, which takes 8 ms.
  const padNumbers = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(10, '0'));
  return padNumbers(version) < padNumbers(other);
}

export function getLineNumber(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

export function getJsonByteLength(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
