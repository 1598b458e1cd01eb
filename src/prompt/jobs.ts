import type { ParsedPrompt } from "./parse.ts";
import type { Cue } from "./text/cue-names.ts";
import { has, isAny, readTerms } from "./text/cues.ts";
import { isListItem } from "./text/passages.ts";
import { toWords } from "./text/words.ts";

const SIZEABLE: Cue[] = ["build", "refactor", "review", "investigate", "migrate", "design"];
const WORK: Cue[] = [...SIZEABLE, "add", "fix", "change", "docs"];
const MAX_ITEMS = 12;
const MIN_ITEM_WORDS = 5;

/** Whether the prompt lists jobs that are big enough, and far enough apart, to hand out. */
export function listsIndependentJobs({ passages, task, bulk }: ParsedPrompt): boolean {
  const terms = task.concat(bulk);
  if (has(terms, "sequence")) return false;
  const items = passages.own.split("\n").filter(isListItem).slice(0, MAX_ITEMS);
  if (has(terms, "independent")) {
    const files = terms.filter(({ words }) => words[0] === "@path" || words[0] === "@doc");
    const verbs = terms.filter((term) => isAny(term, WORK));
    return verbs.length > 0 && (items.length >= 2 || files.length >= 2 || verbs.length >= 3);
  }
  if (items.length < 3) return false;
  const jobs = items
    .map(toWords)
    .filter((words) => words.length > MIN_ITEM_WORDS)
    .map(readTerms)
    .filter((item) => has(item, ...WORK));
  return jobs.length >= 3 && jobs.filter((item) => has(item, ...SIZEABLE)).length >= 2;
}
