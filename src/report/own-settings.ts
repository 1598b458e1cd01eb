import { valuesInUserFile } from "../codex/config-profile.ts";
import { type ConfigValues, LIMIT_KEY } from "../codex/config-types.ts";
import { toCode } from "../codex/transcript/rows.ts";
import type { ModelChoice } from "../domain/pairs.ts";

/** What the user's own Codex does without TokenX. */
export interface OwnSettings {
  /** A part that is absent is the catalog's default. */
  pair: Partial<ModelChoice>;
  setsCompactLimit: boolean;
  /** `/fast` writes this when it switches Fast off. */
  isFastOff: boolean;
  hasTokenX: boolean;
  isReadable: boolean;
}

/** From config.toml alone, since a report works with no Codex to ask. */
export function readOwnSettings(): OwnSettings {
  let values: ConfigValues | undefined;
  try {
    values = valuesInUserFile();
  } catch {}
  return {
    pair: { model: toCode(values?.model), effort: toCode(values?.model_reasoning_effort) },
    setsCompactLimit: values?.[LIMIT_KEY] !== undefined,
    isFastOff: values?.service_tier === "default",
    hasTokenX: values?.mcp_servers?.tokenx !== undefined,
    isReadable: values !== undefined,
  };
}
