import { type Config, routePair } from "../config/schema.ts";
import type { Catalog } from "../domain/catalog.ts";
import type { Market } from "./switch-cost.ts";

export const marketOf = (config: Config, catalog: Catalog): Market => ({
  catalog,
  prices: config.prices,
  routes: {
    economy: routePair(config, "economy"),
    standard: routePair(config, "standard"),
    deep: routePair(config, "deep"),
  },
});
