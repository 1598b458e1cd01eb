import { configuredPair } from "../codex/configured.ts";
import type { Config } from "../config/schema.ts";
import { type Catalog, KNOWN_SLUGS } from "../domain/catalog.ts";
import { TokenXError } from "../domain/errors.ts";
import { EFFORTS, FAMILIES, formatPair, type Pair } from "../domain/pairs.ts";
import { type PriceOverrides, priceOf } from "../domain/prices.ts";
import { todaysPair } from "./estimate/today.ts";
import type { OwnSettings } from "./own-settings.ts";
import type { Baseline } from "./types.ts";

/** The pair that Codex would run by itself, on today's model of its family. */
export const defaultBaseline = (own: OwnSettings, config: Config, catalog: Catalog): Baseline => ({
  ...todaysPair(configuredPair(own, catalog), config, catalog),
  source: own.pair.model ? "codex-config" : "assumed",
});

/** A turn is measured against the settings that it began with, unless --baseline names a pair. */
export function baselineOfTurn(
  usual: Pair | undefined,
  general: Baseline,
  config: Config,
  catalog: Catalog,
): Baseline {
  if (!usual || general.source === "option") return general;
  const pair = todaysPair(usual, config, catalog);
  return formatPair(pair) === formatPair(general) ? general : { ...pair, source: "recorded" };
}

/** Reads `MODEL` or `MODEL/EFFORT`, where the model is a family or a priced slug. */
export function parseBaseline(text: string, prices: PriceOverrides): Baseline {
  const effort = EFFORTS.find((name) => text.toLowerCase().endsWith(`/${name}`));
  const name = effort ? text.slice(0, -effort.length - 1) : text;
  const model = findPriced(name, prices);
  if (model) return { model, effort, source: "option" };
  throw new TokenXError(
    "invalid_input",
    `--baseline takes MODEL or MODEL/EFFORT, and ${faultIn(name, prices)}`,
  );
}

function faultIn(name: string, prices: PriceOverrides): string {
  const [, model, effort] = /^(.+)\/([^/]*)$/.exec(name) ?? [];
  return model && findPriced(model, prices)
    ? `"${effort}" is not an effort. Use ${EFFORTS.join(", ")}.`
    : `"${name}" is not a model with a price. Use ${FAMILIES.join(", ")} or a slug; add other models under "prices" in TokenX's config.`;
}

function findPriced(name: string, prices: PriceOverrides): string | undefined {
  const family = FAMILIES.find((candidate) => candidate === name.toLowerCase());
  const candidates = family ? [KNOWN_SLUGS[family]] : [name, name.toLowerCase()];
  return candidates.find((slug) => priceOf(slug, prices));
}
