import { isQuery, mayBeQuery } from './queries.ts';
import { CANCEL, EscapeTokenizer, type TokenizerInput } from './escape-tokenizer.ts';
import { SHELL_MARK } from './shell-marks.ts';

/** Colours and erasures are nearly all of a log's sequences, so one search skips them along with the text. */
const POSSIBLE_QUERY = /\x1b(?!\[[\d;]{0,64}[mK])/g;
/** tmux also treats an APC string (except kitty graphics) as a title, and `ESC k` as the window name. */
const TITLE = /^\x1b(?:\]0*[012];|k|_(?!G))/;

/**
 * Removes terminal queries from a pane's output: the Transcript replies to them, and the pane would reply again. It
 * also removes titles, which shells set to each command line, secrets included, and the start of an unfinished
 * sequence, which would hide the text after it. A shell's marks are removed too: the multiplexer would take a remote
 * directory for the pane's own.
 *
 * Pass it every chunk, even before a pane exists. It returns only complete sequences and characters, so its output can
 * follow `Transcript.serializeScreen()` at any point.
 */
export class QueryFilter {
  private readonly tokenizer = new EscapeTokenizer();

  /** Returns `chunk` itself when nothing is removed or buffered. */
  filterChunk(chunk: Buffer): Buffer {
    const edits: { start: number; end: number; isCancelled?: true }[] = [];
    const bytes = this.tokenizer.tokenize(chunk, {
      visitText: skipToPossibleQuery,
      visitControlSequence: (sequence, { latin1 }, start, end) => {
        if (mayBeQuery(sequence) && isQuery(latin1.slice(start, end))) edits.push({ start, end });
      },
      visitString: (sequence, start) => {
        if (isQuery(sequence) || TITLE.test(sequence) || SHELL_MARK.test(sequence)) {
          edits.push({ start, end: start + sequence.length });
        }
      },
      // The pane may already have the start. CAN also prevents the surrounding bytes from forming a sequence.
      visitAbandoned: (start, end) => edits.push({ start, end, isCancelled: true }),
    });
    if (edits.length === 0) return bytes;
    const parts = edits.flatMap(({ start, isCancelled }, index) => {
      const retained = bytes.subarray(edits[index - 1]?.end ?? 0, start);
      return isCancelled ? [retained, CANCEL] : [retained];
    });
    return Buffer.concat([...parts, bytes.subarray(edits.at(-1)!.end)]);
  }
}

function skipToPossibleQuery({ latin1 }: TokenizerInput, start: number): number {
  POSSIBLE_QUERY.lastIndex = start;
  return POSSIBLE_QUERY.test(latin1) ? POSSIBLE_QUERY.lastIndex - 1 : latin1.length;
}
