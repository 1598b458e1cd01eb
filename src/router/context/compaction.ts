import type { Config } from "../../config/schema.ts";
import { priceOf } from "../../domain/prices.ts";
import { type Rates, ratesOf, readCost, warmTokens } from "./cache.ts";
import type { ContextHistory } from "./history.ts";
import { requestsAhead } from "./pace.ts";

/** What a compaction writes and leaves, and what the model then reads again: means of 55 real ones. */
export const COMPACTION = {
  writtenTokens: 3_000,
  summaryTokens: 2_925,
  cachedTokens: 9_984,
  rereadTokens: 13_871,
  rereadRequests: 4.3,
  rereadOutput: 250,
} as const;

/** The most that is handed back to the model after a compaction. */
export const MAX_HAND_BACK_TOKENS = 2_000;

/** The chance that another turn comes, and finds that the cache has gone meanwhile. */
const LOST_AT_REST = 0.15;

export interface CompactionFacts {
  history: ContextHistory;
  config: Config;
  handBackTokens: number;
  now: number;
}

/** Whether carrying the context through the requests to come costs more than compacting it now. */
export function compactionPays({ history, config, handBackTokens, now }: CompactionFacts): boolean {
  const { tokens, pair, compaction } = history;
  const price = priceOf(pair.model, config.prices);
  const { economy, standard } = config.routes;
  // A weaker model's summary would be all that the standard one has left of its own work.
  const isOnTrip = pair.model === economy.model && pair.model !== standard.model;
  if (!price || isOnTrip || handBackTokens > MAX_HAND_BACK_TOKENS) return false;
  const rates = ratesOf(price, history);
  const left = history.fixedTokens + COMPACTION.summaryTokens + handBackTokens;
  const restart = restartCost(left, rates);
  const savedBy = (removed: number, requests: number): number =>
    (removed - COMPACTION.rereadTokens) * requests * rates.carried;
  // The last compaction must have paid off.
  if (compaction && savedBy(compaction.removedTokens, compaction.requestsSince) < restart) {
    return false;
  }
  const cost = readCost(rates, tokens, warmTokens(history, pair.model, now)) + restart;
  const savedAtRest = (tokens - left - COMPACTION.rereadTokens) * (rates.fresh - rates.cached);
  return savedBy(tokens - left, requestsAhead(history)) + LOST_AT_REST * savedAtRest > cost;
}

/** The summary, the first read of what is left, and the rereading. */
function restartCost(left: number, rates: Rates): number {
  const { writtenTokens, cachedTokens, rereadTokens, rereadRequests, rereadOutput } = COMPACTION;
  return (
    (writtenTokens + rereadRequests * rereadOutput) * rates.output +
    (Math.max(0, left - cachedTokens) + rereadTokens) * rates.fresh +
    rereadRequests * (left + rereadTokens / 2) * rates.cached
  );
}
