import { dirname, join, resolve } from "node:path";
import { parse } from "smol-toml";
import { readTextFile } from "../system/files.ts";
import { codexHome } from "../system/paths.ts";

/** The parts of one of Codex's config files that a run of our own must know. */
export interface ConfigLayer {
  mcp_servers?: Record<string, { command?: string; url?: string }>;
  cli_auth_credentials_store?: string;
  model_providers?: Record<string, { gateway_oauth?: unknown }>;
}

const MAX_LAYER_BYTES = 8 * 1024 * 1024;

/** Every config file that Codex may load for a run in this folder, whether it trusts it or not. */
export function configLayers(cwd: string): ConfigLayer[] {
  const system =
    process.platform === "win32"
      ? join(process.env.ProgramData ?? "C:\\ProgramData", "OpenAI", "Codex")
      : "/etc/codex";
  const paths = [
    ...["config.toml", "managed_config.toml"].map((name) => join(system, name)),
    ...configFolders(cwd).map((folder) => join(folder, "config.toml")),
  ];
  return [...new Set(paths)].flatMap(readLayer);
}

/** The user's folder of Codex settings, and each that a project may have, trusted or not. */
export const configFolders = (cwd: string): string[] => [
  ...new Set([codexHome(), ...ancestors(resolve(cwd)).map((folder) => join(folder, ".codex"))]),
];

const ancestors = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [...ancestors(dirname(folder)), folder];

// Codex itself refuses to start on a broken file that it needs, and says why.
function readLayer(path: string): ConfigLayer[] {
  try {
    const text = readTextFile(path, MAX_LAYER_BYTES);
    return text ? [parse(text, { integersAsBigInt: "asNeeded" })] : [];
  } catch {
    return [];
  }
}
