import { FLOORS, type Floor } from "../domain/routes.ts";
import type { ParsedPrompt } from "./parse.ts";
import type { Cue } from "./text/cue-names.ts";
import {
  type CueTerms,
  closesSentence,
  endsClause,
  has,
  is,
  isAny,
  splitAfter,
  wordsOf,
} from "./text/cues.ts";
import { isSyllable } from "./text/words.ts";

/** A floor holds when one clause has a cue from each group of one of its rules. */
const TOPIC_RULES: Record<Exclude<Floor, "recurrence">, Cue[][][]> = {
  security: [[["security"]], [["auth"], ["design", "review", "migrate", "implement", "remove"]]],
  architecture: [[["architecture"]], [["structure"], ["design"]]],
  concurrency: [[["concurrency"]], [["race"], ["fix", "fail", "investigate", "parallel", "test"]]],
  destructive: [
    [["destructive"]],
    [["erase", "migrate"], ["data"]],
    [["remove", "migration"], ["data"], ["live"]],
    [["migration"], ["remove"], ["data"]],
    [["database"], ["remove", "erase"], ["rows"]],
  ],
  root_cause: [[["cause"]], [["erratic"], ["fail"]]],
};

const TOPICS = Object.values(TOPIC_RULES).flatMap((rules) =>
  rules.flatMap(([first = []]) => first),
);
const RECURRING: Cue[] = ["recur", "still", "again", "afterfix"];
const CURT_TERMS = 8;
/** A long document is about a topic when it comes back to it at least this often. */
const TERMS_PER_MENTION = 400;

/** The floors that the user's own words call for. `retrying`: the last attempt was a failed fix. */
export function findFloors({ task, bulk, signs }: ParsedPrompt, retrying: boolean): Floor[] {
  const [clauses, scattered] = [topicClauses(task), topicClauses(bulk)];
  const enough = Math.max(2, bulk.length / TERMS_PER_MENTION);
  // "It still doesn't look good" is a matter of taste, and no failed fix.
  const taste = has(signs, "taste") && !has(task, "fail");
  return FLOORS.filter((floor) =>
    floor === "recurrence"
      ? !taste && recurs(task, retrying)
      : countMentions(clauses, floor) > 0 || countMentions(scattered, floor) >= enough,
  );
}

/** Whether the prompt tells of two or more attempts that failed. */
export function tellsOfAttempts(task: CueTerms): boolean {
  if (!has(task, "twice", "attempts", "threshold")) return false;
  const told = splitAfter(task, closesSentence).filter((sentence) => !has(sentence, "if", "retry"));
  const failing = told.some((terms) => has(terms, "still", "recur", "unchanged", "fail", "not"));
  return told.some(
    (terms) =>
      has(terms, "attempts") ||
      // "After three failed attempts" is a rule for the program, unless the problem is still there.
      (has(terms, "threshold") && has(terms, "still", "recur", "unchanged", "afterfix", "fix")) ||
      (failing && (near(terms, ["tried"], ["twice"], 4) || near(terms, ["twice"], ["tried"], 4))),
  );
}

function topicClauses(terms: CueTerms): CueTerms[] {
  if (!has(terms, ...TOPICS)) return [];
  // "… and fix it".
  const goesOn = has(terms, "ledger") && near(terms, ["and"], ["proceed"], 1);
  return splitAfter(terms, endsClause)
    .filter((clause) => has(clause, ...TOPICS))
    .map((clause) => {
      if (!onlyRecords(clause)) return subjectOf(withoutPapers(clause));
      return goesOn ? clause : [];
    });
}

/** A clause that a template repeats counts once. */
function countMentions(clauses: CueTerms[], floor: keyof typeof TOPIC_RULES): number {
  const found = clauses.filter((clause) =>
    TOPIC_RULES[floor].some((rule) => rule.every((group) => has(clause, ...group))),
  );
  return new Set(found.map((clause) => wordsOf(clause).join(" "))).size;
}

const recurs = (task: CueTerms, retrying: boolean): boolean =>
  (has(task, ...RECURRING) && splitAfter(task, closesSentence).some(tellsOfRecurrence)) ||
  tellsOfAttempts(task) ||
  (retrying && isCurtComplaint(task));

/** "Add the race condition to the known issues" writes the problem down, and leaves it unsolved. */
const onlyRecords = (clause: CueTerms): boolean =>
  has(clause, "ledger") && !has(clause, "review", "design", "investigate", "implement");

/** A security review that is updated or committed is a document, and not a review to be done. */
const withoutPapers = (clause: CueTerms): CueTerms =>
  clause.filter((term, index) => {
    if (!is(term, "paper")) return true;
    const verb = clause[index - (is(clause[index - 1], "polite") ? 2 : 1)];
    const handled = verb && isAny(verb, ["change", "git", "rename"]);
    return !handled && !has(clause.slice(index + 1, index + 3), "filed");
  });

/** In "rename the deadlock test" or "update the XSS docs" the scary word only names what is edited. */
function subjectOf(clause: CueTerms): CueTerms {
  if (has(clause, "typo")) return [];
  const edit = clause.findIndex((term) => isAny(term, ["rename", "docs", "look", "tidy"]));
  if (edit < 0) return clause;
  // Chinese, Japanese and Korean may put the verb after its object.
  const verbLast = isSyllable(clause[edit]?.words[0]);
  const opening = verbLast ? clause : clause.slice(0, edit + 1);
  if (has(opening, "fix", "review", "design", "investigate", "implement")) return clause;
  if (!has(opening, "rename", "change", "add", "remove", "git", "lookup")) return clause;
  return verbLast ? [] : clause.slice(0, Math.max(edit - 1, 0));
}

function tellsOfRecurrence(sentence: CueTerms): boolean {
  if (!has(sentence, ...RECURRING)) return false;
  const condition = sentence.findIndex((term) => is(term, "if"));
  const terms = condition < 0 ? sentence : sentence.slice(0, condition);
  return (
    has(terms, "recur") ||
    near(terms, ["still"], ["fail", "unchanged"], 3) ||
    near(terms, ["fail"], ["again"], 1) ||
    near(terms, ["again"], ["fail"], 1) ||
    (has(terms, "afterfix") &&
      (has(terms, "unchanged") || near(terms, ["still"], ["not", "same"], 3)))
  );
}

/** After a failed fix, "nope, broken" needs no "still" to mean the same problem. */
const isCurtComplaint = (terms: CueTerms): boolean =>
  terms.length <= CURT_TERMS &&
  has(terms, "fail", "unchanged", "annoyed") &&
  !has(terms, "assent", "add", "build", "change", "remove", "git", "run", "lookup", "typo");

/** Whether one of `second` follows one of `first` within `reach` terms of the same clause. */
function near(terms: CueTerms, first: Cue[], second: Cue[], reach: number): boolean {
  let left = 0;
  for (const term of terms) {
    if (left-- > 0 && isAny(term, second)) return true;
    if (isAny(term, first)) left = reach;
    else if (endsClause(term)) left = 0;
  }
  return false;
}
