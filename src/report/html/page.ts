import { savingEstimate } from "../estimate/wording.ts";
import { cost, count, credits, percent, tokens } from "../format.ts";
import type { UsageReport } from "../types.ts";
import { facts, periodText, scopeText, unpricedText } from "../wording.ts";
import { dayChart } from "./day-chart.ts";
import { adviceCard, drainCards } from "./drain.ts";
import { estimateCard, routeCards, whatIfCard } from "./estimates.ts";
import { card, html, type Markup } from "./markup.ts";
import { STYLE } from "./style.ts";
import { spendTable, threadTables } from "./tables.ts";

/** One page with no script, which loads nothing. */
export function renderHtml(report: UsageReport): string {
  const { totals, warnings } = report;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Codex usage, ${periodText(report)}</title>
<style>${STYLE}</style>
</head>
<body>
<h1>Codex usage</h1>
<p class="soft">${scopeText(report)}</p>
${warnings.length > 0 && html`<section>${warnings.map((warning) => html`<p class="warn">${warning}</p>`)}</section>`}
${totals.requests === 0 ? html`<section>No Codex usage found.</section>` : sections(report)}
<p class="soft small">Made by <code>tokenx report</code> from Codex's transcripts.</p>
</body>
</html>
`.text;
}

function sections(report: UsageReport): Markup {
  const { totals, whatIf, routing } = report;
  const saving = savingEstimate(report);
  const unpriced = unpricedText(report);
  const factList = facts(report).map(
    ({ label, text, flagged }) =>
      html`<dt class="soft">${label}</dt><dd class="${flagged ? "warn" : !label && "soft small"}">${text}</dd>`,
  );
  return html`<div class="grid tiles">
${tile("Spent", cost(totals), `At API prices of ${report.pricesDate}${unpriced ? `. ${unpriced}` : ""}`)}
${tile("Plan credits", credits(totals.credits), "On a ChatGPT plan")}
${tile("Input", tokens(totals.inputTokens), `${percent(totals.cacheHitRate)} from the cache`)}
${tile("Output", tokens(totals.outputTokens), count(totals.requests, "request"))}
</div>
${whatIf && whatIfCard(whatIf)}
${whatIf && adviceCard(report.advice)}
${drainCards(report)}
${!whatIf && adviceCard(report.advice)}
${saving && estimateCard(saving)}
${whatIf && routeCards(whatIf)}
${card("By day", html`${dayChart(report)}<details><summary class="soft">Figures</summary>${spendTable(report.byDay, ({ day }) => day)}</details>`)}
${card(
  "By model",
  spendTable(report.byModel, ({ model }) => model),
)}
${
  routing.decidedTurns > 0 &&
  card(
    "By route",
    spendTable(report.byRoute, ({ route }) => route),
  )
}
${card(
  "By role",
  spendTable(report.byRole, ({ role }) => role),
)}
${card("By thread", threadTables(report.byThread))}
${card("Switches and routing", html`<dl>${factList}</dl>`)}`;
}

const tile = (label: string, figure: string, note: string): Markup =>
  html`<section><div class="soft">${label}</div><div class="figure">${figure}</div><div class="soft small">${note}</div></section>`;
