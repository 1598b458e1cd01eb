import { findModel } from "../domain/catalog.ts";
import type { Method } from "../domain/decision.ts";
import { cheaperPair, effortRank, FAMILIES, familyOf, type Pair } from "../domain/pairs.ts";
import { priceOf } from "../domain/prices.ts";
import { routeRank } from "../domain/routes.ts";
import { isRouteModel } from "./choice.ts";
import type { ContextHistory } from "./context/history.ts";
import { effortChangePays, lightTurnGrowth, switchPays } from "./context/switch.ts";
import type { Facts } from "./facts.ts";
import { amend, type Selection } from "./selection.ts";

const TRADED_METHODS: Method[] = ["scorer", "classifier", "followup"];

/**
 * Keeps the thread's model where going down would cost more than it saves, or force a compaction.
 * Going up, floors and the user's own choices pass unchanged.
 */
export function stayIfCheaper(selection: Selection, _: unknown, facts: Facts): Selection {
  const { history, config } = facts;
  const { pair: wanted, route, method, floor } = selection;
  const isTraded = TRADED_METHODS.includes(method) && !floor;
  if (!isTraded || !history?.tokens || !isRouteModel(history.pair, config)) return selection;
  const { model } = history.pair;
  if (wanted.model === model) {
    const pair = onOwnModel(wanted.effort, history, facts);
    return pair.effort === wanted.effort
      ? selection
      : amend(selection, "stay_warm_cache", { pair });
  }
  if (!isCheaperFamily(wanted.model, model)) return selection;
  const pair = onOwnModel(route === "economy" ? "low" : wanted.effort, history, facts);
  if (!fits(wanted, history, facts)) return amend(selection, "stay_context_window", { pair });
  return tripPays(selection, history, facts)
    ? selection
    : amend(selection, "stay_warm_cache", { pair });
}

/** Codex compacts a thread that fills more of its model's window than this. */
const COMPACTION_SHARE = 0.9;

function isCheaperFamily(model: string, than: string): boolean {
  const [own, other] = [familyOf(model), familyOf(than)];
  return !!own && !!other && FAMILIES.indexOf(own) < FAMILIES.indexOf(other);
}

/** On some models even a lower effort empties the cache. Ultra starts agents, so it is never kept. */
function onOwnModel(effort: string, history: ContextHistory, facts: Facts): Pair {
  const { pair: last } = history;
  const wanted = { ...last, effort };
  const price = priceOf(last.model, facts.config.prices);
  const isFree = findModel(facts.catalog, last.model)?.effortChangeKeepsCache;
  if (isFree || !price || last.effort === "ultra" || cheaperPair(last, wanted) === last) {
    return wanted;
  }
  const ranks = [effortRank(last.effort), effortRank(effort)] as const;
  return effortChangePays(history, price, ranks, facts.now) ? wanted : last;
}

/** Whether a turn on another model, and the way back, would end before Codex has to compact. */
function fits({ model }: Pair, history: ContextHistory, facts: Facts): boolean {
  const { context } = facts.config;
  const window = COMPACTION_SHARE * (findModel(facts.catalog, model)?.contextWindow ?? 0);
  const room = context.enabled ? Math.min(window, context.limitTokens) : window;
  return history.tokens + 2 * facts.switchTokens + lightTurnGrowth(history) <= room;
}

// No saving can be shown for staying on, or leaving, an unpriced model, so the route stands.
function tripPays(
  { pair: { model }, route }: Selection,
  history: ContextHistory,
  facts: Facts,
): boolean {
  const { config, recent, switchTokens, now } = facts;
  const [price, other] = [history.pair.model, model].map((slug) => priceOf(slug, config.prices));
  if (!price || !other) return true;
  const light = recent.filter((turn) => routeRank(turn.route) <= routeRank(route)).length;
  const lightShare = (light + 0.5) / (recent.length + 2);
  const cheaper = { model, price: other };
  return switchPays({ history, price, cheaper, switchTokens, lightShare, now });
}
