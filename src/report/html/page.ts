import { cost, count, credits, percent, REPLAY_HEADS, replayCells, tokens } from "../format.ts";
import type { Replayed, UsageReport, WhatIf } from "../types.ts";
import { type Estimate, facts, periodText, savingEstimate, whatIfEstimate } from "../wording.ts";
import { dayChart } from "./day-chart.ts";
import { html, type Markup } from "./markup.ts";
import { STYLE } from "./style.ts";
import { barTable, spendTable, threadTables } from "./tables.ts";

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
<p class="soft">${periodText(report)}</p>
${warnings.length > 0 && html`<section>${warnings.map((warning) => html`<p class="warn">${warning}</p>`)}</section>`}
${totals.requests === 0 ? html`<section>No Codex usage found.</section>` : sections(report)}
<p class="soft small">Made by <code>tokenx report</code> from Codex's transcripts.</p>
</body>
</html>
`.text;
}

function sections(report: UsageReport): Markup {
  const { totals, whatIf, routing } = report;
  const factList = facts(report).map(
    ({ label, text, flagged }) =>
      html`<dt class="soft">${label}</dt><dd class="${flagged ? "warn" : !label && "soft small"}">${text}</dd>`,
  );
  return html`<div class="grid tiles">
${tile("Spent", cost(totals), `at API prices of ${report.pricesDate}`)}
${tile("Plan credits", credits(totals.credits), "on a ChatGPT plan")}
${tile("Input", tokens(totals.inputTokens), `${percent(totals.cacheHitRate)} from the cache`)}
${tile("Output", tokens(totals.outputTokens), count(totals.requests, "request"))}
</div>
<div class="grid halves">
${estimateCard(whatIf ? whatIfEstimate(whatIf) : savingEstimate(report))}
${card("Switches and routing", html`<dl>${factList}</dl>`)}
</div>
${whatIf && whatIfCards(whatIf)}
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
${card("By thread", threadTables(report.byThread))}`;
}

function whatIfCards({ byRoute, moves }: WhatIf): Markup[] {
  const row = (label: string, sum: Replayed) => ({
    label,
    size: sum.prompts,
    cells: replayCells(sum),
  });
  return [
    card(
      "Would be routed to",
      barTable(
        REPLAY_HEADS,
        byRoute.map((sum) => row(sum.route, sum)),
      ),
    ),
    card(
      "Ran on → would run on",
      barTable(
        REPLAY_HEADS,
        moves.map((sum) => row(`${sum.from} → ${sum.to}`, sum)),
      ),
    ),
  ];
}

const estimateCard = ({ label, amount, sign, against, assumption }: Estimate): Markup =>
  card(
    label,
    html`<div class="figure ${sign > 0 ? "good" : sign < 0 && "bad"}">${amount}</div><p>${against}</p><p class="soft small">${assumption}</p>`,
  );

const card = (title: string, body: Markup): Markup =>
  html`<section><h2>${title}</h2>${body}</section>`;

const tile = (label: string, figure: string, note: string): Markup =>
  html`<section><div class="soft">${label}</div><div class="figure">${figure}</div><div class="soft small">${note}</div></section>`;
