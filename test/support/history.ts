import { EMPTY_HISTORY, historyAfter } from "../../src/router/context/history.ts";

/**
 * The history of a thread on one pair that grew evenly to `tokens`, in turns of so many requests,
 * and ended at time 0. `cached` is the share of the earlier context that each request found cached.
 */
export function historyOf(
  pair,
  tokens,
  { turns = [6, 6], cached = 0.95, from = EMPTY_HISTORY } = {},
) {
  const turnIds = turns.flatMap((requests, turn) => Array(requests).fill(`${tokens}-${turn}`));
  const start = from.tokens || Math.min(tokens, 14_000);
  return turnIds.reduce((history, turnId, index) => {
    const inputTokens = Math.round(start + ((tokens - start) * index) / (turnIds.length - 1 || 1));
    const cachedInputTokens = Math.round(cached * (history.caches[pair.model]?.tokens ?? 0));
    const usage = { inputTokens, cachedInputTokens, cacheWriteTokens: 0, outputTokens: 0 };
    return historyAfter(history, { ...usage, pair, turnId, at: 0 });
  }, from);
}
