import { constants, copyFileSync, existsSync, rmSync } from "node:fs";
import type { Catalog } from "../domain/catalog.ts";
import { TokenXError } from "../domain/errors.ts";
import { validate } from "../domain/validate.ts";
import { replaceFile } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { configPath } from "./load.ts";
import { configuredPairs, defaultSlug } from "./models.ts";
import { CONFIG_VERSION, type Config, configSchema, defaultConfig } from "./schema.ts";

type Tree = Record<string, unknown>;

/** A copy of the file's content with one key set from the text that a user typed. */
export function withSetting(file: unknown, key: string, text: string): Tree {
  // A model slug has dots of its own.
  if (/^prices\../.test(key)) {
    return withValue(file, ["prices", key.slice("prices.".length)], parseJson(key, text));
  }
  const usual = valueAt(defaultConfig(), key.split("."));
  if (usual === undefined || isTree(usual) || key === "version") {
    const message = `There is no setting ${key}. \`tokenx config show\` lists them.`;
    throw new TokenXError("unknown_key", message);
  }
  return withValue(file, key.split("."), typeof usual === "string" ? text : parseValue(text));
}

/** Writes down a slug for each model key that the file leaves out, so that none changes unasked. */
export function withDefaultSlugs(file: unknown, catalog: Catalog): unknown {
  return configuredPairs(defaultConfig())
    .filter(([key]) => valueAt(file, key.split(".")) === undefined)
    .reduce((tree, [key]) => withSetting(tree, key, defaultSlug(catalog, key)), file);
}

export const checkConfig = (file: unknown): Config => validate("The config", configSchema, file);

export function saveConfigFile(file: unknown): void {
  checkConfig(file);
  const content = { version: CONFIG_VERSION, ...(file as Tree) };
  replaceFile(configPath(), `${JSON.stringify(content, null, 2)}\n`);
}

/** Moves the file to a new backup, and returns that path. */
export function setConfigAside(): string | undefined {
  if (!existsSync(configPath())) return undefined;
  const backup = `${configPath()}.${Date.now()}.bak`;
  copyFileSync(configPath(), backup, constants.COPYFILE_EXCL);
  rmSync(configPath());
  return backup;
}

// What is not JSON stays text, so that the schema can say which type the key takes.
function parseValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const isTree = (value: unknown): value is Tree =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const valueAt = (tree: unknown, path: string[]): unknown =>
  path.reduce(
    (node, key) => (isTree(node) && Object.hasOwn(node, key) ? node[key] : undefined),
    tree,
  );

function withValue(tree: unknown, [key = "", ...rest]: string[], value: unknown): Tree {
  const node = isTree(tree) ? tree : {};
  return { ...node, [key]: rest.length > 0 ? withValue(node[key], rest, value) : value };
}
