import type { Config } from "../../config/schema.ts";
import type { Catalog } from "../../domain/catalog.ts";
import type { Check } from "./check.ts";

export const advisorChecks = (_config: Config, _catalog: Catalog): Check[] => [];
