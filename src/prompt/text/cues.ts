import vocabulary from "../../../data/vocabulary.generated.json" with { type: "json" };
import type { Cue } from "./cue-names.ts";
import { findTerms, openTable, type Term } from "./phrases.ts";
import { endsSentence, isMark } from "./words.ts";

export type CueTerms = Term<Cue>[];

const TABLE = openTable<Cue>(vocabulary.cues);
/** How many words after "not a" or "without" are denied. */
const DENIAL_REACH = 3;

export function isAny<Tag extends string>(term: Term<Tag>, tags: NoInfer<Tag>[]): boolean {
  for (const tag of term.tags) if (tags.includes(tag)) return true;
  return false;
}

export const is = <Tag extends string>(term: Term<Tag> | undefined, tag: NoInfer<Tag>): boolean =>
  term?.tags.includes(tag) ?? false;

export function has<Tag extends string>(terms: Term<Tag>[], ...tags: NoInfer<Tag>[]): boolean {
  for (const term of terms) if (term.tags.length > 0 && isAny(term, tags)) return true;
  return false;
}

export const endsClause = (term: Term<Cue>): boolean =>
  is(term, "and") || isMark(term.words[0] ?? "");

export const closesSentence = ({ words }: Term<string>): boolean => endsSentence(words.at(-1));

/** `flatMap` is many times slower. */
export function wordsOf(terms: Term<string>[]): string[] {
  const words: string[] = [];
  for (const term of terms) for (const word of term.words) words.push(word);
  return words;
}

/** Tags the words with their cues. What the user denies ("not a race") loses its cues. */
export function readTerms(words: string[]): CueTerms {
  const terms = findTerms(TABLE, words);
  let reach = 0;
  for (const [index, term] of terms.entries()) {
    if (endsClause(term)) reach = 0;
    else if (is(term, "deny")) reach = DENIAL_REACH;
    else if (reach-- > 0 || is(terms[index + 1], "denied")) term.tags = [];
  }
  return terms;
}

export function splitAfter<Item>(items: Item[], isLast: (item: Item) => boolean): Item[][] {
  const groups: Item[][] = [];
  let start = 0;
  for (let end = 1; end <= items.length; end++) {
    if (end < items.length && !isLast(items[end - 1] as Item)) continue;
    groups.push(items.slice(start, end));
    start = end;
  }
  return groups;
}
