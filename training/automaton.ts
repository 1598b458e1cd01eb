import { HEADER, type StoredTable } from "../src/prompt/text/phrases.ts";

interface State {
  tags: number;
  edges: [code: number, next: State][];
  /** Its first cell, once it is written. */
  at?: number;
}

/** Packs phrases and their tags into the table that src/prompt/text/phrases.ts walks. */
export function packPhrases(phrases: Map<string, Set<string>>): StoredTable {
  const listOf = (phrase: string) => [...(phrases.get(phrase) ?? [])].join(" ");
  const lists = [...new Set(["", ...[...phrases.keys()].map(listOf)])];
  const ids = new Map<State, number>();
  const distinct = new Map<string, State>();

  /** The state after `prefix`. States that accept the same endings are one. */
  function build(prefix: string, sorted: string[]): State {
    const groups = new Map<string, string[]>();
    for (const phrase of sorted) {
      const unit = phrase[prefix.length];
      if (unit !== undefined) groups.set(unit, [...(groups.get(unit) ?? []), phrase]);
    }
    const state: State = {
      tags: lists.indexOf(listOf(prefix)),
      edges: [...groups].map(([unit, group]) => [unit.charCodeAt(0), build(prefix + unit, group)]),
    };
    const key = [state.tags, state.edges.map(([code, next]) => [code, ids.get(next)])].join();
    if (!distinct.has(key)) {
      distinct.set(key, state);
      ids.set(state, ids.size);
    }
    return distinct.get(key) as State;
  }

  const cells: number[] = [];
  write(build("", [...phrases.keys()].sort()), cells);
  if (cells.length > 0xffff) throw new Error("The vocabulary has outgrown its 16-bit table.");
  return {
    cells: Buffer.from(Uint16Array.from(cells).buffer).toString("base64"),
    tags: lists.map((list) => list.split(" ").filter(Boolean)),
  };
}

function write(state: State, cells: number[]): number {
  if (state.at !== undefined) return state.at;
  const at = cells.length;
  state.at = at;
  const [only, second] = state.edges;
  if (only && !second && state.tags === 0 && only[1].at === undefined) {
    cells.push(only[0]);
    write(only[1], cells);
    return at;
  }
  cells.push(
    HEADER + state.edges.length,
    state.tags,
    ...state.edges.flatMap(([code]) => [code, 0]),
  );
  for (const [index, [, next]] of state.edges.entries())
    cells[at + 3 + 2 * index] = write(next, cells);
  return at;
}
