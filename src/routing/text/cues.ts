import vocabulary from "../vocabulary.generated.json" with { type: "json" };
import type { Cue } from "./cue-names.ts";
import { findTerms, openTable, type Term } from "./phrases.ts";
import { endsSentence, isMark } from "./words.ts";

export type Sentence = Term<Cue>[];

const TABLE = openTable<Cue>(vocabulary.cues);
/** How many words after "not a" or "without" are denied. */
const DENIAL_REACH = 3;

export const is = (term: Term<Cue> | undefined, ...cues: Cue[]): boolean =>
  term?.tags.some((tag) => cues.includes(tag)) ?? false;

export const has = (terms: Term<Cue>[], ...cues: Cue[]): boolean =>
  terms.some((term) => is(term, ...cues));

export const endsClause = (term: Term<Cue>): boolean =>
  is(term, "and") || isMark(term.words[0] ?? "");

/** Tags the words with their cues. What the user denies ("not a race") loses its cues. */
export function readSentences(words: string[]): Sentence[] {
  const terms = findTerms(TABLE, words);
  let reach = 0;
  for (const [index, term] of terms.entries()) {
    if (endsClause(term)) reach = 0;
    else if (is(term, "deny")) reach = DENIAL_REACH;
    else if (reach-- > 0 || is(terms[index + 1], "denied")) term.tags = [];
  }
  return splitAfter(terms, (term) => endsSentence(term.words.at(-1)));
}

export function splitAfter<Item>(items: Item[], isLast: (item: Item) => boolean): Item[][] {
  const groups: Item[][] = [[]];
  for (const item of items) {
    groups.at(-1)?.push(item);
    if (isLast(item)) groups.push([]);
  }
  return groups.filter((group) => group.length > 0);
}
