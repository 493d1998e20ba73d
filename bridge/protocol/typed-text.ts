// How a write's `data` becomes input. The permission check and the bridge must agree on it.

export const ENTER = '\r';

const NEWLINE = /\r\n?|\n/g;
/** Such a character is a keystroke, and an Escape could also end a bracketed paste early. */
const CONTROL_KEY = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/;

/** Replaces each LF, CRLF and CR with the Enter key. */
export function encodeNewlines(data: string): string {
  return data.replace(NEWLINE, ENTER);
}

/** Whether `data` is text with several lines or a tab, and so is pasted into a program that accepts a paste. */
export function isPasteable(data: string): boolean {
  const text = data.trim();
  return text !== '' && (data.includes('\t') || /[\r\n]/.test(text)) && !CONTROL_KEY.test(data);
}
