import type { Config } from "../../config/schema.ts";
import {
  type Catalog,
  completePair,
  findModel,
  KNOWN_SLUGS,
  newestOfFamily,
} from "../../domain/catalog.ts";
import { type Family, familyOf, type ModelChoice, type Pair } from "../../domain/pairs.ts";
import { plainSlug } from "../../domain/prices.ts";
import { isRouteModel, resolveModel } from "../../router/choice.ts";

/** The pair on today's model of the same family, so that a newer model's price earns no credit. */
export function todaysPair(choice: ModelChoice, config: Config, catalog: Catalog): Pair {
  // A model that the catalog has dropped is from the time when the default was medium.
  const effort = completePair(choice, catalog).effort || "medium";
  const family = familyLike(choice.model);
  if (!family) return { model: choice.model, effort };
  // The release that the routes use, so that staying on an older one is no loss either.
  const routed = catalog.filter(({ slug }) => isRouteModel({ model: slug, effort }, config));
  const model = newestOfFamily(routed, family)?.slug ?? resolveModel(family, config, catalog);
  return { model: model === family ? KNOWN_SLUGS[family] : model, effort };
}

/** TokenX routes the catalog's models, which replace OpenAI's older ones but not a gateway's. */
export const isRoutable = (model: string, catalog: Catalog): boolean =>
  !!findModel(catalog, model)?.listed ||
  (!!familyLike(model) && model.startsWith(plainSlug(model)));

/** Models from before the families count as the one that took their place. */
export function familyLike(model: string): Family | undefined {
  if (!families.has(model)) families.set(model, findFamily(model));
  return families.get(model);
}

const families = new Map<string, Family | undefined>();

function findFamily(model: string): Family | undefined {
  const name = plainSlug(model);
  if (!/^(gpt-\d|o\d|codex-mini)/.test(name)) return undefined;
  if (/-(nano|spark)\b/.test(name)) return "luna";
  return familyOf(name) ?? (/-mini\b/.test(name) ? "terra" : "sol");
}
