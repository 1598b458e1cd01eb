import type { ReasonCode } from "../domain/reasons.ts";
import type { ParsedPrompt } from "./parse.ts";
import { type CueTerms, has, isAny, wordsOf } from "./text/cues.ts";
import { lengthOf } from "./text/words.ts";

const LONGEST_REPLY = 15;

/** Why no score and no classifier may call the prompt routine, if there is a reason. */
export function barToEconomy(parsed: ParsedPrompt, follows: boolean): ReasonCode | undefined {
  const { signs, task } = parsed;
  if (has(signs, "irreversible") || erasesData(parsed)) return "irreversible";
  if (has(signs, "judgement") || has(task, "why", "weigh", "review", "investigate"))
    return "judgement";
  // A follow-up names its work by reference as a matter of course, but it may add work of its own.
  if (follows) return addsWork(parsed) ? "scored_standard" : undefined;
  return has(signs, "reference") || pointsElsewhere(parsed) ? "by_reference" : undefined;
}

const addsWork = ({ task, pasted }: ParsedPrompt): boolean =>
  pasted.length > 0 || has(task, "build", "refactor") || lengthOf(wordsOf(task)) > LONGEST_REPLY;

const erasesData = ({ task }: ParsedPrompt): boolean =>
  has(task, "remove", "erase") &&
  has(task, "rows", "database", "live", "broad") &&
  !has(task, "docs", "tidy");

/** "Fix #123" and "implement PLAN.md" name where the work is told, and not what it is. */
const pointsElsewhere = ({ task, unreadSkill }: ParsedPrompt): boolean =>
  unreadSkill ||
  (has(task, "fix", "implement") &&
    task.some(isPointer) &&
    !has(task, "typo", "tidy", "look", "rename", "detail"));

const isPointer = (term: CueTerms[number]): boolean =>
  isAny(term, ["process", "git", "plan"]) || /^(?:@url|@doc|\d+)$/.test(term.words[0] ?? "");
