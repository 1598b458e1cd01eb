import stored from "../../data/weights.generated.json" with { type: "json" };
import type { ReasonCode } from "../domain/reasons.ts";
import { higherRoute, type Route } from "../domain/routes.ts";
import type { Assessment, ThreadEvidence, UserRules } from "./assessment.ts";
import { findFloors, tellsOfAttempts } from "./floors.ts";
import { listsIndependentJobs } from "./jobs.ts";
import type { ParsedPrompt } from "./parse.ts";
import { isReply } from "./scorer/features.ts";
import { scorePrompt } from "./scorer/score.ts";
import { judge, type Verdict } from "./scorer/verdict.ts";
import { decodeWeights, type Weights } from "./scorer/weights.ts";
import { has } from "./text/cues.ts";
import { isNumber } from "./text/words.ts";
import { matchUserRules } from "./user-rules.ts";

let shipped: Weights | undefined;

/** `weights` is for measuring another model than the one that ships. */
export function assessPrompt(
  parsed: ParsedPrompt,
  rules: UserRules,
  thread: ThreadEvidence,
  weights?: Weights,
): Assessment {
  const floors = findFloors(parsed.task, thread.failures > 0);
  const rule = matchUserRules(rules, parsed.passages);
  const minimumRoute: Route = floors.length > 0 ? "deep" : (rule ?? "economy");
  const reasons: ReasonCode[] = floors.map((floor) => `floor_${floor}` as const);
  if (rule) reasons.push(`rule_${rule}`);
  const facts = {
    controls: parsed.controls,
    floor: floors[0] ?? null,
    minimumRoute,
    independentJobs: listsIndependentJobs(parsed),
    sensitive: parsed.sensitive,
    reasons,
  };
  if (minimumRoute === "deep") {
    const failures = countFailures(parsed, thread, floors.includes("recurrence"));
    return { ...facts, route: "deep", method: "floor", failures, unsure: false };
  }

  const { kind, unsure, blind } = weigh(parsed, thread, weights);
  if (kind === "followup") {
    reasons.push("followup");
    const route = higherRoute(thread.previousRoute ?? "standard", minimumRoute);
    return { ...facts, route, method: "followup", failures: thread.failures, unsure };
  }
  const route = higherRoute(kind, minimumRoute);
  if (route === kind) reasons.push(blind && kind === "standard" ? "no_signal" : `scored_${kind}`);
  const recurs = kind === "deep" && has(parsed.task, "still", "unchanged", "afterfix");
  const failures = countFailures(parsed, thread, recurs);
  return { ...facts, route, method: route === kind ? "scorer" : "floor", failures, unsure };
}

function weigh(
  parsed: ParsedPrompt,
  thread: ThreadEvidence,
  weights: Weights | undefined,
): Verdict {
  if (isBareReply(parsed)) return { kind: "followup", unsure: false, blind: false };
  shipped ??= decodeWeights(stored);
  return judge(scorePrompt(parsed, weights ?? shipped), parsed, thread);
}

/** Only controls, or only "yes", "go on", "option 2" and the like, with nothing pasted. */
function isBareReply({ task: terms, prose, pasted, controlled }: ParsedPrompt): boolean {
  if (pasted.length > 0 || prose.length > terms.length) return false;
  const others = terms.filter((term) => !isReply(term));
  // "Fix 3 too" names its work only by reference.
  const refers = terms.some(({ words: [word = ""] }) => isNumber(word) && word.length < 3);
  if (others.length > 0) return refers && others.length === 1 && has(others, "fix", "implement");
  return controlled || refers || has(terms, "assent", "proceed", "pick");
}

function countFailures({ task }: ParsedPrompt, thread: ThreadEvidence, recurs: boolean): number {
  return recurs ? Math.max(thread.failures + 1, tellsOfAttempts(task) ? 2 : 1) : 0;
}
