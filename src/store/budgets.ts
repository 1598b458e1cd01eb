import type { Budget } from "../domain/budget.ts";
import type { Store } from "./store.ts";

export const readBudget = (store: Store, sessionId: string): Budget | undefined =>
  store.get<Budget>(
    `SELECT at, turn AS turnId, launcher, turn_base AS turnBase, thread_base AS threadBase
      FROM budgets WHERE session = ?`,
    store.key(sessionId),
  );

export function saveBudget(store: Store, sessionId: string, budget: Budget): void {
  const { at, turnId, launcher, turnBase, threadBase } = budget;
  store.run(
    `INSERT INTO budgets (session, at, turn, launcher, turn_base, thread_base)
      VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET at = excluded.at, turn = excluded.turn,
      launcher = excluded.launcher, turn_base = excluded.turn_base, thread_base = excluded.thread_base,
      last_unrecorded = 0`,
    [store.key(sessionId), at, turnId, launcher, turnBase, threadBase],
  );
}

/** Leaves the thread to the hooks, unless another launcher has taken it from this process. */
export function releaseBudget(store: Store, sessionId: string): void {
  store.run(
    "UPDATE budgets SET launcher = 0 WHERE session = ? AND launcher = ?",
    store.key(sessionId),
    process.pid,
  );
}

/** For an ephemeral thread, whose requests are in no transcript. */
export function addUnrecorded(store: Store, sessionId: string, usd: number): void {
  store.run(
    `INSERT INTO budgets (session, at, unrecorded, last_unrecorded) VALUES (?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET unrecorded = unrecorded + excluded.unrecorded,
      last_unrecorded = excluded.unrecorded`,
    [store.key(sessionId), Date.now(), usd, usd],
  );
}

/** `lastUsd` is the last request since the budget was opened. */
export const readUnrecorded = (store: Store, sessionId: string): { usd: number; lastUsd: number } =>
  store.get(
    "SELECT unrecorded AS usd, last_unrecorded AS lastUsd FROM budgets WHERE session = ?",
    store.key(sessionId),
  ) ?? { usd: 0, lastUsd: 0 };
