import { AGENTS, type Agent } from "../contract/job.ts";
import { VARIANTS, type Variant } from "../contract/prompt.ts";
import type { Trial } from "./trial.ts";

/** Means over a variant's runs. Rates go from 0 to 1; null stands where there is nothing to go on. */
export interface Score extends Record<(typeof MEASURES)[number] | Trial["kind"], number | null> {
  variant: Variant;
  runs: number;
  /** The standard deviation of `correct` from one repeat to the next. */
  noise: number | null;
}

/** What one block of the prompt adds to correctness, over the variant without it. */
export interface Effect {
  block: "contract" | "tuning";
  gain: number | null;
  /** Two standard errors of the gain, over tasks. */
  margin: number | null;
  verdict: "helps" | "hurts" | "within noise" | "too few tasks";
}

export interface Summary {
  agent: Agent;
  /** Most correct first; of equals, the one with fewer tokens. */
  ranking: Score[];
  effects: Effect[];
}

const MEASURES = [
  "correct",
  "converged",
  "tokens",
  "usd",
  "seconds",
  "toolCalls",
  "needlessReads",
  "unboundedSearches",
] as const;

// Below this, two standard errors understate the doubt by too much to give a verdict.
const MIN_TASKS = 6;

export const summarize = (trials: Trial[]): Summary[] =>
  AGENTS.flatMap((agent) => {
    const own = trials.filter((trial) => trial.agent === agent);
    if (own.length === 0) return [];
    const ranking = VARIANTS.map((variant) => score(variant, of(own, variant)))
      .filter(({ runs }) => runs > 0)
      .sort((a, b) => Number(b.correct) - Number(a.correct) || tokensOf(a) - tokensOf(b));
    const effects = [
      effect("contract", of(own, "plain"), of(own, "contract")),
      effect("tuning", of(own, "contract"), of(own, "tuned")),
    ];
    return { agent, ranking, effects };
  });

function score(variant: Variant, trials: Trial[]): Score {
  const means = MEASURES.map((name) => [name, mean(trials.map((trial) => trial[name]))]);
  const byKind = accuracyBy("kind", trials);
  return {
    variant,
    runs: trials.length,
    ...Object.fromEntries(means),
    answer: null,
    cause: null,
    code: null,
    ...Object.fromEntries(byKind),
    noise: deviation([...accuracyBy("repeat", trials).values()]),
  };
}

// Paired by task, so that a hard task does not count as noise.
function effect(block: Effect["block"], without: Trial[], withBlock: Trial[]): Effect {
  const before = accuracyBy("task", without);
  const gains = [...accuracyBy("task", withBlock)].flatMap(([task, accuracy]) => {
    const earlier = before.get(task);
    return earlier === undefined ? [] : accuracy - earlier;
  });
  const gain = mean(gains);
  if (gain === null || gains.length < MIN_TASKS) {
    return { block, gain, margin: null, verdict: "too few tasks" };
  }
  const margin = (2 * Number(deviation(gains))) / Math.sqrt(gains.length);
  const verdict = Math.abs(gain) <= margin ? "within noise" : gain > 0 ? "helps" : "hurts";
  return { block, gain, margin, verdict };
}

function accuracyBy(key: "kind" | "repeat" | "task", trials: Trial[]): Map<unknown, number> {
  const groups = new Map<unknown, boolean[]>();
  for (const trial of trials) {
    groups.set(trial[key], [...(groups.get(trial[key]) ?? []), trial.correct]);
  }
  return new Map([...groups].map(([group, results]) => [group, Number(mean(results))]));
}

const of = (trials: Trial[], variant: Variant): Trial[] =>
  trials.filter((trial) => trial.variant === variant);

const tokensOf = ({ tokens }: Score): number => tokens ?? Number.MAX_SAFE_INTEGER;

function mean(values: (number | boolean | null)[]): number | null {
  const known = values.filter((value) => value !== null).map(Number);
  return known.length > 0 ? known.reduce((sum, value) => sum + value, 0) / known.length : null;
}

function deviation(values: number[]): number | null {
  if (values.length < 2) return null;
  const center = Number(mean(values));
  const squares = values.reduce((sum, value) => sum + (value - center) ** 2, 0);
  return Math.sqrt(squares / (values.length - 1));
}
