import { errorCode, errorMessage, TokenXError } from "../domain/errors.ts";
import { MAX_CONFIG_BYTES } from "../domain/limits.ts";
import { cachedByFile, readTextFile } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { statePath } from "../system/paths.ts";
import { CONFIG_VERSION, type Config, parseConfig } from "./schema.ts";

export const configPath = (): string => statePath("config.json");

/** The user's config over the defaults. Cheap to call: it parses only after a change. */
export const loadConfig: () => Config = cachedByFile(configPath, (path) => {
  try {
    return parseConfig(readConfigFile(), path);
  } catch (error) {
    if (!/^(invalid_json|invalid_input|too_large)$/.test(errorCode(error))) throw error;
    const fix = "Correct it, or run `tokenx config reset`.";
    throw new TokenXError("config_invalid", `${errorMessage(error)} ${fix}`);
  }
});

/** Only what the file says. Nothing but its version is checked. */
export function readConfigFile(): unknown {
  const path = configPath();
  const file = parseJson(path, readTextFile(path, MAX_CONFIG_BYTES)?.trim() || "{}");
  const version = (file as { version?: unknown } | null)?.version;
  if (typeof version === "number" && version > CONFIG_VERSION) {
    const message = `${path} has version ${version}, which a newer TokenX wrote. Install a newer TokenX.`;
    throw new TokenXError("config_newer", message);
  }
  return file;
}
