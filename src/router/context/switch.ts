import type { Price } from "../../domain/prices.ts";
import { type Rates, ratesOf, readCost, survival, trustIn, warmTokens } from "./cache.ts";
import type { ContextHistory } from "./history.ts";
import { requestsAhead, requestsPerTurn } from "./pace.ts";

export interface SwitchFacts {
  history: ContextHistory;
  /** Of the thread's model, and of the cheaper one. */
  price: Price;
  cheaper: { model: string; price: Price };
  /** The instructions and tools that Codex appends at each change of model. */
  switchTokens: number;
  /** The share of the thread's latest turns that the cheaper model could have taken. */
  lightShare: number;
  now: number;
}

/** A light turn's requests, as a share of the thread's usual, and the tokens that each adds and writes. */
const LIGHT_TURN = { pace: 0.8, mostRequests: 12, growth: 1_550, output: 350 };

/** The chance that a turn is not the thread's last, and the usual time that it keeps a cache idle. */
const GOES_ON = 0.8;
const TURN_MS = 3 * 60_000;

/** Codex adds more text at a change of model on OpenAI's own service than on another provider. */
export const switchTokensOn = (provider = "openai"): number =>
  provider === "openai" ? 11_000 : 6_000;

export const lightTurnGrowth = (history: ContextHistory): number =>
  lightRequests(history) * LIGHT_TURN.growth;

const lightRequests = (history: ContextHistory): number =>
  Math.min(LIGHT_TURN.mostRequests, LIGHT_TURN.pace * requestsPerTurn(history));

/** Sol's published cost of a task at each effort, over its cost at medium. */
const EFFORT_FACTORS = [0.44, 1, 1.37, 1.59, 2.46];

/** Where a lower effort empties the cache: whether the output that it saves is worth more. */
export function effortChangePays(
  history: ContextHistory,
  price: Price,
  [from, to]: readonly [rank: number, rank: number],
  now: number,
): boolean {
  const { fresh, cached, output } = ratesOf(price, history);
  const lessOutput = ((EFFORT_FACTORS[from] ?? 1) - (EFFORT_FACTORS[to] ?? 1)) * LIGHT_TURN.output;
  const lost = warmTokens(history, history.pair.model, now) * (fresh - cached);
  return requestsAhead(history) * lessOutput * output >= lost;
}

/** Whether a trip to the cheaper model, with the way back, costs less than staying. */
export function switchPays(facts: SwitchFacts): boolean {
  const { history, cheaper, switchTokens, lightShare, now } = facts;
  const { tokens, pair } = history;
  const here = ratesOf(facts.price, history);
  const there = ratesOf(cheaper.price, history);
  const turns = 1 / (1 - GOES_ON * lightShare);
  const requests = turns * lightRequests(history);
  const growth = requests * LIGHT_TURN.growth;
  const work = (rates: Rates, start: number, warm: number): number =>
    readCost(rates, start, warm) +
    (requests - 1) * (start + growth / 2) * rates.carried +
    growth * rates.fresh +
    requests * LIGHT_TURN.output * rates.output;

  const staying = work(here, tokens, warmTokens(history, pair.model, now));
  const going = work(there, tokens + switchTokens, warmTokens(history, cheaper.model, now));
  // Back here, the model reads anew all that it has not seen, and all that its cache has lost.
  const idleMs = now + turns * TURN_MS - (history.caches[pair.model]?.at ?? -Infinity);
  const kept = Math.min(1, survival(idleMs) * trustIn(history, true));
  const unseen = (1 - kept) * tokens + growth + 2 * switchTokens;
  const wayBack =
    unseen * (here.fresh - here.cached) + 2 * switchTokens * requestsAhead(history) * here.carried;
  const returns = 1 - (1 - GOES_ON) * turns;
  return going + returns * wayBack < staying;
}
