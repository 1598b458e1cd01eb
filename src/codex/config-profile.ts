import { join } from "node:path";
import { parse } from "smol-toml";
import { TokenXError } from "../domain/errors.ts";
import { MAX_CONFIG_BYTES } from "../domain/limits.ts";
import { readTextFile } from "../system/files.ts";
import { mergeTables } from "../system/merge.ts";
import { codexHome } from "../system/paths.ts";
import { findFlag, flagsNamed, readCommandLine, spell } from "./command-line.ts";
import { profilePath } from "./config-stamp.ts";
import type { CodexConfig, ConfigValues, Layer } from "./config-types.ts";
import { settingsArgs } from "./settings-args.ts";

export interface UserLayers {
  /** For the app server. */
  args: string[];
  applyTo(answer: CodexConfig): CodexConfig;
}

/**
 * An app server takes neither `-p` nor `--ignore-user-config`, and a profile given as `-c` would
 * show its secrets to every process. So these two are applied to the layers that Codex reports.
 */
export function userLayersOf(flags: string[], cwd: string): UserLayers {
  const line = readCommandLine(flags);
  const args = spell(line, flagsNamed(line, "config", "enable", "disable"));
  const file = profilePath(flags);
  if (findFlag(line, "ignore-user-config")) {
    return { args, applyTo: (answer) => withLayers(answer, withoutUser(answer.layers)) };
  }
  if (!file) return { args, applyTo: (answer) => answer };
  const profile: Layer = {
    name: { type: "user", file, profile: findFlag(line, "profile")?.value ?? null },
    config: readLayerFile(file),
  };
  return {
    args: [...trustArgs(profile.config, cwd), ...args],
    applyTo(answer) {
      const place = answer.layers.findIndex(({ name }) => name.type === "user");
      return withLayers(answer, answer.layers.toSpliced(Math.max(place, 0), 0, profile));
    },
  };
}

/** The user's own config.toml, for a report where there is no Codex to ask. */
export function valuesInUserFile(): ConfigValues {
  const user = readLayerFile(join(codexHome(), "config.toml"));
  // The releases that wrote old transcripts kept their profiles in this file.
  const profile = (user.profiles as Record<string, ConfigValues> | undefined)?.[`${user.profile}`];
  return { ...user, ...profile };
}

function readLayerFile(path: string): ConfigValues {
  const text = readTextFile(path, MAX_CONFIG_BYTES) ?? "";
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch {
    // The parser's own message quotes the file.
    throw new TokenXError("codex_config", `Codex's config file ${path} is not valid TOML.`);
  }
}

// Codex must know of a profile's trust to load the project's layers.
function trustArgs({ projects }: ConfigValues, cwd: string): string[] {
  const above = Object.entries(projects ?? {})
    .filter(([folder]) => cwd.startsWith(folder))
    .flatMap(([folder, { trust_level }]) => (trust_level ? [[folder, { trust_level }]] : []));
  return above.length > 0 ? settingsArgs({ projects: Object.fromEntries(above) }) : [];
}

// The user's trust in a project goes with the user's config.
function withoutUser(layers: Layer[]): Layer[] {
  const rest = layers.filter(({ name }) => name.type !== "user");
  if (rest.some(({ name, config }) => name.type !== "project" && config.projects)) return rest;
  return rest.map((layer) =>
    layer.name.type === "project" ? { ...layer, disabledReason: "untrusted" } : layer,
  );
}

const withLayers = (answer: CodexConfig, layers: Layer[]): CodexConfig => ({
  ...answer,
  layers,
  config: layers
    .filter(({ disabledReason }) => !disabledReason)
    .reduceRight((merged, { config }) => mergeTables(merged, config), {}),
});
