import type { Pair } from "../domain/pairs.ts";
import type { Store } from "./store.ts";

/** A pin stops routing and delegation; a hold only keeps the pair that the user picked. */
export interface Choices {
  pin?: Pair | undefined;
  hold?: Pair | undefined;
}

export function readChoices(store: Store, sessionId: string): Choices {
  const rows = store
    .sql<Pair & { kind: string }>("SELECT kind, model, effort FROM choices WHERE session = ?")
    .all(store.key(sessionId));
  return Object.fromEntries(rows.map(({ kind, ...pair }) => [kind, pair]));
}

export function saveChoice(store: Store, sessionId: string, kind: keyof Choices, pair: Pair): void {
  store
    .sql("INSERT OR REPLACE INTO choices VALUES (?, ?, ?, ?, ?)")
    .run(store.key(sessionId), kind, pair.model, pair.effort, Date.now());
}

/** Returns whether there was a pin or a hold. */
export const clearChoices = (store: Store, sessionId: string): boolean =>
  store.sql("DELETE FROM choices WHERE session = ?").run(store.key(sessionId)).changes > 0;

/** A fork starts with its parent's pin. */
export function inheritPin(store: Store, parentId: string, forkId: string): void {
  const { pin } = readChoices(store, parentId);
  if (pin) saveChoice(store, forkId, "pin", pin);
}
