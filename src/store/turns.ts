import type { Decision } from "../domain/decision.ts";
import type { Store } from "./store.ts";

/** The turn id of a decision that a launcher made before Codex gave the turn one. */
export const PENDING_TURN = "";

export interface TurnRef {
  sessionId: string;
  turnId: string;
}

/** One turn of the ledger. */
export interface TurnRecord extends Decision {
  /** `store.key(sessionId)`. */
  session: string;
  turnId: string;
  at: number;
  /** True when a launcher set the pair, false when a hook could only advise it. */
  applied: boolean;
}

export function recordTurn(
  store: Store,
  { sessionId, turnId }: TurnRef,
  { route, pair, method, floor, reasons, failures, cap, ban }: Decision,
  applied: boolean,
): void {
  store
    .sql(
      `INSERT INTO turns (session, turn, at, route, model, effort, method, floor, reasons, failures,
        cap, ban, applied) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    )
    .run(
      [store.key(sessionId), turnId, Date.now(), route, pair.model, pair.effort],
      [method, floor, reasons.join(" "), failures, cap, ban, Number(applied)],
    );
}

export function lastTurn(store: Store, sessionId: string): TurnRecord | undefined {
  const row = store
    .sql<Row>("SELECT * FROM turns WHERE session = ? ORDER BY id DESC LIMIT 1")
    .get(store.key(sessionId));
  return row && toRecord(row);
}

type Row = Omit<TurnRecord, "pair" | "reasons" | "applied" | "turnId"> & {
  id: number;
  turn: string;
  model: string;
  effort: string;
  reasons: string;
  applied: number;
};

const toRecord = ({ id: _, turn, model, effort, reasons, applied, ...rest }: Row): TurnRecord => ({
  ...rest,
  turnId: turn,
  pair: { model, effort },
  reasons: (reasons ? reasons.split(" ") : []) as Decision["reasons"],
  applied: applied === 1,
});
