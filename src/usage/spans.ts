import { CACHE_LIFETIME_MS, LONG_CONTEXT_TOKENS } from "../domain/prices.ts";
import { addUsage, NO_USAGE, type TokenUsage } from "../domain/usage.ts";

export interface TurnKeys {
  /** Keys of the turn's id and of the id of the root's turn; the latter is 0 in older files. */
  key: number;
  rootKey: number;
  at: number;
}

export interface ModelRequest {
  at: number;
  turn: TurnKeys;
  model: string;
  /** Empty when the model's default was used, as is `tier`. */
  effort: string;
  threadEffort?: string | undefined;
  tier: string;
  usage: TokenUsage;
  /** The size of the request, where `usage` may be the sum of several. */
  contextTokens?: number;
  /** How many compactions came before it. */
  window: number;
  onlyPolls: boolean;
}

/** A run of requests in one turn, at one rate, within one quarter of an hour. */
export interface Span extends TokenUsage {
  at: number;
  turn: number;
  rootTurn: number;
  turnAt: number;
  model: string;
  effort: string;
  /** An effort that the thread was given in mid-turn: by a step, or by the user for the next turn. */
  threadEffort?: string | undefined;
  tier: string;
  longContext: boolean;
  requests: number;
  /** The first request followed a change of model, or a change of effort that emptied the cache. */
  switched: boolean;
  /** Tokens of the first request that the cache would have served, had nothing changed. */
  reusableTokens: number;
  /** Those of them that it did not serve. */
  missedTokens: number;
  /** Each request is over `LARGE_CONTEXT_TOKENS`. */
  largeContext: boolean;
  /** Over all its requests: context that had been sent before, and that the cache did not serve. */
  resentTokens: number;
  /** Of the requests that only polled. */
  polls?: TokenUsage | undefined;
}

export const LARGE_CONTEXT_TOKENS = 100_000;

// Every time zone is a whole number of these from UTC, so no span crosses anyone's midnight.
const QUARTER_HOUR_MS = 15 * 60_000;

/** Folds a request into its thread's spans. */
export function addToSpans(
  spans: Span[],
  request: ModelRequest,
  previous: ModelRequest | undefined,
): void {
  const span = spans.at(-1);
  if (!span || !previous || span.turn !== request.turn.key || !continues(request, previous)) {
    spans.push(openSpan(request, previous));
    return;
  }
  span.requests++;
  span.resentTokens += resentBy(request, previous);
  if (request.onlyPolls) span.polls = addUsage(span.polls ?? NO_USAGE, request.usage);
  span.inputTokens += request.usage.inputTokens;
  span.cachedInputTokens += request.usage.cachedInputTokens;
  span.cacheWriteTokens += request.usage.cacheWriteTokens;
  span.outputTokens += request.usage.outputTokens;
}

const continues = (request: ModelRequest, previous: ModelRequest): boolean =>
  request.model === previous.model &&
  request.effort === previous.effort &&
  request.threadEffort === previous.threadEffort &&
  request.tier === previous.tier &&
  isLong(request) === isLong(previous) &&
  isLarge(request) === isLarge(previous) &&
  Math.floor(request.at / QUARTER_HOUR_MS) === Math.floor(previous.at / QUARTER_HOUR_MS);

function openSpan(request: ModelRequest, previous: ModelRequest | undefined): Span {
  const { at, turn, model, effort, threadEffort, tier, usage } = request;
  const carriedTokens = previous ? Math.min(contextOf(previous), contextOf(request)) : 0;
  // A compaction leaves nothing cached, and neither does a long rest.
  const warm = previous?.window === request.window && at - previous.at < CACHE_LIFETIME_MS;
  const reusableTokens = warm ? carriedTokens : 0;
  const missedTokens = Math.max(0, reusableTokens - usage.cachedInputTokens);
  const emptied = missedTokens > reusableTokens / 2;
  return {
    at,
    turn: turn.key,
    rootTurn: turn.rootKey,
    turnAt: turn.at || at,
    model,
    effort,
    threadEffort,
    tier,
    longContext: isLong(request),
    requests: 1,
    switched: !!previous && (model !== previous.model || (effort !== previous.effort && emptied)),
    reusableTokens,
    missedTokens,
    largeContext: isLarge(request),
    resentTokens: previous ? resentBy(request, previous) : 0,
    polls: request.onlyPolls ? usage : undefined,
    inputTokens: usage.inputTokens,
    cachedInputTokens: usage.cachedInputTokens,
    cacheWriteTokens: usage.cacheWriteTokens,
    outputTokens: usage.outputTokens,
  };
}

const contextOf = (request: ModelRequest): number =>
  request.contextTokens ?? request.usage.inputTokens;

const isLong = (request: ModelRequest): boolean => contextOf(request) > LONG_CONTEXT_TOKENS;

const isLarge = (request: ModelRequest): boolean => contextOf(request) > LARGE_CONTEXT_TOKENS;

function resentBy(request: ModelRequest, previous: ModelRequest): number {
  const sent =
    previous.window === request.window ? Math.min(contextOf(previous), contextOf(request)) : 0;
  return Math.max(0, sent - request.usage.cachedInputTokens);
}
