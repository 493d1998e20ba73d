// Makes the chunks of a burst end at a line's end, because a whole line is copied several times as fast as its parts.
// To all other code, a withheld part is like output that is still in the PTY.
import { ESC } from './transcript/escape-tokenizer.ts';

const LF = 0x0a;
const CR = 0x0d;
/** The longest that a byte is withheld. */
const TIMEOUT_MS = 3;
/** A longer line is delivered in parts. */
const MAX_WITHHELD_BYTES = 96 * 1024;
const EMPTY_BUFFER = Buffer.alloc(0);

export class LineAligner {
  /** The withheld part is from `start` up to `end`. */
  private bytes = EMPTY_BUFFER;
  private start = 0;
  private end = 0;
  private timer?: NodeJS.Timeout;

  /** The chunk that `onData` receives is valid only during the call. */
  constructor(private readonly onData: (chunk: Buffer) => void) {}

  /** `isMoreExpected` is whether the program has probably printed more than `chunk`. */
  write(chunk: Buffer, isMoreExpected: boolean): void {
    if (!isMoreExpected && this.start === this.end) return this.onData(chunk);
    // A final CR is usually the first half of a CRLF.
    const lineEnd = Math.max(chunk.lastIndexOf(LF), chunk.lastIndexOf(CR, -2)) + 1;
    if (!this.timer) this.timer = setTimeout(() => this.flush(), TIMEOUT_MS);
    else if (lineEnd > 0 || this.start === this.end) this.timer.refresh();
    this.append(chunk);
    if (lineEnd > 0) this.deliver(this.end - chunk.length + lineEnd);
    // Output that positions the cursor may have no line ends at all.
    else if (this.end > MAX_WITHHELD_BYTES || chunk.includes(ESC)) this.deliver(this.end);
  }

  flush(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    const withheld = this.bytes.subarray(this.start, this.end);
    this.timer = undefined;
    this.bytes = EMPTY_BUFFER;
    this.start = this.end = 0;
    if (withheld.length > 0) this.onData(withheld);
  }

  private append(chunk: Buffer): void {
    const { bytes, start, end } = this;
    const length = end - start + chunk.length;
    if (length > bytes.length) this.bytes = Buffer.allocUnsafe(2 * length);
    if (start > 0 || this.bytes !== bytes) bytes.copy(this.bytes, 0, start, end);
    this.bytes.set(chunk, end - start);
    this.start = 0;
    this.end = length;
  }

  private deliver(end: number): void {
    const { start } = this;
    this.start = end;
    this.onData(this.bytes.subarray(start, end));
  }
}
