import { isDeepStrictEqual } from "node:util";
import { profileInEffect, valuesInUserFile } from "../../codex/config-profile.ts";
import type { CodexConfig, Layer } from "../../codex/config-types.ts";
import { mergeTables, type Table } from "../../system/merge.ts";

// An app server takes no profile, so each thread gets its values in the request that opens it.

/** Codex reads these once for its whole process, or ties them to the file that they are in. */
const PROCESS_KEY =
  /^((chatgpt|openai)_base_url|forced_\w+|\w+_credentials_store|sqlite_home|log_dir|model_catalog_json|experimental_thread_store\w*|otel|analytics|feedback|hooks|marketplaces|project_root_markers)$/;

/** The first setting of a profile that no thread can be given. */
export function processSettingIn({ config }: Layer): string | undefined {
  const base = valuesInUserFile();
  const differs = (key: string): boolean =>
    !isDeepStrictEqual(structuredClone(config[key]), structuredClone(base[key]));
  return Object.keys(config).find((key) => PROCESS_KEY.test(key) && differs(key));
}

/**
 * A request's `config` with the profile beneath it. That outranks the project and `-c`, so what
 * they set is left out. A table there replaces the one that `-c` made, so it holds that one too.
 */
export function withProfile(given: Table, { layers }: CodexConfig, isNew: boolean): Table {
  const whole = profileInEffect(layers);
  // An earlier thread keeps its approvals, whatever the profile says.
  const { approval_policy, approvals_reviewer, ...rest } = whole;
  const profile = isNew ? whole : rest;
  const byFlags = layers.find(({ name }) => name.type === "sessionFlags")?.config ?? {};
  const shared = Object.entries(byFlags).filter(([key]) => key in profile);
  let config = mergeTables(profile, Object.fromEntries(shared));
  for (const [key, value] of Object.entries(given)) {
    const path = Object.hasOwn(profile, key.split(".")[0] ?? "") ? key.split(".") : [key];
    const nested = path.reduceRight((inner, name) => ({ [name]: inner }), value);
    config = mergeTables(config, nested as Table);
  }
  return config;
}
