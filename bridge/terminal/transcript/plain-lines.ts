// The fast path. Nearly all of an output burst is complete lines of text and colours, which need no cursor: one pass
// over the bytes copies their text to the store. It stops before any other line, which the BufferEditor then handles.

import { ESC, type TokenizerInput } from './escape-tokenizer.ts';
import { C1_LEAD_BYTE, isPrintableAscii, isPrintableUtf8 } from './utf8.ts';

const TAB = 0x09;
const LF = 0x0a;
const CR = 0x0d;

/** `offsets[count]` is the end of the stored text. The caller reserves capacity for all of the input's bytes. */
export interface LineArrays {
  view: DataView;
  offsets: Uint32Array;
  count: number;
}

/** Returns the input offset after the last line that it copied. */
export function copyPlainLines(source: TokenizerInput, start: number, end: number, target: LineArrays): number {
  const input = source.view;
  const { view: output, offsets } = target;
  let { count } = target;
  let outputOffset = offsets[count]! | 0;
  let lastLineEnd = start;
  let inputOffset = start | 0;
  while (inputOffset < end) {
    const byte = input.getUint8(inputOffset++);
    if (byte >= 0x80) {
      if (!source.isUtf8 || (byte === C1_LEAD_BYTE && input.getUint8(inputOffset) < 0xa0)) break;
      output.setUint8(outputOffset++, byte);
      for (; inputOffset + 4 <= end; inputOffset += 4, outputOffset += 4) {
        const word = input.getInt32(inputOffset, true);
        if (!isPrintableUtf8(word)) break;
        output.setInt32(outputOffset, word, true);
      }
    } else if (byte >= 0x20 && byte < 0x7f) {
      output.setUint8(outputOffset++, byte);
      for (; inputOffset + 4 <= end; inputOffset += 4, outputOffset += 4) {
        const word = input.getInt32(inputOffset, true);
        if (!isPrintableAscii(word)) break;
        output.setInt32(outputOffset, word, true);
      }
    } else if (byte === CR) {
      if (inputOffset === end) break;
      const next = input.getUint8(inputOffset);
      if (next !== LF && next !== CR && outputOffset !== offsets[count]) break;
    } else if (byte === LF) {
      output.setUint8(outputOffset++, LF);
      offsets[++count] = outputOffset;
      lastLineEnd = inputOffset;
      if (count === offsets.length - 1) break;
    } else if (byte === ESC) {
      inputOffset = skipNonPrintingSequence(input, inputOffset, end, outputOffset === offsets[count]);
    } else if (byte === TAB) {
      output.setUint8(outputOffset++, TAB);
    } else {
      break;
    }
  }
  target.count = count;
  return lastLineEnd;
}

/** Skips a colour, `ESC ( B` or an erase that has no effect. Returns `end` for any other sequence. */
function skipNonPrintingSequence(input: DataView, afterEscape: number, end: number, isLineEmpty: boolean): number {
  if (afterEscape + 1 >= end) return end;
  if (input.getUint8(afterEscape) !== 0x5b /* [ */)
    return input.getUint16(afterEscape) === 0x2842 /* (B */ ? afterEscape + 2 : end;

  const parameterOffset = afterEscape + 1;
  let finalOffset = parameterOffset;
  let byte = input.getUint8(finalOffset);
  while (byte >= 0x30 /* 0 */ && byte <= 0x3b /* ; */ && finalOffset < end - 1) byte = input.getUint8(++finalOffset);
  if (byte === 0x6d /* m */) return finalOffset + 1;
  const erasesRightward =
    finalOffset === parameterOffset ||
    (finalOffset === parameterOffset + 1 && input.getUint8(parameterOffset) === 0x30);
  return byte === 0x4b /* K */ && (erasesRightward || isLineEmpty) ? finalOffset + 1 : end;
}
