import type { Config } from "../config/schema.ts";
import type { Decision, PlannedAssignment } from "../domain/decision.ts";
import { cheaperPair, type Pair } from "../domain/pairs.ts";
import { type Policy, ROLE_RIGHTS, type Role } from "../domain/roles.ts";
import { lowerRoute, type Route } from "../domain/routes.ts";
import { childWorker, reachOf } from "./matrix.ts";

export interface Proposal {
  id: string;
  ordinal: number;
  role: Role;
  policy: Policy;
  objective: string;
}

export const TASK_NAME = /tx_[a-z0-9]+_\d+_[a-z_]+/;

export interface PlanTerms {
  decision: Decision;
  config: Config;
  /** The pair of a child on each route. */
  pairs: Record<Route, Pair>;
  /** The user asked for a count, so the plan must fill the decision's cap. */
  exact: boolean;
  /** Makes this turn's names unlike any other turn's. */
  nonce: string;
}

/** The assignments to advertise, or the reason why the whole plan is dropped. */
export function checkPlan(
  proposals: Proposal[],
  terms: PlanTerms,
): PlannedAssignment[] | "plan_invalid" | "plan_policy_invalid" {
  const { decision, exact } = terms;
  const ordered = proposals.toSorted((a, b) => a.ordinal - b.ordinal);
  const wellFormed =
    ordered.length >= (exact ? decision.cap : 1) &&
    ordered.length <= decision.cap &&
    new Set(ordered.map(({ id }) => id)).size === ordered.length &&
    ordered.every(({ ordinal }, index) => ordinal === index + 1);
  if (!wellFormed) return "plan_invalid";
  const plan = ordered.map((proposal) => assign(proposal, terms));
  const refused = plan.some(
    ({ route, policy }) => reachOf(childWorker(route), policy) === "invalid",
  );
  return refused ? "plan_policy_invalid" : plan;
}

function assign(
  proposal: Proposal,
  { decision, config, pairs, nonce }: PlanTerms,
): PlannedAssignment {
  const { ordinal, role, policy, objective } = proposal;
  const route = childRoute(role, decision, config);
  const pair = childPair(pairs[route], decision);
  return { name: `tx_${nonce}_${ordinal}_${role}`, role, policy, route, pair, objective };
}

function childRoute(role: Role, { route, floor }: Decision, config: Config): Route {
  const { highestRoute, followsFloor } = ROLE_RIGHTS[role];
  if (floor && followsFloor) return route;
  return lowerRoute(route, lowerRoute(highestRoute, config.roles[role].route));
}

// A user who asks for Sol/low expects no child above it, and one who asks for Astra pays for one.
const childPair = (configured: Pair, { method, pair }: Decision): Pair =>
  method === "control" ? cheaperPair(configured, pair) : configured;
