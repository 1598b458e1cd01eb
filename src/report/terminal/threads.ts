import { formatPair } from "../../domain/pairs.ts";
import { count, spendCells } from "../format.ts";
import { minuteOf } from "../period.ts";
import { costliestFirst } from "../spend.ts";
import type { ThreadReport, TurnReport } from "../types.ts";
import { shortId, threadName, turnNote } from "../wording.ts";
import type { TableRow } from "./table.ts";

const TURNS_AT_A_GLANCE = 2;

/** A lone thread shows every turn; one among several shows its costliest. */
export function threadRows(threads: ThreadReport[], everyTurn: boolean): TableRow[] {
  const detailed = threads.filter(({ turns }) => turns);
  const rows = detailed.flatMap((thread): TableRow[] => {
    const { turns = [] } = thread;
    const hint = thread.threadId === null ? "" : ` (--thread ${shortId(thread.threadId)})`;
    const shown = everyTurn ? turns : turns.toSorted(costliestFirst).slice(0, TURNS_AT_A_GLANCE);
    return [
      {
        label: threadName(thread),
        size: thread.costUsd ?? 0,
        cells: spendCells(thread),
        style: "bold",
      },
      ...(thread.title ? [{ label: ` ${thread.title}`, cells: [] }] : []),
      ...shown.toSorted((a, b) => a.number - b.number).flatMap(turnRows),
      ...more(turns.length - shown.length, " ", "more turn", hint),
    ];
  });
  return [...rows, ...more(threads.length - detailed.length, "", "more thread", " (--top)")];
}

export const more = (hidden: number, indent: string, noun: string, hint = ""): TableRow[] =>
  hidden > 0
    ? [{ label: `${indent}and ${count(hidden, noun)}${hint}`, cells: [], style: "dim" }]
    : [];

function turnRows(turn: TurnReport): TableRow[] {
  const { number, startedAt, route, agents } = turn;
  const note = turnNote(turn);
  const rows: TableRow[] = [
    {
      label: ` turn ${number}  ${minuteOf(Date.parse(startedAt)).slice(5)}  ${route ?? ""}`,
      cells: spendCells(turn),
    },
    ...agents.map((agent, index): TableRow => {
      const branch = index === agents.length - 1 ? "└" : "├";
      const label = ` ${branch} ${agent.role} ${formatPair(agent)}`;
      return { label, cells: agents.length > 1 ? spendCells(agent) : [], style: "dim" };
    }),
  ];
  if (note)
    rows.push({
      label: ` ${turn.wouldRun ? "→" : "!"} ${note}`,
      cells: [],
      style: turn.wouldRun ? "cyan" : "yellow",
    });
  return rows;
}
