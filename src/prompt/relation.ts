import type { ParsedPrompt } from "./parse.ts";
import { isReply } from "./scorer/features.ts";
import type { Cue } from "./text/cue-names.ts";
import {
  type CueTerms,
  closesSentence,
  has,
  is,
  isAny,
  readTerms,
  splitAfter,
  wordsOf,
} from "./text/cues.ts";
import { isNumber, isSyllable, lengthOf, toWords } from "./text/words.ts";

const SHORT_QUESTION = 12;
const ELLIPTIC_QUESTION = 2;
const NUMBERED = /(?:^|\s)\d{1,2}(?:[.):、]|\s-|(?=[a-d]\b))(?!\d)/;
const ORDERS: Cue[] = ["build", "add", "fix", "refactor", "change", "remove", "rename", "review"];

/** Only controls, or only "yes", "go on", "option 2" and the like, with nothing pasted. */
export function isBareReply({ task: terms, prose, pasted, controlled }: ParsedPrompt): boolean {
  if (pasted.length > 0 || prose.length > terms.length) return false;
  const others = terms.filter((term) => !isReply(term));
  // "Fix 3 too" names its work only by reference.
  const refers = terms.some(({ words: [word = ""] }) => isNumber(word) && word.length < 3);
  if (others.length > 0) return refers && others.length === 1 && has(others, "fix", "implement");
  return controlled || refers || has(terms, "assent", "proceed", "pick");
}

/** It asks for an answer, and for no work: "can you add a test?" is no question. */
export function isQuestion({ signs, task }: ParsedPrompt): boolean {
  const last = splitAfter(signs, closesSentence).at(-1) ?? [];
  const opening = last.find((term) => !is(term, "courtesy") && term.words[0] !== ",");
  // Chinese, Japanese and Korean leave the question word where its answer would stand.
  const asks = isSyllable(last.at(-1)?.words[0]) ? has(last, "asks") : is(opening, "asks");
  const requests = has(signs, "request") && !has(task, "explain");
  return (asks || last.at(-1)?.words[0] === "?") && !requests && !givesOrder(task);
}

/** A short question that means nothing without the last answer: "which file is that in?", "why?". */
export function asksAboutAnswer(parsed: ParsedPrompt): boolean {
  const length = lengthOf(wordsOf(parsed.prose));
  if (length > SHORT_QUESTION || parsed.pasted.length > 0 || !isQuestion(parsed)) return false;
  return has(parsed.signs, "that") || length <= ELLIPTIC_QUESTION;
}

/** "1. yes 2. Postgres" answers the model's questions, where "1. Add… 2. Fix…" lists new work. */
export function answersByNumber({ passages: { own } }: ParsedPrompt): boolean {
  if (own.search(NUMBERED) !== 0) return false;
  const items = own.split(NUMBERED, 12).filter((item) => item.trim());
  const openings = items.flatMap((item) => readTerms(toWords(item.slice(0, 40))).slice(0, 1));
  const orders = openings.filter((term) => isAny(term, ORDERS));
  return has(openings, "assent") || 2 * orders.length <= openings.length;
}

/** It weighs or questions what was said, and orders nothing: "but wouldn't a queue be better?". */
export function discusses(parsed: ParsedPrompt): boolean {
  const { signs, task, pasted } = parsed;
  if (pasted.length > 0 || givesOrder(task)) return false;
  return has(signs, "judgement") || has(task, "weigh", "design") || is(signs[0], "but");
}

/** It finds fault with the last answer, or with what that answer made. */
export function complains({ signs, task, bulk }: ParsedPrompt): boolean {
  if (bulk.length > 0) return false;
  const faults = has(signs, "poor", "taste");
  return (
    has(signs, "complaint") ||
    (faults && (has(task, "still") || lengthOf(wordsOf(task)) <= 4)) ||
    splitAfter(signs, closesSentence).some(
      (sentence) => has(sentence, "poor", "taste") && has(sentence, "answer", "that"),
    ) ||
    has(task, "annoyed", "unchanged", "afterfix")
  );
}

const givesOrder = (task: CueTerms): boolean =>
  splitAfter(task, closesSentence).some(([first]) => first && isAny(first, ORDERS));
