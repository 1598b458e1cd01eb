/** Where a thread's spending limits count from. All sums are in dollars. */
export interface Budget {
  /** When the user last set work going. Restarts and a goal's later turns belong to that work. */
  at: number;
  /** The turn of that prompt, where a hook opened the budget. */
  turnId: string;
  /** The process of the launcher that stops the work, or 0 under hooks alone. */
  launcher: number;
  /** What the thread had cost by then. */
  turnBase: number;
  /** What it had cost when the user last went on past `limits.threadUsd`. */
  threadBase: number;
}

export interface SpendLimits {
  turnUsd: number | null;
  threadUsd: number | null;
}

/** How the work stands against the limit that it will reach first. */
export interface Standing {
  level: "under" | "near" | "reached";
  scope: "turn" | "thread";
  limitUsd: number;
  /** All that the turn or the thread has cost. */
  spentUsd: number;
  /** The cost at which it stops. For a thread that has gone on past its limit, that is higher. */
  stopUsd: number;
}

export const hasLimit = ({ turnUsd, threadUsd }: SpendLimits): boolean => !!(turnUsd ?? threadUsd);

/**
 * `roundUsd` is the cost of one more request from each agent at work, or 0 if that is unknown.
 * `pendingUsd` is an estimate, so it can bring the wrap-up forward but never the stop.
 */
export function standingOf(
  { turnUsd, threadUsd }: SpendLimits,
  { turnBase, threadBase }: Budget,
  { usd, roundUsd, pendingUsd = 0 }: { usd: number; roundUsd: number; pendingUsd?: number },
): Standing | undefined {
  const against = (scope: Standing["scope"], limitUsd: number, base: number): Standing => {
    const left = base + limitUsd - usd - ROUNDING_USD;
    const wanted = WRAP_UP_REQUESTS * roundUsd || MOST_RESERVE * limitUsd;
    const reserve = Math.min(Math.max(wanted, LEAST_RESERVE * limitUsd), MOST_RESERVE * limitUsd);
    const level = left <= 0 ? "reached" : left - pendingUsd <= reserve ? "near" : "under";
    const before = scope === "turn" ? base : 0;
    return { level, scope, limitUsd, spentUsd: usd - before, stopUsd: base + limitUsd - before };
  };
  const thread = threadUsd ? against("thread", threadUsd, threadBase) : undefined;
  const turn = turnUsd ? against("turn", turnUsd, turnBase) : undefined;
  if (!thread || !turn) return thread ?? turn;
  const rank = ({ level }: Standing): number => LEVELS.indexOf(level);
  const left = ({ stopUsd, spentUsd }: Standing): number => Math.max(0, stopUsd - spentUsd);
  // With both reached the thread's is named, because the next prompt renews it.
  return (rank(turn) - rank(thread) || left(thread) - left(turn)) > 0 ? turn : thread;
}

/** A prompt to a thread that has reached its limit allows as much again. */
export const threadBaseAfter = ({ threadUsd }: SpendLimits, base: number, usd: number): number =>
  threadUsd && usd + ROUNDING_USD >= base + threadUsd ? usd : Math.min(base, usd);

const LEVELS = ["under", "near", "reached"];
/** Ten requests of ten cents must come to a dollar. */
const ROUNDING_USD = 1e-9;
const WRAP_UP_REQUESTS = 3;
/** The next two are shares of a limit, kept for wrapping up. */
const LEAST_RESERVE = 0.1;
const MOST_RESERVE = 0.4;
