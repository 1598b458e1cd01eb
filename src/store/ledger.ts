import type { Method } from "../domain/decision.ts";
import type { Pair } from "../domain/pairs.ts";
import type { Route } from "../domain/routes.ts";
import type { Store } from "./store.ts";
import { type UsualColumns, usualIn } from "./turns.ts";

/** As much of a turn's decision as a report shows. */
export interface DecidedTurn {
  session: string;
  turnId: string;
  route: Route;
  pair: Pair;
  method: Method;
  applied: boolean;
  usual: Pair | undefined;
}

export interface DenialCount {
  session: string;
  code: string;
  count: number;
}

/** Oldest first. */
export function* turnsBefore(store: Store, to: number): Generator<DecidedTurn> {
  const rows = store.all<
    Pair &
      UsualColumns & {
        session: string;
        turn: string;
        route: Route;
        method: Method;
        applied: number;
      }
  >(
    `SELECT session, turn, route, model, effort, method, applied, usual_model, usual_effort
      FROM turns WHERE at < ? ORDER BY id`,
    to,
  );
  for (const row of rows) {
    const { session, turn: turnId, route, model, effort, method } = row;
    const applied = row.applied === 1;
    yield { session, turnId, route, pair: { model, effort }, method, applied, usual: usualIn(row) };
  }
}

export const denialsBySession = (store: Store, from: number, to: number): DenialCount[] =>
  store.all<DenialCount>(
    `SELECT session, code, count(*) AS count FROM denials WHERE at >= ? AND at < ?
        GROUP BY session, code`,
    from,
    to,
  );
