// Models the line that keys build at a prompt. It supports only the keys on which bash, zsh and a plain TTY agree.
import type { InputBuffer } from '../../bridge/protocol/input-buffer.ts';
import { formatKeystrokes } from './prompt-text.ts';

/**
 * - `text`: the line after editing.
 * - `typed`: every key that was sent for it.
 * - `unknownReason`: why `text` may differ from the terminal's line.
 * - `isInPaste`: it follows a pasted newline, so the editor's buffer may still contain the previous lines.
 */
export type Line = Readonly<InputBuffer['line']>;

interface EndedLine extends Line {
  readonly endedBy: 'enter' | 'interrupt';
}

export interface EditResult {
  endedLines: EndedLine[];
  currentLine: Line;
}

export const EMPTY_LINE: Line = { text: '', typed: '', unknownReason: null };
export const INTERRUPT = '\x03';

const BACKSPACE = '\x7f';
const KILL_LINE = '\x15';
const KILL_WORD = '\x17';

/** C-d, C-l, C-z and C-\ run nothing at an empty prompt. After text they can submit it, or discard part of it. */
const SAFE_AT_EMPTY_PROMPT = /^[\x04\x0c\x1a\x1c]+$/;

/** An escape sequence, or one character. */
const KEY = /\x1b(?:\[[0-?]*[@-~]|O[A-Z])|./gsu;
/** The same, but text without control characters is one match. */
const KEY_OR_TEXT = new RegExp(`[^\\x00-\\x1f\\x7f-\\x9f]+|${KEY.source}`, KEY.flags);

export function isSafeAtEmptyPrompt(keys: string): boolean {
  return SAFE_AT_EMPTY_PROMPT.test(keys);
}

/**
 * Applies `keys` at the end of `initialLine`. The first `pasteLength` UTF-16 units of `keys` are a bracketed paste.
 * Its newlines end lines too, although the shell runs those only at the next Enter.
 */
export function applyKeys(initialLine: Line, keys: string, pasteLength = 0): EditResult {
  const endedLines: EndedLine[] = [];
  let characters = Array.from(initialLine.text);
  let { typed, unknownReason, isInPaste } = initialLine;
  // Only these keys need the line as single characters.
  const erasesCharacters = keys.includes(BACKSPACE) || keys.includes(KILL_WORD);
  for (const { 0: key, index } of keys.matchAll(erasesCharacters ? KEY : KEY_OR_TEXT)) {
    const isPasted = index < pasteLength;
    if (key === '\r' || key === '\n' || key === INTERRUPT) {
      const endedBy = key === INTERRUPT ? 'interrupt' : 'enter';
      endedLines.push({ text: characters.join(''), typed, unknownReason, endedBy });
      [characters, typed, unknownReason, isInPaste] = [[], '', null, isPasted];
      continue;
    }
    typed += key;
    // Shells differ on whether erasing extends to the previous lines of their buffer.
    const mayErasePreviousLine =
      isInPaste && (key === BACKSPACE ? characters.length === 0 : key === KILL_LINE || key === KILL_WORD);
    if (isPasted) characters.push(key);
    else if (!applyKey(characters, key) || mayErasePreviousLine)
      unknownReason ??= `the key ${formatKeystrokes(key)} makes the shell's line unknowable`;
  }
  return { endedLines, currentLine: { text: characters.join(''), typed, unknownReason, isInPaste } };
}

/** Returns false if the effect of `key` depends on the shell. */
function applyKey(characters: string[], key: string): boolean {
  switch (key) {
    case BACKSPACE:
      // For a non-ASCII character, it erases a byte, a code point or a whole grapheme.
      return (characters.pop() ?? '') < '\x80';
    case KILL_LINE:
      characters.length = 0;
      return true;
    case KILL_WORD:
      while (characters.at(-1) === ' ') characters.pop();
      while (/\w/.test(characters.at(-1) ?? '')) characters.pop();
      // Shells differ on whether punctuation ends a word.
      return (characters.at(-1) ?? ' ') === ' ';
    default:
      if (/^\p{Cc}/u.test(key)) return false;
      characters.push(key);
      return true;
  }
}
