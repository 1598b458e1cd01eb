import type { Call } from "../domain/decision.ts";
import type { Pair } from "../domain/pairs.ts";
import type { TokenUsage } from "../domain/usage.ts";
import type { Store } from "./store.ts";
import type { TurnRef } from "./turns.ts";

export interface CallRecord extends Call {
  /** `store.key(sessionId)`. */
  session: string;
  turnId: string;
  at: number;
}

export function recordCall(store: Store, turn: TurnRef, { kind, pair, usage }: Call): void {
  store.run(
    `INSERT INTO calls (session, turn, at, kind, model, effort, input, cached, cache_write, output)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    [store.key(turn.sessionId), turn.turnId, Date.now(), kind, pair.model, pair.effort],
    [usage.inputTokens, usage.cachedInputTokens, usage.cacheWriteTokens, usage.outputTokens],
  );
}

export const callsBetween = (store: Store, from: number, to: number): Generator<CallRecord> =>
  callsWhere(store, "at >= ? AND at < ?", [from, to]);

export const callsOfThread = (store: Store, sessionId: string): Generator<CallRecord> =>
  callsWhere(store, "session = ?", [store.key(sessionId)]);

function* callsWhere(store: Store, where: string, values: unknown[]): Generator<CallRecord> {
  const rows = store.all<Omit<CallRecord, "pair" | "usage"> & Pair & TokenUsage>(
    `SELECT session, turn AS turnId, at, kind, model, effort, input AS inputTokens,
        cached AS cachedInputTokens, cache_write AS cacheWriteTokens, output AS outputTokens
        FROM calls WHERE ${where} ORDER BY at`,
    values,
  );
  for (const { session, turnId, at, kind, model, effort, ...usage } of rows) {
    yield { session, turnId, at, kind, pair: { model, effort }, usage };
  }
}
