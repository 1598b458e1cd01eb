import type { Effect, Score, Summary } from "./summary.ts";

const percent = (value: number): string => `${Math.round(value * 100)}%`;
const fixed = (digits: number) => (value: number) => value.toFixed(digits);

const ROWS: [string, Exclude<keyof Score, "variant">, (value: number) => string][] = [
  ["Correct", "correct", percent],
  ["  answers", "answer", percent],
  ["  causes", "cause", percent],
  ["  code", "code", percent],
  ["Noise between repeats", "noise", percent],
  ["Converged", "converged", percent],
  ["Tokens a run", "tokens", fixed(0)],
  ["Dollars a run", "usd", fixed(4)],
  ["Seconds a run", "seconds", fixed(1)],
  ["Tool calls a run", "toolCalls", fixed(1)],
  ["Needless reads a run", "needlessReads", fixed(2)],
  ["Unbounded searches a run", "unboundedSearches", fixed(2)],
  ["Runs", "runs", fixed(0)],
];

/** A column for each variant, best first. */
export function formatSummary({ agent, ranking, effects }: Summary): string {
  const line = (label: string, cells: string[]): string =>
    label.padEnd(24) + cells.map((cell) => cell.padStart(13)).join("");
  const rows = ROWS.map(([label, key, format]) =>
    line(
      label,
      ranking.map(({ [key]: value }) => (value === null ? "-" : format(value))),
    ),
  );
  const heads = ranking.map(({ variant }, index) => `${index + 1}. ${variant}`);
  return [line(agent, heads), ...rows, ...effects.map(formatEffect)].join("\n");
}

function formatEffect({ block, gain, margin, verdict }: Effect): string {
  const points = (value: number): string => (value * 100).toFixed(1);
  const size = gain === null ? "" : `${gain < 0 ? "" : "+"}${points(gain)}`;
  const figures = size && `${size}${margin === null ? "" : ` ± ${points(margin)}`} points, `;
  return `The ${block} block: ${figures}${verdict}.`;
}
