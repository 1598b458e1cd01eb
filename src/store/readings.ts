import type { MeterReading, ReadingSource } from "../domain/quota.ts";
import type { Store } from "./store.ts";

/** Longer than any pace looks back. */
const MAX_AGE_MS = 14 * 86_400_000;

export function saveReading(store: Store, account: string, { at, windows }: MeterReading): void {
  if (store.get("SELECT 1 FROM readings WHERE at = ?", at)) return;
  store.transaction(() => {
    store.run("DELETE FROM readings WHERE at < ?", Date.now() - MAX_AGE_MS);
    const values = [at, store.key(account), JSON.stringify(windows)];
    store.run("INSERT OR IGNORE INTO readings VALUES (?, ?, ?)", values);
  });
}

export const storedReadings =
  (store: Store, account: string): ReadingSource =>
  (until) => {
    const row = store.get<{ at: number; windows: string }>(
      "SELECT at, windows FROM readings WHERE at <= ? AND account = ? ORDER BY at DESC LIMIT 1",
      [Math.floor(until), store.key(account)],
    );
    return row && { at: row.at, windows: JSON.parse(row.windows) };
  };
