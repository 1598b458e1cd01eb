import stored from "../../data/weights.generated.json" with { type: "json" };
import type { ReasonCode } from "../domain/reasons.ts";
import { higherRoute, type Route } from "../domain/routes.ts";
import type { Assessment, ThreadEvidence, UserFloors } from "./assessment.ts";
import { findFloors, tellsOfAttempts } from "./floors.ts";
import { listsIndependentJobs } from "./jobs.ts";
import type { ParsedPrompt } from "./parse.ts";
import {
  answersByNumber,
  asksAboutAnswer,
  complains,
  isBareReply,
  isQuestion,
} from "./relation.ts";
import { barToEconomy } from "./routine.ts";
import { scorePrompt } from "./scorer/score.ts";
import { judge, type Verdict } from "./scorer/verdict.ts";
import { decodeWeights, type Weights } from "./scorer/weights.ts";
import { has } from "./text/cues.ts";
import { matchUserRules } from "./user-rules.ts";

let shipped: Weights | undefined;

/** `weights` is for measuring another model than the one that ships. */
export function assessPrompt(
  parsed: ParsedPrompt,
  settings: UserFloors,
  before: ThreadEvidence,
  weights?: Weights,
): Assessment {
  const { succeeded } = parsed;
  const thread = succeeded ? { answered: false, failures: 0 } : before;
  const floors = findFloors(parsed, thread.failures > 0);
  const rule = matchUserRules(settings.rules, parsed.passages);
  const usersMinimum = higherRoute(rule ?? "economy", settings.minimumRoute);
  const minimumRoute = floors.length > 0 ? "deep" : usersMinimum;
  const verdict = floors.length > 0 ? sure("deep") : weigh(parsed, thread, weights);
  const follows = verdict.kind === "followup";
  const read = verdict.kind === "followup" ? (thread.route ?? "standard") : verdict.kind;
  const recurs =
    floors.includes("recurrence") ||
    (!floors[0] && verdict.kind === "deep" && has(parsed.task, "still", "unchanged", "afterfix"));
  const complaint = thread.answered && (recurs || complains(parsed));
  const bar = complaint ? "complaint" : barToEconomy(parsed, follows);
  const wanted = higherRoute(read, bar ? "standard" : "economy");
  const route = higherRoute(wanted, minimumRoute);
  const forced = minimumRoute === "deep" || route !== wanted;

  const reasons: ReasonCode[] = floors.map((floor) => `floor_${floor}` as const);
  if (succeeded) reasons.unshift("task_closed");
  if (rule) reasons.push(`rule_${rule}`);
  if (route !== wanted && route !== rule) reasons.push("minimum_route");
  if (follows) reasons.push("followup");
  else if (!forced) reasons.push(wanted !== read && bar ? bar : scoreReason(read, verdict));
  if (follows && wanted !== read && bar) reasons.push(bar);
  const carried = follows || complaint ? thread.failures : 0;
  return {
    controls: parsed.controls,
    route,
    method: follows ? "followup" : forced ? "floor" : "scorer",
    floor: floors[0] ?? null,
    minimumRoute,
    routine: !bar,
    succeeded,
    complaint,
    aside: !recurs && !floors[0] && (complaint || verdict.chore || isQuestion(parsed)),
    failures: recurs
      ? Math.max(thread.failures + 1, tellsOfAttempts(parsed.task) ? 2 : 1)
      : carried,
    unsure: verdict.unsure && (!bar || verdict.mayBeDeep),
    independentJobs: listsIndependentJobs(parsed),
    sensitive: parsed.sensitive,
    reasons,
  };
}

function weigh(parsed: ParsedPrompt, thread: ThreadEvidence, weights?: Weights): Verdict {
  const { succeeded, task, pasted } = parsed;
  const bare = isBareReply(parsed);
  // After "that worked", a "go on" starts work that nothing is known of.
  if (succeeded && (bare || task.length + pasted.length === 0))
    return sure(has(task, "proceed", "pick") ? "standard" : "economy");
  if (bare || (thread.answered && asksAboutAnswer(parsed))) return sure("followup");
  shipped ??= decodeWeights(stored);
  const verdict = judge(scorePrompt(parsed, weights ?? shipped), parsed, thread);
  if (succeeded && verdict.kind === "followup") return sure("standard");
  const answers = thread.answered && verdict.kind !== "deep" && answersByNumber(parsed);
  return answers ? sure("followup") : verdict;
}

const sure = (kind: Verdict["kind"]): Verdict => ({
  kind,
  unsure: false,
  mayBeDeep: false,
  blind: false,
  chore: false,
});

const scoreReason = (route: Route, { blind }: Verdict): ReasonCode =>
  blind && route === "standard" ? "no_signal" : `scored_${route}`;
