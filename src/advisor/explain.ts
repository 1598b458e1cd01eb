import { type AdvisorEvent, threadEvents } from "../store/advisor-events.ts";
import type { Store } from "../store/store.ts";
import { blockerOf } from "./blockers.ts";
import { eventLine, nextRung } from "./ladder.ts";

const STATES = {
  "consult-medium": "no consult used",
  "consult-high": "one consult left",
  none: "no consult left",
};

/** The thread's events, a blocker at a time. */
export function explainAdvisor(store: Store, sessionId: string): string[] {
  const groups = new Map<string | null, AdvisorEvent[]>();
  for (const event of threadEvents(store, sessionId)) {
    const blocker = event.fingerprint && blockerOf(event.fingerprint);
    if (!groups.get(blocker)?.push(event)) groups.set(blocker, [event]);
  }
  let number = 0;
  return [...groups].flatMap(([blocker, events]) => [
    blocker === null
      ? "Advisor, on the first prompt:"
      : `Advisor, on blocker ${++number} (${STATES[nextRung(events) ?? "none"]}):`,
    ...events.map((event) => `  ${eventLine(event)}`),
  ]);
}
