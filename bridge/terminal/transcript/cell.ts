// The values of a row's cells, which are otherwise code points. The bundler inlines the constants of a file without
// imports, which makes the loops over cells a fifth faster.

/** A cell that was skipped or erased. It reads as a space within a line, and as nothing at its end. */
export const BLANK = 0;
/** Each cell after the first of a wide character or a tab. */
export const CONTINUATION = -1;
export const SPACE = 0x20;
/** In a TextRun, this is added to a zero-width character. */
export const MARK = 0x200000;
/** A cell with marks holds their count from this bit on, and an index into the row's clusters below it. */
export const MARK_COUNT_SHIFT = 24;
export const CLUSTER_INDEX_MASK = 0xffffff;
/** Enough for any real grapheme cluster. Further code points start a new cell, which bounds a row's size. */
export const MAX_MARK_COUNT = 63;
