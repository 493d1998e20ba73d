// Splits a byte stream into text and complete escape sequences. A chunk can end anywhere, such as after `ESC [ 3` or
// inside a UTF-8 character, so an incomplete token is buffered until the rest arrives.

import { isUtf8 } from 'node:buffer';
import { ControlSequence } from './control-sequence.ts';
import {
  findIndex,
  MAX_BUFFERED_BYTES,
  MAX_SEQUENCE_BYTES,
  scanStreamedString,
  scanString,
} from './string-sequences.ts';
import { createDataView } from './utf8.ts';

export const ESC = 0x1b;
/** CAN cancels an unfinished sequence, and has no effect elsewhere. */
export const CANCEL: Buffer = Buffer.from([0x18]);

const STRING_INTRODUCERS = new Uint8Array(256);
for (const byte of Buffer.from(']P_^Xk')) STRING_INTRODUCERS[byte] = 1;
/** The parameters of a truncated colour or mode sequence. Anything else after the introducer is text. */
const PARTIAL_PARAMETERS = /^(?:\[(?:\?\d{0,4}|\d{0,3})(?:[;:]\d{0,4}){0,32}|[(-+]?)$/;
const C1_TERMINATOR_END = 0x9c;

const PARTIAL_CHARACTER = /(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$/;
const EMPTY_BUFFER: Buffer = Buffer.alloc(0);

/** Views of the same bytes: a Buffer, a DataView to decode from, and a Latin-1 string for regexes. */
export class TokenizerInput {
  readonly view: DataView;
  private text?: string;
  private isWellFormed?: boolean;

  constructor(readonly bytes: Buffer) {
    this.view = createDataView(bytes);
  }

  get isUtf8(): boolean {
    return (this.isWellFormed ??= isUtf8(this.bytes));
  }

  /** Created lazily, since only strings and malformed sequences need it. */
  get latin1(): string {
    return (this.text ??= this.bytes.toString('latin1'));
  }
}

export interface TokenVisitor {
  /** Consumes the text at `start`, which is not an ESC, and returns the offset after it. */
  visitText(input: TokenizerInput, start: number): number;
  /** `sequence` is valid only during the call. */
  visitControlSequence(sequence: ControlSequence, input: TokenizerInput, start: number, end: number): void;
  /** Receives a complete string sequence, as Latin-1. */
  visitString(sequence: string, start: number): void;
  /** Receives the part of an abandoned sequence that is not text. It is empty if that part was streamed. */
  visitAbandoned?(start: number, end: number): void;
}

export interface OpenSequence {
  /** The offset of its start in the stream. */
  readonly offset: number;
  readonly byteCount: number;
  /** Whether it has bytes that its kind does not allow, such as a line feed in a title. */
  readonly isMalformed: boolean;
}

export class EscapeTokenizer {
  private readonly sequence = new ControlSequence();
  private pendingChunks: Buffer[] = [];
  private pendingByteCount = 0;
  private streamByteCount = 0;
  /** The unfinished sequence. `bodyEnd` is set within a string that is well formed so far. */
  private open: { offset: number; isMalformed: boolean; bodyEnd?: RegExp; isStreaming?: true } | undefined;

  /** Returns the consumed bytes, to which the visitor's offsets refer. That is `chunk` itself where possible. */
  tokenize(chunk: Buffer, visitor: TokenVisitor): Buffer {
    this.streamByteCount += chunk.length;
    if (this.extendsLongString(chunk)) {
      this.pendingChunks.push(Buffer.from(chunk));
      this.pendingByteCount += chunk.length;
      return EMPTY_BUFFER;
    }
    const bytes = this.pendingByteCount > 0 ? Buffer.concat([...this.pendingChunks, chunk]) : chunk;
    const partialLength = PARTIAL_CHARACTER.exec(bytes.toString('latin1', bytes.length - 3))?.[0].length ?? 0;
    const input = new TokenizerInput(partialLength ? bytes.subarray(0, -partialLength) : bytes);
    const consumedLength = this.scanInput(input, this.streamByteCount - bytes.length, visitor);
    this.pendingByteCount = bytes.length - consumedLength;
    this.pendingChunks = consumedLength === bytes.length ? [] : [Buffer.from(bytes.subarray(consumedLength))];
    return consumedLength === bytes.length ? bytes : bytes.subarray(0, consumedLength);
  }

  /** Like `tokenize`, but an incomplete character at the end is malformed, instead of awaiting the next chunk. */
  tokenizeComplete(bytes: Buffer, visitor: TokenVisitor): void {
    this.scanInput(new TokenizerInput(bytes), 0, visitor);
  }

  /** Whether the last chunk ended with a complete character or sequence. */
  get isAtTokenBoundary(): boolean {
    return this.pendingByteCount === 0 && !this.open;
  }

  get openSequence(): OpenSequence | undefined {
    if (!this.open) return undefined;
    const { offset, isMalformed } = this.open;
    return { offset, isMalformed, byteCount: this.streamByteCount - offset };
  }

  /** Such a chunk is only buffered, since rescanning the string for each chunk would take quadratic time. */
  private extendsLongString(chunk: Buffer): boolean {
    const { pendingByteCount } = this;
    const bodyEnd = this.open?.bodyEnd;
    if (!bodyEnd || pendingByteCount <= MAX_SEQUENCE_BYTES || pendingByteCount > MAX_BUFFERED_BYTES) return false;
    if (this.pendingChunks.at(-1)!.at(-1) === ESC || chunk[0] === C1_TERMINATOR_END) return false;
    return chunk.length > 0 && findIndex(bodyEnd, chunk.toString('latin1'), 0) === chunk.length;
  }

  /** Returns the number of consumed bytes. `offset` is the position of `input` in the stream. */
  private scanInput(input: TokenizerInput, offset: number, visitor: TokenVisitor): number {
    if (!this.open?.isStreaming) this.open = undefined;
    const { bytes } = input;
    const { length } = bytes;
    let start = 0;
    while (start < length) {
      let end: number | undefined;
      if (!this.open && bytes[start] !== ESC) end = visitor.visitText(input, start);
      else if (this.open || (start + 1 < length && STRING_INTRODUCERS[bytes[start + 1]!]))
        end = this.scanStringSequence(input.latin1, start, offset, visitor);
      else end = this.scanControlSequence(input, start, offset, visitor);
      if (end === undefined) break;
      start = end;
    }
    return start;
  }

  /** Returns the end offset of the sequence, or undefined if the input ends first. */
  private scanControlSequence(
    input: TokenizerInput,
    start: number,
    offset: number,
    visitor: TokenVisitor,
  ): number | undefined {
    const { sequence } = this;
    const { bytes } = input;
    let end = sequence.parse(bytes, start, bytes.length);
    if (sequence.finalByte !== '') {
      visitor.visitControlSequence(sequence, input, start, end);
    } else if (end === bytes.length) {
      this.open = { offset: offset + start, isMalformed: false };
      return undefined;
    } else if (end > start + 1 || bytes[end] !== ESC) {
      // A doubled ESC is not abandoned, because tmux's passthrough doubles each ESC of its payload.
      if (!PARTIAL_PARAMETERS.test(input.latin1.slice(start + 1, end))) end = start + (sequence.isCsi ? 2 : 1);
      visitor.visitAbandoned?.(start, end);
    }
    return end;
  }

  /** Like `scanControlSequence`, except that a streamed string is consumed chunk by chunk. */
  private scanStringSequence(latin1: string, start: number, offset: number, visitor: TokenVisitor): number | undefined {
    const streamed = this.open;
    const scan = streamed ? scanStreamedString(latin1, start, streamed.bodyEnd!) : scanString(latin1, start);
    if (scan.state === 'open') {
      this.open ??= { offset: offset + start, isMalformed: !scan.bodyEnd, bodyEnd: scan.bodyEnd };
      return undefined;
    }
    if (scan.state === 'streaming') {
      this.open ??= { offset: offset + start, isMalformed: false, bodyEnd: scan.bodyEnd, isStreaming: true };
      return scan.end;
    }
    this.open = undefined;
    if (scan.state === 'abandoned') visitor.visitAbandoned?.(start, scan.end);
    else if (!streamed && scan.end - start <= MAX_SEQUENCE_BYTES)
      visitor.visitString(latin1.slice(start, scan.end), start);
    return scan.end;
  }
}
