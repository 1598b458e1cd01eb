import type { Decision, OpenTask } from "../domain/decision.ts";
import type { Pair } from "../domain/pairs.ts";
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
  /** Present where the pair changed in mid-turn: the id that Codex had for the turn until then. */
  continues?: string;
}

export type TurnChange = Required<Pick<LedgerTurn, "session" | "turnId" | "continues">> & {
  effort: string;
};

export function recordTurn(
  store: Store,
  { sessionId, turnId }: TurnRef,
  { route, pair, method, floor, reasons, failures, cap, ban, openTask, usual }: Decision,
  applied: boolean,
  continues?: string,
): void {
  store.run(
    `INSERT INTO turns (session, turn, at, route, model, effort, method, floor, reasons, failures,
      cap, ban, applied, task, continues, usual_model, usual_effort)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    [store.key(sessionId), turnId, Date.now(), route, pair.model, pair.effort],
    [method, floor, reasons.join(" "), failures, cap, ban, Number(applied)],
    [openTask ? JSON.stringify(openTask) : null, continues ?? null],
    [usual?.model ?? null, usual?.effort ?? null],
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

/** Each change of pair in mid-turn, oldest first. */
export const turnChanges = (store: Store): TurnChange[] =>
  store.all(
    "SELECT session, turn AS turnId, continues, effort FROM turns WHERE continues NOT NULL ORDER BY id",
  );

/** Newest first. */
export const latestTurns = (store: Store, sessionId: string, count: number): LedgerTurn[] =>
  store
    .all<Row>(
      "SELECT * FROM turns WHERE session = ? ORDER BY id DESC LIMIT ?",
      store.key(sessionId),
      count,
    )
    .map(toTurn);

export interface UsualColumns {
  usual_model: string | null;
  usual_effort: string | null;
}

export const usualIn = (row: UsualColumns): Pair | undefined =>
  row.usual_model ? { model: row.usual_model, effort: row.usual_effort ?? "" } : undefined;

type Row = Omit<
  LedgerTurn,
  "pair" | "reasons" | "applied" | "turnId" | "openTask" | "continues" | "usual"
> &
  UsualColumns & {
    continues: string | null;
    task: string | null;
    turn: string;
    model: string;
    effort: string;
    reasons: string;
    applied: number;
  };

// Field by field: every prompt reads the ledger, and a rest pattern is slow.
function toTurn(row: Row): LedgerTurn {
  const { session, at, route, model, effort, method, floor, failures, cap, ban } = row;
  const turn: LedgerTurn = {
    session,
    turnId: row.turn,
    at,
    route,
    pair: { model, effort },
    method,
    floor,
    reasons: (row.reasons ? row.reasons.split(" ") : []) as Decision["reasons"],
    failures,
    cap,
    ban,
    applied: row.applied === 1,
  };
  if (row.continues) turn.continues = row.continues;
  if (row.task) turn.openTask = JSON.parse(row.task);
  if (row.usual_model) turn.usual = usualIn(row);
  return turn;
}
