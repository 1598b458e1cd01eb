import type { Allowance, DelegationBan } from "../domain/decision.ts";
import type { Pair } from "../domain/pairs.ts";
import type { Store } from "./store.ts";
import type { TurnRef } from "./turns.ts";

/** An allowance ends with its turn: a new one replaces it. */
export function saveAllowance(
  store: Store,
  turn: TurnRef,
  { route, pair, cap, ban, asked }: Omit<Allowance, "at" | "used">,
): void {
  const session = store.key(turn.sessionId);
  store.run("DELETE FROM decisions WHERE session = ?", session);
  store.run(
    `INSERT INTO decisions (session, turn, at, route, model, effort, cap, ban, asked)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    [session, turn.turnId, Date.now(), route, pair.model, pair.effort, cap, ban, asked ? 1 : 0],
  );
}

export function readAllowance(store: Store, turn: TurnRef): Allowance | undefined {
  const row = store.get<Omit<Allowance, "pair" | "asked"> & Pair & { asked: number }>(
    `SELECT at, route, model, effort, cap, ban, used, asked FROM decisions
      WHERE session = ? AND turn = ?`,
    [store.key(turn.sessionId), turn.turnId],
  );
  if (!row) return undefined;
  const { model, effort, asked, ...rest } = row;
  return { ...rest, pair: { model, effort }, asked: asked === 1 };
}

/** Takes one place, for a child or a worker, for good. False when the turn has none left. */
export const spendAllowance = (store: Store, turn: TurnRef): boolean =>
  store.run(
    `UPDATE decisions SET used = used + 1
        WHERE session = ? AND turn = ? AND used < cap AND ban IS NULL`,
    store.key(turn.sessionId),
    turn.turnId,
  ) > 0;

/** Can only take away: the lower cap and the first ban stand. */
export function restrictAllowance(
  store: Store,
  turn: TurnRef,
  { cap, ban }: { cap: number; ban: DelegationBan | null },
): void {
  store.run(
    "UPDATE decisions SET cap = min(cap, ?), ban = coalesce(ban, ?) WHERE session = ? AND turn = ?",
    cap,
    ban,
    store.key(turn.sessionId),
    turn.turnId,
  );
}
