import { requirePair } from "../domain/catalog.ts";
import type { Decision, DelegationBan } from "../domain/decision.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import { CHILD_CAPS, type Route } from "../domain/routes.ts";
import { pickPair } from "./pair.ts";
import { type Reading, readPrompt, type Situation } from "./reading.ts";

/** The decision that needs no model call and no store. Throws if its pair is unavailable. */
export const decideLocally = (prompt: string, situation: Situation): Decision =>
  decideFrom(readPrompt(prompt, situation), situation);

export function decideFrom(reading: Reading, situation: Situation): Decision {
  const { route, pair, method, reasons } = pickPair(reading, situation);
  const { agents } = reading.controls;
  const ban = banOf(reading);
  const limit = capOf(route, situation);
  const asked = typeof agents === "number" ? agents : limit;
  const inherited = reading.method === "followup" ? situation.previous?.floor : null;
  const notes: ReasonCode[] = ban ? [ban] : asked > limit ? ["agents_clamped"] : [];
  if (ban && ban !== "agents_contradictory" && asksForAgents(reading)) notes.push("agents_unmet");
  return {
    route,
    pair: requirePair(situation.catalog, pair),
    method,
    floor: reading.floor ?? inherited ?? null,
    reasons: [...reading.reasons, ...reasons, ...notes],
    failures: reading.failures,
    cap: ban ? 0 : Math.min(asked, limit),
    ban,
  };
}

export const capOf = (route: Route, { config }: Situation): number =>
  Math.min(CHILD_CAPS[route], config.routing.maxAutomaticAgents);

export const asksForAgents = ({ controls: { agents } }: Reading): boolean =>
  typeof agents === "number" || agents === "some";

export function banOf({ choices, controls, sensitive }: Reading): DelegationBan | null {
  if (choices.pin) return "pinned";
  if (sensitive) return "sensitive";
  if (controls.agents === "none") return "no_agents";
  return controls.agents === "contradictory" ? "agents_contradictory" : null;
}
