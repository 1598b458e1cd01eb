import { routePair } from "../config/schema.ts";
import { findModel } from "../domain/catalog.ts";
import type { Method } from "../domain/decision.ts";
import { effortRank, FAMILIES, familyOf, type Pair, samePair } from "../domain/pairs.ts";
import { CACHE_LIFETIME_MS, costUsd, priceOf } from "../domain/prices.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import { ROUTES, type Route, routeRank } from "../domain/routes.ts";
import { isRouteModel } from "./choice.ts";
import type { CacheState, Facts } from "./facts.ts";
import { amend, type Selection } from "./selection.ts";

/** A thread's cache, with the routes of its latest turns, which hint at those to come. */
export interface Carried extends CacheState {
  routes: Route[];
}

type Market = Pick<Facts, "config" | "catalog">;

/** The instructions and tools that Codex appends at each change of model. */
export const SWITCH_TOKENS = 11_000;

/** A turn's requests, with the tokens that each adds to the thread and each has as output. */
export interface Work {
  requests: number;
  growth: number;
  output: number;
}

const REQUESTS_AT_LOW: Record<Route, number> = { economy: 5, standard: 12, deep: 18 };
/** Sol's published cost of a task at each effort, over its cost at low. Ultra's is a guess. */
const EFFORT_FACTORS = [1, 2.3, 3.1, 3.6, 5.6, 8];

/** A typical turn. More effort means more requests and longer reasoning in each. */
export function typicalWork(route: Route, effort: string): Work {
  const factor = EFFORT_FACTORS[effortRank(effort)] ?? 1;
  return {
    requests: REQUESTS_AT_LOW[route] * Math.sqrt(factor),
    growth: 2_600,
    output: 600 * factor,
  };
}

/** Codex compacts a thread that fills more of its model's window than this. */
const COMPACTION_SHARE = 0.9;
/** What a compaction leaves. A thread no larger than this is as good as new, and follows its route. */
export const COMPACTED_TOKENS = 20_000;
/** The chance that another turn follows while the cache lasts. */
const GOES_ON = 0.6;
/** Until a thread shows its own habits, it counts as this many turns, this share of them light. */
const PRIOR = { turns: 3, light: 0.5 };

/** This many light turns of late make a habit. */
const HABIT = 2;
const NEGLIGIBLE_CHANCE = 0.01;

const TRADED_METHODS: Method[] = ["scorer", "classifier", "followup"];

/**
 * Keeps the thread's model where going down would cost more than it saves, or force a compaction.
 * Going up, floors and the user's own choices pass unchanged.
 */
export function stayIfCheaper(decision: Selection, _: unknown, facts: Facts): Selection {
  if (!facts.cache) return decision;
  const carried = { ...facts.cache, routes: facts.recent.map(({ route }) => route) };
  const { pair: wanted, route, method, floor } = decision;
  const traded = TRADED_METHODS.includes(method) && !floor;
  if (!traded || carried.tokens <= COMPACTED_TOKENS || !isDown(carried.pair, wanted))
    return decision;
  const cost = (pair: Pair): number => expectedCost(pair, route, carried, facts);
  const [stay] = stayingPairs(decision, carried.pair, facts).sort((a, b) => cost(a) - cost(b));
  if (!stay) return decision;
  const staying = (reason: ReasonCode): Selection => amend(decision, reason, { pair: stay });
  if (wanted.model !== stay.model && !fits(wanted, route, carried, facts)) {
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

/** The pairs on the thread's own model that are good enough for the route, if a route uses it. */
function stayingPairs({ route, pair }: Selection, last: Pair, market: Market): Pair[] {
  if (!isRouteModel(last, market.config)) return [];
  const configured = ROUTES.slice(routeRank(route)).map((higher) =>
    routePair(market.config, higher),
  );
  const efforts = findModel(market.catalog, last.model)?.efforts ?? [];
  // Ultra starts agents unasked, so it is never kept for its cache.
  return [...configured, { ...last, effort: pair.effort }, last].filter(
    ({ model, effort }) => model === last.model && effort !== "ultra" && efforts.includes(effort),
  );
}

/** The most tokens that a thread on this model holds before Codex compacts it. */
export const roomOf = ({ model }: Pair, { catalog }: Market): number =>
  COMPACTION_SHARE * (findModel(catalog, model)?.contextWindow ?? 0);

/** Whether a turn on another model would end before Codex has to compact. */
export function fits(pair: Pair, route: Route, { tokens }: Carried, market: Market): boolean {
  const { requests, growth } = typicalWork(route, pair.effort);
  return tokens + SWITCH_TOKENS + requests * growth <= roomOf(pair, market);
}

/** Dollars for this turn, the turns as light as it that may follow, and heavier work after them. */
function expectedCost(pair: Pair, route: Route, carried: Carried, market: Market): number {
  const bill = ({ model }: Pair, context: number, fresh: number, output = 0): number => {
    const price = priceOf(model, market.config.prices);
    const input = { inputTokens: context, cachedInputTokens: context - fresh };
    const usage = { ...input, cacheWriteTokens: fresh, outputTokens: output };
    return price ? costUsd(price, usage) : Number.NaN;
  };
  const recache = (on: Pair, context: number): number =>
    bill(on, context, context) - bill(on, context, 0);

  const added = pair.model === carried.pair.model ? 0 : SWITCH_TOKENS;
  const heavyRequests = REQUESTS_AT_LOW.standard / (1 - GOES_ON);
  const heavierWork = (context: number): number =>
    (added && recache(carried.pair, context)) + heavyRequests * bill(carried.pair, context, 0);

  const { requests, growth, output } = typicalWork(route, pair.effort);
  const { routes } = carried;
  const lightTurns = routes.filter((other) => routeRank(other) <= routeRank(route)).length;
  const light = (lightTurns + 1 + PRIOR.turns * PRIOR.light) / (routes.length + 1 + PRIOR.turns);
  const habitual = lightTurns >= HABIT;
  let context = carried.tokens + added;
  let cost = keepsCache(pair, carried, market) ? 0 : recache(pair, context);
  for (let chance = 1; chance > NEGLIGIBLE_CHANCE; chance *= GOES_ON * light) {
    cost += chance * requests * bill(pair, context + (requests * growth) / 2, growth, output);
    context += requests * growth;
    // A routine thread gains by compacting on the cheap model in time; a stray turn must not seek it.
    if (habitual && context > roomOf(pair, market)) context = COMPACTED_TOKENS;
    cost += chance * GOES_ON * (1 - light) * heavierWork(context + added);
  }
  return cost;
}

function keepsCache(pair: Pair, { pair: last, idleMs }: Carried, { catalog }: Market): boolean {
  if (idleMs >= CACHE_LIFETIME_MS || pair.model !== last.model) return false;
  return samePair(pair, last) || findModel(catalog, pair.model)?.effortChangeKeepsCache === true;
}
