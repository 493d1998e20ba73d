// xterm.js with synchronous writes: an independent implementation to compare the bridge's screen with.
import { Unicode11Addon } from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';

const ATTRIBUTES = ['isBold', 'isDim', 'isItalic', 'isUnderline', 'isBlink', 'isInverse', 'isInvisible'];

export class ReferenceTerminal {
  readonly terminal;
  readonly replies: string[] = [];

  constructor(size: { cols: number; rows: number }) {
    const options = { scrollback: 200, allowProposedApi: true, reflowCursorLine: true, logLevel: 'off' } as const;
    this.terminal = new xterm.Terminal({ ...size, ...options });
    this.terminal.loadAddon(new Unicode11Addon());
    this.terminal.unicode.activeVersion = '11';
    this.terminal.onData((reply) => this.replies.push(reply));
  }

  write(output: Buffer | string): this {
    // The public `write` parses later, on a timer.
    this.terminal._core._inputHandler.parse(Buffer.from(output));
    return this;
  }

  getText(): string {
    const buffer = this.terminal.buffer.active;
    const getRow = (y) => buffer.getLine(buffer.baseY + y).translateToString(true);
    return Array.from({ length: this.terminal.rows }, (_, y) => getRow(y).trimEnd())
      .join('\n')
      .trimEnd();
  }

  /** Everything that a user can see, with the history, and the modes. An empty cell shows only its background. */
  getState() {
    const { buffer, cols, modes } = this.terminal;
    const { active } = buffer;
    const formatCell = (cell) => {
      const background = `${cell.getBgColorMode()}:${cell.getBgColor()}`;
      if (cell.getChars().trim() === '') return cell.isBgDefault() ? ' ' : `< ${background}>`;
      if (cell.isAttributeDefault()) return cell.getChars();
      const attributes = ATTRIBUTES.filter((name) => cell[name]());
      return `<${cell.getChars()} ${cell.getFgColorMode()}:${cell.getFgColor()} ${background} ${attributes}>`;
    };
    const rows = Array.from({ length: active.length }, (_, y) =>
      Array.from({ length: cols }, (__, x) => formatCell(active.getLine(y).getCell(x))).join(''),
    );
    const cursor = [active.cursorX, active.cursorY, this.terminal._core.coreService.isCursorHidden];
    return { type: active.type, rows, cursor, modes };
  }
}
