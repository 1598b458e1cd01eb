import { KNOWN_SLUGS } from "../../domain/catalog.ts";
import { effortRank, type Family, familyOf, type Pair } from "../../domain/pairs.ts";
import { priceOf } from "../../domain/prices.ts";
import { rounded } from "../spend.ts";
import type { SavingRange } from "../types.ts";

export interface Range {
  low: number;
  high: number;
}

/**
 * What the same tokens' cost is multiplied by when a turn runs on another pair, which works more
 * or less. The published figures are for whole tasks, and a short turn may change only in its
 * output, so the range takes in both, by both sources.
 */
export function effortFactors(from: Pair, to: Pair, outputShare: number): Range {
  const factors = publishedRatios(from, to).flatMap((ratio) => [
    ratio,
    1 + (ratio - 1) * outputShare,
  ]);
  if (factors.length === 0) return { low: 1, high: 1 };
  return { low: Math.min(...factors), high: Math.max(...factors) };
}

export const middleOf = ({ low, high }: Range): number => (low + high) / 2;

export const savingBetween = (low: number, high: number): SavingRange => ({
  estimatedSavingUsd: rounded(middleOf({ low, high })),
  lowUsd: rounded(low),
  highUsd: rounded(high),
});

/** Dollars for a task of the Artificial Analysis index, from low to max effort. */
const INDEX_TASK_USD: Record<Family, number[]> = {
  luna: [0.005, 0.04, 0.07, 0.1, 0.15],
  terra: [0.07, 0.17, 0.26, 0.4, 0.96],
  sol: [0.18, 0.41, 0.56, 0.65, 1.01],
  astra: [0.66, 1.62, 2.07, 2.52, 4],
};

/** Dollars for one of DeepSWE's long coding tasks on Sol, from low to xhigh. */
const CODING_TASK_USD = [1.07, 1.86, 3.47, 4.71];

function publishedRatios(from: Pair, to: Pair): number[] {
  const [before, after] = [rankOf(from), rankOf(to)];
  const ratios = [
    tokensPerTask(to.model, after) / tokensPerTask(from.model, before),
    (CODING_TASK_USD[after] ?? Number.NaN) / (CODING_TASK_USD[before] ?? Number.NaN),
  ];
  return ratios.filter(Number.isFinite);
}

/** In no unit. The model's price is taken out, since it has a line of its own. */
function tokensPerTask(model: string, rank: number): number {
  const family = familyOf(model) ?? "sol";
  const price = priceOf(KNOWN_SLUGS[family], {})?.output;
  return (INDEX_TASK_USD[family][rank] ?? Number.NaN) / (price ?? Number.NaN);
}

/** An effort beyond the published ones counts as the nearest of them. */
const rankOf = ({ effort }: Pair): number =>
  effort === "none" || effort === "minimal" ? 0 : Math.min(effortRank(effort), effortRank("max"));
