import { type Estimate, leverRows, nothingToReplay, whatIfEstimate } from "../estimate/wording.ts";
import { REPLAY_HEADS, replayCells } from "../format.ts";
import type { Replayed, WhatIf } from "../types.ts";
import { card, html, type Markup } from "./markup.ts";
import { barTable } from "./tables.ts";

export const estimateCard = (estimate: Estimate, table?: Markup): Markup =>
  card(
    estimate.label,
    html`<div class="figure ${toneOf(estimate.sign)}">${estimate.amount}</div><p>${estimate.against}</p>${table}${estimate.notes.map((note) => html`<p class="small">${note}</p>`)}<p class="soft small">${estimate.assumption}</p>`,
  );

export function whatIfCard(whatIf: WhatIf): Markup {
  const estimate = whatIfEstimate(whatIf);
  if (!estimate) return html`<section>${nothingToReplay(whatIf)}</section>`;
  const rows = leverRows(whatIf).map(
    ({ label, what, amount, share, sign }) =>
      html`<tr><th scope="row">${label} <span class="soft small">${what}</span></th><td class="${toneOf(sign)}">${amount}</td><td class="${toneOf(sign)}">${share}</td></tr>`,
  );
  return estimateCard(
    estimate,
    html`<table class="levers"><thead><tr><td></td><th scope="col">Saved</th><th scope="col">Share</th></tr></thead><tbody>${rows}</tbody></table>`,
  );
}

export function routeCards({ byRoute, moves }: WhatIf): Markup[] {
  const row = (label: string, sum: Replayed) => ({
    label,
    size: sum.prompts,
    cells: replayCells(sum),
  });
  const routes = byRoute.map((sum) => row(sum.route, sum));
  const pairs = moves.map((sum) => row(`${sum.from} → ${sum.to}`, sum));
  if (pairs.length === 0) return [];
  return [
    card("Would be routed to", barTable(REPLAY_HEADS, routes)),
    card("Ran on → would run on", barTable(REPLAY_HEADS, pairs)),
  ];
}

const toneOf = (sign: number): string => (sign > 0 ? "good" : sign < 0 ? "bad" : "");
