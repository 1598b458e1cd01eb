import { defaultConfig, routePair } from "../../src/config/schema.ts";
import type { Catalog } from "../../src/domain/catalog.ts";
import { KNOWN_SLUGS } from "../../src/domain/catalog.ts";
import type { Decision } from "../../src/domain/decision.ts";
import { EFFORTS, type Pair, samePair } from "../../src/domain/pairs.ts";
import { CACHE_LIFETIME_MS, costUsd, type Price, priceOf } from "../../src/domain/prices.ts";
import type { Route } from "../../src/domain/routes.ts";
import { newThreadFacts, RECENT_TURNS } from "../../src/router/facts.ts";
import {
  type Carried,
  COMPACTED_TOKENS,
  fits,
  roomOf,
  SWITCH_TOKENS,
  stayIfCheaper,
  typicalWork,
} from "../../src/router/switch-cost.ts";

export interface Scenario {
  name: string;
  /** Shares of new tasks; the rest are standard. */
  economy: number;
  deep: number;
  meanTurns: number;
  /** The chance that the cache has expired before a turn. */
  rests: number;
  /** Whether lower effort also means fewer requests, or only less output in each. */
  effortAddsRequests: boolean;
}

const MIXED = { economy: 0.35, deep: 0.15, meanTurns: 6, rests: 0.1, effortAddsRequests: true };

export const SCENARIOS: Scenario[] = [
  { ...MIXED, name: "Mixed" },
  { ...MIXED, name: "One prompt each", meanTurns: 1 },
  { ...MIXED, name: "Long", meanTurns: 20 },
  { ...MIXED, name: "Often idle", rests: 0.5 },
  { ...MIXED, name: "Mostly routine", economy: 0.75, deep: 0.05 },
  { ...MIXED, name: "Mostly hard", economy: 0.1, deep: 0.5 },
  { ...MIXED, name: "Mixed, effort adds no requests", effortAddsRequests: false },
];

const FOLLOWUP_SHARE = 0.2;
const FIRST_REQUEST_TOKENS = 12_000;
const SUMMARY_TOKENS = 2_000;
/** The share of new tasks that the classifier sees, and one call's tokens. */
const CLASSIFIER = { share: 0.25, inputTokens: 1_300, outputTokens: 150 };

const CATALOG: Catalog = Object.entries(KNOWN_SLUGS).map(([family, slug]) => ({
  slug,
  listed: true,
  efforts: [...EFFORTS],
  defaultEffort: "low",
  contextWindow: family === "sol" || family === "terra" ? 500_000 : 272_000,
  effortChangeKeepsCache: family !== "luna",
}));
export const MARKET = newThreadFacts(defaultConfig(), CATALOG);

export const settleSwitch = (decision, { routes, ...cache }: Carried, facts) =>
  stayIfCheaper(decision, undefined, { ...facts, cache, recent: routes.map(decisionFor) });

export const decisionFor = (route: Route): Decision => ({
  ...{ route, pair: routePair(MARKET.config, route), method: "scorer", floor: null },
  ...{ reasons: [], failures: 0, cap: 0, ban: null },
});

interface Turn {
  route: Route;
  size: number;
  idleMs: number;
  classified: boolean;
}

type Strategy = (route: Route, carried: Carried | undefined) => Pair;

/** Dollars a thread under each strategy. All get the same seeded threads. */
export function simulate(
  scenario: Scenario,
  count: number,
): Record<"xhigh" | "low" | "blind" | "forcing" | "ours", number> {
  const random = seeded(20270102);
  const threads = Array.from({ length: count }, () => drawThread(scenario, random));
  const mean = (cost: (turns: Turn[]) => number): number =>
    threads.reduce((sum, turns) => sum + cost(turns), 0) / count;
  const run = (strategy: Strategy): number =>
    mean((turns) => costOfThread(turns, strategy, scenario));
  const call = bill(
    routePair(MARKET.config, "economy"),
    CLASSIFIER.inputTokens,
    0,
    CLASSIFIER.outputTokens,
  );
  const classifier = mean((turns) => call * turns.filter(({ classified }) => classified).length);
  // It ignores the cache, but like TokenX it will not cut a thread down to fit a smaller model.
  const blind: Strategy = (route, carried) => {
    const pair = routePair(MARKET.config, route);
    const leaves = route === "economy" && carried && carried.pair.model !== pair.model;
    return leaves && !fits(pair, route, carried, MARKET)
      ? routePair(MARKET.config, "standard")
      : pair;
  };
  const ours: Strategy = (route, carried) =>
    carried
      ? settleSwitch(decisionFor(route), carried, MARKET).pair
      : routePair(MARKET.config, route);
  return {
    xhigh: run(() => routePair(MARKET.config, "deep")),
    low: run(() => routePair(MARKET.config, "standard")),
    blind: run(blind) + classifier,
    forcing: run((route) => routePair(MARKET.config, route)) + classifier,
    ours: run(ours) + classifier,
  };
}

function drawThread({ economy, deep, meanTurns, rests }: Scenario, random: () => number): Turn[] {
  const turns: Turn[] = [];
  do {
    const followed = random() < FOLLOWUP_SHARE ? turns.at(-1) : undefined;
    const draw = random();
    turns.push({
      route:
        followed?.route ?? (draw < economy ? "economy" : draw < 1 - deep ? "standard" : "deep"),
      size: 0.25 + 1.5 * random(),
      idleMs: random() < rests ? CACHE_LIFETIME_MS : 60_000,
      classified: !followed && random() < CLASSIFIER.share,
    });
  } while (random() > 1 / meanTurns);
  return turns;
}

// Billed request by request, apart from the estimate that the switch cost makes.
function costOfThread(turns: Turn[], strategy: Strategy, scenario: Scenario): number {
  let [dollars, tokens, cached] = [0, FIRST_REQUEST_TOKENS, 0];
  let last: Pair | undefined;
  for (const [index, { route, size, idleMs }] of turns.entries()) {
    const routes = turns.slice(Math.max(0, index - RECENT_TURNS), index).map((turn) => turn.route);
    const pair = strategy(route, last && { pair: last, tokens, idleMs, routes });
    const { effortChangeKeepsCache } = CATALOG.find(({ slug }) => slug === pair.model) ?? {};
    const switched = last !== undefined && last.model !== pair.model;
    const recached = last && !samePair(last, pair) && !effortChangeKeepsCache;
    if (switched) tokens += SWITCH_TOKENS;
    if (switched || recached || idleMs >= CACHE_LIFETIME_MS) cached = 0;

    const { growth, output } = typicalWork(route, pair.effort);
    const { requests } = typicalWork(route, scenario.effortAddsRequests ? pair.effort : "low");
    for (let left = Math.max(1, Math.round(requests * size)); left > 0; left--) {
      if (tokens > roomOf(pair, MARKET)) {
        dollars += bill(pair, tokens, cached, SUMMARY_TOKENS);
        [tokens, cached] = [COMPACTED_TOKENS, 0];
      }
      dollars += bill(pair, tokens, cached, output);
      cached = tokens;
      tokens += growth;
    }
    last = pair;
  }
  return dollars;
}

const bill = (
  { model }: Pair,
  inputTokens: number,
  cachedInputTokens: number,
  outputTokens: number,
): number =>
  costUsd(priceOf(model, {}) as Price, {
    ...{ inputTokens, cachedInputTokens, outputTokens },
    cacheWriteTokens: inputTokens - cachedInputTokens,
  });

/** Park and Miller's generator. */
function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}
