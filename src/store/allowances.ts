import type { Allowance, Decision, DelegationBan } from "../domain/decision.ts";
import type { Pair } from "../domain/pairs.ts";
import type { Store } from "./store.ts";
import type { TurnRef } from "./turns.ts";

/** An allowance ends with its turn: a new one replaces it. */
export function saveAllowance(
  store: Store,
  turn: TurnRef,
  { route, pair, cap, ban, method, asked }: Decision & Pick<Allowance, "asked">,
): void {
  const session = store.key(turn.sessionId);
  // "Go ahead" goes on with the task that asked for agents.
  const stillAsked =
    asked || (method === "followup" && latestAllowance(store, turn.sessionId)?.asked);
  store.run("DELETE FROM decisions WHERE session = ?", session);
  store.run(
    `INSERT INTO decisions (session, turn, at, route, model, effort, cap, ban, asked)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    [
      session,
      turn.turnId,
      Date.now(),
      route,
      pair.model,
      pair.effort,
      cap,
      ban,
      stillAsked ? 1 : 0,
    ],
  );
}

export function readAllowance(store: Store, turn: TurnRef): Allowance | undefined {
  const latest = latestAllowance(store, turn.sessionId);
  return latest?.turnId === turn.turnId ? latest : undefined;
}

/** That of the thread's last decided turn. */
export function latestAllowance(
  store: Store,
  sessionId: string,
): (Allowance & { turnId: string }) | undefined {
  const row = store.get<
    Omit<Allowance, "pair" | "asked"> & Pair & { turnId: string; asked: number }
  >(
    `SELECT turn AS turnId, at, route, model, effort, cap, ban, used, asked FROM decisions
      WHERE session = ? ORDER BY at DESC`,
    store.key(sessionId),
  );
  if (!row) return undefined;
  const { turnId, at, route, model, effort, cap, ban, used, asked } = row;
  return { turnId, at, route, cap, ban, used, pair: { model, effort }, asked: asked === 1 };
}

/** Takes one place, for a child or a worker, for good. `delegationDenial` says if there is one. */
export function spendAllowance(store: Store, turn: TurnRef): void {
  store.run(
    "UPDATE decisions SET used = used + 1 WHERE session = ? AND turn = ?",
    store.key(turn.sessionId),
    turn.turnId,
  );
}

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
