import { TokenXError } from "./errors.ts";
import { effortRank, type Family, familyOf, type ModelChoice, type Pair } from "./pairs.ts";

export interface CatalogModel {
  slug: string;
  listed: boolean;
  efforts: string[];
  defaultEffort: string;
  contextWindow: number;
  effortChangeKeepsCache: boolean;
  defaultServiceTier?: string | undefined;
}

export type Catalog = readonly CatalogModel[];

/** The newest slugs known at release, for use where no Codex can be asked. */
export const KNOWN_SLUGS: Record<Family, string> = {
  luna: "gpt-6-luna",
  terra: "gpt-6.1-terra",
  sol: "gpt-6.2-sol",
  astra: "gpt-6.3-astra",
};

export const findModel = (catalog: Catalog, slug: string): CatalogModel | undefined =>
  catalog.find((model) => model.slug === slug);

/** Fills in the model's default effort. It stays empty for a model that the catalog lacks. */
export const completePair = ({ model, effort }: ModelChoice, catalog: Catalog): Pair => ({
  model,
  effort: effort || (findModel(catalog, model)?.defaultEffort ?? ""),
});

export function newestOfFamily(catalog: Catalog, family: Family): CatalogModel | undefined {
  return catalog
    .filter((model) => model.listed && familyOf(model.slug) === family)
    .sort((a, b) => compareVersions(b.slug, a.slug))[0];
}

/** Throws an error that names the model or effort that the catalog lacks. */
export function requirePair(catalog: Catalog, { model, effort }: ModelChoice): Pair {
  const entry = findModel(catalog, model);
  if (!entry) throw missingModel(model);
  if (effort !== undefined && !entry.efforts.includes(effort)) {
    throw new TokenXError(
      "model_unavailable",
      `${model} has no effort ${effort}; it takes ${entry.efforts.join(", ")}.`,
    );
  }
  return { model, effort: effort ?? entry.defaultEffort };
}

export const missingModel = (model: string): TokenXError =>
  new TokenXError("model_unavailable", `Codex's catalog has no model ${model}.`);

/** An effort that the model lacks becomes its nearest: the higher of two, and never ultra. */
export function withNearestEffort(pair: Pair, catalog: Catalog): Pair {
  const efforts = findModel(catalog, pair.model)?.efforts ?? [];
  if (efforts.includes(pair.effort)) return pair;
  const distance = (effort: string): number =>
    Math.abs(effortRank(effort) - effortRank(pair.effort) - 0.1);
  const [effort = pair.effort] = efforts
    .filter((other) => other !== "ultra" && effortRank(other) >= 0)
    .sort((a, b) => distance(a) - distance(b));
  return { ...pair, effort };
}

function compareVersions(a: string, b: string): number {
  const [majorA = 0, minorA = 0] = versionOf(a);
  const [majorB = 0, minorB = 0] = versionOf(b);
  return majorA - majorB || minorA - minorB;
}

const versionOf = (slug: string): number[] => slug.match(/\d+/g)?.map(Number) ?? [];
