// The list's columns. Each cell has its own position, so a wide character cannot shift the
// next cell.
import { Emphasis } from '../ui/components';
import { Canvas, truncateEnd, truncateStart } from './canvas';
import { Row } from './list';

const MARKER_WIDTH = 2;
const STATE_WIDTH = 15;
const AGE_WIDTH = 4;
const MIN_PORTS_WIDTH = 6;
/** In a narrower pane, the ports, the tab and the directory are displayed only for the selected row, above its tail. */
const MIN_WIDTH_FOR_ALL_COLUMNS = 68;
const MIN_LAST_LINE_WIDTH = 10;
const HEADINGS = ['', 'Name', 'State', 'Age', 'Ports', 'Tab', 'Directory', 'Last line'];
const STATE_COLUMN = 2;
const PORTS_COLUMN = 4;
const DIRECTORY_COLUMN = 6;

const MINUTE_SECONDS = 60;
const HOUR_SECONDS = 3600;
const DAY_SECONDS = 86400;

/** Returns the length in seconds of the unit in which this age is displayed. */
export function getAgeUnit(seconds: i32): i32 {
  return seconds < MINUTE_SECONDS
    ? 1
    : seconds < HOUR_SECONDS
      ? MINUTE_SECONDS
      : seconds < DAY_SECONDS
        ? HOUR_SECONDS
        : DAY_SECONDS;
}

/** Each width includes the gap after its column. */
export function getColumnWidths(columns: i32, rows: Row[]): i32[] {
  const hasAllColumns = columns >= MIN_WIDTH_FOR_ALL_COLUMNS;
  const portsWidth = hasAllColumns ? min(getPortsWidth(rows), columns / 6) : 0;
  const flexibleWidth = columns - MARKER_WIDTH - STATE_WIDTH - AGE_WIDTH - portsWidth;
  const nameWidth = hasAllColumns ? min((flexibleWidth * 3) / 10 + 3, 40) : max(min(flexibleWidth, 24), 8);
  const tabWidth = hasAllColumns ? min(flexibleWidth / 14 + 5, 16) : 0;
  const directoryWidth = hasAllColumns ? min(flexibleWidth / 5 + 1, 30) : 0;
  const lastLineWidth = flexibleWidth - nameWidth - tabWidth - directoryWidth;
  return lastLineWidth < MIN_LAST_LINE_WIDTH
    ? [MARKER_WIDTH, max(nameWidth + lastLineWidth, 8), STATE_WIDTH, AGE_WIDTH, portsWidth, tabWidth, directoryWidth, 0]
    : [MARKER_WIDTH, nameWidth, STATE_WIDTH, AGE_WIDTH, portsWidth, tabWidth, directoryWidth, lastLineWidth];
}

/** Returns 0 if no terminal has a port. */
function getPortsWidth(rows: Row[]): i32 {
  let length = 0;
  for (let i = 0; i < rows.length; i++) length = max(length, rows[i].entry.ports.length);
  return length === 0 ? 0 : max(length + 1, MIN_PORTS_WIDTH);
}

export function drawHeadings(canvas: Canvas, widths: i32[]): void {
  if (!canvas.beginLine(0, `headings ${widths[PORTS_COLUMN]}`)) return;
  for (let i = 0, x = 0; i < widths.length; x += widths[i++])
    canvas.drawText(x, widths[i], HEADINGS[i], Emphasis.Second);
}

export function drawRow(canvas: Canvas, y: i32, widths: i32[], row: Row, ageSeconds: i32, isSelected: bool): void {
  const unit = getAgeUnit(ageSeconds);
  const ageText = `${ageSeconds / unit}${unit === 1 ? 's' : unit === MINUTE_SECONDS ? 'm' : unit === HOUR_SECONDS ? 'h' : 'd'}`;
  if (!canvas.beginLine(y, `${isSelected ? '>' : '#'}${row.revision} ${ageText} ${widths[PORTS_COLUMN]}`, isSelected))
    return;
  const entry = row.entry;
  const cells = [
    isSelected ? '>' : '',
    entry.persistent ? `∞ ${entry.name}` : entry.name,
    row.stateLabel,
    ageText,
    entry.ports,
    row.locationLabel,
    entry.directory,
    entry.lastLine,
  ];
  for (let i = 0, x = 0; i < widths.length; x += widths[i++]) {
    const text = i === DIRECTORY_COLUMN ? truncateStart(cells[i], widths[i] - 1) : truncateEnd(cells[i], widths[i] - 1);
    // In some light themes, an emphasis color is unreadable on the selection's background.
    const emphasis = i === STATE_COLUMN && !isSelected ? getStateEmphasis(row) : Emphasis.None;
    canvas.drawText(x, widths[i], text, emphasis);
  }
}

function getStateEmphasis(row: Row): Emphasis {
  if (row.hasExited) return row.entry.exitCode === 0 ? Emphasis.None : Emphasis.Fourth;
  if (row.needsUser) return Emphasis.First;
  const state = row.entry.state;
  if (state === 'idle' || state === 'unknown') return Emphasis.None;
  return state === 'input' || state === 'done' ? Emphasis.Second : Emphasis.Third;
}
