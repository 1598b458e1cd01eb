import type { ParsedPrompt } from "../parse.ts";
import type { Cue } from "../text/cue-names.ts";
import { type CueTerms, closesSentence, isAny, wordsOf } from "../text/cues.ts";
import { isListItem } from "../text/passages.ts";
import { isMark, isNumber, isSyllable, lengthOf } from "../text/words.ts";

/** Hashed features by group. A group shares one unit of weight, however long the prompt. */
export type Features = Record<FeatureGroup, Set<number>>;
export type FeatureGroup = "words" | "phrases" | "letters" | "cues" | "cuePairs" | "shape";

/** A long request says what it is at its start and its end. */
const EDGE_WORDS = 60;
const CUE_PAIR_REACH = 3;
const REPLY: Cue[] = ["assent", "proceed", "pick", "polite", "and"];
/** Cues that point the same way, so that several weak ones add up. */
export const CUE_FAMILIES = {
  hard: [
    "security",
    "auth",
    "guarded",
    "architecture",
    "structure",
    "design",
    "weigh",
    "concurrency",
    "parallel",
    "destructive",
    "cause",
    "erratic",
    "subtle",
  ],
  again: ["still", "again", "same", "recur", "unchanged", "afterfix", "annoyed"],
  broken: ["fail", "problem", "investigate", "puzzled"],
  routine: ["typo", "rename", "docs", "git", "run", "tidy", "look", "process"],
  work: ["build", "add", "refactor", "fix", "feature", "wish", "review"],
} satisfies Record<string, Cue[]>;

export function extractFeatures(parsed: ParsedPrompt): Features {
  const { prose } = parsed;
  const words = proseWords(prose);
  const features: Features = {
    words: new Set(),
    phrases: new Set(),
    letters: new Set(),
    cues: new Set(),
    cuePairs: new Set(),
    shape: new Set(describeShape(parsed, words).map((name) => hash(name, 6))),
  };
  addWords(features, words);
  addCues(features, prose, words.length);
  for (const { tags } of parsed.pasted) for (const tag of tags) features.cuePairs.add(hash(tag, 7));
  return features;
}

/** What each feature of a group counts for. */
export function groupValue(group: FeatureGroup, size: number): number {
  const [scale, power] = GROUP_VALUES[group];
  return scale / size ** power;
}

const GROUP_VALUES: Record<FeatureGroup, [scale: number, power: number]> = {
  words: [1, 0.5],
  phrases: [1, 0.5],
  letters: [1, 0.5],
  cues: [1, 0.25],
  cuePairs: [0.7, 0.35],
  shape: [0.5, 0],
};

function proseWords(prose: CueTerms): string[] {
  const words = wordsOf(prose);
  if (words.at(-1) === ".") words.pop();
  if (words.length > 2 * EDGE_WORDS) words.splice(EDGE_WORDS, words.length - 2 * EDGE_WORDS);
  return words.map((word) => (isNumber(word) ? "@number" : word.slice(0, 24)));
}

/** FNV-1a, kept to 30 bits so that V8 stores it unboxed. */
export function hash(text: string, seed = 1, from = 0, to = text.length): number {
  let value = Math.imul(seed, 0x9e3779b1) ^ 0x811c9dc5;
  for (let at = from; at < to; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return (value ^ (value >>> 15)) & 0x3fffffff;
}

/** The first letters stand for all the forms of a word. */
export const stemOf = (word: string): number => hash(word, 1, 0, Math.min(word.length, 5));

function addWords(features: Features, words: string[]): void {
  let previous = hash("^");
  let pair = previous;
  for (const word of words) {
    if (isSyllable(word)) features.phrases.add(hash(word, pair));
    pair = hash(word, previous);
    previous = hash(word);
    features.words.add(previous).add(stemOf(word));
    features.phrases.add(pair);
    if (word.length < 3 || word.startsWith("@")) continue;
    const padded = ` ${word} `;
    for (let at = 0; at + 4 <= padded.length; at++)
      features.letters.add(hash(padded, 2, at, at + 4));
  }
  features.phrases.add(hash("$", previous));
}

/** Cues mean the same in every language, so what one language teaches holds for the others. */
function addCues(features: Features, prose: CueTerms, length: number): void {
  const size = hash(length <= 6 ? "short" : length <= 18 ? "medium" : "long");
  let opening = true;
  let recent: number[] = [];
  for (const term of prose) {
    for (const tag of term.tags) {
      if (tag === "polite") continue;
      const cue = hash(tag, 3);
      features.cues.add(cue);
      features.cuePairs.add(hash(tag, size));
      if (opening) features.cuePairs.add(hash(tag, 4));
      opening &&= tag === "assent";
      // The order of a pair differs between languages, so it is left out.
      for (const other of recent.slice(-CUE_PAIR_REACH))
        features.cuePairs.add((cue + other) & 0x3fffffff);
      recent.push(cue);
    }
    if (closesSentence(term)) recent = [];
  }
}

function describeShape({ passages, task, prose, pasted }: ParsedPrompt, words: string[]): string[] {
  const steps = (name: string, count: number, limits: number[]) =>
    limits.filter((limit) => count >= limit).map((limit) => `${name} ${limit}`);
  const content = prose.filter((term) => !isReply(term));
  return [
    "always",
    ...steps("length", lengthOf(words), [2, 4, 7, 11, 17, 26, 40, 60]),
    ...Object.entries(CUE_FAMILIES).flatMap(([name, cues]) =>
      steps(name, prose.filter((term) => isAny(term, cues)).length, [1, 2, 3, 5]),
    ),
    `sentences ${Math.min(task.slice(0, -1).filter(closesSentence).length, 3)}`,
    ...steps("content", content.length, [1, 2, 3, 5]),
    `question ${words.at(-1) === "?"}`,
    `items ${Math.min(passages.own.split("\n").filter(isListItem).length, 2)}`,
    `pasted ${pasted.length > 0} ${prose.length > task.length}`,
  ];
}

/** Assent, "go on", a pick among options, or the small words around them. */
export const isReply = (term: CueTerms[number]): boolean =>
  isAny(term, REPLY) || term.words.every((word) => isMark(word) || isNumber(word));
