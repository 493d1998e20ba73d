// In canonical mode the kernel silently discards the end of a long line, so such a line is delivered in parts.
import { isContinuationByte } from '../transcript/utf8.ts';

export const MAX_LINE_BYTES = process.platform === 'linux' ? 4000 : 1000;
/** In the middle of a line, Ctrl-D delivers the buffered bytes to the program without a newline. */
export const CTRL_D = '\x04';
/** LF, CR, Ctrl-C, Ctrl-D and Ctrl-U empty the kernel's line buffer. */
const LINE_RESET_BYTES = new Set([0x0a, 0x0d, 0x03, 0x04, 0x15]);

export class LongLineSplitter {
  /** The bytes that have been written since the line buffer was last emptied. */
  private lineByteCount = 0;

  /** Inserts `CTRL_D` at a character boundary wherever a line would exceed `MAX_LINE_BYTES`. */
  splitInput(bytes: Buffer): Buffer[] {
    const chunks: Buffer[] = [];
    let chunkStart = 0;
    let lineStart = -this.lineByteCount;
    // Only the last reset byte within the limit matters, so short lines are skipped.
    while (lineStart < bytes.length) {
      let limit = Math.max(lineStart + MAX_LINE_BYTES, 0);
      while (isContinuationByte(bytes[limit] ?? 0)) limit++;
      const searchStart = Math.max(lineStart, 0);
      const resetIndex = bytes.subarray(searchStart, limit + 1).findLastIndex((byte) => LINE_RESET_BYTES.has(byte));
      if (resetIndex >= 0) lineStart = searchStart + resetIndex + 1;
      else if (limit >= bytes.length) break;
      else {
        chunks.push(bytes.subarray(chunkStart, limit), Buffer.from(CTRL_D));
        chunkStart = lineStart = limit;
      }
    }
    this.lineByteCount = bytes.length - lineStart;
    return [...chunks, bytes.subarray(chunkStart)];
  }
}
