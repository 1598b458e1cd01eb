import { isDeepStrictEqual } from "node:util";
import { isTable, type Table } from "../../system/merge.ts";
import type { CodexConfig } from "../config-types.ts";
import type { SettingFlags } from "../settings-args.ts";

/** These add nothing to a request that has no tools, and a model given by `-m` stands. */
const HARMLESS =
  /^(model|model_reasoning_\w+|model_verbosity|model_provider|model_providers\..*|approval_policy|sandbox_mode|features\.fast_mode|mcp_servers\..*\.(command|url))$/;

/** The first of these settings that a company's config or requirements would overrule. */
export function overruledSetting(codex: CodexConfig, settings: SettingFlags): string | undefined {
  const { featureRequirements, modelCatalogJson } = codex.requirements;
  // Only these layers outrank a flag.
  const managed = codex.layers.filter(({ name }) => name.type.startsWith("legacyManaged"));
  const forced = [
    { features: featureRequirements ?? {}, model_catalog_json: modelCatalogJson ?? undefined },
    ...managed.map(({ config }) => config),
  ].flatMap((table) => leaves(table));
  const isWithin = (inner: string, outer: string): boolean => `${inner}.`.startsWith(`${outer}.`);
  const differs = ([key, value]: Leaf, [other, theirs]: Leaf): boolean =>
    (isWithin(key, other) || isWithin(other, key)) && !isDeepStrictEqual(value, theirs);
  return leaves(settings).find(
    (own) => !HARMLESS.test(own[0]) && forced.some((theirs) => differs(own, theirs)),
  )?.[0];
}

type Leaf = [key: string, value: unknown];

const leaves = (table: Table, prefix = ""): Leaf[] =>
  Object.entries(table).flatMap(([key, value]): Leaf[] => {
    if (isTable(value)) return leaves(value, `${prefix}${key}.`);
    return value === undefined ? [] : [[prefix + key, value]];
  });
