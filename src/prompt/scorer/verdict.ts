import type { ThreadEvidence } from "../assessment.ts";
import type { ParsedPrompt } from "../parse.ts";
import type { Cue } from "../text/cue-names.ts";
import { has, wordsOf } from "../text/cues.ts";
import { CUE_FAMILIES, lengthOf } from "./features.ts";
import type { Kind } from "./kinds.ts";
import type { Score } from "./score.ts";

export interface Verdict {
  kind: Kind;
  unsure: boolean;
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

/** Each kind has a bar for its probability. What clears none is standard. */
export function judge(score: Score, parsed: ParsedPrompt, thread: ThreadEvidence): Verdict {
  const blind = score.familiarity < FAMILIAR.any;
  const fluent = score.familiarity >= FAMILIAR.cheap;
  const length = lengthOf(wordsOf(parsed.prose));
  const deep = score.deep - deepBar(parsed, length, blind ? 0 : 1 - score.familiarity);
  const economy = score.economy - economyBar(parsed, length);
  if (fluent && deep < 0 && economy < 0 && score.followup >= followupBar(parsed, thread))
    return { kind: "followup", unsure: false, blind };
  const kind = deep >= 0 ? "deep" : economy >= 0 && fluent ? "economy" : "standard";
  const close = Math.abs(deep) < DOUBT || (kind === "economy" ? economy < DOUBT : economy > -DOUBT);
  return { kind, unsure: blind || close, blind };
}

/** Luna fails at real work, so each sign of it raises the bar. */
function economyBar({ prose, pasted }: ParsedPrompt, length: number): number {
  const signs = [
    ...REAL_WORK.map((cues) => has(prose, ...cues)),
    !has(prose, ...ROUTINE),
    pasted.length > 0,
    length > 35,
    length > 55,
  ];
  return 0.48 + 0.14 * signs.filter(Boolean).length;
}

/**
 * A long prompt gathers hard-sounding words by chance, and a plain bug report is standard. Some
 * unknown words flatten a score, so they lower the bar; with too many there is no score to help.
 */
function deepBar({ prose }: ParsedPrompt, length: number, unknownShare: number): number {
  const base = has(prose, ...again, ...hard) ? 0.33 : 0.45;
  return Math.min(base + 0.01 * length, 0.66) - 0.4 * unknownShare;
}

/**
 * After an economy turn, real work mistaken for a follow-up would stay on economy. What is left of
 * a prompt once its controls are cut out reads like a fragment, though it is a task.
 */
function followupBar(
  { prose, controlled }: ParsedPrompt,
  { previousRoute }: ThreadEvidence,
): number {
  if (has(prose, "fail", "unchanged")) return 1;
  if (previousRoute === "economy" || controlled) return 0.6;
  return has(prose, "assent", "proceed", "pick", "deny") ? 0.12 : 0.25;
}
