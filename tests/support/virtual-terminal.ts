// The user's terminal: a program in a real PTY, rendered by a real emulator.
import xterm from '@xterm/headless';
import pty from 'node-pty';
import { expect, vi } from 'vitest';

const [REPORT_WINDOW_PIXELS, REPORT_CELL_PIXELS] = [14, 16];
const OSC_CLIPBOARD = 52;
/** A poll of an unchanged screen costs almost nothing. The timeout only catches hangs. */
const POLL_OPTIONS = { interval: 10, timeout: 60_000 };
const windowOptions = { getWinSizePixels: true, getCellSizePixels: true };

export type VirtualTerminal = ReturnType<typeof spawnVirtualTerminal>;

export function spawnVirtualTerminal(
  file: string,
  args: string[],
  { cwd, env, cols = 120, rows = 35, cellPixels = undefined },
) {
  const terminal = new xterm.Terminal({ cols, rows, allowProposedApi: true, windowOptions });
  const program = pty.spawn(file, args, { cwd, env, cols, rows, name: 'xterm-256color' });
  let isRunning = true;
  program.onData((data) => terminal.write(data));
  terminal.onData((response) => isRunning && program.write(response));
  let bellCount = 0;
  terminal.onBell(() => bellCount++);
  const clipboard: string[] = [];
  terminal.parser.registerOscHandler(OSC_CLIPBOARD, (data) => clipboard.push(atob(data.split(';')[1])) > 0);
  terminal.parser.registerCsiHandler({ final: 't' }, ([report]) => {
    const { width, height } = cellPixels ?? {};
    if (width && report === REPORT_WINDOW_PIXELS)
      terminal.input(`\x1b[4;${terminal.rows * height};${terminal.cols * width}t`);
    if (width && report === REPORT_CELL_PIXELS) terminal.input(`\x1b[6;${height};${width}t`);
    return true;
  });
  const exited = new Promise<number>((resolve) =>
    program.onExit(({ exitCode }) => {
      isRunning = false;
      resolve(exitCode);
    }),
  );

  let screen = '';
  let isStale = true;
  terminal.onWriteParsed(() => (isStale = true));
  terminal.onResize(() => (isStale = true));
  /** During synchronized output (mode 2026) it returns the previous screen, so that no test sees half a frame. */
  function getScreen() {
    if (!isStale || (isRunning && terminal.modes.synchronizedOutputMode)) return screen;
    const { active } = terminal.buffer;
    const getLine = (_, row: number) => active.getLine(active.baseY + row).translateToString(true);
    isStale = false;
    return (screen = Array.from({ length: terminal.rows }, getLine).join('\n'));
  }
  /**
   * Returns the first screen on which the presence of `text` is `isPresent`, or the last one at the timeout.
   * Unlike `expect.poll`, it also works in a suite's fixture.
   */
  async function pollScreen(text: string | RegExp, isPresent: boolean, timeout = POLL_OPTIONS.timeout) {
    let polled: string;
    const hasText = () => (typeof text === 'string' ? polled.includes(text) : polled.search(text) >= 0);
    const isDone = () => ((polled = getScreen()), hasText() === isPresent);
    await vi.waitUntil(isDone, { ...POLL_OPTIONS, timeout }).catch(() => {});
    return polled;
  }
  async function waitForText(text: string | RegExp, timeout?: number) {
    const polled = await pollScreen(text, true, timeout);
    expect(polled).toMatch(text);
    return polled;
  }

  return {
    pid: program.pid,
    exited,
    getScreen,
    /** Returns the background color of the first character of `text`, which is -1 for the terminal's own. */
    getBackground(text: string) {
      const lines = getScreen().split('\n');
      const row = lines.findIndex((line) => line.includes(text));
      const { active } = terminal.buffer;
      return active
        .getLine(active.baseY + row)
        .getCell(lines[row].indexOf(text))
        .getBgColor();
    },
    getBellCount: () => bellCount,
    /** Each text that OSC 52 has copied. */
    clipboard,
    waitForText,
    waitForTextGone: async (text: string | RegExp) => expect(await pollScreen(text, false)).not.toMatch(text),
    /** Calls `listener` after each update, for a screen that is too short-lived to poll for. */
    onScreen: (listener: (screen: string) => void) => terminal.onWriteParsed(() => listener(getScreen())),
    type: (keys: string) => program.write(keys),
    paste: (text: string) => program.write(terminal.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text),
    /** Waits for `text`, and clicks on its first character. */
    async click(text: string) {
      const lines = (await waitForText(text)).split('\n');
      const row = lines.findIndex((line) => line.includes(text));
      const mouseEvent = `0;${lines[row].indexOf(text) + 1};${row + 1}`;
      program.write(`\x1b[<${mouseEvent}M\x1b[<${mouseEvent}m`);
    },
    resize(columnCount: number, rowCount: number) {
      terminal.resize(columnCount, rowCount);
      program.resize(columnCount, rowCount);
    },
    close() {
      if (isRunning) program.kill('SIGKILL');
      return exited;
    },
  };
}
