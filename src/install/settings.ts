import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { AppServer } from "../codex/app-server/process.ts";
import { codexHome } from "../system/paths.ts";
import { type HookHandler, isOwnHook, type ProviderSettings } from "./definitions.ts";
import type { PlacedHook } from "./hooks-file.ts";

/** The parts of the user's config.toml that TokenX reads. */
export interface UserSettings {
  hooks?: { state?: Record<string, unknown> };
  mcp_servers?: Record<
    string,
    { command?: string; args?: string[]; enabled?: boolean; env_vars?: unknown[] }
  >;
  model_providers?: Record<string, ProviderSettings>;
}

export interface ListedHook extends HookHandler {
  key: string;
  currentHash: string;
  trustStatus: string;
  enabled: boolean;
}

/** A null value removes the key. */
export type Edit = [path: string[], value: unknown];

export async function readUserSettings(server: AppServer): Promise<UserSettings> {
  const { layers } = await server.request<{
    layers: { name: { type: string }; config: UserSettings }[];
  }>("config/read", { includeLayers: true });
  return layers.find(({ name }) => name.type === "user")?.config ?? {};
}

/** Codex edits its own config, and keeps the user's comments and layout. */
export async function writeUserSettings(server: AppServer, edits: Edit[]): Promise<void> {
  if (edits.length === 0) return;
  await server.request("config/batchWrite", {
    edits: edits.map(([path, value]) => ({
      keyPath: path.map((key) => (/^\w+$/.test(key) ? key : JSON.stringify(key))).join("."),
      value,
      mergeStrategy: "replace",
    })),
  });
}

/** TokenX's hooks in the user's own hooks.json as Codex has loaded them, and Codex's complaints. */
export async function listOwnHooks(
  server: AppServer,
): Promise<{ hooks: ListedHook[]; problems: string[] }> {
  const { data } = await server.request<{
    data: { hooks: ListedHook[]; warnings: string[]; errors: { message: string }[] }[];
  }>("hooks/list", { cwds: [codexHome()] });
  const { hooks = [], warnings = [], errors = [] } = data[0] ?? {};
  return {
    hooks: hooks.filter((hook) => isOwnHook(hook) && trustKeys(placeOf(hook)).includes(hook.key)),
    problems: [...warnings, ...errors.map(({ message }) => message)],
  };
}

/** Has Codex start one MCP server, and returns the names of its tools. */
export async function serverTools(server: AppServer, name: string): Promise<string[]> {
  const { data } = await server.request<{ data: { name: string; tools: object }[] }>(
    "mcpServerStatus/list",
    { serverName: name, detail: "toolsAndAuthOnly" },
  );
  return Object.keys(data.find((status) => status.name === name)?.tools ?? {});
}

/** Codex keys trust by position, so it must follow a user's hook that moves. Ours is dropped. */
export function trustMoves(
  settings: UserSettings,
  before: PlacedHook[],
  after: PlacedHook[],
): Edit[] {
  const state = settings.hooks?.state ?? {};
  const usersKeys = (hooks: PlacedHook[]): string[] =>
    hooks.filter(({ handler }) => !isOwnHook(handler)).flatMap(keysOf);
  const wanted = new Map<string, unknown>(before.flatMap(keysOf).map((key) => [key, undefined]));
  const oldKeys = usersKeys(before);
  for (const [index, key] of usersKeys(after).entries())
    wanted.set(key, state[oldKeys[index] ?? ""]);
  return [...wanted]
    .filter(([key, value]) => state[key] !== value)
    .map(([key, value]) => [["hooks", "state", key], value ?? null]);
}

/** Codex names the home by its real path only if CODEX_HOME is set, so a linked one has two keys. */
export const trustKeys = (place: string): string[] =>
  [...new Set([codexHome(), realpathSync(codexHome())])].map(
    (home) => `${join(home, "hooks.json")}:${place}`,
  );

export const placeOf = ({ key }: ListedHook): string => key.split(":").slice(-3).join(":");

const keysOf = ({ event, group, index }: PlacedHook): string[] =>
  trustKeys(`${event.replace(/\B[A-Z]/g, "_$&").toLowerCase()}:${group}:${index}`);
