import type { Decision } from "../domain/decision.ts";
import { formatPair } from "../domain/pairs.ts";
import { type ReasonCode, reasonSentence } from "../domain/reasons.ts";

/** What was clamped, refused or asked for in vain. */
const SAID_ALOUD = new Set<ReasonCode>([
  "pin_cleared",
  "pin_lost",
  "pin_refused",
  "pin_beats_choice",
  "advisor_beats_choice",
  "choice_refused",
  "below_floor",
  "agents_contradictory",
  "agents_clamped",
  "agents_unmet",
  "unguarded",
]);

/** Said only to explain why the agents that were asked for will not run. */
const CAUSES_OF_NO_PLAN =
  /^(pinned|sensitive|plan_\w*invalid|classifier_(off|paused|timeout|failed|malformed))$/;

/** The relay knows the hook's notice by these words, so both take them from here. */
export const UNROUTED = "TokenX left this prompt unrouted";

export const describePair = ({ pair, route, floor }: Decision): string =>
  `${formatPair(pair)} (${floor && route === "deep" ? `${route}: ${floor}` : route})`;

/** The user's one line: the headline about the pair, if any, then whatever must be said aloud. */
export function composeNotice(
  headline: string | undefined,
  { reasons, cap }: Pick<Decision, "reasons" | "cap">,
  remarks: string[],
): string | undefined {
  const unmet = reasons.includes("agents_unmet");
  const isSaid = (code: ReasonCode): boolean =>
    SAID_ALOUD.has(code) ||
    (unmet && CAUSES_OF_NO_PLAN.test(code)) ||
    (code === "effort_nearest" && reasons.includes("chosen_effort"));
  const sentences = reasons
    .filter(isSaid)
    .map(
      (code) => reasonSentence(code) + (code === "agents_clamped" ? ` The limit is ${cap}.` : ""),
    );
  const parts = [headline, ...sentences, ...remarks].filter(Boolean);
  return parts.length > 0 ? `TokenX: ${parts.join(" ")}` : undefined;
}
