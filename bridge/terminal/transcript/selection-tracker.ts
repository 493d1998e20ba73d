// Tells the selected item of a menu or list from other highlighted text. A wrong row is worse than none, so each rule
// needs positive evidence, and gives no result if several spans satisfy it.
import { ALPHANUMERIC, findHighlightSpans, findPaneEnd, type HighlightSpan } from './highlight-spans.ts';
import { REVERSE_VIDEO, type ScreenRow, type ScreenSnapshot } from './screen/snapshot.ts';

/** Column gaps, capitals only, or a final colon. */
const HEADING = /\S {2,}\S|^\P{Ll}*\p{Lu}\P{Ll}*$|:$/u;
const ITEM_END = /[ >\])]/;
const NUMBER = /(?<!\S)\d\S*/g;
const MIN_NUMERIC_COLUMNS = 2;
const NON_LETTERS = /\P{L}+/gu;

interface AnalyzedScreen extends ScreenSnapshot {
  readonly spans: readonly HighlightSpan[];
}

/** Compares each screen with the previous one that the same reader received. */
export class SelectionTracker {
  private previous: AnalyzedScreen | undefined;
  private selection: HighlightSpan | undefined;

  findSelection(snapshot: ScreenSnapshot): HighlightSpan | undefined {
    const screen = { ...snapshot, spans: findHighlightSpans(snapshot.rows) };
    const { previous, selection } = this;
    const items = screen.spans.filter((span) => isWholeItem(span, screen));
    // In order of reliability.
    const candidateLists = [
      items.filter((span) => hasFocus(span, screen)),
      previous ? items.filter((span) => hasMoved(span, screen, previous)) : [],
      previous && selection ? items.filter((span) => continuesSelection(span, screen, selection, previous)) : [],
      items.filter((span) => isListItem(span, screen) || isTableRow(span, screen)),
    ];
    const candidates = candidateLists.find(({ length }) => length > 0);
    this.previous = screen;
    this.selection = candidates?.length === 1 ? candidates[0] : undefined;
    return this.selection;
  }

  reset(): void {
    this.previous = this.selection = undefined;
  }
}

/** An item is padded, in brackets, or the last text in its pane. A search match or a key in a help line is not. */
function isWholeItem({ row, start, end }: HighlightSpan, { rows }: AnalyzedScreen): boolean {
  const { characters } = rows[row]!;
  if (ALPHANUMERIC.test(characters[start - 1] ?? '') || ALPHANUMERIC.test(characters[end] ?? '')) return false;
  const remainder = characters.slice(end, findPaneEnd(characters, end)).join('');
  return ITEM_END.test(characters[end - 1]!) || !ALPHANUMERIC.test(remainder);
}

/** A dialog keeps the cursor, even a hidden one, on its focused control. In a bar or the last row it is at a prompt. */
function hasFocus({ row, start, end, text, isInBar }: HighlightSpan, { cursor, rows }: AnalyzedScreen): boolean {
  const hasCursor = cursor.row === row && start <= cursor.column && cursor.column < end;
  const isControl = findTextColumn(rows[row]) >= start || !ALPHANUMERIC.test(text[0]!);
  return hasCursor && isControl && !isInBar && row < rows.length - 1;
}

/** Whether the highlight has moved from one item to another. A bar or a match that moves takes its text along. */
function hasMoved(span: HighlightSpan, screen: AnalyzedScreen, previous: AnalyzedScreen): boolean {
  if (includesSpan(previous, span)) return false;
  const isUnchanged = ({ row, start, end }: HighlightSpan): boolean =>
    getLetters(screen.rows[row], start, end) === getLetters(previous.rows[row], start, end);
  return previous.spans.some(
    (origin) =>
      isSameStyle(origin, span) &&
      origin.text !== span.text &&
      isUnchanged(origin) &&
      isUnchanged(span) &&
      !includesSpan(screen, origin),
  );
}

/** Whether `span` is the earlier `selection`, in the same row or in another after the list has scrolled. */
function continuesSelection(
  span: HighlightSpan,
  screen: AnalyzedScreen,
  selection: HighlightSpan,
  previous: AnalyzedScreen,
): boolean {
  // Only a bar has a constant width, by which it can be recognized once its text has changed.
  const isSameItem = span.text === selection.text;
  if (!isSameStyle(span, selection) || (!isSameItem && span.end !== selection.end)) return false;
  if (includesSpan(screen, selection)) return span.row === selection.row;
  return span.row > 0 && span.row < screen.rows.length - 1 && !includesSpan(previous, span);
}

/** Whether `span` is aligned with plain items above or below it, and does not look like their heading. */
function isListItem(span: HighlightSpan, { rows, cursor }: AnalyzedScreen): boolean {
  const { row, start, end, background, text, isInBar } = span;
  const column = findTextColumn(rows[row]);
  if (row === rows.length - 1 || column < start || column >= end) return false;
  const isSibling = (other: ScreenRow | undefined): boolean =>
    findTextColumn(other) === column && other!.backgrounds[column] !== background;
  const sibling = [rows[row - 1], rows[row + 1]].find(isSibling);
  if (!sibling || ((isInBar || sibling !== rows[row - 1]) && HEADING.test(text))) return false;
  if (isInBar) return cursor.isHidden && row > 0;
  // An editor, whose cursor is visible, also gives messages and syntax a background colour.
  const getPrefix = ({ characters }: ScreenRow): string => characters.slice(0, column).join('').trim();
  const hasPointer = getPrefix(rows[row]!) !== '' && getPrefix(sibling) === '';
  return cursor.isHidden || background === REVERSE_VIDEO || hasPointer;
}

/** Whether `span` is a bar whose numbers are aligned with those of the plain row below, unlike a table's header. */
function isTableRow(span: HighlightSpan, { rows, spans, cursor }: AnalyzedScreen): boolean {
  const { row, isInBar } = span;
  const rowBelow = rows[row + 1];
  if (!isInBar || !cursor.isHidden || row === 0 || !rowBelow) return false;
  // In the style of the header, it may be a row that is emphasized for its values.
  if (spans.some((other) => other.row === row + 1 || (other !== span && isSameStyle(other, span)))) return false;
  const findNumberEnds = ({ characters }: ScreenRow): Set<number> =>
    new Set(
      characters
        .join('')
        .matchAll(NUMBER)
        .map((match) => match.index + match[0].length),
    );
  return findNumberEnds(rows[row]!).intersection(findNumberEnds(rowBelow)).size >= MIN_NUMERIC_COLUMNS;
}

function isSameStyle(a: HighlightSpan, b: HighlightSpan): boolean {
  return a.background === b.background && a.start === b.start && a.isInBar === b.isInBar;
}

function includesSpan({ spans }: AnalyzedScreen, span: HighlightSpan): boolean {
  return spans.some((other) => other.row === span.row && isSameStyle(other, span));
}

/** The first column with a letter or a digit, or -1. */
function findTextColumn(row: ScreenRow | undefined): number {
  return row?.characters.findIndex((character) => ALPHANUMERIC.test(character)) ?? -1;
}

/** The text without counters, pointers and scroll bars. */
function getLetters(row: ScreenRow | undefined, start: number, end: number): string | undefined {
  return row?.characters.slice(start, end).join('').replace(NON_LETTERS, '');
}
