import type { Store } from "./store.ts";

/** True only the first time in a thread, and once more after each compaction. */
export const tellOnce = (store: Store, sessionId: string, topic: string): boolean =>
  store.run(
    "INSERT OR IGNORE INTO told VALUES (?, ?, ?)",
    store.key(sessionId),
    topic,
    Date.now(),
  ) > 0;
