import { join } from "node:path";
import { parse } from "smol-toml";
import { toCode } from "../codex/transcript/rows.ts";
import { MAX_CONFIG_BYTES } from "../domain/limits.ts";
import type { ModelChoice } from "../domain/pairs.ts";
import { readTextFile } from "../system/files.ts";
import { codexHome } from "../system/paths.ts";

interface Settings {
  model?: unknown;
  model_reasoning_effort?: unknown;
  profile?: string;
  profiles?: Record<string, Settings>;
}

/** The model and effort that Codex's config.toml sets, with its default profile. */
export function readConfiguredPair(): Partial<ModelChoice> {
  const text = readTextFile(join(codexHome(), "config.toml"), MAX_CONFIG_BYTES);
  const config: Settings = parse(text ?? "");
  const settings = { ...config, ...config.profiles?.[config.profile ?? ""] };
  return { model: toCode(settings.model), effort: toCode(settings.model_reasoning_effort) };
}
