// Removes OSC 52, with which a program replaces the user's clipboard, from the output for a pane that the user is not
// in. tmux's passthrough goes with it, because any number of those can add up to an OSC 52.

// Patterns for Latin-1. Terminals skip control characters within an introducer, and some accept the C1 form.
const SKIPPED = '[\\x00-\\x06\\x08-\\x17\\x19\\x1c-\\x1f\\x7f]*';
const ESCAPE = '\\x1b[\\x00-\\x17\\x19\\x1c-\\x1f\\x7f-\\xff]*';
const OSC = `(?:${ESCAPE}\\]|\\xc2\\x9d)(?:${SKIPPED}0)*${SKIPPED}`;
const DCS = `${ESCAPE}P[\\x00-\\x17\\x19\\x1c-?]*`;
const START = new RegExp(`(${OSC}5${SKIPPED}2${SKIPPED}(?=[;\\x07\\x18\\x1a\\x1b\\xc2]))|${DCS}tmux;`, 'g');
const PARTIAL_START = new RegExp(
  `(?:${ESCAPE}|\\xc2|${OSC}(?:5${SKIPPED}(?:2${SKIPPED})?)?|${DCS}(?:t|tm|tmu|tmux)?)$`,
  'g',
);
/** An ESC that starts another sequence also ends this one. A passthrough doubles the ESCs of its payload. */
const OSC_END = /[\x07\x18\x1a]|\x1b\\|\xc2\x9c|(?=\x1b[^])/g;
const PASSTHROUGH_END = /(\x1b\x1b)|[\x18\x1a]|\x1b\\|(?=\x1b[^])/g;
/** Replaces a removed sequence, so that the bytes around it cannot join into a new one. */
const CANCEL = '\x18';
/** Longer sequences are removed for a user in the pane too, which caps memory. */
const MAX_SEQUENCE_BYTES = 4 * 1024 * 1024;
const MAX_START_BYTES = 4096;

export class ClipboardFilter {
  /** The end of the last chunk, if it may be the first part of an introducer or a terminator. */
  private pending = '';
  /** `text` is unset once the sequence is to be removed. */
  private sequence?: { end: RegExp; text: string | undefined };

  constructor(private readonly isAllowed: () => boolean) {}

  /** Holds a sequence back until it ends. It passes only if it was allowed at each of its chunks. */
  filter(chunk: Buffer): Buffer {
    if (!this.pending && !this.sequence && !chunk.includes(0x1b) && !chunk.includes(0xc2)) return chunk;
    const input = this.pending + chunk.toString('latin1');
    this.pending = '';
    let output = '';
    for (let offset = 0; offset < input.length;) {
      const [text, next] = this.sequence
        ? this.scanSequence(this.sequence, input, offset)
        : this.scanText(input, offset);
      output += text;
      offset = next;
    }
    return Buffer.from(output, 'latin1');
  }

  private scanText(input: string, offset: number): [output: string, nextOffset: number] {
    START.lastIndex = PARTIAL_START.lastIndex = offset;
    const start = START.exec(input);
    if (start) {
      this.sequence = { end: start[1] ? OSC_END : PASSTHROUGH_END, text: this.isAllowed() ? start[0] : undefined };
      return [input.slice(offset, start.index), START.lastIndex];
    }
    const partial = PARTIAL_START.exec(input)?.[0] ?? '';
    const text = input.slice(offset, input.length - partial.length);
    if (partial.length > MAX_START_BYTES) return [text + CANCEL, input.length];
    this.pending = partial;
    return [text, input.length];
  }

  private scanSequence(
    sequence: NonNullable<typeof this.sequence>,
    input: string,
    offset: number,
  ): [output: string, nextOffset: number] {
    sequence.end.lastIndex = offset;
    const match = sequence.end.exec(input);
    if (!match && /[\x1b\xc2]/.test(input.at(-1)!)) this.pending = input.at(-1)!;
    const next = match ? match.index + match[0].length : input.length - this.pending.length;
    const isKept = sequence.text !== undefined && sequence.text.length < MAX_SEQUENCE_BYTES && this.isAllowed();
    sequence.text = isKept ? sequence.text + input.slice(offset, next) : undefined;
    if (!match) return ['', input.length];
    if (match[1]) return ['', next];
    this.sequence = undefined;
    return [sequence.text ?? CANCEL, next];
  }
}
