import { recordTurn } from "../../src/store/turns.ts";
import { withStore } from "../support/store.ts";

/** Puts a turn in the ledger. `applied` is false where a hook only advised the pair. */
export function recordDecision(turn, decision, applied = true) {
  const usual = {
    route: "standard",
    method: "scorer",
    floor: null,
    reasons: [],
    failures: 0,
    cap: 0,
    ban: null,
  };
  withStore((store) => recordTurn(store, turn, { ...usual, ...decision }, applied));
}
