import { cost, count, credits, percent, SPEND_HEADS, spendCells, tokens } from "../format.ts";
import type { Spend, UsageReport } from "../types.ts";
import { type Fact, facts, scopeText, unpricedText } from "../wording.ts";
import { adviceLines, drainLines } from "./drain.ts";
import { savingLines, whatIfLines } from "./estimates.ts";
import { type Screen, type TableRow, table } from "./table.ts";
import { painter, wrap } from "./text.ts";
import { more, threadRows } from "./threads.ts";

export interface ViewOptions {
  columns?: number | undefined;
  color?: boolean;
  /** Lists every turn of a thread, not only the costliest. */
  everyTurn?: boolean;
  withThreads?: boolean;
}

const MIN_COLUMNS = 40;
const MAX_COLUMNS = 80;
const DAYS_AT_A_GLANCE = 14;
const FACT_COLUMNS = 16;

/** The answer comes first, and the tables that bear it out after it. */
export function renderTerminal(report: UsageReport, options: ViewOptions = {}): string {
  const columns = Math.max(MIN_COLUMNS, Math.min(options.columns || MAX_COLUMNS, MAX_COLUMNS));
  const screen = { columns, paint: painter(options.color ?? false) };
  const body =
    report.totals.requests === 0
      ? wrap(`No Codex usage found: ${scopeText(report)}.`, columns)
      : sections(report, screen, options);
  const warnings = report.warnings.flatMap((warning) =>
    wrap(warning, columns - 2).map((line, index) =>
      screen.paint("yellow", (index ? "  " : "! ") + line),
    ),
  );
  return `${[...body, ...(warnings.length > 0 ? ["", ...warnings] : [])].join("\n")}\n`;
}

function sections(report: UsageReport, screen: Screen, options: ViewOptions): string[] {
  const { everyTurn = false, withThreads = true } = options;
  const { whatIf, byThread, advice } = report;
  const threads = withThreads
    ? table("By thread", SPEND_HEADS, threadRows(byThread, everyTurn), screen)
    : [];
  if (whatIf) {
    return [
      ...headline(report, screen),
      ...whatIfLines(whatIf, screen),
      ...adviceLines(advice, screen),
      ...threads,
    ];
  }
  return [
    ...headline(report, screen),
    ...drainLines(report, screen),
    ...adviceLines(advice, screen),
    ...savingLines(report, screen),
    ...threads,
    ...tables(report, screen),
    "",
    ...factLines(facts(report), screen),
  ];
}

function headline(report: UsageReport, screen: Screen): string[] {
  const { totals } = report;
  const plan = totals.credits > 0 ? `, or ${credits(totals.credits)} plan credits` : "";
  const spent =
    totals.costUsd === null
      ? "unknown"
      : `${cost(totals)} at API prices of ${report.pricesDate}${plan}`;
  const used = `${tokens(totals.inputTokens)} in (${percent(totals.cacheHitRate)} cached), ${tokens(totals.outputTokens)} out, ${count(totals.requests, "request")}`;
  const list = [
    { label: "Spent", text: spent },
    { label: "", text: unpricedText(report) ?? "", flagged: true },
    { label: "Tokens", text: used },
  ];
  return [
    ...wrap(`Codex usage, ${scopeText(report)}`, screen.columns).map((line) =>
      screen.paint("bold", line),
    ),
    ...factLines(list, screen),
  ];
}

const factLines = (list: Fact[], { columns, paint }: Screen): string[] =>
  list.flatMap(({ label, text, flagged }) =>
    wrap(text, columns - FACT_COLUMNS - 2).map((line, index) => {
      const row = `  ${(index ? "" : label).padEnd(FACT_COLUMNS)}${line}`;
      return flagged ? paint("yellow", row) : label === "Spent" ? paint("bold", row) : row;
    }),
  );

function tables(report: UsageReport, screen: Screen): string[] {
  const { byDay, byModel, byRoute, byRole, period, routing } = report;
  const spendTable = (title: string, rows: TableRow[]) => table(title, SPEND_HEADS, rows, screen);
  const days = period.since ? byDay : byDay.slice(-DAYS_AT_A_GLANCE);
  return [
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
