import type { ThreadEvidence } from "../assessment.ts";
import type { ParsedPrompt } from "../parse.ts";
import { discusses } from "../relation.ts";
import type { Cue } from "../text/cue-names.ts";
import { has, isAny, wordsOf } from "../text/cues.ts";
import { lengthOf } from "../text/words.ts";
import { CUE_FAMILIES } from "./features.ts";
import type { Kind } from "./kinds.ts";
import type { KindScores } from "./score.ts";

export interface Verdict {
  kind: Kind;
  unsure: boolean;
  /** The doubt is not only whether the work is routine. */
  mayBeDeep: boolean;
  /** More likely routine than not, though perhaps not surely enough for economy. */
  chore: boolean;
  /** Too few of the words are known for the score to mean anything. */
  blind: boolean;
}

const { again, broken, hard, routine } = CUE_FAMILIES;
const ROUTINE: Cue[] = [...routine, "remove", "change", "lookup", "confirm", "detail"];
const REAL_WORK: Cue[][] = [
  broken,
  hard,
  ["still", "unchanged", "afterfix", "not"],
  ["build", "refactor", "review", "broad"],
];
/** The share of known words below which the score means nothing, and below which it cannot save. */
const FAMILIAR = { any: 0.5, cheap: 0.6 };
/** This close to a bar, a second opinion is worth its wait. */
const DOUBT = 0.1;

/**
 * Within a thread a remark leans on what was said before, which the scorer cannot see, so it takes
 * more to leave standard.
 */
const IN_THREAD = { economy: 0.85, deep: 0.7, deepWithoutCue: 0.9, debate: 0.2 };
/** So many hard-sounding words are no chance, however long the prompt. */
const MANY_CUES = { count: 3, bar: 0.38 };
/** In words. Work that takes longer to tell is not surely routine. */
const LONGEST_ROUTINE = 45;
const CURT_REPLY = 4;

/** Each kind has a bar for its probability. What clears none is standard. */
export function judge(score: KindScores, parsed: ParsedPrompt, thread: ThreadEvidence): Verdict {
  const blind = score.familiarity < FAMILIAR.any;
  const fluent = score.familiarity >= FAMILIAR.cheap;
  const length = lengthOf(wordsOf(parsed.prose));
  // Some unknown words flatten a score, so they lower the bar; with too many there is no score.
  const deep =
    score.deep - deepBar(parsed, length, thread) + (blind ? 0 : 0.4 * (1 - score.familiarity));
  const economy = score.economy - economyBar(parsed, length, thread);
  const chore = fluent && score.economy > 0.5;
  const open = fluent && !chore && deep < 0;
  if (open && (score.followup >= followupBar(parsed, thread) || debates(score, parsed, thread)))
    return { kind: "followup", unsure: false, mayBeDeep: false, chore, blind };
  const kind = deep >= 0 ? "deep" : economy >= 0 && fluent ? "economy" : "standard";
  const mayBeDeep = blind || Math.abs(deep) < DOUBT;
  const unsure = mayBeDeep || (kind === "economy" ? economy < DOUBT : economy > -DOUBT);
  return { kind, unsure, mayBeDeep, chore, blind };
}

/** Talk about a deep task belongs to it, if the talk itself sounds somewhat hard. */
const debates = (score: KindScores, parsed: ParsedPrompt, { route }: ThreadEvidence): boolean =>
  route === "deep" && score.deep >= IN_THREAD.debate && discusses(parsed);

/** Luna fails at real work, so each sign of it raises the bar. */
function economyBar(
  { prose, pasted, bulk }: ParsedPrompt,
  length: number,
  { answered }: ThreadEvidence,
): number {
  if (length > LONGEST_ROUTINE) return Number.POSITIVE_INFINITY;
  const signs = [
    ...REAL_WORK.map((cues) => has(prose, ...cues)),
    !has(prose, ...ROUTINE),
    pasted.length > 0,
    bulk.length > 0,
    length > 18,
    length > 35,
  ];
  const count = signs.filter(Boolean).length;
  return Math.max(0.48 + 0.14 * count, answered ? IN_THREAD.economy + 0.05 * count : 0);
}

/** A long prompt gathers hard-sounding words by chance, and a plain bug report is standard. */
function deepBar(
  { prose, signs }: ParsedPrompt,
  length: number,
  { answered }: ThreadEvidence,
): number {
  const cues = prose.filter((term) => isAny(term, hard)).length;
  // "It still looks ugly" reads like a failed fix, and is a matter of taste.
  if (cues === 0 && has(signs, "taste") && !has(prose, "fail")) return Number.POSITIVE_INFINITY;
  const base = cues > 0 || has(prose, ...again) ? 0.33 : 0.45;
  const alone = Math.min(base + 0.01 * length, 0.66);
  if (cues >= MANY_CUES.count) return Math.min(alone, MANY_CUES.bar);
  if (!answered) return alone;
  return Math.max(alone, cues > 0 ? IN_THREAD.deep : IN_THREAD.deepWithoutCue);
}

/**
 * After an economy turn, real work mistaken for a follow-up would stay on economy, and after a guess
 * of deep it would repeat the guess. What is left of a prompt once its controls are cut out reads
 * like a fragment, though it is a task.
 */
function followupBar(
  { prose, controlled }: ParsedPrompt,
  { route, floor }: ThreadEvidence,
): number {
  if (has(prose, "fail", "unchanged")) return 1;
  if (route === "economy") return lengthOf(wordsOf(prose)) <= CURT_REPLY ? 0.6 : 1;
  if ((route === "deep" && !floor) || controlled) return 0.6;
  return has(prose, "assent", "proceed", "pick", "deny") ? 0.12 : 0.25;
}
