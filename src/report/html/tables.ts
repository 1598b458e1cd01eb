import { formatPair } from "../../domain/pairs.ts";
import { cost, count, SPEND_HEADS, spendCells } from "../format.ts";
import { minuteOf } from "../period.ts";
import type { Spend, ThreadReport, TurnReport } from "../types.ts";
import { shortId, threadName, turnNote } from "../wording.ts";
import { html, type Markup } from "./markup.ts";

export interface BarRow {
  label: string | Markup;
  size: number;
  cells: string[];
}

const MAX_THREADS = 20;

/** A bar of `fullSize` fills its room. */
export function barTable(heads: string[], rows: BarRow[], fullSize = 0): Markup {
  const largest = rows.reduce((most, { size }) => Math.max(most, size), fullSize);
  const body = rows.map(
    ({ label, size, cells }) =>
      html`<tr><th scope="row">${label}</th><td class="track">${size > 0 && html`<i style="width:max(2px,${((size / largest) * 100).toFixed(1)}%)"></i>`}</td>${figures(cells, heads)}</tr>\n`,
  );
  return html`<table><thead><tr><td></td><td class="track"></td>${headings(heads)}</tr></thead><tbody>${body}</tbody></table>`;
}

export const spendTable = <Row extends Spend>(
  rows: Row[],
  label: (row: Row) => BarRow["label"],
): Markup =>
  barTable(
    SPEND_HEADS,
    rows.map((row) => ({ label: label(row), size: row.costUsd ?? 0, cells: spendCells(row) })),
  );

export function threadTables(threads: ThreadReport[]): Markup {
  const detailed = threads.filter(({ turns }) => turns);
  const shown = threads.slice(0, Math.max(MAX_THREADS, detailed.length));
  const hidden = threads.length - shown.length;
  return html`${spendTable(shown, threadLabel)}${hidden > 0 && html`<p class="soft small">and ${count(hidden, "more thread")}</p>`}
${detailed.map((thread) => {
  const { turns = [] } = thread;
  return html`<details${detailed.length === 1 && " open"}><summary>${threadLabel(thread)} <span class="soft small">· ${count(turns.length, "turn")}, ${cost(thread)}</span></summary>
<table><thead><tr><th>Turn</th>${headings(SPEND_HEADS)}</tr></thead><tbody>${turns.map(turnRows)}</tbody></table></details>\n`;
})}`;
}

function threadLabel(thread: ThreadReport): Markup {
  const name = html`<bdi class="name">${threadName(thread)}</bdi>`;
  if (!thread.title) return name;
  return html`<bdi class="name" title="${thread.title}">${thread.title}</bdi> <span class="soft small">${name}</span>`;
}

function turnRows(turn: TurnReport): Markup {
  const note = turnNote(turn);
  const agents = turn.agents.map(
    (agent) =>
      html`<tr class="child"><td>${agent.role} · ${formatPair(agent)}${agent.role !== "root" && agent.threadId !== null && ` · ${shortId(agent.threadId)}`}</td>${turn.agents.length > 1 && figures(spendCells(agent))}</tr>`,
  );
  return html`<tr><th scope="row">${turn.number}. ${minuteOf(Date.parse(turn.startedAt))} ${turn.route ?? ""} <span class="small ${turn.wouldRun ? "soft" : "warn"}">${note}</span></th>${figures(spendCells(turn))}</tr>${agents}\n`;
}

const headings = (heads: string[]): Markup[] =>
  heads.map((head) => html`<th scope="col" class="${head}">${head}</th>`);

/** A cell has its column's name, by which a narrow page hides it. */
const figures = (cells: string[], heads = SPEND_HEADS): Markup[] =>
  cells.map((cell, index) => html`<td class="${heads[index]}">${cell}</td>`);
