import type { Store } from "./store.ts";

/** Begins a topic that the user is told of. Unlike the model, they lose nothing in a compaction. */
export const FOR_USER = "user:";

/** True only the first time in a thread and, for the model, once more after each compaction. */
export const tellOnce = (store: Store, sessionId: string, topic: string): boolean =>
  store.run(
    "INSERT OR IGNORE INTO told VALUES (?, ?, ?)",
    store.key(sessionId),
    topic,
    Date.now(),
  ) > 0;

/** The relay notes this for the prompt hook, which cannot tell such a turn from the user's. */
export const CLIENTS_OWN_TURN = "client's own turn";

export const wasTold = (store: Store, sessionId: string, topic: string): boolean =>
  !!store.get("SELECT 1 FROM told WHERE session = ? AND topic = ?", store.key(sessionId), topic);
