import { checkPlan, type Proposal } from "../agents/plan.ts";
import { routePair } from "../config/schema.ts";
import { withNearestEffort } from "../domain/catalog.ts";
import type { Decision, DelegationBan, PlannedAssignment } from "../domain/decision.ts";
import type { Pair } from "../domain/pairs.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import { CHILD_CAPS, ROUTES, type Route } from "../domain/routes.ts";
import { isRefused } from "./availability.ts";
import type { Facts } from "./facts.ts";
import { holdsBackAgents, pacedPair } from "./pacing.ts";
import type { Task } from "./task.ts";

/** How many children and workers a turn on the route may start, and why it may start none. */
export function limitAgents(
  route: Route,
  task: Task,
  facts: Facts,
): Pick<Decision, "cap" | "ban" | "reasons"> {
  const { agents } = task.controls;
  const ban = banOf(task);
  const cap = ban ? 0 : capOf(route, task, facts);
  const clamped = typeof agents === "number" && agents > cap;
  const reasons: ReasonCode[] = ban ? [ban] : clamped ? ["agents_clamped"] : [];
  if (ban && ban !== "agents_contradictory" && asksForAgents(task)) reasons.push("agents_unmet");
  return { cap, ban, reasons };
}

/** The classifier's plan if it keeps every rule, or else the one agent that was asked for. */
export function planAgents(
  proposals: Proposal[],
  decision: Decision,
  task: Task,
  facts: Facts,
): { plan: PlannedAssignment[]; reasons: ReasonCode[] } {
  const { config, nonce, guarded } = facts;
  const { agents } = task.controls;
  if (decision.ban || holdsBackAgents(task, facts)) return { plan: [], reasons: [] };
  if (!guarded) return { plan: [], reasons: wantsPlan(task) ? ["unguarded"] : [] };
  const candidates: [Proposal[], ReasonCode][] = [
    [proposals, "plan_accepted"],
    [agents === 1 ? [SINGLE_AGENT] : [], "single_agent"],
  ];
  const reasons: ReasonCode[] = [];
  for (const [units, accepted] of candidates.filter(([{ length }]) => length > 0)) {
    const pairs = childPairs(decision, facts);
    const plan = checkPlan(units, {
      decision,
      config,
      pairs,
      nonce,
      exact: typeof agents === "number",
    });
    if (typeof plan !== "string") return { plan, reasons: [...reasons, accepted] };
    reasons.push(plan);
  }
  const unplanned = config.dispatch.unplanned === "deny" ? "agents_unmet" : "agents_unplanned";
  return { plan: [], reasons: asksForAgents(task) ? [...reasons, unplanned] : reasons };
}

export const capOf = (route: Route, task: Task, { config }: Facts): number =>
  Math.min(CHILD_CAPS[route], config.routing.maxAutomaticAgents, statedCap(task));

/** The most agents that the user's own words allow. */
export const statedCap = ({ controls: { agents, agentLimit } }: Task): number =>
  Math.min(typeof agents === "number" ? agents : MOST_AGENTS, agentLimit ?? MOST_AGENTS);

export const asksForAgents = ({ controls: { agents } }: Task): boolean =>
  typeof agents === "number" || agents === "some";

export const wantsPlan = (task: Task): boolean => asksForAgents(task) || task.independentJobs;

export function banOf({ choices, controls, sensitive }: Task): DelegationBan | null {
  if (choices.pin) return "pinned";
  if (sensitive) return "sensitive";
  if (controls.agents === "none") return "no_agents";
  return controls.agents === "contradictory" ? "agents_contradictory" : null;
}

const MOST_AGENTS = Math.max(...Object.values(CHILD_CAPS));

const SINGLE_AGENT: Proposal = {
  id: "a",
  ordinal: 1,
  role: "implementer",
  policy: "REACT",
  objective: "The task that the user asked an agent for.",
};

function childPairs(decision: Decision, facts: Facts): Record<Route, Pair> {
  const entries = ROUTES.map((route) => {
    const pair = withNearestEffort(pacedPair(routePair(facts.config, route), facts), facts.catalog);
    return [route, isRefused(pair, facts) ? decision.pair : pair];
  });
  return Object.fromEntries(entries);
}
