import type { ThreadEvidence } from "../assessment.ts";
import type { Reading } from "../reading.ts";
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

/** The probability that each kind needs; what reaches none is standard. */
const NEEDED = { economy: 0.48, deep: 0.36, followup: 0.22 };
/** Luna fails at real work, so each sign of it raises the bar for economy. */
const PER_WARNING = 0.14;
const WARNINGS: Cue[][] = [
  CUE_FAMILIES.broken,
  CUE_FAMILIES.hard,
  ["still", "unchanged", "afterfix", "not"],
  ["build", "refactor", "review", "broad"],
];
const ROUTINE: Cue[] = [...CUE_FAMILIES.routine, "remove", "change", "lookup", "confirm", "detail"];
const LONG_WORDS = [35, 55];
/** A long prompt gathers hard-sounding words by chance, so the bar for deep rises with its length. */
const DEEP_PER_WORD = 0.006;
const HIGHEST_DEEP_BAR = 0.56;
/** Real work mistaken for a follow-up would stay on economy. */
const FOLLOWUP_AFTER_ECONOMY = 0.6;
/** The share of known words below which the score is ignored, and below which it cannot save money. */
const FAMILIAR = { any: 0.5, cheap: 0.7 };
/** This close to a threshold, a second opinion is worth its wait. */
const DOUBT = 0.1;

export function judge(score: Score, reading: Reading, { previousRoute }: ThreadEvidence): Verdict {
  const blind = score.familiarity < FAMILIAR.any;
  const fluent = score.familiarity >= FAMILIAR.cheap;
  const { prose } = reading;
  const length = lengthOf(wordsOf(prose));
  const warnings =
    WARNINGS.filter((cues) => has(prose, ...cues)).length +
    LONG_WORDS.filter((limit) => length > limit).length +
    Number(reading.pasted.length > 0) +
    Number(!has(prose, ...ROUTINE));
  const deep = score.deep - Math.min(NEEDED.deep + DEEP_PER_WORD * length, HIGHEST_DEEP_BAR);
  const economy = score.economy - NEEDED.economy - PER_WARNING * warnings;
  const followup = previousRoute === "economy" ? FOLLOWUP_AFTER_ECONOMY : NEEDED.followup;
  if (
    fluent &&
    deep < 0 &&
    economy < 0 &&
    score.followup >= followup &&
    !has(prose, "fail", "unchanged")
  )
    return { kind: "followup", unsure: false, blind };
  const kind = deep >= 0 ? "deep" : economy >= 0 && fluent ? "economy" : "standard";
  const close = Math.abs(deep) < DOUBT || (kind === "economy" ? economy < DOUBT : economy > -DOUBT);
  return { kind, unsure: blind || close, blind };
}
