import {
  cost,
  count,
  credits,
  percent,
  REPLAY_HEADS,
  replayCells,
  SPEND_HEADS,
  spendCells,
  tokens,
} from "../format.ts";
import type { Spend, UsageReport, WhatIf } from "../types.ts";
import { type Estimate, facts, periodText, savingEstimate, whatIfEstimate } from "../wording.ts";
import { type Screen, type TableRow, table } from "./table.ts";
import { painter, wrap } from "./text.ts";
import { more, threadRows } from "./threads.ts";

export interface ViewOptions {
  columns?: number | undefined;
  color?: boolean;
  /** Lists every turn of a thread, not only the costliest. */
  everyTurn?: boolean;
}

const MIN_COLUMNS = 40;
const MAX_COLUMNS = 80;
const DAYS_AT_A_GLANCE = 14;
const MOVES_AT_A_GLANCE = 8;
const FACT_COLUMNS = 16;

/** The summary comes last, where it stays in sight when the tables scroll away. */
export function renderTerminal(report: UsageReport, options: ViewOptions = {}): string {
  const columns = Math.max(MIN_COLUMNS, Math.min(options.columns || MAX_COLUMNS, MAX_COLUMNS));
  const screen = { columns, paint: painter(options.color ?? false) };
  const body =
    report.totals.requests === 0
      ? wrap(`No Codex usage found: ${periodText(report)}.`, columns)
      : [
          ...tables(report, screen, options.everyTurn ?? false).slice(1),
          ...summary(report, screen),
        ];
  const warnings = report.warnings.flatMap((warning) =>
    wrap(warning, columns - 2).map((line, index) =>
      screen.paint("yellow", (index ? "  " : "! ") + line),
    ),
  );
  return `${[...body, ...(warnings.length > 0 ? ["", ...warnings] : [])].join("\n")}\n`;
}

function tables(report: UsageReport, screen: Screen, everyTurn: boolean): string[] {
  const { byDay, byModel, byRoute, byRole, byThread, period, routing, whatIf } = report;
  const spendTable = (title: string, rows: TableRow[]) => table(title, SPEND_HEADS, rows, screen);
  const threads = spendTable("By thread", threadRows(byThread, everyTurn));
  if (whatIf) return [...threads, ...whatIfTables(whatIf, screen)];

  const days = period.since ? byDay : byDay.slice(-DAYS_AT_A_GLANCE);
  return [
    ...threads,
    ...spendTable("By day", [
      ...days.map((row) => spendRow(row.day, row)),
      ...more(byDay.length - days.length, "", "earlier day", " (--days)"),
    ]),
    ...spendTable(
      "By model",
      byModel.map((row) => spendRow(row.model, row)),
    ),
    ...(routing.decidedTurns > 0
      ? spendTable(
          "By route",
          byRoute.map((row) => spendRow(row.route, row)),
        )
      : []),
    ...spendTable(
      "By role",
      byRole.map((row) => spendRow(row.role, row)),
    ),
  ];
}

const spendRow = (label: string, spend: Spend): TableRow => ({
  label,
  size: spend.costUsd ?? 0,
  cells: spendCells(spend),
});

function whatIfTables({ byRoute, moves }: WhatIf, screen: Screen): string[] {
  const routes = byRoute.map((row) => ({
    label: row.route,
    size: row.prompts,
    cells: replayCells(row),
  }));
  const shown = moves.slice(0, MOVES_AT_A_GLANCE);
  const pairs = shown.map((row) => ({ label: `${row.from} → ${row.to}`, cells: replayCells(row) }));
  return [
    ...table("Would be routed to", REPLAY_HEADS, routes, screen),
    ...table(
      "Ran on → would run on",
      REPLAY_HEADS,
      [...pairs, ...more(moves.length - shown.length, "", "more move")],
      screen,
    ),
  ];
}

function summary(report: UsageReport, screen: Screen): string[] {
  const { columns, paint } = screen;
  const { totals, whatIf } = report;
  const plan = totals.credits > 0 ? `, or ${credits(totals.credits)} plan credits` : "";
  const spent = `${cost(totals)} at API prices of ${report.pricesDate}${plan}`;
  const used = `${tokens(totals.inputTokens)} in (${percent(totals.cacheHitRate)} cached), ${tokens(totals.outputTokens)} out, ${count(totals.requests, "request")}`;
  const list = [{ label: "Spent", text: spent }, { label: "Tokens", text: used }, ...facts(report)];
  return [
    "",
    ...wrap(`Codex usage, ${periodText(report)}`, columns).map((line) => paint("bold", line)),
    ...list.flatMap(({ label, text, flagged }) =>
      wrap(text, columns - FACT_COLUMNS - 2).map((line, index) => {
        const row = `  ${(index ? "" : label).padEnd(FACT_COLUMNS)}${line}`;
        return flagged ? paint("yellow", row) : label === "Spent" ? paint("bold", row) : row;
      }),
    ),
    ...estimateLines(whatIf ? whatIfEstimate(whatIf) : savingEstimate(report), screen),
  ];
}

function estimateLines(estimate: Estimate, { columns, paint }: Screen): string[] {
  const { label, amount, sign, against, assumption } = estimate;
  const style = sign > 0 ? "green" : sign < 0 ? "red" : "bold";
  return [
    "",
    ...wrap(`${label}: ${amount}`, columns).map((line) => paint("bold", paint(style, line))),
    ...wrap(against, columns - 2).map((line) => `  ${line}`),
    ...wrap(assumption, columns - 2).map((line) => paint("dim", `  ${line}`)),
  ];
}
