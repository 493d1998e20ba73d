// The lines of a write, in the forms in which their echo is compared.
import { formatEcho, stripLayout } from './echo-text.ts';

const EDITING_KEY = /[\x00-\x1f\x7f]/;

export class WrittenLine {
  /** As the kernel echoes it, with caret notation (`^C`) for control characters. */
  readonly echo: string;
  readonly hasEditingKeys: boolean;
  private cachedCompactEcho?: string;

  constructor(
    text: string,
    readonly hasNewline: boolean,
  ) {
    this.hasEditingKeys = EDITING_KEY.test(text);
    this.echo = this.hasEditingKeys ? formatEcho(text) : text.trim();
  }

  /** The result of `stripLayout(echo)`, which only a line editor's echo needs. */
  get compactEcho(): string {
    return (this.cachedCompactEcho ??= stripLayout(this.echo));
  }
}

export function splitWrittenLines(written: string): WrittenLine[] {
  const texts = written.split(/\r\n?|\n/);
  const lines = texts.map((text, index) => new WrittenLine(text, index < texts.length - 1));
  return texts.at(-1) === '' ? lines.slice(0, -1) : lines;
}
