import { expireChildMarks, forgetChildMarks } from "./child-marks.ts";
import type { Store } from "./store.ts";
import { FOR_USER } from "./told.ts";

const DISPATCH = ["decisions", "assignments"];
const HISTORY = ["turns", "calls", "denials", "advisor_events", "budgets"];

/** The tables that each event empties for one session. */
const REMOVED_AT = {
  end: DISPATCH,
  compaction: ["told"],
  start: [...DISPATCH, "choices", "told"],
  cleanup: [...DISPATCH, "choices", "told", ...HISTORY],
};

const DAY_MS = 86_400_000;
/** Keeps a hook short after a long break; later sessions take the rest. */
const MAX_EXPIRED_ROWS = 200;

/** Returns how many rows went. */
export function forgetSession(
  store: Store,
  sessionId: string,
  event: keyof typeof REMOVED_AT,
): number {
  if (event === "end" || event === "cleanup") forgetChildMarks(sessionId);
  const session = store.key(sessionId);
  const spared = event === "compaction" ? `AND topic NOT LIKE '${FOR_USER}%'` : "";
  return store.transaction(() =>
    REMOVED_AT[event]
      .map((table) => store.run(`DELETE FROM ${table} WHERE session = ? ${spared}`, session))
      .reduce((sum, changes) => sum + changes),
  );
}

/** What `tokenx update` removes, for every session. */
export function forgetLiveState(store: Store): void {
  store.transaction(() => {
    for (const table of [...DISPATCH, "handovers", "pauses"]) store.run(`DELETE FROM ${table}`);
    store.run("UPDATE OR REPLACE choices SET kind = 'lostPin' WHERE kind = 'pin'");
    store.run("DELETE FROM choices WHERE kind != 'lostPin'");
  });
}

export function expireOldRows(store: Store, ledgerDays: number): void {
  const now = Date.now();
  expireChildMarks(now - DAY_MS);
  const expire = (table: string, days: number): void => {
    store.run(`DELETE FROM ${table} WHERE at < ? LIMIT ${MAX_EXPIRED_ROWS}`, now - days * DAY_MS);
  };
  store.transaction(() => {
    store.run("DELETE FROM pauses WHERE until < ?", now);
    for (const table of [...DISPATCH, "handovers"]) expire(table, 1);
    for (const table of [...HISTORY, "told"]) expire(table, ledgerDays);
  });
}
