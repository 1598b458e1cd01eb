import type { Decision, OpenTask } from "../domain/decision.ts";
import type { Store } from "./store.ts";

/** The turn id of a call that was made for a turn that never began, or outside any. */
export const NO_TURN = "";

export interface TurnRef {
  sessionId: string;
  turnId: string;
}

/** One turn of the ledger. */
export interface LedgerTurn extends Decision {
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
  { route, pair, method, floor, reasons, failures, cap, ban, openTask }: Decision,
  applied: boolean,
): void {
  store.run(
    `INSERT INTO turns (session, turn, at, route, model, effort, method, floor, reasons, failures,
      cap, ban, applied, task) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    [store.key(sessionId), turnId, Date.now(), route, pair.model, pair.effort],
    [method, floor, reasons.join(" "), failures, cap, ban, Number(applied)],
    [openTask ? JSON.stringify(openTask) : null],
  );
}

/** For a turn whose work proves harder than it read: follow-ups then go on at the new pair. */
export function replaceOpenTask(
  store: Store,
  { sessionId, turnId }: TurnRef,
  task: OpenTask,
): void {
  const sql = "UPDATE turns SET task = ? WHERE session = ? AND turn = ?";
  store.run(sql, [JSON.stringify(task), store.key(sessionId), turnId]);
}

/** Newest first. */
export const latestTurns = (store: Store, sessionId: string, count: number): LedgerTurn[] =>
  store
    .all<Row>(
      "SELECT * FROM turns WHERE session = ? ORDER BY id DESC LIMIT ?",
      store.key(sessionId),
      count,
    )
    .map(toTurn);

type Row = Omit<LedgerTurn, "pair" | "reasons" | "applied" | "turnId" | "openTask"> & {
  task: string | null;
  id: number;
  turn: string;
  model: string;
  effort: string;
  reasons: string;
  applied: number;
};

const toTurn = ({
  id: _,
  turn,
  model,
  effort,
  reasons,
  applied,
  task,
  ...rest
}: Row): LedgerTurn => ({
  ...rest,
  turnId: turn,
  pair: { model, effort },
  reasons: (reasons ? reasons.split(" ") : []) as Decision["reasons"],
  applied: applied === 1,
  ...(task && { openTask: JSON.parse(task) }),
});
