import { isDeepStrictEqual } from "node:util";
import type { SettingFlags } from "../../codex/settings-args.ts";
import { isTable } from "../../system/merge.ts";

/** The first key by which a layer that outranks our flags would undo one of a worker's settings. */
export function findOverride(layer: object, settings: SettingFlags): string | undefined {
  const own = new Map(Object.entries(settings).flatMap(([key, value]) => leaves(key, value)));
  const forced = Object.entries(layer).flatMap(([key, value]) => leaves(key, value));
  return forced.find(([key, value]) => {
    if (HARMLESS.test(key)) return false;
    return own.has(key) ? !isDeepStrictEqual(own.get(key), value) : REPLACING.test(key);
  })?.[0];
}

/** `-m` outranks every layer, `codex exec` asks nobody, and a server that is off starts nothing. */
const HARMLESS =
  /^(model|approval_policy|analytics\.enabled|otel\..*|mcp_servers\..*\.(command|url))$/;
/** These take the place of a worker's sandbox, catalog or provider, or add to them. */
const REPLACING =
  /^(sandbox_mode|default_permissions|profile|model_catalog_json|(permissions|model_providers)\.tokenx_worker\..*)$/;

function leaves(key: string, value: unknown): [string, unknown][] {
  if (!isTable(value)) return value === null || value === undefined ? [] : [[key, value]];
  return Object.entries(value).flatMap(([name, inner]) => leaves(`${key}.${name}`, inner));
}
