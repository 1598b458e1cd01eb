import { TokenXError } from "../domain/errors.ts";
import type { Policy } from "../domain/roles.ts";
import type { Route } from "../domain/routes.ts";

export type DeepSeekWorker = "deepseek_flash" | "deepseek_pro";
export type Worker = DeepSeekWorker | "economy_child" | "child";

/** How much of a policy a worker may carry out. */
export type Reach = "full" | "proposal" | "exploration" | "invalid";

const ALL_FULL = { FAST: "full", REACT: "full", SPEC: "full", DEEP: "full" } as const;

const MATRIX: Record<Worker, Record<Policy, Reach>> = {
  deepseek_flash: { FAST: "full", REACT: "proposal", SPEC: "exploration", DEEP: "invalid" },
  economy_child: { FAST: "full", REACT: "full", SPEC: "exploration", DEEP: "invalid" },
  deepseek_pro: ALL_FULL,
  child: ALL_FULL,
};

export const childWorker = (route: Route): Worker =>
  route === "economy" ? "economy_child" : "child";

export const reachOf = (worker: Worker, policy: Policy): Reach => MATRIX[worker][policy];

/** An invalid pair is refused, never rewritten. */
export function requireReach(worker: Worker, policy: Policy): Exclude<Reach, "invalid"> {
  const reach = reachOf(worker, policy);
  if (reach !== "invalid") return reach;
  throw new TokenXError(
    "policy_invalid",
    `Policy ${policy} is invalid for ${worker}. Choose a stronger worker or another policy.`,
  );
}
