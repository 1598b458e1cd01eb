import type { Pair } from "../../domain/pairs.ts";
import type { TokenUsage } from "../../domain/usage.ts";
import { survival } from "./cache.ts";

/** What a thread's usage rows have shown so far. The relay, the report and the replay all fold it. */
export interface ContextHistory {
  /** Of the last request. An empty effort is the model's default; an empty model is unknown. */
  pair: Pair;
  turnId?: string | undefined;
  /** What the next request carries over. */
  tokens: number;
  /** The size of the instructions and tools, which no compaction removes. */
  fixedTokens: number;
  /** What each model last read, by slug. */
  caches: Record<string, { tokens: number; at: number }>;
  /** How the cache served requests on an unchanged model, and those on the way back to one. */
  hits: Hits;
  returns: Hits;
  /** The provider bills new input as a cache write. */
  billsWrites: boolean;
  /** How many requests each of the latest turns made, newest first. */
  turns: number[];
  /** The last compaction. */
  compaction?: { at: number; removedTokens: number; requestsSince: number } | undefined;
}

/** Sums over requests, of the share of the earlier context that should be, and was, cached. */
export interface Hits {
  expected: number;
  served: number;
}

export interface UsageRow extends TokenUsage {
  pair: Pair;
  turnId: string | undefined;
  at: number;
}

export type ContextEvent = UsageRow | { compactedTo: number; at: number };

const NO_HITS: Hits = { expected: 0, served: 0 };

export const EMPTY_HISTORY: ContextHistory = {
  pair: { model: "", effort: "" },
  tokens: 0,
  fixedTokens: 0,
  caches: {},
  hits: NO_HITS,
  returns: NO_HITS,
  billsWrites: false,
  turns: [],
};

export const historyAfter = (history: ContextHistory, event: ContextEvent): ContextHistory =>
  "compactedTo" in event
    ? afterCompaction(history, event.compactedTo, event.at)
    : afterRequest(history, event);

const REMEMBERED_TURNS = 8;
/** The smallest request stands for the fixed part, and a resumed thread may show no small one. */
const MOST_FIXED_TOKENS = 24_000;

// Field by field, since a report folds every request of a history several times.
function afterRequest(history: ContextHistory, row: UsageRow): ContextHistory {
  const { pair, turnId, at, inputTokens } = row;
  const { hits, returns, compaction } = history;
  const goesOn = turnId === history.turnId;
  const turns = goesOn
    ? history.turns.slice()
    : [0, ...history.turns.slice(0, REMEMBERED_TURNS - 1)];
  turns[0] = (turns[0] ?? 0) + 1;
  const stays = pair.model === history.pair.model;
  const cache = history.caches[pair.model];
  const caches = { ...history.caches };
  caches[pair.model] = { tokens: inputTokens, at };
  return {
    pair,
    turnId,
    tokens: inputTokens + row.outputTokens,
    fixedTokens: Math.min(history.fixedTokens || MOST_FIXED_TOKENS, inputTokens),
    caches,
    hits: stays ? counted(hits, cache, row) : hits,
    returns: stays ? returns : counted(returns, cache, row),
    billsWrites: history.billsWrites || row.cacheWriteTokens > 0,
    turns,
    compaction: compaction && { ...compaction, requestsSince: compaction.requestsSince + 1 },
  };
}

// A transcript tells of one compaction in several rows.
function afterCompaction(history: ContextHistory, tokens: number, at: number): ContextHistory {
  const same = history.compaction?.requestsSince === 0 ? history.compaction : undefined;
  const removedTokens = (same?.removedTokens ?? 0) + history.tokens - tokens;
  const compaction = { at: same?.at ?? at, removedTokens, requestsSince: 0 };
  return { ...history, tokens, caches: {}, compaction };
}

function counted(
  hits: Hits,
  cache: ContextHistory["caches"][string] | undefined,
  row: UsageRow,
): Hits {
  const reusable = Math.min(cache?.tokens ?? 0, row.inputTokens);
  if (!cache || !reusable) return hits;
  return {
    expected: hits.expected + survival(row.at - cache.at),
    served: hits.served + Math.min(1, row.cachedInputTokens / reusable),
  };
}
