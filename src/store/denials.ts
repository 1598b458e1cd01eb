import type { Store } from "./store.ts";
import type { TurnRef } from "./turns.ts";

export function recordDenial(store: Store, turn: TurnRef, code: string): void {
  store.run(
    "INSERT INTO denials (session, turn, at, code) VALUES (?, ?, ?, ?)",
    store.key(turn.sessionId),
    turn.turnId,
    Date.now(),
    code,
  );
}
