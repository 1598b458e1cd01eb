import { constants, copyFileSync, existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { type Catalog, withNearestEffort } from "../domain/catalog.ts";
import { errorCode, TokenXError } from "../domain/errors.ts";
import { inFormOf, readVerbatim, replaceFile } from "../system/files.ts";
import { parseJson, valueAt } from "../system/json.ts";
import { withLock } from "../system/lock.ts";
import { isTable, type Table } from "../system/merge.ts";
import { configPath, loadConfig, readConfigFile } from "./load.ts";
import { configuredPairs, defaultSlug } from "./models.ts";
import { CONFIG_VERSION, type Config, defaultConfig, parseConfig } from "./schema.ts";

/** The JSON Schema: in the package's `dist`, and after an install also beside the config. */
export const SCHEMA_FILE = "config.schema.json";

/** Changes the file, with no write of another process lost. A refused change leaves no trace. */
export async function editConfigFile(change: (file: unknown) => unknown): Promise<void> {
  const [before, after] = [readConfigFile(), change(readConfigFile())];
  parseConfig(after);
  if (isDeepStrictEqual(before, after)) return;
  await withLock(configPath(), () => saveConfigFile(change(readConfigFile())));
}

/** Starts the file anew, and returns the path of the old one's backup. */
export const replaceConfigFile = (file: unknown): Promise<string | undefined> =>
  withLock(configPath(), () => {
    try {
      loadConfig();
    } catch (error) {
      if (errorCode(error) !== "config_invalid") throw error;
    }
    const backup = existsSync(configPath()) ? `${configPath()}.${Date.now()}.bak` : undefined;
    if (backup) copyFileSync(configPath(), backup, constants.COPYFILE_EXCL);
    saveConfigFile(file);
    return backup;
  });

/** The value of one key, or of a section of keys. */
export function settingOf(config: Config, key: string): unknown {
  const value = valueAt(config, pathOf(key));
  if (value === undefined) throw unknownKey(key);
  return value;
}

/** A copy of the file's content with one key set from the text that a user typed. */
export function withSetting(file: unknown, key: string, text: string): Table {
  if (isPrice(key)) return withValue(file, pathOf(key), parseJson(key, text));
  const usual = settingOf(defaultConfig(), key);
  if (isTable(usual) || key === "version") throw unknownKey(key);
  return withValue(file, pathOf(key), typeof usual === "string" ? text : parseValue(text));
}

/** Also takes a key that only the file has, so that a misspelt one can be removed. */
export function withoutSetting(file: unknown, key: string): unknown {
  if (valueAt(file, pathOf(key)) !== undefined) return withValue(file, pathOf(key), undefined);
  settingOf(defaultConfig(), key);
  return file;
}

/** Writes down a slug for each model key that the file leaves out, so that none changes unasked. */
export function withDefaultSlugs(file: unknown, catalog: Catalog): unknown {
  let tree = file;
  for (const [key, { effort }] of configuredPairs(defaultConfig())) {
    if (valueAt(tree, pathOf(key)) !== undefined) continue;
    const pair = withNearestEffort({ model: defaultSlug(catalog, key), effort }, catalog);
    tree = withSetting(tree, key, pair.model);
    const effortKey = key.replace(/\.model$/, ".reasoningEffort");
    const lacksEffort = key.startsWith("routes.") && pair.effort !== effort;
    if (lacksEffort && valueAt(tree, pathOf(effortKey)) === undefined) {
      tree = withSetting(tree, effortKey, pair.effort);
    }
  }
  return tree;
}

function saveConfigFile(file: unknown): void {
  parseConfig(file);
  const content = { $schema: `./${SCHEMA_FILE}`, version: CONFIG_VERSION, ...(file as Table) };
  const text = `${JSON.stringify(content, null, 2)}\n`;
  replaceFile(configPath(), inFormOf(readVerbatim(configPath()), text));
}

const isPrice = (key: string): boolean => /^prices\../.test(key);

// A model slug has dots of its own.
const pathOf = (key: string): string[] =>
  isPrice(key) ? ["prices", key.slice("prices.".length)] : key.split(".");

const unknownKey = (key: string): TokenXError =>
  new TokenXError("unknown_key", `There is no setting ${key}. \`tokenx config show\` lists them.`);

// What is not JSON stays text, so that the schema can say which type the key takes.
function parseValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function withValue(tree: unknown, [key = "", ...rest]: string[], value: unknown): Table {
  // What is there instead of a section is the user's, and is not written over.
  if (tree !== undefined && !isTable(tree)) return tree as Table;
  const node = { ...tree, [key]: rest.length > 0 ? withValue(tree?.[key], rest, value) : value };
  if (node[key] === undefined) delete node[key];
  return node;
}
