// Parses a CSI sequence or a short escape sequence, such as `ESC 7`, without allocating.

import { MAX_SEQUENCE_BYTES } from './string-sequences.ts';

const CSI_INTRODUCER = 0x5b;
/** xterm's limit is 30. Further parameters are ignored. */
const MAX_PARAMETERS = 32;
/** Larger than any mode or size, and small enough for integer arithmetic. */
const MAX_VALUE = 99_999_999;
const MAX_INTERMEDIATES = 2;
const COLON = 0x3a;
const SEMICOLON = 0x3b;
/** The prefix of a sequence with a private marker after its start. No command has it. */
const INVALID_PREFIX = 'invalid';

/** One instance is reused for all sequences of a stream. */
export class ControlSequence {
  isCsi = false;
  /** The private marker, such as `?`, or an empty string. */
  prefix = '';
  intermediates = '';
  /** Empty if the sequence is incomplete. */
  finalByte = '';
  /** An omitted parameter is 0, and a CSI sequence has at least one. */
  readonly parameters = new Int32Array(MAX_PARAMETERS + 1);
  parameterCount = 0;
  /** Bit n is set if parameter n follows a colon. */
  private subparameterBits = 0;

  /** Whether it is a CSI sequence with only parameters before its final byte. */
  get isPlainCsi(): boolean {
    return this.isCsi && this.prefix === '' && this.intermediates === '';
  }

  /** Whether it sets or resets the private modes in its parameters. */
  get isPrivateModeChange(): boolean {
    return this.prefix === '?' && this.intermediates === '' && (this.finalByte === 'h' || this.finalByte === 'l');
  }

  /** Whether it is a full reset (RIS). */
  get isFullReset(): boolean {
    return !this.isCsi && this.finalByte === 'c' && this.intermediates === '';
  }

  /** Whether it is a soft reset (DECSTR). */
  get isSoftReset(): boolean {
    return this.isCsi && this.finalByte === 'p' && this.intermediates === '!';
  }

  /** Whether it is an erase that spares protected cells. No cell is protected here, so it erases like a plain one. */
  get isSelectiveErase(): boolean {
    return this.prefix === '?' && (this.finalByte === 'J' || this.finalByte === 'K');
  }

  getParameter(index: number): number {
    return index < this.parameterCount ? this.parameters[index]! : 0;
  }

  isSubparameter(index: number): boolean {
    return index < this.parameterCount && ((this.subparameterBits >> index) & 1) === 1;
  }

  /** `start` is the offset of the ESC. Returns the offset after the sequence, or of the first byte that is not in it. */
  parse(bytes: Uint8Array, start: number, end: number): number {
    let offset = start + 1;
    this.prefix = this.intermediates = this.finalByte = '';
    this.isCsi = offset < end && bytes[offset] === CSI_INTRODUCER;
    if (this.isCsi) offset = this.parseParameters(bytes, offset + 1, Math.min(end, offset + 1 + MAX_SEQUENCE_BYTES));
    for (const last = offset + MAX_INTERMEDIATES; offset < end; offset++) {
      const byte = bytes[offset]!;
      if (byte >= (this.isCsi ? 0x40 : 0x30) && byte < 0x7f) {
        this.finalByte = String.fromCharCode(byte);
        return offset + 1;
      }
      if (byte < 0x20 || byte >= 0x30 || offset === last) break;
      this.intermediates += String.fromCharCode(byte);
    }
    return offset;
  }

  private parseParameters(bytes: Uint8Array, start: number, end: number): number {
    const { parameters } = this;
    let offset = start;
    let index = 0;
    let value = 0;
    this.subparameterBits = 0;
    for (; offset < end; offset++) {
      const byte = bytes[offset]!;
      if (byte >= 0x40 || byte < 0x30) break;
      if (byte < COLON) {
        value = Math.min(value * 10 + byte - 0x30, MAX_VALUE);
      } else if (byte > SEMICOLON) {
        this.prefix = offset === start ? String.fromCharCode(byte) : INVALID_PREFIX;
      } else if (index < MAX_PARAMETERS) {
        parameters[index++] = value;
        value = 0;
        if (byte === COLON && index < MAX_PARAMETERS) this.subparameterBits |= 1 << index;
      }
    }
    parameters[index] = value;
    this.parameterCount = Math.min(index + 1, MAX_PARAMETERS);
    return offset;
  }
}
