import type { Store } from "./store.ts";

export type AdvisorEventName =
  "initial-consult" | "consult-medium" | "consult-high" | "consult-failed" | "escalation-exhausted";

export interface AdvisorEvent {
  event: AdvisorEventName;
  /** Salted hashes of the blocker and its names; null for the consult on a thread's first prompt. */
  fingerprint: string | null;
  effort: string | null;
  /** Why a consult failed. */
  code: string | null;
}

export function appendAdvisorEvent(
  store: Store,
  sessionId: string,
  { event, fingerprint, effort, code }: AdvisorEvent,
): void {
  store.run(
    `INSERT INTO advisor_events (session, at, event, fingerprint, effort, code)
        VALUES (?, ?, ?, ?, ?, ?)`,
    store.key(sessionId),
    Date.now(),
    event,
    fingerprint,
    effort,
    code,
  );
}

const SELECT = "SELECT event, fingerprint, effort, code FROM advisor_events WHERE session = ?";

export const threadEvents = (store: Store, sessionId: string): AdvisorEvent[] =>
  store.all<AdvisorEvent>(`${SELECT} ORDER BY id`, store.key(sessionId));

export const initialEvents = (store: Store, sessionId: string): AdvisorEvent[] =>
  store.all<AdvisorEvent>(`${SELECT} AND fingerprint IS NULL`, store.key(sessionId));
