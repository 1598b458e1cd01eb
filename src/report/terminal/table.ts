import { bar, fit, type Paint, wrap } from "./text.ts";

export interface Screen {
  columns: number;
  paint: Paint;
}

export interface TableRow {
  label: string;
  /** The length of the row's bar, against the others'. A row without one lends the room to its label. */
  size?: number;
  cells: string[];
  style?: Parameters<Paint>[0];
}

const LABEL_COLUMNS = 21;
// Fixed, so that the figures of all tables line up.
const CELL_COLUMNS: Record<string, number> = { Cost: 10, Estimated: 11, Input: 7, Share: 7 };
const MIN_LEFT_COLUMNS = 28;

/** Columns are dropped from the right when the screen is narrow. A bar of `fullSize` fills its room. */
export function table(
  title: string,
  heads: string[],
  rows: TableRow[],
  screen: Screen,
  fullSize = 0,
): string[] {
  const { columns, paint } = screen;
  const widths = heads.map((head) => CELL_COLUMNS[head] ?? head.length + 1);
  const leftColumns = (): number => widths.reduce((left, width) => left - width, columns);
  while (widths.length > 1 && leftColumns() < MIN_LEFT_COLUMNS) widths.pop();
  const left = leftColumns();
  const figures = (cells: string[]): string =>
    widths.map((width, index) => (cells[index] ?? "").padStart(width)).join("");
  const largest = rows.reduce((most, { size = 0 }) => Math.max(most, size), fullSize);

  const lines = rows.map(({ label, size, cells, style }) => {
    const styled = (text: string): string => (style ? paint(style, text) : text);
    if (cells.length === 0) return styled(fit(`  ${label}`, columns).trimEnd());
    if (size === undefined) return styled(fit(`  ${label}`, left) + figures(cells));
    const drawn = paint("cyan", bar(size / largest, left - LABEL_COLUMNS - 3));
    return `  ${styled(fit(label, LABEL_COLUMNS))} ${drawn}${styled(figures(cells))}`;
  });
  return ["", paint("bold", fit(title, left)) + paint("dim", figures(heads)), ...lines];
}

export const indented = (text: string, { columns }: Screen): string[] =>
  wrap(text, columns - 2).map((line) => `  ${line}`);
