import type { Child } from "../domain/decision.ts";
import type { Pair } from "../domain/pairs.ts";
import type { Store } from "./store.ts";

export function saveChild(store: Store, sessionId: string, child: Child): void {
  const { name, turnId, role, policy, route, pair, files, state, agent, transcript } = child;
  store.run(
    "INSERT OR REPLACE INTO assignments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    [store.key(sessionId), name, turnId, Date.now(), role, policy, route, pair.model],
    [pair.effort, files && JSON.stringify(files), state, agent, transcript, child.restarts],
    child.claimedAt,
  );
}

export const readChildren = (store: Store, sessionId: string): Child[] =>
  store
    .all<Row>(`SELECT ${COLUMNS} FROM assignments WHERE session = ?`, store.key(sessionId))
    .map(toChild);

export function childOfAgent(store: Store, sessionId: string, agentId: string): Child | undefined {
  const row = store.get<Row>(
    `SELECT ${COLUMNS} FROM assignments WHERE session = ? AND agent = ?`,
    store.key(sessionId),
    store.key(agentId),
  );
  return row && toChild(row);
}

export function removeChild(store: Store, sessionId: string, name: string): void {
  store.run("DELETE FROM assignments WHERE session = ? AND name = ?", store.key(sessionId), name);
}

const COLUMNS =
  "name, turn AS turnId, role, policy, route, model, effort, files, state, agent, transcript, restarts, claimed AS claimedAt";

type Row = Omit<Child, "pair" | "files"> & Pair & { files: string | null };

const toChild = ({ model, effort, files, ...rest }: Row): Child => ({
  ...rest,
  pair: { model, effort },
  files: files === null ? null : JSON.parse(files),
});
