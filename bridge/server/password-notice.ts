// What a pane shows in place of a password prompt while the user's keys would go elsewhere.
import type { Size } from '../mux/pane-tty.ts';

export function formatPasswordNotice(focusKeys: string | undefined, size: Size | undefined): string {
  const lines = [
    'A password is needed here. Do not type it yet.',
    'Your keys go to the focused pane, such as the chat.',
    `To answer, click this pane${focusKeys ? ` or press ${focusKeys}` : ''}, then type.`,
  ];
  const width = size?.cols ?? Infinity;
  const rows = lines.flatMap((line) => (line.length <= width ? line : wrapWords(line, width)));
  // Black on yellow.
  return rows
    .slice(0, size?.rows)
    .map((row) => `\x1b[0;30;43m${row}\x1b[0m`)
    .join('\r\n');
}

function wrapWords(line: string, width: number): string[] {
  return line.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)`, 'g')) ?? [];
}
