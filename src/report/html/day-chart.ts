import { dollars } from "../format.ts";
import type { UsageReport } from "../types.ts";
import { html, type Markup } from "./markup.ts";
import { SERIES_COLORS } from "./style.ts";

const DAY_MS = 86_400_000;
const MAX_COLUMNS = 92;
const MAX_LABELS = 5;

/** Stacked columns of cost by model. A long period has several days to a column. */
export function dayChart({ byDay, byModel }: UsageReport): Markup {
  const models = byModel.filter(({ costUsd }) => costUsd).map(({ model }) => model);
  if (models.length === 0) return html``;
  const series =
    models.length > SERIES_COLORS ? [...models.slice(0, SERIES_COLORS - 1), "others"] : models;

  // Calendar days as UTC dates, where every day is equally long.
  const first = Date.parse(byDay[0]?.day ?? "");
  const offsetOf = (day: string): number => (Date.parse(day) - first) / DAY_MS;
  const dayAt = (offset: number): string =>
    new Date(first + offset * DAY_MS).toISOString().slice(0, 10);
  const days = offsetOf(byDay.at(-1)?.day ?? "") + 1;
  const step = Math.ceil(days / MAX_COLUMNS);
  const columns = Array.from({ length: Math.ceil(days / step) }, () => series.map(() => 0));
  for (const { day, costUsdByModel } of byDay) {
    const column = columns[Math.floor(offsetOf(day) / step)] ?? [];
    for (const [rank, model] of models.entries()) {
      const index = Math.min(rank, series.length - 1);
      column[index] =
        (column[index] ?? 0) +
        (Object.hasOwn(costUsdByModel, model) ? (costUsdByModel[model] ?? 0) : 0);
    }
  }

  const ticks = axisTicks(Math.max(...columns.map(sumOf)));
  const height = (usd: number): string => `${((usd / (ticks.at(-1) ?? 1)) * 100).toFixed(2)}%`;
  const labelEvery = Math.ceil(columns.length / MAX_LABELS);
  const drawn = columns.map((column, index) => {
    const day = dayAt(index * step);
    const parts = column.flatMap((usd, rank) => (usd ? `${series[rank]} ${dollars(usd)}` : []));
    const title = [
      `${step > 1 ? `${step} days from ` : ""}${day}: ${dollars(sumOf(column))}`,
      ...parts,
    ];
    return html`<div class="column" title="${title.join("\n")}">${column.map(
      (usd, rank) =>
        usd > 0 && html`<i style="height:${height(usd)};background:var(--c${rank})"></i>`,
    )}${index % labelEvery === 0 && html`<span>${days > 365 ? day : day.slice(5)}</span>`}</div>`;
  });
  return html`<div class="legend small">${series.map((name, rank) => html`<span><i style="background:var(--c${rank})"></i>${name}</span>`)}${step > 1 && html`<span class="soft">${step} days to a column</span>`}</div>
<div class="chart small soft" role="img" aria-label="Cost by day and model; the table below has the figures">${ticks.map((usd) => html`<div class="rule" style="bottom:${height(usd)}"><span>${dollars(usd)}</span></div>`)}${drawn}</div>`;
}

/** Round amounts from zero to the first at or above the peak. */
function axisTicks(peak: number): number[] {
  const magnitude = 10 ** Math.floor(Math.log10(peak / 4));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude * 4 >= peak) ?? 10);
  return Array.from({ length: Math.ceil(peak / step) + 1 }, (_, index) => index * step);
}

const sumOf = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);
