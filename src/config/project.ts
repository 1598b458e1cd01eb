import { errorMessage, TokenXError } from "../domain/errors.ts";
import { MAX_CONFIG_BYTES } from "../domain/limits.ts";
import { readTextFile } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { isTable, mergeTables } from "../system/merge.ts";
import { type Config, parseConfig } from "./schema.ts";

export const PROJECT_FILE = "tokenx.json";

/** None of these can say where a key or code is sent, or give an agent more rights. */
const PROJECT_KEYS = ["routes", "routing", "context", "limits"];

/** A project's `.codex/tokenx.json`, if it has one, over the config. The caller checks its trust. */
export function withProjectFile(config: Config, path: string): Config {
  try {
    const text = readTextFile(path, MAX_CONFIG_BYTES)?.trim();
    if (!text) return config;
    const layer = parseJson(path, text);
    if (!isTable(layer)) throw new Error(`${path} must hold a JSON object.`);
    const others = Object.keys(layer).filter(
      (key) => ![...PROJECT_KEYS, "$schema", "version"].includes(key),
    );
    if (others.length > 0) {
      const allowed = PROJECT_KEYS.join(", ");
      throw new Error(`${path} sets ${others.join(", ")}, but a project may set only ${allowed}.`);
    }
    const merged = parseConfig(mergeTables(config, layer), path);
    const lower = (key: keyof Config["limits"]): number | null => {
      const [own, set] = [config.limits[key], merged.limits[key]];
      return own && set ? Math.min(own, set) : (own ?? set);
    };
    return { ...merged, limits: { turnUsd: lower("turnUsd"), threadUsd: lower("threadUsd") } };
  } catch (error) {
    throw new TokenXError("project_config_invalid", `${errorMessage(error)} Correct or remove it.`);
  }
}
