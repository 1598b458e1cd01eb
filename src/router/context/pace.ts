import type { ContextHistory } from "./history.ts";

// These four were fitted on half of the real threads; docs/savings.md has the method.
/** Until a thread shows its own pace, it counts as this many turns of this many requests. */
const PRIOR = { turns: 1.5, requests: 2.5 };
/** Each turn counts this much of the one after it. */
const FADE = 0.4;
/** One very long turn does not promise another. */
const MOST_REQUESTS = 40;
const MOST_TURNS = 4;

/** The requests of the thread's usual turn, of late. */
export function requestsPerTurn({ turns }: ContextHistory): number {
  let sum = PRIOR.turns * PRIOR.requests;
  let weights = PRIOR.turns;
  for (const [age, requests] of turns.entries()) {
    sum += FADE ** age * Math.min(requests, MOST_REQUESTS);
    weights += FADE ** age;
  }
  return sum / weights;
}

/** The longer a thread has gone on, the more requests it is likely still to make. */
export const requestsAhead = (history: ContextHistory): number =>
  requestsPerTurn(history) * Math.sqrt(Math.min(history.turns.length || 1, MOST_TURNS));
