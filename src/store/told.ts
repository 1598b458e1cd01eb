import type { Store } from "./store.ts";

/** True only the first time in a thread, and once more after each compaction. */
export const tellOnce = (store: Store, sessionId: string, topic: string): boolean =>
  store
    .sql("INSERT OR IGNORE INTO told VALUES (?, ?, ?)")
    .run(store.key(sessionId), topic, Date.now()).changes > 0;

export const wasTold = (store: Store, sessionId: string, topic: string): boolean =>
  store
    .sql("SELECT 1 FROM told WHERE session = ? AND topic = ?")
    .get(store.key(sessionId), topic) !== undefined;
