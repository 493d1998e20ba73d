// The terminal's modes and character sets.

export const ALTERNATE_MODES: readonly number[] = [47, 1047, 1049];
const MOUSE_TRACKING_MODES = [9, 1000, 1002, 1003];
const MOUSE_ENCODING_MODES = [1006, 1016];

const CURSOR_KEYS = 1;
export const ORIGIN = 6;
const AUTOWRAP = 7;
const CURSOR_VISIBLE = 25;
export const KEYPAD = 66;
/** The cursor's blinking, reverse wraparound, focus reports, bracketed paste and synchronized output. */
const OTHER_MODES = [12, 45, 1004, 2004, 2026];
const SOFT_RESET_MODES = [CURSOR_KEYS, ORIGIN, AUTOWRAP, CURSOR_VISIBLE, KEYPAD];
export const PRIVATE_MODES: readonly number[] = [
  ...SOFT_RESET_MODES,
  ...OTHER_MODES,
  ...MOUSE_TRACKING_MODES,
  ...MOUSE_ENCODING_MODES,
];

/** The bits of `Modes.charsets`. */
export const G0_LINE_DRAWING = 1;
export const G1_LINE_DRAWING = 2;
export const G1_SELECTED = 4;

export class Modes {
  isAlternateScreen = false;
  isInserting = false;
  /** Whether a line feed also returns the carriage. */
  isNewLineMode = false;
  /** A field, because each print reads it. */
  isWrapping = true;
  charsets = 0;
  private readonly privateModes = new Map(PRIVATE_MODES.map((mode) => [mode, isEnabledByDefault(mode)]));

  get isLineDrawing(): boolean {
    return (this.charsets & (this.charsets & G1_SELECTED ? G1_LINE_DRAWING : G0_LINE_DRAWING)) !== 0;
  }

  get isCursorHidden(): boolean {
    return !this.getPrivateMode(CURSOR_VISIBLE);
  }

  get applicationCursorKeys(): boolean {
    return !!this.getPrivateMode(CURSOR_KEYS);
  }

  /** Undefined for an unknown mode. */
  getPrivateMode(mode: number): boolean | undefined {
    return this.privateModes.get(mode);
  }

  setPrivateMode(mode: number, isEnabled: boolean): void {
    if (!this.privateModes.has(mode)) return;
    if (mode === AUTOWRAP) this.isWrapping = isEnabled;
    for (const exclusiveModes of [MOUSE_TRACKING_MODES, MOUSE_ENCODING_MODES]) {
      if (exclusiveModes.includes(mode)) for (const other of exclusiveModes) this.privateModes.set(other, false);
    }
    this.privateModes.set(mode, isEnabled);
  }

  setCharsetBit(bit: number, isSet: boolean): void {
    this.charsets = isSet ? this.charsets | bit : this.charsets & ~bit;
  }

  reset(isFull: boolean): void {
    for (const mode of isFull ? PRIVATE_MODES : SOFT_RESET_MODES) this.privateModes.set(mode, isEnabledByDefault(mode));
    this.isWrapping = true;
    this.isInserting = false;
    this.charsets = 0;
    if (isFull) this.isNewLineMode = false;
  }
}

export function isEnabledByDefault(mode: number): boolean {
  return mode === AUTOWRAP || mode === CURSOR_VISIBLE;
}
