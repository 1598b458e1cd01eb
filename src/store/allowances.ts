import type { Budget, Decision, DelegationBan } from "../domain/decision.ts";
import type { Pair } from "../domain/pairs.ts";
import type { Store } from "./store.ts";
import { PENDING_TURN, type TurnRef } from "./turns.ts";

/** A budget ends with its turn: a new one replaces it, unless the new one is still pending. */
export function saveBudget(store: Store, turn: TurnRef, decision: Decision): void {
  const { route, pair, cap, ban } = decision;
  const session = store.key(turn.sessionId);
  if (turn.turnId !== PENDING_TURN)
    store.sql("DELETE FROM decisions WHERE session = ?").run(session);
  store
    .sql("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)")
    .run(session, turn.turnId, Date.now(), route, pair.model, pair.effort, cap, ban);
}

export function readBudget(store: Store, turn: TurnRef): Budget | undefined {
  const row = store
    .sql<Omit<Budget, "pair"> & Pair>(
      "SELECT at, route, model, effort, cap, ban, used FROM decisions WHERE session = ? AND turn = ?",
    )
    .get(store.key(turn.sessionId), turn.turnId);
  if (!row) return undefined;
  const { model, effort, ...rest } = row;
  return { ...rest, pair: { model, effort } };
}

/** Takes one place, for a child or a worker, for good. False when the turn has none left. */
export const spendBudget = (store: Store, turn: TurnRef): boolean =>
  store
    .sql(
      `UPDATE decisions SET used = used + 1
        WHERE session = ? AND turn = ? AND used < cap AND ban IS NULL`,
    )
    .run(store.key(turn.sessionId), turn.turnId).changes > 0;

/** Can only take away: the lower cap and the first ban stand. */
export function restrictBudget(
  store: Store,
  turn: TurnRef,
  { cap, ban }: { cap: number; ban: DelegationBan | null },
): void {
  store
    .sql(
      "UPDATE decisions SET cap = min(cap, ?), ban = coalesce(ban, ?) WHERE session = ? AND turn = ?",
    )
    .run(cap, ban, store.key(turn.sessionId), turn.turnId);
}
