import { type Catalog, newestOfFamily } from "../domain/catalog.ts";
import { TokenXError } from "../domain/errors.ts";
import { type Family, familyOf, type Pair } from "../domain/pairs.ts";
import { ROUTES } from "../domain/routes.ts";
import { type Config, defaultConfig, routePair } from "./schema.ts";

/** Each config key that names a Codex model, with the pair that it makes. */
export const configuredPairs = (config: Config): [key: string, pair: Pair][] => [
  ...ROUTES.map((route): [string, Pair] => [`routes.${route}.model`, routePair(config, route)]),
  ["routing.smartClassifier.model", { model: config.routing.smartClassifier.model, effort: "low" }],
  ["advisor.model", { model: config.advisor.model, effort: config.advisor.initialReasoningEffort }],
];

/** The newest listed slug of the model's family, if it has one. */
export function newestLike(catalog: Catalog, model: string): string | undefined {
  const family = familyOf(model);
  return family && newestOfFamily(catalog, family)?.slug;
}

/** The slug that a model key starts with: the newest of its default's family, or of the nearest. */
export function defaultSlug(catalog: Catalog, key: string): string {
  const nearest: Family[] =
    defaultFamily(key) === "luna" ? ["luna", "terra", "sol"] : ["sol", "terra"];
  const listed = catalog.filter((model) => model.listed);
  // Luna is too weak for Sol's work and Astra too dear for any, so they come last.
  const model = [
    ...nearest.map((family) => newestOfFamily(catalog, family)),
    listed.find(({ slug }) => !familyOf(slug)),
    newestOfFamily(catalog, "luna"),
    newestOfFamily(catalog, "astra"),
  ].find(Boolean);
  if (model) return model.slug;
  throw new TokenXError("model_unavailable", "Codex's catalog lists no model. Run `codex login`.");
}

export const defaultFamily = (key: string): Family | undefined =>
  familyOf(new Map(configuredPairs(defaultConfig())).get(key)?.model ?? "");
