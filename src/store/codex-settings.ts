import type { Store } from "./store.ts";

/** A stamp holds paths and flags, so it is hashed. */
export const readCachedSettings = (store: Store, stamp: string): string | undefined =>
  store.get<{ settings: string }>(
    "SELECT settings FROM codex_settings WHERE key = ? AND until > ?",
    store.key(stamp),
    Date.now(),
  )?.settings;

export function saveCachedSettings(
  store: Store,
  stamp: string,
  until: number,
  settings: string,
): void {
  store.transaction(() => {
    store.run("DELETE FROM codex_settings WHERE until <= ?", Date.now());
    store.run("INSERT OR REPLACE INTO codex_settings VALUES (?, ?, ?)", [
      store.key(stamp),
      until,
      settings,
    ]);
  });
}

/** Only the relay sees that a client gave a thread a provider's settings, so it leaves a row. */
export const markOwnProvider = (store: Store, threadId: string): void =>
  saveCachedSettings(store, `provider ${threadId}`, Date.now() + MARK_MAX_AGE_MS, "{}");

export const hasOwnProvider = (store: Store, threadId: string): boolean =>
  readCachedSettings(store, `provider ${threadId}`) !== undefined;

const MARK_MAX_AGE_MS = 30 * 86_400_000;
