import type { ParsedPrompt } from "../parse.ts";
import { isMark, isNumber } from "../text/words.ts";
import { extractFeatures, type FeatureGroup, groupValue, stemOf } from "./features.ts";
import { KINDS, type Kind } from "./kinds.ts";
import { findSlot, WEIGHTS_PER_SLOT, type Weights } from "./weights.ts";

export interface KindScores extends Record<Kind, number> {
  /** The share of the user's words that the vocabulary or the model knows; 0 with no words. */
  familiarity: number;
}

/** Multinomial logistic regression: the probability of each kind. */
export function scorePrompt(parsed: ParsedPrompt, { unit, marks, weights }: Weights): KindScores {
  const sums = KINDS.map(() => 0);
  for (const [group, features] of Object.entries(extractFeatures(parsed))) {
    const value = unit * groupValue(group as FeatureGroup, features.size);
    for (const feature of features) {
      const slot = findSlot(marks, feature);
      for (let kind = 0; slot >= 0 && kind < WEIGHTS_PER_SLOT; kind++)
        (sums[kind + 1] as number) += value * (weights[slot * WEIGHTS_PER_SLOT + kind] as number);
    }
  }
  const [standard = 0, economy = 0, deep = 0, followup = 0] = softmax(sums);
  return { standard, economy, deep, followup, familiarity: familiarityOf(parsed, marks) };
}

export function softmax(sums: number[]): number[] {
  const highest = Math.max(...sums);
  const odds = sums.map((sum) => Math.exp(sum - highest));
  const total = odds.reduce((a, b) => a + b);
  return odds.map((value) => value / total);
}

/** Long words weigh more: short ones are shared by many languages. */
function familiarityOf({ task }: ParsedPrompt, marks: Buffer): number {
  let [known, all] = [0, 0];
  for (const { tags, words } of task) {
    for (const word of words) {
      if (isMark(word) || isNumber(word) || word.startsWith("@")) continue;
      all += word.length;
      if (tags.length > 0 || findSlot(marks, stemOf(word)) >= 0) known += word.length;
    }
  }
  return all === 0 ? 0 : known / all;
}
