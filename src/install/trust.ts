import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { AppServer } from "../codex/app-server/process.ts";
import { askCodexConfig } from "../codex/config.ts";
import type { HookListing } from "../codex/config-types.ts";
import { codexHome } from "../system/paths.ts";
import { isOwnHook } from "./definitions.ts";
import type { PlacedHook } from "./hooks-file.ts";
import { type Edit, type UserSettings, userLayerOf } from "./settings.ts";

export interface OwnHooks {
  hooks: HookListing[];
  /** Whether the user has switched one of them off, here or in a place that it had before. */
  isDisabled: boolean;
  /** Trusts them where they stand. */
  trust: Edit[];
  /** Removes the trust that they left behind when another tool's hook moved them. */
  tidy: Edit[];
}

/** TokenX's hooks in the user's own hooks.json, as Codex has loaded them. */
export async function listOwnHooks(server: AppServer): Promise<OwnHooks> {
  const codex = await askCodexConfig(server.request, codexHome());
  const keysOfListed = ({ key }: HookListing): string[] => keysAt(key.split(":").slice(-3));
  const hooks = codex.hooks.filter(
    (hook) => isOwnHook(hook) && keysOfListed(hook).includes(hook.key),
  );
  const hashes = new Map(
    hooks.flatMap((hook) => keysOfListed(hook).map((key) => [key, hook.currentHash])),
  );
  const own = Object.entries(userLayerOf(codex).hooks?.state ?? {}).filter(
    ([key, { trusted_hash = "" }]) =>
      hashes.has(key) ||
      (keysAt([]).some((file) => key.startsWith(file)) &&
        [...hashes.values()].includes(trusted_hash)),
  );
  return {
    hooks,
    isDisabled: [...hooks, ...own.map(([, state]) => state)].some(
      ({ enabled }) => enabled === false,
    ),
    trust: [...hashes].map(([key, trusted_hash]) => stateEdit(key, { trusted_hash })),
    tidy: own.filter(([key]) => !hashes.has(key)).map(([key]) => stateEdit(key, null)),
  };
}

/** Why Codex has not loaded some hooks. */
export async function hookProblems(server: AppServer): Promise<string> {
  const { data } = await server.request<{
    data: { warnings: string[]; errors: { message: string }[] }[];
  }>("hooks/list", { cwds: [codexHome()] });
  const { warnings = [], errors = [] } = data[0] ?? {};
  return [...warnings, ...errors.map(({ message }) => message)].join(" ");
}

export const isTrusted = ({ trustStatus }: HookListing): boolean => trustStatus === "trusted";

/** Codex keys trust by position, so it must follow a user's hook that moves. Ours is dropped. */
export function trustMoves(
  settings: UserSettings,
  before: PlacedHook[],
  after: PlacedHook[],
): Edit[] {
  const state = settings.hooks?.state ?? {};
  const usersKeys = (hooks: PlacedHook[]): string[] =>
    hooks.filter(({ handler }) => !isOwnHook(handler)).flatMap(keysOfPlaced);
  const wanted = new Map<string, unknown>(before.flatMap(keysOfPlaced).map((key) => [key, null]));
  const oldKeys = usersKeys(before);
  for (const [index, key] of usersKeys(after).entries()) {
    wanted.set(key, state[oldKeys[index] ?? ""] ?? null);
  }
  return [...wanted].map(([key, value]) => stateEdit(key, value));
}

const stateEdit = (key: string, value: unknown): Edit => [["hooks", "state", key], value];

/** Codex names the home by its real path only if CODEX_HOME is set, so a linked one has two keys. */
function keysAt(place: (string | number)[]): string[] {
  const real = realpathSync(codexHome());
  const usual = join(homedir(), ".codex");
  const homes = existsSync(usual) && realpathSync(usual) === real ? [real, usual] : [real];
  return [...new Set(homes)].map((home) => [join(home, "hooks.json"), ...place].join(":"));
}

const keysOfPlaced = ({ event, group, index }: PlacedHook): string[] =>
  keysAt([event.replace(/\B[A-Z]/g, "_$&").toLowerCase(), group, index]);
