import { eastAsianWidth } from "get-east-asian-width";

const CODES = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
};

export type Paint = (style: keyof typeof CODES, text: string) => string;

export const painter = (color: boolean): Paint =>
  color
    ? (style, text) => `\x1b[${CODES[style][0]}m${text}\x1b[${CODES[style][1]}m`
    : (_, text) => text;

export function wantsColor(isTerminal: boolean, env = process.env): boolean {
  if (env.NO_COLOR) return false;
  if (env.FORCE_COLOR !== undefined) return !["0", "false"].includes(env.FORCE_COLOR);
  return isTerminal && env.TERM !== "dumb";
}

/** Pads or cuts the text to exactly that many columns. */
export function fit(text: string, columns: number): string {
  const characters = [...text];
  let width = characters.reduce((sum, character) => sum + widthOf(character), 0);
  if (width <= columns) return text + " ".repeat(columns - width);
  while (width >= columns && characters.length > 0) width -= widthOf(characters.pop() ?? "");
  return `${characters.join("")}…${" ".repeat(Math.max(0, columns - width - 1))}`;
}

/** Breaks at spaces, and within a word only when it is longer than a line. */
export function wrap(text: string, columns: number): string[] {
  const lines: string[] = [];
  let rest = text.trim();
  while (rest) {
    let end = 0;
    let width = 0;
    for (const character of rest) {
      width += widthOf(character);
      if (width > columns && end > 0) break;
      end += character.length;
    }
    const space = end < rest.length ? rest.lastIndexOf(" ", end) : -1;
    if (space > 0) end = space;
    lines.push(rest.slice(0, end).trimEnd());
    rest = rest.slice(end).trimStart();
  }
  return lines;
}

/** Exactly `columns` wide, in eighths of a column. Anything above zero shows. */
export function bar(share: number, columns: number): string {
  const eighths = share > 0 ? Math.max(1, Math.round(Math.min(share, 1) * columns * 8)) : 0;
  return ("█".repeat(eighths >> 3) + " ▏▎▍▌▋▊▉"[eighths % 8]).padEnd(columns).slice(0, columns);
}

const widthOf = (character: string): number =>
  character >= "\u0300" && /[\p{Mn}\p{Me}]/u.test(character)
    ? 0
    : eastAsianWidth(character.codePointAt(0) ?? 0);
