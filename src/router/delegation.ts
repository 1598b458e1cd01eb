import { requirePair } from "../domain/catalog.ts";
import type { Decision, DelegationBan } from "../domain/decision.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import { CHILD_CAPS, type Route } from "../domain/routes.ts";
import { pickPair } from "./stages.ts";
import { type Reading, readPrompt, type Situation } from "./task.ts";

/** The decision that needs no model call and no store. Throws if its pair is unavailable. */
export const decideLocally = (prompt: string, situation: Situation): Decision =>
  decideFrom(readPrompt(prompt, situation), situation);

export function decideFrom(reading: Reading, situation: Situation): Decision {
  const { route, pair, method, reasons } = pickPair(reading, situation);
  const { agents } = reading.controls;
  const ban = banOf(reading);
  const cap = ban ? 0 : capOf(route, reading, situation);
  const clamped = typeof agents === "number" && agents > cap;
  const inherited = reading.method === "followup" ? situation.previous?.floor : null;
  const notes: ReasonCode[] = ban ? [ban] : clamped ? ["agents_clamped"] : [];
  if (ban && ban !== "agents_contradictory" && asksForAgents(reading)) notes.push("agents_unmet");
  return {
    route,
    pair: requirePair(situation.catalog, pair),
    method,
    floor: reading.floor ?? inherited ?? null,
    reasons: [...reading.reasons, ...reasons, ...notes],
    failures: reading.failures,
    cap,
    ban,
  };
}

export const capOf = (route: Route, reading: Reading, { config }: Situation): number =>
  Math.min(CHILD_CAPS[route], config.routing.maxAutomaticAgents, statedCap(reading));

/** The most agents that the user's own words allow. */
export const statedCap = ({ controls: { agents, agentLimit } }: Reading): number =>
  Math.min(typeof agents === "number" ? agents : MOST_AGENTS, agentLimit ?? MOST_AGENTS);

const MOST_AGENTS = Math.max(...Object.values(CHILD_CAPS));

export const asksForAgents = ({ controls: { agents } }: Reading): boolean =>
  typeof agents === "number" || agents === "some";

export function banOf({ choices, controls, sensitive }: Reading): DelegationBan | null {
  if (choices.pin) return "pinned";
  if (sensitive) return "sensitive";
  if (controls.agents === "none") return "no_agents";
  return controls.agents === "contradictory" ? "agents_contradictory" : null;
}
