import { withSetting } from "../config/edit.ts";
import { defaultSlug } from "../config/models.ts";
import { defaultConfig, routePair } from "../config/schema.ts";
import { type Catalog, findModel } from "../domain/catalog.ts";
import {
  cheaperPair,
  effortRank,
  familyOf,
  formatPair,
  type Pair,
  samePair,
} from "../domain/pairs.ts";
import { priceOf } from "../domain/prices.ts";
import { valueAt } from "../system/json.ts";

// Someone who runs Codex on a cheap pair must not pay more for ordinary work because of TokenX.

const [MODEL_KEY, EFFORT_KEY] = ["routes.standard.model", "routes.standard.reasoningEffort"];

/** Makes the user's own pair the standard one where it is cheaper, unless they have set that route. */
export function withOwnPair(file: unknown, own: Pair, catalog: Catalog): unknown {
  const usual = {
    ...routePair(defaultConfig(), "standard"),
    model: defaultSlug(catalog, MODEL_KEY),
  };
  const [model = usual.model, effort] = [MODEL_KEY, EFFORT_KEY].map((key) =>
    valueAt(file, key.split(".")),
  );
  const isOffered = findModel(catalog, own.model)?.efforts.includes(own.effort);
  const mayBeStandard = isOffered && familyOf(own.model) !== "luna" && effortRank(own.effort) >= 0;
  if (model !== usual.model || effort !== undefined || !mayBeStandard || !isCheaper(own, usual))
    return file;
  return withSetting(withSetting(file, MODEL_KEY, own.model), EFFORT_KEY, own.effort);
}

/** How ordinary work will differ from what the user's Codex does by itself. */
export function describeOwnPair(own: Pair, standard: Pair, catalog: Catalog): string | undefined {
  const usual = routePair(defaultConfig(), "standard");
  const theirs = `Your Codex runs on ${formatPair(own)}`;
  if (!findModel(catalog, own.model)) return undefined;
  if (samePair(own, standard)) {
    return isCheaper(own, usual)
      ? `${theirs}, which costs less than ${formatPair(usual)}, so that is the standard route.`
      : undefined;
  }
  const change = isCheaper(own, standard) ? "costs more" : "costs less";
  return `${theirs}. Ordinary work will run on ${formatPair(standard)}, which ${change}. To change that, run \`tokenx config set ${EFFORT_KEY} EFFORT\`, or the same for ${MODEL_KEY}.`;
}

// An older model of a family can cost more than the newest, and so does any model's top effort.
function isCheaper(own: Pair, than: Pair): boolean {
  const [price, other] = [own, than].map(({ model }) => priceOf(model, {})?.output);
  const isTopEffort = effortRank(own.effort) >= effortRank("max") && familyOf(own.model) !== "luna";
  const costsMore = price !== undefined && other !== undefined && price > other;
  return !!familyOf(own.model) && cheaperPair(than, own) === own && !isTopEffort && !costsMore;
}
