import { readBudget } from "./allowances.ts";
import type { Store } from "./store.ts";
import { PENDING_TURN, type TurnRef } from "./turns.ts";

/** A launcher's decision that no turn took up in this time belongs to a turn that never began. */
const MAX_PENDING_MS = 5 * 60_000;

export function hasPending(store: Store, sessionId: string): boolean {
  const pending = readBudget(store, { sessionId, turnId: PENDING_TURN });
  return pending !== undefined && Date.now() - pending.at < MAX_PENDING_MS;
}

/** Drops a decision whose turn never began. Its classifier call stays, since it was paid for. */
export function dropPending(store: Store, sessionId: string): void {
  if (!readBudget(store, { sessionId, turnId: PENDING_TURN })) return;
  for (const table of ["decisions", "assignments", "turns"]) {
    store
      .sql(`DELETE FROM ${table} WHERE session = ? AND turn = ?`)
      .run(store.key(sessionId), PENDING_TURN);
  }
}

/**
 * Gives a launcher's pending decision its turn id, and says whether there was one. `storedAs` is
 * the stand-in session id of a launcher that could not know the thread's id.
 */
export function bindPending(store: Store, turn: TurnRef, storedAs = turn.sessionId): boolean {
  if (!hasPending(store, storedAs)) return false;
  const [from, to] = [store.key(storedAs), store.key(turn.sessionId)];
  store.transaction(() => {
    store.sql("DELETE FROM decisions WHERE session = ? AND turn != ?").run(to, PENDING_TURN);
    store.sql("UPDATE OR REPLACE choices SET session = ? WHERE session = ?").run(to, from);
    for (const table of ["decisions", "assignments", "turns", "calls"]) {
      store
        .sql(`UPDATE OR REPLACE ${table} SET session = ?, turn = ? WHERE session = ? AND turn = ?`)
        .run(to, turn.turnId, from, PENDING_TURN);
    }
  });
  return true;
}
