import type { TurnRecord } from "../domain/decision.ts";
import type { Store } from "./store.ts";
import type { TurnRef } from "./turns.ts";

// A launcher decides a turn before Codex has given the turn, or even the thread, an id. The decision
// waits here under its owner, which is the thread's id or the launch's, until that turn takes it.

export interface Handover {
  /** The salted hash of the prompt that was decided. */
  prompt: string;
  record: TurnRecord;
}

/** One that no turn took in this time belongs to a turn that never began. */
const MAX_HANDOVER_AGE_MS = 5 * 60_000;

export function saveHandover(store: Store, owner: string, { prompt, record }: Handover): void {
  store.run(
    "INSERT OR REPLACE INTO handovers (owner, at, prompt, record) VALUES (?, ?, ?, ?)",
    [store.key(owner), Date.now()],
    [prompt, JSON.stringify(record)],
  );
}

export function readHandover(store: Store, owner: string): Handover | undefined {
  const row = store.get<{ prompt: string; record: string }>(
    "SELECT prompt, record FROM handovers WHERE owner = ? AND at > ? AND NOT stopped",
    [store.key(owner), Date.now() - MAX_HANDOVER_AGE_MS],
  );
  return row && { prompt: row.prompt, record: JSON.parse(row.record) };
}

export function removeHandover(store: Store, owner: string): void {
  store.run("DELETE FROM handovers WHERE owner = ?", store.key(owner));
}

/** The hook's answer to `tokenx exec`, because `codex exec` hides that a hook stopped its prompt. */
export function markStopped(store: Store, launchId: string): void {
  store.run(
    "INSERT OR REPLACE INTO handovers (owner, at, stopped) VALUES (?, ?, 1)",
    store.key(launchId),
    Date.now(),
  );
}

export const wasStopped = (store: Store, launchId: string): boolean =>
  !!store.get("SELECT 1 FROM handovers WHERE owner = ? AND stopped", store.key(launchId));

/** Gives a turn's agents, and what it may still start, to the turn that goes on with its work. */
export function handAgentsOn(store: Store, { sessionId, turnId }: TurnRef, nextId: string): void {
  for (const table of ["decisions", "assignments"]) {
    const values = [nextId, store.key(sessionId), turnId];
    store.run(`UPDATE ${table} SET turn = ? WHERE session = ? AND turn = ?`, values);
  }
}

/** Takes a turn whose pair never ran out of the ledger. */
export function withdrawTurn(store: Store, { sessionId, turnId }: TurnRef): void {
  store.run("DELETE FROM turns WHERE session = ? AND turn = ?", store.key(sessionId), turnId);
}
