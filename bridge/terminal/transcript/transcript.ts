// A program's output in two forms: numbered lines of final text (LineBuffer), and the rendered screen (Screen).

import { createLineBlock, type LineBlock, type NumberedLine } from '../digest/line-block.ts';
import { BufferEditor } from './buffer-editor.ts';
import { CANCEL, EscapeTokenizer, type OpenSequence } from './escape-tokenizer.ts';
import { FrameTracker } from './frame-tracker.ts';
import { LineBuffer } from './line-buffer.ts';
import { Lines } from './lines.ts';
import { OutputRouter } from './output-router.ts';
import { getStaticReply, isStateQuery, type Size } from './queries.ts';
import { getLineRange, type Range } from './ranges.ts';
import { ScreenWriter } from './screen/screen-writer.ts';
import { createSnapshot, type ScreenSnapshot } from './screen/snapshot.ts';
import { getStateReply } from './screen/state-replies.ts';
import { SequenceHandler } from './sequence-handler.ts';
import type { ShellMark } from './shell-marks.ts';

const DEFAULT_MAX_LINES = 50_000;
const MAX_EDITOR_EXITS = 256;
/** Enough for a stack trace. After more output, a failure is not attributed to the full-screen program. */
const MAX_LINES_AFTER_SCREEN = 100;
const LAST_SCREEN_HEADING = '[last screen of the full-screen program]';

export interface TranscriptOptions extends Size {
  /** How many of the newest lines are retained. Default 50,000. */
  readonly maxLines?: number;
  /** Receives the reply to each terminal query, during the `write` that completes the query. */
  readonly onReply: (bytes: string) => void;
  readonly onShellMark?: (mark: ShellMark) => void;
  /** In milliseconds. Default `performance.now`. */
  readonly getTime?: () => number;
}

export class Transcript {
  /** Each recent end of bracketed paste mode, as when a line editor accepts its input, with the editor's last line. */
  readonly editorExits: { revision: number; line: number }[] = [];
  /** The lines that `recordExit` has added. */
  lastScreen: Range | undefined;
  private size: Size;
  private readonly maxLines: number;
  private readonly onReply: (bytes: string) => void;
  private readonly buffer: LineBuffer;
  private readonly frames: FrameTracker;
  private readonly editor: BufferEditor;
  private readonly handler: SequenceHandler;
  private readonly screenWriter: ScreenWriter;
  private readonly router: OutputRouter;
  private readonly tokenizer = new EscapeTokenizer();
  private cachedOpenLines: string[] | undefined;
  private writeCount = 0;
  private hasFinished = false;

  constructor({
    cols,
    rows,
    maxLines = DEFAULT_MAX_LINES,
    onReply,
    onShellMark,
    getTime = () => performance.now(),
  }: TranscriptOptions) {
    this.size = clampSize(cols, rows);
    this.maxLines = maxLines;
    this.onReply = onReply;
    this.buffer = new LineBuffer(maxLines);
    this.frames = new FrameTracker(this.buffer, getTime);
    this.editor = new BufferEditor(this.buffer, this.frames, this.size);
    this.screenWriter = new ScreenWriter(this.size);
    this.handler = new SequenceHandler(this.editor, this.screenWriter.modes);
    this.router = new OutputRouter({
      editor: this.editor,
      handler: this.handler,
      store: this.buffer.store,
      screenWriter: this.screenWriter,
      onQuery: (query) => this.replyToQuery(query),
      onShellMark,
      onEditorExit: () => this.recordEditorExit(),
    });
  }

  /** Keeps no reference to `chunk`. */
  write(chunk: Buffer): void {
    this.tokenizer.tokenize(chunk, this.router);
    this.router.flush();
    this.frames.onOutput();
    this.cachedOpenLines = undefined;
    this.writeCount++;
  }

  /** A screen on which a line was submitted is history, so no frame may replace it. */
  recordInput(data: Buffer | string): void {
    if (data.includes('\r') || data.includes('\n')) this.retainScreen();
  }

  /** Appends the alternate screen to the lines if it is still active, or if the command failed soon after using it. */
  recordExit(exitCode: number): void {
    this.retainScreen();
    const { isAlternateScreen } = this.screenWriter.modes;
    const { alternateScreenLine = -Infinity } = this.handler;
    const isRecent = this.lineCount - alternateScreenLine < MAX_LINES_AFTER_SCREEN;
    const text =
      isAlternateScreen || (exitCode !== 0 && isRecent) ? this.screenWriter.getScreen().getAlternateText() : '';
    if (text === '') return;
    const lines = [LAST_SCREEN_HEADING, ...text.split('\n')];
    this.editor.appendLines(lines);
    this.cachedOpenLines = undefined;
    this.writeCount++;
    this.lastScreen = { from: this.lineCount + 1 - lines.length, to: this.lineCount + 1 };
  }

  resize(cols: number, rows: number): void {
    const size = clampSize(cols, rows);
    if (size.cols === this.size.cols && size.rows === this.size.rows) return;
    this.size = size;
    this.editor.resize(size);
    this.screenWriter.resize(size);
    this.cachedOpenLines = undefined;
  }

  /** Call this at the end of the output. The lines and the screen stay readable. */
  finish(): void {
    if (this.hasFinished) return;
    this.hasFinished = true;
    if (!this.isAtTokenBoundary) this.write(CANCEL);
    this.editor.finish();
    this.retainScreen();
    this.screenWriter.finish();
    this.cachedOpenLines = undefined;
  }

  get isFinished(): boolean {
    return this.hasFinished;
  }

  /** Whether the output ends with a complete character or sequence, so that a pane can attach here. */
  get isAtTokenBoundary(): boolean {
    return this.tokenizer.isAtTokenBoundary;
  }

  /** The unfinished escape sequence at the end of the output. Writing `CANCEL` releases the text that it buffers. */
  get openSequence(): OpenSequence | undefined {
    return this.tokenizer.openSequence;
  }

  /** The memory that the lines occupy. */
  get allocatedBytes(): number {
    return this.buffer.store.allocatedBytes;
  }

  /** Increases whenever a frame replaces another. */
  get rewriteCount(): number {
    return this.frames.rewriteCount;
  }

  /** The first line that a frame has replaced since `rewriteCount` had this value, or Infinity. */
  getFirstRewrittenLine(rewriteCount: number): number {
    return this.frames.getFirstRewrittenLine(rewriteCount);
  }

  /** Increases with every write. */
  get revision(): number {
    return this.writeCount;
  }

  /** Includes dropped lines. Excludes the cursor's line while it is empty. */
  get lineCount(): number {
    return this.buffer.store.end - 1 + this.openLines.length;
  }

  /** The oldest retained line. Lines are numbered from 1. */
  get firstLine(): number {
    return Math.max(this.buffer.store.firstLine, this.lineCount + 1 - this.maxLines);
  }

  /** The lines before this one never change again. */
  get firstMutableLine(): number {
    return Math.min(this.buffer.firstMutableLine, this.frames.firstReplaceableLine);
  }

  /** The first line since the screen was last cleared, or 1. */
  get firstLineSinceClear(): number {
    return this.buffer.firstScreenLine;
  }

  get isBracketedPasteEnabled(): boolean {
    return this.editor.redraw.isLineEditorActive;
  }

  get isCursorHidden(): boolean {
    return this.screenWriter.modes.isCursorHidden;
  }

  get cursorLine(): number {
    return this.buffer.cursorLine;
  }

  /** Whether the program uses the alternate screen or repaints the normal one, so that the screen should be read. */
  get isFullScreen(): boolean {
    const { isAlternateScreen, isCursorHidden, applicationCursorKeys } = this.screenWriter.modes;
    const mode = this.editor.currentScreenMode;
    // The terminal modes identify a program such as top before its second frame does.
    return isAlternateScreen || mode === 'repainted' || (mode === 'cleared' && isCursorHidden && applicationCursorKeys);
  }

  get applicationCursorKeys(): boolean {
    return this.screenWriter.modes.applicationCursorKeys;
  }

  /** The rendered screen, without trailing blanks. */
  getScreenText(): string {
    return this.screenWriter.getScreen().grid.getText();
  }

  getScreenSnapshot(): ScreenSnapshot {
    return createSnapshot(this.screenWriter.getScreen());
  }

  /** The lines that a full-screen program has drawn. The alternate screen has none. */
  get fullScreenLines(): Range {
    const to = this.lineCount + 1;
    return { from: this.screenWriter.modes.isAlternateScreen ? to : Math.min(this.firstLineSinceClear, to), to };
  }

  /** The sequences that bring a pane of the current size from any state to the current one. */
  serializeScreen(): string {
    return this.screenWriter.serialize();
  }

  /** The retained lines of `range`, each with a newline. */
  getText(range: Range): string {
    const { storedRange, openText } = this.resolveRange(range);
    return this.buffer.store.getText(storedRange.from, storedRange.to) + openText;
  }

  /** One line without its newline, or an empty string if it does not exist or was dropped. */
  getLine(lineNumber: number): string {
    return this.getText(getLineRange(lineNumber)).slice(0, -1);
  }

  /** Like `getText`, with access to each line. `latin1` is faster, but corrupts non-ASCII characters. */
  getLines(range: Range, encoding: 'utf8' | 'latin1' = 'utf8'): Lines {
    const { from, to, storedRange, openText } = this.resolveRange(range);
    const storedText = this.buffer.store.getText(storedRange.from, storedRange.to, encoding);
    const byteOffsets = this.buffer.store.getOffsets(storedRange.from, storedRange.to);
    const isSingleByte = byteOffsets.at(-1)! - byteOffsets[0]! === storedText.length;
    return new Lines(from, to, storedText + openText, this.revision, isSingleByte ? byteOffsets : undefined);
  }

  /** Returns a line of `range`, or its end, before which no line of `range` contains `bytes`. */
  skipLinesWithout(bytes: Buffer, { from, to }: Range): number {
    const { store } = this.buffer;
    return from < store.end ? store.findLine(bytes, from, Math.min(to, store.end)) : from;
  }

  /** The retained lines of `range` as bytes, without a copy. They are valid until the next write. */
  getLineBlocks(range: Range): LineBlock[] {
    const { to, storedRange, openLines } = this.resolveRange(range);
    const openBlocks = openLines.map((text, index) => createLineBlock({ number: to - openLines.length + index, text }));
    if (storedRange.from === storedRange.to) return openBlocks;
    return [this.buffer.store.getBlock(storedRange.from, storedRange.to), ...openBlocks];
  }

  /** The first lines and the errors, with their context, among the dropped lines. */
  getArchivedLines(): NumberedLine[] {
    return this.buffer.store.getArchivedLines(this.firstLine);
  }

  private retainScreen(): void {
    const { rewriteCount } = this;
    this.frames.retainScreen();
    if (rewriteCount !== this.rewriteCount) this.writeCount++;
  }

  /** Clips `range` to the retained lines, and splits it into stored and open ones. */
  private resolveRange(range: Range): Range & { storedRange: Range; openLines: string[]; openText: string } {
    const { end } = this.buffer.store;
    const from = Math.max(range.from, this.firstLine);
    const to = Math.max(from, Math.min(range.to, this.lineCount + 1));
    const openLines = this.openLines.slice(Math.max(from - end, 0), Math.max(to - end, 0));
    const storedRange = { from: Math.min(from, end), to: Math.min(to, end) };
    return { from, to, storedRange, openLines, openText: openLines.length > 0 ? `${openLines.join('\n')}\n` : '' };
  }

  private get openLines(): string[] {
    return (this.cachedOpenLines ??= this.buffer.getOpenLines());
  }

  private recordEditorExit(): void {
    const { buffer, revision } = this;
    const line = buffer.cursorLine - Number(buffer.row.isEmpty && !buffer.isContinuation(buffer.y));
    if (this.editorExits.push({ revision, line }) > MAX_EDITOR_EXITS) this.editorExits.shift();
  }

  private replyToQuery(query: string): void {
    const reply = isStateQuery(query)
      ? getStateReply(query, this.screenWriter.getScreen())
      : getStaticReply(query, this.size);
    if (reply) this.onReply(reply);
  }
}

/** A wide character needs two columns. */
function clampSize(cols: number, rows: number): Size {
  return { cols: Math.max(cols, 2), rows: Math.max(rows, 1) };
}
