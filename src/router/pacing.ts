import { routePair } from "../config/schema.ts";
import { effortRank, type Pair } from "../domain/pairs.ts";
import { NEARLY_USED_PERCENT, type QuotaWindow, usedShare, windowName } from "../domain/quota.ts";
import type { Facts } from "./facts.ts";
import { amend, type Selection } from "./selection.ts";
import type { Task } from "./task.ts";

/** The most that TokenX picks unasked while the quota is short. The model never changes. */
export const pacedPair = (
  pair: Pair,
  { shortage }: Pick<Facts, "shortage">,
  ceiling = PACED_EFFORT,
): Pair =>
  shortage && effortRank(pair.effort) > effortRank(ceiling) ? { ...pair, effort: ceiling } : pair;

export const holdsBackAgents = ({ controls }: Task, { shortage }: Facts): boolean =>
  !!shortage && !controls.agents;

/** It is said in the first turn that it changes, and the thread's later turns remember that. */
export function paceQuota(selection: Selection, task: Task, facts: Facts): Selection {
  const { shortage, recent } = facts;
  if (!shortage) return selection;
  const pair = pacedPair(selection.pair, facts, ceilingOf(selection, task, facts));
  const isLowered = pair !== selection.pair;
  const paced = isLowered ? amend(selection, "effort_paced", { pair }) : selection;
  if (recent[0]?.reasons.includes("quota_short")) return amend(paced, "quota_short", {});
  const losesPlan = task.independentJobs && holdsBackAgents(task, facts) && !task.choices.pin;
  if (!isLowered && !losesPlan) return selection;
  return amend(paced, "quota_short", { remarks: [...paced.remarks, pacingRemark(shortage)] });
}

export function pacingRemark(window: QuotaWindow): string {
  const outlook = window.usedPercent < NEARLY_USED_PERCENT ? " and it would run out early" : "";
  return `${usedShare(window)} of your ${windowName(window)} limit is used${outlook}, so TokenX goes no higher than ${PACED_EFFORT} effort and plans no agents unless you ask.`;
}

const PACED_EFFORT: string = "high";

/** A model that is named alone leaves the effort to TokenX, and a named route has its own. */
function ceilingOf({ method, pair }: Selection, { controls }: Task, facts: Facts): string {
  const { choice, thinkHarder } = controls;
  const isSet = method === "setting" && (facts.projectPair || facts.setForKind?.effort);
  if (isSet || thinkHarder || ["pin", "hold", "advisor"].includes(method)) return pair.effort;
  if (method !== "control") return PACED_EFFORT;
  if (!choice || choice.effort) return pair.effort;
  const named = "route" in choice ? routePair(facts.config, choice.route).effort : PACED_EFFORT;
  return effortRank(named) > effortRank(PACED_EFFORT) ? named : PACED_EFFORT;
}
