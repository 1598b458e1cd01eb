import type { Config } from "../config/schema.ts";
import { type Catalog, requirePair } from "../domain/catalog.ts";
import type { Assignment, Child } from "../domain/decision.ts";
import { errorMessage } from "../domain/errors.ts";
import type { Pair } from "../domain/pairs.ts";
import { ROLE_RIGHTS } from "../domain/roles.ts";
import { banDenial, type Delegation, delegationDenial, isExpired } from "./allowance.ts";
import type { Denial } from "./denials.ts";
import { childWorker, reachOf } from "./matrix.ts";
import { TASK_NAME } from "./plan.ts";

/** A child that has not started this long after its claim was probably refused by Codex. */
export const START_MS = 30_000;

export interface SpawnRequest {
  isV1: boolean;
  name: string;
  /** The name to store the child under if it is one of the user's own. */
  ownName: string;
  agentType: string | undefined;
  /** Its `agent_type` is a role that the user configured in Codex. */
  hasOwnRole: boolean;
  hasMessage: boolean;
  override: Partial<Pair>;
}

/** The thread as the guard finds it, inside the claim's transaction. */
export interface GuardState extends Delegation {
  config: Config;
  catalog: Catalog;
  now: number;
  turnId: string;
  children: Child[];
  /** Asked last, because it may read files. `unknown`: it depends on children that may be dead. */
  slot(): "free" | "unknown" | Denial;
}

/** The child as it is once claimed, or why it may not start. */
export function judgeSpawn(request: SpawnRequest, state: GuardState): Child | Denial {
  const child = banDenial(state) ?? childFor(request, state);
  if ("denied" in child) return child;
  const isPaidFor = child.state === "unconfirmed";
  // The v2 tool refuses a second child of one name. On v1, the first might yet start.
  if (isPaidFor && request.isV1 && state.now - Number(child.claimedAt) < START_MS) {
    return { denied: "no_slot_v1" };
  }
  const fault = (isPaidFor ? undefined : delegationDenial(state)) ?? faultOf(request, child, state);
  const slot = fault ?? state.slot();
  if (typeof slot === "object") return slot;
  return { ...child, state: slot === "free" ? "claimed" : "unconfirmed", claimedAt: state.now };
}

/** A message to a running child is no restart. A finished child gets one, in its own turn. */
export function judgeRestart(child: Child | undefined, state: GuardState): Child | Denial {
  if (!child || child.state === "planned") return { denied: "unknown_child" };
  if (child.state !== "finished" && child.state !== "closed") return child;
  const ban = banDenial(state);
  if (ban) return ban;
  if (isStale(child, state)) return { denied: child.role ? "stale" : "earlier_child" };
  if (child.restarts > 0) return { denied: "restarted" };
  const slot = state.slot();
  return typeof slot === "object" ? slot : { ...child, state: "running", restarts: 1 };
}

export function newChild(turnId: string, assignment: Pick<Child, keyof Assignment>): Child {
  const { name, role, policy, route, pair } = assignment;
  const unstarted = { files: null, agent: null, transcript: null, claimedAt: null, restarts: 0 };
  return { name, turnId, role, policy, route, pair, state: "planned", ...unstarted };
}

/** Only a plan expires: the user's own agents can start however long a turn runs. */
const isStale = (child: Child, { turnId, allowance, config, now }: GuardState): boolean =>
  child.turnId !== turnId || (child.role !== null && isExpired(allowance, config, now));

function childFor(request: SpawnRequest, state: GuardState): Child | Denial {
  const plan = state.children.filter((child) => child.role && !isStale(child, state));
  const openNames = plan.filter((child) => child.state === "planned").map((child) => child.name);
  const known = state.children.find((child) => child.name === request.name);
  if (known) {
    if (!plan.includes(known)) return { denied: "stale", openNames };
    const isOpen = known.state === "planned" || known.state === "unconfirmed";
    return isOpen ? known : { denied: "used", openNames };
  }
  const { unplanned } = state.config.dispatch;
  if (unplanned === "deny" || TASK_NAME.test(request.name))
    return { denied: "unplanned", openNames };
  if (unplanned === "asked" && !request.hasOwnRole) {
    if (plan.length > 0) return { denied: "unplanned", openNames };
    if (!state.allowance.asked) return { denied: "unasked" };
  }
  return ownChild(request.ownName, state);
}

function ownChild(name: string, { children, turnId, allowance }: GuardState): Child | Denial {
  const namesake = children.find((child) => child.name === name);
  if (namesake?.turnId === turnId && namesake.state === "unconfirmed") return namesake;
  // Codex refuses the name too, and the first child would lose its binding.
  if (namesake?.agent || namesake?.turnId === turnId) return { denied: "name_taken" };
  const { route, pair } = allowance;
  return newChild(turnId, { name, role: null, policy: null, route, pair });
}

function faultOf(request: SpawnRequest, child: Child, state: GuardState): Denial | undefined {
  const { role, policy, route, pair, files } = child;
  if (role && request.agentType) return { denied: "agent_type" };
  if (!request.hasMessage) return { denied: "no_message" };
  if (policy && reachOf(childWorker(route), policy) === "invalid") {
    return { denied: "policy_invalid" };
  }
  if (role && ROLE_RIGHTS[role].patches && !files) return { denied: "no_scope" };
  const { model, effort } = role ? pair : request.override;
  try {
    if (model) requirePair(state.catalog, { model, effort });
    return undefined;
  } catch (error) {
    return { denied: role ? "model_unavailable" : "model_unknown", detail: errorMessage(error) };
  }
}
