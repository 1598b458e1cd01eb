import type { ChoiceChanges, Choices } from "../domain/decision.ts";
import type { Pair } from "../domain/pairs.ts";
import type { Store } from "./store.ts";

export function readChoices(store: Store, sessionId: string): Choices {
  const rows = store.all<Pair & { kind: string }>(
    "SELECT kind, model, effort FROM choices WHERE session = ?",
    store.key(sessionId),
  );
  return Object.fromEntries(rows.map(({ kind, model, effort }) => [kind, { model, effort }]));
}

export function changeChoices(store: Store, sessionId: string, changes: ChoiceChanges): void {
  for (const [kind, pair] of Object.entries(changes)) {
    const key = [store.key(sessionId), kind];
    if (pair) {
      const values = [pair.model, pair.effort, Date.now()];
      store.run("INSERT OR REPLACE INTO choices VALUES (?, ?, ?, ?, ?)", key, values);
    } else store.run("DELETE FROM choices WHERE session = ? AND kind = ?", key);
  }
}

/** Returns whether there was a pin or a hold. */
export const clearChoices = (store: Store, sessionId: string): boolean =>
  store.run("DELETE FROM choices WHERE session = ?", store.key(sessionId)) > 0;

/** A fork starts with its parent's pin. */
export function inheritPin(store: Store, parentId: string, forkId: string): void {
  const { pin } = readChoices(store, parentId);
  if (pin) changeChoices(store, forkId, { pin });
}
