import { NEARLY_USED_PERCENT, usedShare, windowName } from "../../domain/quota.ts";
import { count, dollars } from "../format.ts";
import { minuteOf } from "../period.ts";
import { outlook } from "../status/view.ts";
import type { Advice, UsageReport } from "../types.ts";
import { causeRows, causesTitle, meterNote, shareText, turnName } from "../wording.ts";
import { card, html, type Markup } from "./markup.ts";
import { barTable } from "./tables.ts";

/** Why the quota drained. */
export function drainCards(report: UsageReport): Markup {
  if (report.costliestTurns.length === 0) return meterCard(report);
  const causes = causeRows(report).map(({ label, share, cells }) => ({
    label,
    size: share,
    cells,
  }));
  return html`${meterCard(report)}
<div class="grid halves">
${card(causesTitle(report), html`<div class="slim">${barTable(["Share", "Cost"], causes, 1)}</div>`)}
${card("Costliest turns, and their threads", turnList(report))}
</div>`;
}

export const adviceCard = (advice: Advice[]): Markup | false =>
  advice.length > 0 &&
  card(
    "Worth changing",
    html`${advice.map(({ text, command }) => html`<p>${text}</p><pre>${command}</pre>`)}`,
  );

function meterCard(report: UsageReport): Markup {
  const { meter } = report;
  if (!meter) return html``;
  const { now } = meter;
  const windows = meter.windows.map((window) => {
    const { usedPercent, runsOutAt } = window;
    const tone = usedPercent >= NEARLY_USED_PERCENT ? "bad" : runsOutAt ? "warn" : "good";
    return html`<div><div class="spread"><span>${windowName(window)} limit</span><b>${usedShare(window)} used</b></div><div class="meter ${tone}"><i style="width:${Math.min(100, usedPercent)}%"></i></div><p class="soft small">${outlook(window, { meter, now })}</p></div>`;
  });
  return card(
    `Your plan at ${minuteOf(now)}`,
    html`<div class="grid windows">${windows}</div><p class="soft small">${meterNote(report)}</p>`,
  );
}

const turnList = ({ costliestTurns }: UsageReport): Markup =>
  html`${costliestTurns.map((turn) => {
    const { title, project, startedAt, requests, costUsd, share } = turn;
    const name = title ?? project;
    const details = [
      name && turnName(turn),
      minuteOf(Date.parse(startedAt)).slice(5),
      count(requests, "request").replace(" ", "\u00a0"),
    ];
    return html`<div class="turn"><div class="spread"><bdi class="name">${name ?? turnName(turn)}</bdi><b>${dollars(costUsd)}</b></div><div class="spread soft small"><span>${details.filter(Boolean).join(" · ")}</span><span>${shareText(share)}</span></div></div>`;
  })}`;
