import type { Config } from "../config/schema.ts";
import type { Allowance } from "../domain/decision.ts";
import type { Pair } from "../domain/pairs.ts";
import { CHILD_CAPS } from "../domain/routes.ts";
import type { Denial } from "./denials.ts";

/** What decides whether a turn may start a child or a worker. */
export interface Delegation {
  pinned: boolean;
  allowance: Allowance;
}

/** Why the turn may not take one more of the places that its children and workers share. */
export function delegationDenial(turn: Delegation): Denial | undefined {
  const { used, cap } = turn.allowance;
  return banDenial(turn) ?? (used >= cap ? { denied: "no_budget", cap } : undefined);
}

export function banDenial({ pinned, allowance }: Delegation): Denial | undefined {
  const denied = pinned ? "pinned" : allowance.ban;
  return denied ? { denied } : undefined;
}

export const isExpired = ({ at }: Allowance, config: Config, now: number): boolean =>
  now - at > config.decisionMaxAgeMs;

/**
 * For a turn that no prompt hook decided, such as a goal's or a resumed one. It goes on from the
 * thread's last prompt, so what that asked for or forbade still holds.
 */
export function carriedAllowance(
  last: Allowance | undefined,
  turn: { pair: Pair; used: number; config: Config; now: number },
): Allowance {
  const { route = "standard", ban = null, asked = false } = last ?? {};
  return {
    route,
    pair: turn.pair,
    cap: Math.min(CHILD_CAPS[route], turn.config.routing.maxAutomaticAgents),
    // The pin is read afresh, since it may have been cleared.
    ban: ban === "pinned" ? null : ban,
    asked,
    at: turn.now,
    used: turn.used,
  };
}
