import type { Store } from "./store.ts";
import type { TurnRef } from "./turns.ts";

export function recordDenial(store: Store, turn: TurnRef, code: string): void {
  store
    .sql("INSERT INTO denials (session, turn, at, code) VALUES (?, ?, ?, ?)")
    .run(store.key(turn.sessionId), turn.turnId, Date.now(), code);
}

/** How many spawns were denied in the period, by code. */
export function countDenials(store: Store, from: number, to: number): Record<string, number> {
  const rows = store
    .sql<{ code: string; count: number }>(
      "SELECT code, count(*) AS count FROM denials WHERE at >= ? AND at < ? GROUP BY code",
    )
    .all(from, to);
  return Object.fromEntries(rows.map(({ code, count }) => [code, count]));
}
