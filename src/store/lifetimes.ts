import type { Store } from "./store.ts";

const DISPATCH = ["decisions", "assignments"];
const HISTORY = ["turns", "calls", "denials", "advisor_events"];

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
  const session = store.key(sessionId);
  return store.transaction(() =>
    REMOVED_AT[event]
      .map((table) => store.sql(`DELETE FROM ${table} WHERE session = ?`).run(session).changes)
      .reduce((sum, changes) => sum + changes),
  );
}

/** What `tokenx update` removes, for every session. */
export function forgetLiveState(store: Store): void {
  store.transaction(() => {
    for (const table of [...DISPATCH, "choices"]) store.sql(`DELETE FROM ${table}`).run();
  });
}

export function expireOldRows(store: Store, ledgerDays: number): void {
  const now = Date.now();
  const expire = (table: string, days: number): void => {
    store
      .sql(`DELETE FROM ${table} WHERE at < ? LIMIT ${MAX_EXPIRED_ROWS}`)
      .run(now - days * DAY_MS);
  };
  store.transaction(() => {
    for (const table of DISPATCH) expire(table, 1);
    for (const table of [...HISTORY, "told"]) expire(table, ledgerDays);
  });
}
