import type { Config } from "../config/schema.ts";
import type { AdvisorEvent } from "../store/advisor-events.ts";

const RUNGS = ["consult-medium", "consult-high"] as const;

export type Rung = (typeof RUNGS)[number];

/** The first rung that a blocker's events have not spent, or undefined once both are. */
export const nextRung = (events: AdvisorEvent[]): Rung | undefined =>
  RUNGS.find((rung) => !events.some(({ event }) => event === rung));

export const effortOf = (step: Rung | "initial-consult", { advisor }: Config): string =>
  step === "consult-high" ? advisor.escalatedReasoningEffort : advisor.initialReasoningEffort;

/** The one line that a consult shows: its event and effort, and why it failed. */
export const eventLine = ({ event, effort, code }: AdvisorEvent): string =>
  `${event} (${[effort ? `effort ${effort}` : "no model call", code].filter(Boolean).join(", ")})`;
