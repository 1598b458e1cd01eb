import type { Price } from "../../domain/prices.ts";
import type { ContextHistory, Hits } from "./history.ts";

const MINUTE_MS = 60_000;

/** The share of caches that outlived a rest of up to so many minutes, in real threads. */
const SURVIVAL = [
  [1, 0.95],
  [5, 0.86],
  [30, 0.78],
  [60, 0.53],
  [120, 0.12],
] as const;

/** The table counts as this many of the thread's own requests, and as this many of its returns. */
const PRIOR_REQUESTS = 30;
const PRIOR_RETURNS = 0.25;

export const survival = (idleMs: number): number =>
  SURVIVAL.find(([minutes]) => idleMs <= minutes * MINUTE_MS)?.[1] ?? 0.03;

/** The tokens that a request on this model is expected to find cached at that time. */
export function warmTokens(history: ContextHistory, model: string, at: number): number {
  const cache = history.caches[model];
  if (!cache) return 0;
  const share = survival(at - cache.at) * trustIn(history, model !== history.pair.model);
  return Math.min(cache.tokens, history.tokens) * Math.min(1, share);
}

/** How the thread's own rows compare with the table: 0 where the provider caches nothing. */
export function trustIn({ hits, returns }: ContextHistory, onTheWayBack: boolean): number {
  const corrected = ({ served, expected }: Hits, prior: number, weight: number): number =>
    (served + prior * weight) / (expected + weight);
  // Rows that show no cache at all are believed at once.
  const trust = corrected(hits, 1, hits.served < hits.expected / 4 ? 1 : PRIOR_REQUESTS);
  return onTheWayBack ? corrected(returns, trust, PRIOR_RETURNS) : trust;
}

/** Dollars for one token: new input, cached input, output, and input that a turn sends again. */
export interface Rates {
  fresh: number;
  cached: number;
  output: number;
  carried: number;
}

export function ratesOf(price: Price, history: ContextHistory): Rates {
  const fresh = ((history.billsWrites && price.cacheWrite) || price.input) / 1e6;
  const cached = price.cached / 1e6;
  const hit = Math.min(1, survival(0) * trustIn(history, false));
  return { fresh, cached, output: price.output / 1e6, carried: hit * cached + (1 - hit) * fresh };
}

export const readCost = ({ fresh, cached }: Rates, tokens: number, warm: number): number =>
  warm * cached + (tokens - warm) * fresh;
