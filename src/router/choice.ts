import { type Config, routePair } from "../config/schema.ts";
import { type Catalog, findModel, newestOfFamily, requirePair } from "../domain/catalog.ts";
import {
  effortRank,
  FAMILIES,
  familyOf,
  type ModelChoice,
  type Pair,
  samePair,
} from "../domain/pairs.ts";
import { ROUTES, type Route } from "../domain/routes.ts";

/** A family means the slug that the routes already use, or else its newest. Other names stand. */
export function resolveModel(name: string, config: Config, catalog: Catalog): string {
  const lower = name.toLowerCase();
  const family = FAMILIES.find((candidate) => candidate === lower);
  if (!family) return catalog.find(({ slug }) => slug.toLowerCase() === lower)?.slug ?? lower;
  const configured = ROUTES.map((route) => config.routes[route].model).findLast(
    (model) => familyOf(model) === family,
  );
  return configured ?? newestOfFamily(catalog, family)?.slug ?? family;
}

/** Throws if the catalog lacks the pair. */
export function resolveChoice(choice: ModelChoice, config: Config, catalog: Catalog): Pair {
  const model = resolveModel(choice.model, config, catalog);
  const route = routeOfModel(model);
  const usual = route === "standard" ? "medium" : config.routes[route].reasoningEffort;
  const fallback = findModel(catalog, model)?.efforts.includes(usual) ? usual : undefined;
  return requirePair(catalog, { model, effort: choice.effort?.toLowerCase() ?? fallback });
}

/** The route that naming a model asks for. */
export function routeOfModel(model: string): Route {
  const family = familyOf(model);
  if (family === "luna") return "economy";
  return family === "sol" || family === "astra" ? "deep" : "standard";
}

/** The route that a thread is on when it runs this pair. */
export function routeOfPair(pair: Pair, config: Config): Route {
  const exact = ROUTES.find((route) => samePair(routePair(config, route), pair));
  const route = routeOfModel(pair.model);
  const light = effortRank(pair.effort) >= 0 && effortRank(pair.effort) < effortRank("high");
  return exact ?? (route === "deep" && light ? "standard" : route);
}

export const isRouteModel = ({ model }: Pair, config: Config): boolean =>
  ROUTES.some((route) => config.routes[route].model === model);
