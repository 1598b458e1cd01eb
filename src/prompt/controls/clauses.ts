import vocabulary from "../../../data/vocabulary.generated.json" with { type: "json" };
import { findTerms, openTable, type Term } from "../text/phrases.ts";
import { endsSentence, isMark, isModelName, isNumber, isSyllable } from "../text/words.ts";
import { type ControlTag, PART, PART_OF_TAG, type Part, pattern } from "./grammar.ts";

export interface Clause {
  /** One character of PART for each term. */
  shape: string;
  terms: Term<string>[];
  /** All its words, fillers and the closing mark included. */
  words: string[];
  /** Clauses of one sentence share this number. */
  sentence: number;
  /** The sentence so far describes, supposes or reports, so this clause commands nothing. */
  hypothetical: boolean;
  /** It follows a colon after talk of wording, as in "add a tip:", so it may be that wording. */
  dictated: boolean;
}

const TABLE = openTable<string>(vocabulary.controls);
const TAGS = Object.keys(PART_OF_TAG) as ControlTag[];
const FIRST_TAGS = new WeakMap<string[], ControlTag | undefined>();
const AGENT_TAGS = new Set(["agent", "agents", "subagent", "subagents"]);
const OPENS_WITH_PLACE = pattern("^ [in link]");
const LEADS_INTO_WORDING = pattern("modal word? $ | . [using link] $ | ^ work $ | ^ code");

export function readClauses(words: string[]): Clause[] {
  const terms = findTerms(TABLE, words);
  const clauses: Clause[] = [];
  let clause = open(0, false, false);
  let [supposing, describing, dictating] = [false, false, false];
  const agents = terms.some(namesAgents);
  for (const [index, term] of terms.entries()) {
    const first = term.words[0] ?? "";
    const part = isMark(first)
      ? partOfMark(clause, terms, index)
      : agents && countsAgents(terms, index)
        ? "count"
        : partOf(term, terms, index);
    for (const word of term.words) clause.words.push(word);
    if (part === "filler") continue;
    if (part !== "boundary") {
      clause.shape += PART[part];
      clause.terms.push(term);
      continue;
    }
    const ends = endsSentence(first);
    clauses.push(clause);
    if (first === ":") dictating ||= dictates(clause);
    else if (ends && clause.shape !== "") dictating = false;
    supposing = !ends && (supposing || setsScene(clause));
    describing = !ends && (describing || clause.shape.includes(PART.modal));
    // "It should detect that and use Sol" goes on describing; "It should pass, use Sol" does not.
    const hypothetical = supposing || (describing && !isMark(first));
    clause = open(clause.sentence + +ends, hypothetical, dictating);
  }
  return [...clauses, clause];
}

const open = (sentence: number, hypothetical: boolean, dictated: boolean): Clause => ({
  shape: "",
  terms: [],
  words: [],
  sentence,
  hypothetical,
  dictated,
});

export const isTagged = (term: Term<string> | undefined, ...tags: ControlTag[]): boolean =>
  term !== undefined && tags.some((tag) => term.tags.includes(tag));

export const hasTag = (terms: Term<string>[], ...tags: ControlTag[]): boolean =>
  terms.some((term) => isTagged(term, ...tags));

export const isCount = (term: Term<string> | undefined): boolean =>
  term !== undefined && (isNumber(term.words[0] ?? "") || term.tags.some(isNumber));

export const countOf = ({ tags, words }: Term<string>): number =>
  Number(tags.find(isNumber) ?? words[0]);

/** "If it is short, …", "In router.ts, …", "For payments, …", "Do not, ever, …". */
const setsScene = ({ shape, terms, words }: Clause): boolean =>
  shape.includes(PART.about) ||
  (shape === PART.never && words.length > 2) ||
  (OPENS_WITH_PLACE.test(shape) && (shape.includes(PART.code) || words.includes("@path"))) ||
  (isTagged(terms[0], "for") && isTagged(terms.at(-1), "product"));

/** "Add a tip:", "It should be:", "Reply with:", "Write:", but not "Fix the tooltip:". */
const dictates = ({ shape, terms }: Clause): boolean =>
  (hasTag(terms, "wording") || LEADS_INTO_WORDING.test(shape)) && !hasTag(terms, "mend");

/** A mark ends the clause, but for the one in "Sol, high effort" and "Sol (high)". */
function partOfMark({ shape }: Clause, terms: Term<string>[], index: number): Part {
  if (!shape.endsWith(PART.model) || terms[index]?.words[0] !== ",") return "boundary";
  const [next, after] = terms.slice(index + 1, index + 3);
  const closed = !after || after.tags.includes("effort") || isMark(after.words[0] ?? "");
  return next && closed && partOf(next, terms, index + 1) === "level" ? "filler" : "boundary";
}

function partOf(term: Term<string>, terms: Term<string>[], index: number): Part {
  const word = term.words[0] ?? "";
  if (term.tags.length === 0 && isModelName(word)) return "model";
  const tag = firstTag(term.tags);
  if (tag === "and" && joinsAlternatives(terms, index)) return "or";
  if (tag && PART_OF_TAG[tag] !== "word") return PART_OF_TAG[tag];
  return isSyllable(word) ? "syllable" : "word";
}

/** Terms share their lists of tags, so each list is ranked once. */
function firstTag(tags: string[]): ControlTag | undefined {
  if (!FIRST_TAGS.has(tags))
    FIRST_TAGS.set(
      tags,
      TAGS.find((name) => tags.includes(name)),
    );
  return FIRST_TAGS.get(tags);
}

const namesAgents = ({ tags }: Term<string>): boolean => tags.some((tag) => AGENT_TAGS.has(tag));

const countsAgents = (terms: Term<string>[], index: number): boolean =>
  isCount(terms[index]) && terms.slice(Math.max(index - 4, 0), index + 6).some(namesAgents);

/** "Luna and Terra", "between 2 and 4". */
const joinsAlternatives = (terms: Term<string>[], index: number): boolean =>
  [terms[index - 1], terms[index + 1]].every((term) => isModelName(term?.words[0] ?? "")) ||
  (isTagged(terms[index - 2], "exactly") && isCount(terms[index - 1]));
