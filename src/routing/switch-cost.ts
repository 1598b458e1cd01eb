import { type Catalog, findModel } from "../domain/catalog.ts";
import type { Decision, Method } from "../domain/decision.ts";
import { effortRank, FAMILIES, familyOf, type Pair, samePair } from "../domain/pairs.ts";
import { CACHE_LIFETIME_MS, costUsd, type PriceOverrides, priceOf } from "../domain/prices.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import { ROUTES, type Route, routeRank } from "../domain/routes.ts";

/** What a thread carries into its next turn. */
export interface Carried {
  /** The pair of its last request. */
  pair: Pair;
  tokens: number;
  /** Since that request. Infinite after a compaction, which leaves nothing cached. */
  idleMs: number;
  /** The routes of its latest turns, which hint at those to come. */
  routes: Route[];
}

export interface Market {
  catalog: Catalog;
  prices: PriceOverrides;
  routes: Record<Route, Pair>;
}

/** The instructions and tools that Codex appends at each change of model. */
export const SWITCH_TOKENS = 11_000;

/** A typical turn: its requests, and what each one reads anew and writes at low effort. */
export const TYPICAL_WORK: Record<Route, { requests: number; read: number; written: number }> = {
  economy: { requests: 5, read: 2_000, written: 600 },
  standard: { requests: 12, read: 2_000, written: 600 },
  deep: { requests: 18, read: 2_000, written: 600 },
};

const OUTPUT_BY_EFFORT = [1, 2.3, 3.1, 3.6, 5.6, 8];

/** How much more a model writes at this effort than at low, reasoning included. */
export const outputFactor = (effort: string): number => OUTPUT_BY_EFFORT[effortRank(effort)] ?? 1;

/** Codex compacts a thread that fills more of its model's window than this. */
export const COMPACTION_SHARE = 0.9;
/** The chance that another turn follows while the cache lasts. */
const GOES_ON = 0.75;
/** Until a thread shows its own habits, it counts as this many turns, this share of them light. */
const PRIOR = { turns: 3, light: 0.3 };

const TRADED_METHODS: Method[] = ["scorer", "classifier", "followup"];

/**
 * Keeps the thread's model where going down would cost more than it saves, or force a compaction.
 * Going up, floors and the user's own choices pass unchanged.
 */
export function settleSwitch(decision: Decision, carried: Carried, market: Market): Decision {
  const { pair: wanted, route, method, floor } = decision;
  const traded = TRADED_METHODS.includes(method) && !floor;
  if (!traded || carried.tokens === 0 || !isDown(carried.pair, wanted)) return decision;
  const cost = (pair: Pair): number => expectedCost(pair, route, carried, market);
  const [stay] = stayingPairs(decision, carried.pair, market).sort((a, b) => cost(a) - cost(b));
  if (!stay) return decision;
  const staying = (reason: ReasonCode): Decision => ({
    ...decision,
    pair: stay,
    reasons: [...decision.reasons, reason],
  });
  if (wanted.model !== stay.model && !fits(wanted, route, carried, market)) {
    return staying("stay_context_window");
  }
  // An unpriced model's cost is NaN, so no saving can be shown and the route stands.
  return cost(stay) < cost(wanted) ? staying("stay_warm_cache") : decision;
}

function isDown(from: Pair, to: Pair): boolean {
  if (from.model === to.model) return effortRank(to.effort) < effortRank(from.effort);
  const [before, after] = [familyOf(from.model), familyOf(to.model)];
  return !!before && !!after && FAMILIES.indexOf(after) < FAMILIES.indexOf(before);
}

/** The pairs on the thread's own model that are good enough for the route. */
function stayingPairs({ route, pair }: Decision, last: Pair, market: Market): Pair[] {
  const configured = ROUTES.slice(routeRank(route)).map((higher) => market.routes[higher]);
  const efforts = findModel(market.catalog, last.model)?.efforts ?? [];
  // Ultra starts agents unasked, so it is never kept for its cache.
  return [...configured, { ...last, effort: pair.effort }, last].filter(
    ({ model, effort }) => model === last.model && effort !== "ultra" && efforts.includes(effort),
  );
}

function fits({ model }: Pair, route: Route, { tokens }: Carried, { catalog }: Market): boolean {
  const { requests, read, written } = TYPICAL_WORK[route];
  const after = tokens + SWITCH_TOKENS + requests * (read + written);
  return after <= COMPACTION_SHARE * (findModel(catalog, model)?.contextWindow ?? 0);
}

/** Dollars for this turn and the run of light ones expected after it, and for the way back. */
function expectedCost(pair: Pair, route: Route, carried: Carried, market: Market): number {
  const { requests, read, written } = TYPICAL_WORK[route];
  const bill = ({ model }: Pair, context: number, fresh: number, output = 0): number => {
    const price = priceOf(model, market.prices);
    const usage = { inputTokens: context, cachedInputTokens: context - fresh };
    return price
      ? costUsd(price, { ...usage, cacheWriteTokens: fresh, outputTokens: output })
      : Number.NaN;
  };
  const recache = (on: Pair, context: number, fresh: number): number =>
    bill(on, context, fresh) - bill(on, context, 0);

  const added = pair.model === carried.pair.model ? 0 : SWITCH_TOKENS;
  const context = carried.tokens + added;
  const growth = requests * (read + written);
  const output = written * outputFactor(pair.effort);
  const turn = requests * bill(pair, context + growth / 2, read + written, output);
  const entry = keepsCache(pair, carried, market) ? 0 : recache(pair, context, context);

  const light = lightShare(route, carried.routes);
  const turns = 1 / (1 - GOES_ON * light);
  if (added === 0) return entry + turns * turn;
  const onReturn = context + turns * growth + SWITCH_TOKENS;
  const returnChance = turns * GOES_ON * (1 - light);
  return entry + turns * turn + returnChance * recache(carried.pair, onReturn, onReturn);
}

function keepsCache(pair: Pair, { pair: last, idleMs }: Carried, { catalog }: Market): boolean {
  if (idleMs >= CACHE_LIFETIME_MS || pair.model !== last.model) return false;
  return samePair(pair, last) || findModel(catalog, pair.model)?.effortChangeKeepsCache === true;
}

/** The share of turns, this one included, that need no more than the route. */
function lightShare(route: Route, earlier: Route[]): number {
  const light = earlier.filter((other) => routeRank(other) <= routeRank(route)).length;
  return (light + 1 + PRIOR.turns * PRIOR.light) / (earlier.length + 1 + PRIOR.turns);
}
