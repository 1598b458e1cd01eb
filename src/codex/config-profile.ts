import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parse } from "smol-toml";
import { TokenXError } from "../domain/errors.ts";
import { MAX_CONFIG_BYTES } from "../domain/limits.ts";
import { readTextFile } from "../system/files.ts";
import { isTable, mergeTables, type Table } from "../system/merge.ts";
import { codexHome } from "../system/paths.ts";
import { findFlag, flagsNamed, readCommandLine, spell } from "./command-line.ts";
import { profilePath } from "./config-stamp.ts";
import type { CodexConfig, ConfigValues, Layer } from "./config-types.ts";
import { trustFolders } from "./project-trust.ts";
import { settingsArgs } from "./settings-args.ts";

type Layered = Pick<CodexConfig, "config" | "layers">;

export interface UserLayers {
  /** For the app server. */
  args: string[];
  applyTo<Answer extends Layered>(answer: Answer): Answer;
}

/**
 * An app server takes neither `-p` nor `--ignore-user-config`, and a profile given as `-c` would
 * show its secrets to every process. So these two are applied to the layers that Codex reports.
 */
export function userLayersOf(flags: string[], cwd: string): UserLayers {
  const line = readCommandLine(flags);
  const args = spell(line, flagsNamed(line, "config", "enable", "disable"));
  if (findFlag(line, "ignore-user-config")) {
    return { args, applyTo: (answer) => withLayers(answer, withoutUser(answer.layers)) };
  }
  const profile = readProfile(flags);
  if (!profile) return { args, applyTo: (answer) => answer };
  return {
    args: [...trustArgs(profile, cwd), ...args],
    applyTo(answer) {
      const place = answer.layers.findIndex(({ name }) => name.type === "user");
      const layers = answer.layers.toSpliced(Math.max(place, 0), 0, profile);
      return { ...answer, layers, config: mergeTables(answer.config, profileInEffect(layers)) };
    },
  };
}

/** The layer of the `-p` among these flags. Its paths are made absolute, as Codex makes them. */
export function readProfile(flags: string[]): Layer | undefined {
  const file = profilePath(flags);
  if (!file) return undefined;
  const profile = findFlag(readCommandLine(flags), "profile")?.value ?? null;
  return {
    name: { type: "user", file, profile },
    config: withFullPaths(readLayerFile(file)) as Table,
  };
}

/** What the profile among these layers sets, and no stronger layer does. */
export function profileInEffect(layers: Layer[]): ConfigValues {
  const place = layers.findIndex(({ name }) => name.profile);
  return layers
    .slice(0, Math.max(place, 0))
    .filter(({ disabledReason }) => !disabledReason)
    .reduce((rest, { config }) => less(rest, withRivals(config)), layers[place]?.config ?? {});
}

/** Codex must know of a profile's trust to load the project's layers. */
export function trustArgs({ config: { projects } }: Layer, cwd: string): string[] {
  const folders = trustFolders(cwd);
  const above = Object.entries(projects ?? {})
    .filter(([folder]) => cwd.startsWith(folder) || folders.includes(folder))
    .flatMap(([folder, { trust_level }]) => (trust_level ? [[folder, { trust_level }]] : []));
  return above.length > 0 ? settingsArgs({ projects: Object.fromEntries(above) }) : [];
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

const PATH_KEY =
  /^(\w+_file|\w+_path|model_catalog_json|agents\..+\.config_file|skills\.config\.path|sandbox_workspace_write\.writable_roots|model_providers\..+\.auth\.cwd)$/;

function withFullPaths(value: unknown, path: string[] = []): unknown {
  if (Array.isArray(value)) return value.map((item) => withFullPaths(item, path));
  if (isTable(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, field]) => [key, withFullPaths(field, [...path, key])]),
    );
  }
  if (typeof value !== "string" || !PATH_KEY.test(path.join("."))) return value;
  return resolve(codexHome(), value.replace(/^~(?=$|[\\/])/, homedir));
}

const less = (table: Table, stronger: Table): Table =>
  Object.fromEntries(
    Object.entries(table).flatMap(([key, value]) => {
      const other = stronger[key];
      if (isTable(value) && isTable(other)) return [[key, less(value, other)]];
      return other === undefined ? [[key, value]] : [];
    }),
  );

/** Of these two ways to set the sandbox, Codex takes the one in the stronger layer. */
const withRivals = (config: ConfigValues): ConfigValues =>
  (config.sandbox_mode ?? config.default_permissions)
    ? { ...config, sandbox_mode: true, default_permissions: true }
    : config;

// The user's trust in a project goes with the user's config.
function withoutUser(layers: Layer[]): Layer[] {
  const rest = layers.filter(({ name }) => name.type !== "user");
  if (rest.some(({ name, config }) => name.type !== "project" && config.projects)) return rest;
  return rest.map((layer) =>
    layer.name.type === "project" ? { ...layer, disabledReason: "untrusted" } : layer,
  );
}

const withLayers = <Answer extends Layered>(answer: Answer, layers: Layer[]): Answer => ({
  ...answer,
  layers,
  config: layers
    .filter(({ disabledReason }) => !disabledReason)
    .reduceRight((merged, { config }) => mergeTables(merged, config), {}),
});
