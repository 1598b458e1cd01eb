import { findTerms, openTable, type Term } from "../text/phrases.ts";
import { endsSentence, isMark, isModelName, isNumber, isSyllable } from "../text/words.ts";
import vocabulary from "../vocabulary.generated.json" with { type: "json" };
import { type ControlTag, SYMBOLS } from "./symbols.ts";

/**
 * `shape` has one character for each term: those of SYMBOLS, `M` for a model, `#` for a count,
 * `w` for any other word and `j` for any other syllable.
 */
export interface Clause {
  shape: string;
  terms: Term<string>[];
  /** All its words, fillers and the closing mark included. */
  words: string[];
  /** Clauses of one sentence share this number. */
  sentence: number;
  /** The sentence so far describes, supposes or reports, so this clause commands nothing. */
  hypothetical: boolean;
}

const TABLE = openTable<string>(vocabulary.controls);
const TAGS = Object.keys(SYMBOLS) as ControlTag[];

export function readClauses(words: string[]): Clause[] {
  const terms = findTerms(TABLE, words);
  const clauses: Clause[] = [];
  let clause: Clause = { shape: "", terms: [], words: [], sentence: 0, hypothetical: false };
  let [supposing, describing] = [false, false];
  for (const [index, term] of terms.entries()) {
    const first = term.words[0] ?? "";
    const symbol = isMark(first) ? markSymbol(clause, terms, index) : symbolOf(term, terms, index);
    for (const word of term.words) clause.words.push(word);
    if (symbol === "") continue;
    if (symbol !== "&") {
      clause.shape += symbol;
      clause.terms.push(term);
      continue;
    }
    clauses.push(clause);
    const ends = endsSentence(first);
    supposing = !ends && (supposing || setsScene(clause));
    describing = !ends && (describing || clause.shape.includes("~"));
    // "It should detect that and use Sol" goes on describing; "It should pass, use Sol" does not.
    const hypothetical = supposing || (describing && !isMark(first));
    clause = { shape: "", terms: [], words: [], sentence: clause.sentence + +ends, hypothetical };
  }
  return [...clauses, clause];
}

export const countOf = ({ tags, words }: Term<string>): number =>
  Number(tags.find(isNumber) ?? words[0]);

/** "If it is short, …", "In router.ts, …", "Do not, ever, …". */
const setsScene = ({ shape, words }: Clause): boolean =>
  shape.includes("!") ||
  (shape === "N" && words.length > 2) ||
  (/^[iC]/.test(shape) && (shape.includes("c") || words.includes("@path")));

/** A mark ends the clause, but for the one in "Sol, high effort" and "Sol (high)". */
function markSymbol({ shape }: Clause, terms: Term<string>[], index: number): string {
  if (!shape.endsWith("M") || terms[index]?.words[0] !== ",") return "&";
  const [next, after] = terms.slice(index + 1, index + 3);
  const closed = !after || after.tags.includes("effort") || isMark(after.words[0] ?? "");
  return next && closed && symbolOf(next, terms, index + 1) === "E" ? "" : "&";
}

function symbolOf(term: Term<string>, terms: Term<string>[], index: number): string {
  const word = term.words[0] ?? "";
  if (term.tags.length === 0 && isModelName(word)) return "M";
  const counts = isNumber(word) || term.tags.some(isNumber);
  const near = counts ? terms.slice(Math.max(index - 3, 0), index + 4) : [];
  if (near.some(({ tags }) => tags.some((tag) => tag.includes("agent")))) return "#";
  const tag = term.tags.length > 0 && TAGS.find((name) => term.tags.includes(name));
  if (tag === "and" && [index - 1, index + 1].every((at) => isModelName(terms[at]?.words[0] ?? "")))
    return SYMBOLS.or;
  if (tag) return SYMBOLS[tag];
  return isSyllable(word) ? "j" : "w";
}
