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
