import type { TurnRecord } from "../domain/decision.ts";
import type { Outcome } from "../router/decide.ts";
import { readHandover, removeHandover, saveHandover } from "../store/handovers.ts";
import type { Store } from "../store/store.ts";
import { NO_TURN, type TurnRef } from "../store/turns.ts";
import { commit, commitCall } from "./commit.ts";
import type { Context } from "./context.ts";

/**
 * Leaves a launcher's decision for the turn. `prompt` is the text that its prompt hook will get,
 * or undefined for a review or a goal, whose decision no hook may take.
 */
export function handOver(
  context: Context,
  owner: string,
  prompt: string | undefined,
  record: TurnRecord,
): void {
  const { store } = context;
  const hash = prompt === undefined ? "" : fingerprint(store, prompt);
  store.transaction(() => {
    dropHandover(context, owner);
    saveHandover(store, owner, { prompt: hash, record });
  });
}

/** What may be stored of a decision: none of the text that is only said. */
export const toRecord = ({ remarks, needsClassifier, plan, ...record }: Outcome): TurnRecord => ({
  ...record,
  plan: plan.map(({ objective, ...assignment }) => assignment),
});

/**
 * Commits the decision that waits under `owner` as this turn's, and says whether there was one.
 * A hook gives its prompt, and takes no decision that was made for another.
 */
export function takeHandover(
  context: Context,
  owner: string,
  turn: TurnRef,
  prompt?: string,
): boolean {
  const { store } = context;
  if (!readHandover(store, owner)) return false;
  return store.transaction(() => {
    const waiting = readHandover(store, owner);
    if (!waiting || (prompt !== undefined && waiting.prompt !== fingerprint(store, prompt))) {
      return false;
    }
    removeHandover(store, owner);
    commit(context, turn, waiting.record, true);
    return true;
  });
}

/** For a decision whose turn never began. */
export function dropHandover(context: Context, owner: string): void {
  const { store } = context;
  store.transaction(() => {
    const waiting = readHandover(store, owner);
    if (waiting) commitCall(context, { sessionId: owner, turnId: NO_TURN }, waiting.record);
    removeHandover(store, owner);
  });
}

// Codex joins and trims a prompt's parts in its own way, so white space does not count.
const fingerprint = (store: Store, prompt: string): string => store.key(prompt.replace(/\s+/g, ""));
