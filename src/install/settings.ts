import { chmodSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { AppServer } from "../codex/app-server/process.ts";
import { askCodexConfig, type CodexConfig } from "../codex/config.ts";
import { inFormOf, readVerbatim, replaceFile, requireWritable } from "../system/files.ts";
import { valueAt } from "../system/json.ts";
import { codexHome } from "../system/paths.ts";
import { withCommentsOf, withoutFragileComments } from "./comments.ts";

/** The parts of the user's config.toml that TokenX edits. */
export interface UserSettings {
  hooks?: { state?: Record<string, { enabled?: boolean; trusted_hash?: string }> };
  mcp_servers?: Record<
    string,
    { enabled?: boolean; env_vars?: unknown[]; tools?: Record<string, unknown> }
  >;
}

/** A null value removes the key. */
export type Edit = [path: string[], value: unknown];

export const userSettingsPath = (): string => join(codexHome(), "config.toml");

export const readUserSettings = async (server: AppServer): Promise<UserSettings> =>
  userLayerOf(await askCodexConfig(server.request, codexHome()));

export const userLayerOf = ({ layers }: CodexConfig): UserSettings =>
  (layers.find(({ name }) => name.type === "user")?.config ?? {}) as UserSettings;

/** Codex makes the edits. It loses line ends, the file's mode and some comments, which are put back. */
export async function writeUserSettings(server: AppServer, wanted: Edit[]): Promise<void> {
  if (wanted.length === 0) return;
  const settings = await readUserSettings(server);
  const edits = wanted
    .filter(([path, value]) => !isDeepStrictEqual(valueAt(settings, path) ?? null, value))
    .map(([path, value]) => ({
      keyPath: path.map((key) => (/^\w+$/.test(key) ? key : JSON.stringify(key))).join("."),
      value,
      mergeStrategy: "replace",
    }));
  if (edits.length === 0) return;
  const path = userSettingsPath();
  requireWritable(path);
  const before = readVerbatim(path);
  const safe = withoutFragileComments(before);
  if (safe !== before || !existsSync(path)) replaceFile(path, safe);
  const { mode } = statSync(path);
  await server.request("config/batchWrite", { edits });
  const edited = readVerbatim(path);
  const whole = withCommentsOf(before, edited);
  const restored = inFormOf(before, /[^\n]$/.test(before) ? whole.trimEnd() : whole);
  if (restored !== edited) replaceFile(path, restored);
  chmodSync(path, mode);
}
