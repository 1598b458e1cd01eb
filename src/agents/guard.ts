import type { Config } from "../config/schema.ts";
import { type Catalog, requirePair } from "../domain/catalog.ts";
import type { Allowance, Assignment, Child } from "../domain/decision.ts";
import { errorMessage } from "../domain/errors.ts";
import { ROLE_RIGHTS } from "../domain/roles.ts";
import type { Denial } from "./denials.ts";
import { childWorker, reachOf } from "./matrix.ts";
import { TASK_NAME } from "./plan.ts";

export interface SpawnRequest {
  name: string | undefined;
  /** The name to store the child under if it is let through unplanned. */
  unplannedName: string;
  hasAgentType: boolean;
  hasMessage: boolean;
}

/** The thread as the guard finds it, inside the claim's transaction. */
export interface GuardState {
  config: Config;
  catalog: Catalog;
  now: number;
  turnId: string;
  pinned: boolean;
  allowance: Allowance | undefined;
  children: Child[];
  /** Asked last, because it may read files. */
  slotDenial(): Denial | undefined;
}

/** The child as it is once claimed, or why it may not start. */
export function judgeSpawn(request: SpawnRequest, state: GuardState): Child | Denial {
  const child = banOf(state) ?? childFor(request, state);
  if ("denied" in child) return child;
  return faultOf(request, child, state) ?? state.slotDenial() ?? { ...child, state: "claimed" };
}

/** A message to a running child is no restart. A finished child gets one, in its own turn. */
export function judgeRestart(child: Child | undefined, state: GuardState): Child | Denial {
  if (!child || child.state === "planned") return { denied: "unknown_child" };
  if (child.state === "claimed" || child.state === "running") return child;
  const ban = banOf(state);
  if (ban) return ban;
  if (child.turnId !== state.turnId || isExpired(state)) return { denied: "stale" };
  if (child.restarts > 0) return { denied: "restarted" };
  return state.slotDenial() ?? { ...child, state: "running", restarts: 1 };
}

export function newChild(turnId: string, assignment: Pick<Child, keyof Assignment>): Child {
  const { name, role, policy, route, pair } = assignment;
  const unstarted = { files: null, agent: null, transcript: null, restarts: 0 };
  return { name, turnId, role, policy, route, pair, state: "planned", ...unstarted };
}

export const isExpired = ({
  allowance,
  now,
  config,
}: Pick<GuardState, "allowance" | "now" | "config">): boolean =>
  !allowance || now - allowance.at > config.decisionMaxAgeMs;

function banOf({ pinned, allowance }: GuardState): Denial | undefined {
  const denied = pinned ? "pinned" : allowance?.ban;
  return denied ? { denied } : undefined;
}

function childFor({ name, unplannedName }: SpawnRequest, state: GuardState): Child | Denial {
  const { children, turnId, allowance, config } = state;
  const expired = isExpired(state);
  const openNames = children
    .filter((child) => child.turnId === turnId && child.state === "planned" && !expired)
    .map((child) => child.name);
  const known = children.find((child) => child.name === name || child.name === unplannedName);
  if (known) {
    if (known.turnId !== turnId || expired) return { denied: "stale", openNames };
    return known.state === "planned" ? known : { denied: "used", openNames };
  }
  if (config.dispatch.unplanned === "deny" || TASK_NAME.test(name ?? "")) {
    return { denied: "unplanned", openNames };
  }
  if (!allowance || expired) return { denied: "no_budget" };
  const { route, pair } = allowance;
  return newChild(turnId, { name: unplannedName, role: null, policy: null, route, pair });
}

function faultOf(request: SpawnRequest, child: Child, state: GuardState): Denial | undefined {
  const { role, policy, route, pair, files } = child;
  if (!state.allowance || state.allowance.used >= state.allowance.cap)
    return { denied: "no_budget" };
  if (request.hasAgentType) return { denied: "agent_type" };
  if (!request.hasMessage) return { denied: "no_message" };
  if (policy && reachOf(childWorker(route), policy) === "invalid") {
    return { denied: "policy_invalid" };
  }
  if (role && ROLE_RIGHTS[role].patches && !files) return { denied: "no_scope" };
  try {
    requirePair(state.catalog, pair);
    return undefined;
  } catch (error) {
    return { denied: "model_unavailable", detail: errorMessage(error) };
  }
}
