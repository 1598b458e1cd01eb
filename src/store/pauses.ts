import type { Pause } from "../domain/decision.ts";
import type { Store } from "./store.ts";

/** A provider's name is the user's own text, so it is hashed. */
export function savePause(store: Store, provider: string, { kind, target, until }: Pause): void {
  store.run("INSERT OR REPLACE INTO pauses VALUES (?, ?, ?, ?)", [
    store.key(provider),
    kind,
    target,
    until,
  ]);
}

export const readPauses = (store: Store, provider: string, now: number): Pause[] =>
  store.all<Pause>(
    "SELECT kind, target, until FROM pauses WHERE provider = ? AND until > ?",
    store.key(provider),
    now,
  );

/** After the user has mended their set-up, everything may be tried again. */
export function clearPauses(store: Store): void {
  store.run("DELETE FROM pauses");
}
