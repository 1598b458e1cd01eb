import {
  type Estimate,
  leverRows,
  nothingToReplay,
  savingEstimate,
  whatIfEstimate,
} from "../estimate/wording.ts";
import { REPLAY_HEADS, replayCells } from "../format.ts";
import type { UsageReport, WhatIf } from "../types.ts";
import { indented, type Screen, table } from "./table.ts";
import { fit, wrap } from "./text.ts";
import { more } from "./threads.ts";

const MOVES_AT_A_GLANCE = 5;

export function savingLines(report: UsageReport, screen: Screen): string[] {
  const estimate = savingEstimate(report);
  return estimate ? [...headLines(estimate, screen), ...noteLines(estimate, screen)] : [];
}

export function whatIfLines(whatIf: WhatIf, screen: Screen): string[] {
  const estimate = whatIfEstimate(whatIf);
  if (!estimate) return ["", ...wrap(nothingToReplay(whatIf), screen.columns)];
  return [
    ...headLines(estimate, screen),
    "",
    ...leverLines(whatIf, screen),
    "",
    ...noteLines(estimate, screen),
    ...routeTables(whatIf, screen),
  ];
}

const headLines = ({ label, amount, sign, against }: Estimate, screen: Screen): string[] => [
  "",
  ...wrap(`${label}: ${amount}`, screen.columns).map((line) =>
    screen.paint("bold", bySign(sign, line, screen)),
  ),
  ...indented(against, screen),
];

const noteLines = ({ notes, assumption }: Estimate, screen: Screen): string[] => [
  ...notes.flatMap((note) => indented(note, screen)),
  ...indented(assumption, screen).map((line) => screen.paint("dim", line)),
];

/** A narrow screen loses the descriptions, and then the dollars. */
function leverLines(whatIf: WhatIf, screen: Screen): string[] {
  const head = { label: "", what: "", amount: "Saved", share: "Share", sign: 0 };
  const rows = [head, ...leverRows(whatIf)];
  const widest = (field: "what" | "amount" | "share"): number =>
    Math.max(...rows.map((row) => row[field].length)) + 2;
  const amountColumns =
    10 + widest("amount") + widest("share") > screen.columns ? 0 : widest("amount");
  const left = screen.columns - amountColumns - widest("share");
  return rows.map((row) => {
    const name = `  ${row.label.padEnd(9)}${left >= 9 + widest("what") ? row.what : ""}`.trimEnd();
    const figures =
      (amountColumns ? row.amount.padStart(amountColumns) : "") +
      row.share.padStart(widest("share"));
    return (
      fit(name, left) +
      (row === head ? screen.paint("dim", figures) : bySign(row.sign, figures, screen))
    );
  });
}

function routeTables({ byRoute, moves }: WhatIf, screen: Screen): string[] {
  if (moves.length === 0) return [];
  const routes = byRoute.map((row) => ({
    label: row.route,
    size: row.prompts,
    cells: replayCells(row),
  }));
  const shown = moves.slice(0, MOVES_AT_A_GLANCE);
  const pairs = shown.map((row) => ({ label: `${row.from} → ${row.to}`, cells: replayCells(row) }));
  const hidden = more(moves.length - shown.length, "", "more move");
  return [
    ...table("Would be routed to", REPLAY_HEADS, routes, screen),
    ...table("Ran on → would run on", REPLAY_HEADS, [...pairs, ...hidden], screen),
  ];
}

const bySign = (sign: number, text: string, { paint }: Screen): string =>
  sign === 0 ? text : paint(sign > 0 ? "green" : "red", text);
