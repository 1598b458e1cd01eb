import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";
import type { AppServer } from "../codex/app-server/process.ts";
import { askCodexConfig, type CodexConfig } from "../codex/config.ts";
import { codexVersion, isOlder } from "../codex/version.ts";
import { TokenXError } from "../domain/errors.ts";
import { MAX_CONFIG_BYTES } from "../domain/limits.ts";
import { linkTarget, readTextFile, replaceFile } from "../system/files.ts";
import { valueAt } from "../system/json.ts";
import { withLock } from "../system/lock.ts";
import { codexHome, statePath } from "../system/paths.ts";
import { limitReceiptPath, removeContextLimit } from "./context-limit.ts";
import { isOwnHook, ownHooks, SERVER_NAME, serverSettings } from "./definitions.ts";
import {
  containersOf,
  hasExactly,
  hooksPath,
  placedHooks,
  readHooksText,
  withHooks,
  withoutOwnHooks,
} from "./hooks-file.ts";
import { withRollback } from "./rollback.ts";
import {
  type Edit,
  readUserSettings,
  type UserSettings,
  userLayerOf,
  userSettingsPath,
  writeUserSettings,
} from "./settings.ts";
import { linkSkills, requireFreeSkillNames, unlinkSkills } from "./skills.ts";
import { removeStandIn, standInPath, writeStandIn } from "./stand-in.ts";
import { startScript, startScriptPath } from "./start-script.ts";
import { hookProblems, listOwnHooks, trustMoves } from "./trust.ts";

/** Changes to Codex's files are made by one process at a time, and whole or not at all. */
export const changeCodexFiles = <T>(work: () => Promise<T>): Promise<T> =>
  withLock(statePath("install"), () =>
    withRollback(
      [...codexFiles(), receiptPath(), limitReceiptPath(), startScriptPath(), standInPath()],
      work,
    ),
  );

/** Registers the hooks, the server and the skills, and trusts exactly those hooks. */
export async function register(server: AppServer): Promise<number> {
  const text = readHooksText();
  const codex = await askCodexConfig(server.request, codexHome());
  requireFreeSkillNames();
  if (!placedHooks(text).some(({ handler }) => isOwnHook(handler))) {
    recordWhatWasThere(text, userLayerOf(codex));
  }
  replaceFile(startScriptPath(), startScript());
  writeStandIn();
  await writeUserSettings(server, serverEdits(codex));
  const wanted = ownHooks(!isOlder(codexVersion(), "0.177.0"));
  if (!hasExactly(text, wanted)) {
    await rewriteHooks(server, text, withHooks(withoutOwnHooks(text, containersOf(text)), wanted));
  }

  const { hooks, trust, tidy } = await listOwnHooks(server);
  if (hooks.length !== Object.values(wanted).flat().length) {
    const cause =
      (await hookProblems(server)) ||
      "Hooks may be switched off: see features.hooks in config.toml.";
    throw new TokenXError("hooks_not_loaded", `Codex did not load TokenX's hooks. ${cause}`);
  }
  await writeUserSettings(server, [...trust, ...tidy]);
  linkSkills();
  return hooks.length;
}

export async function unregister(server: AppServer): Promise<void> {
  const wasThere = readTextFile(receiptPath(), MAX_CONFIG_BYTES)?.split("\n");
  const text = readHooksText();
  await rewriteHooks(server, text, withoutOwnHooks(text, wasThere ?? []));
  await writeUserSettings(server, [[["mcp_servers", SERVER_NAME], null]]);
  await removeContextLimit(server);
  for (const table of TABLES.filter((path) => !wasThere?.includes(header(path)))) {
    const value = valueAt(await readUserSettings(server), table);
    if (JSON.stringify(value) === "{}") await writeUserSettings(server, [[table, null]]);
  }
  unlinkSkills();
  for (const path of codexFiles().filter(existsSync)) {
    const isEmpty = /^[\s{}]*$/.test(readFileSync(path, "utf8"));
    if (isEmpty && wasThere && !wasThere.includes(basename(path))) rmSync(linkTarget(path));
  }
  for (const path of [receiptPath(), startScriptPath()]) rmSync(path, { force: true });
  removeStandIn();
}

const codexFiles = (): string[] => [hooksPath(), userSettingsPath()];

/** The tables of config.toml that an install may add, inner ones first. */
const TABLES = [["hooks", "state"], ["hooks"], ["mcp_servers"]];

const header = (table: string[]): string => `[${table.join(".")}]`;

const receiptPath = (): string => statePath("before-install.txt");

/** Uninstall removes an emptied file, key or table only if it was not there before. */
function recordWhatWasThere(hooksText: string, settings: UserSettings): void {
  const files = codexFiles()
    .filter(existsSync)
    .map((path) => basename(path));
  const tables = TABLES.filter((table) => valueAt(settings, table)).map(header);
  replaceFile(receiptPath(), [...files, ...tables, ...containersOf(hooksText)].join("\n"));
}

/** What the user has added to the server's table stays, and so does their approval of its tools. */
function serverEdits(codex: CodexConfig): Edit[] {
  const ours = serverSettings(Object.values(codex.config.model_providers ?? {}));
  const found = userLayerOf(codex).mcp_servers?.[SERVER_NAME];
  const at = (...keys: string[]): string[] => ["mcp_servers", SERVER_NAME, ...keys];
  if (!found) return [[at(), ours]];
  const { env, env_vars, tools, ...plain } = ours;
  return [
    ...Object.entries(plain).map(([key, value]): Edit => [at(key), value]),
    [at("enabled"), found.enabled || null],
    [at("env", "CODEX_HOME"), env.CODEX_HOME],
    [at("env", "TOKENX_CODEX"), null],
    [at("env_vars"), [...new Set([...(found.env_vars ?? []), ...env_vars])]],
    [at("tools", "delegate"), found.tools?.delegate ?? tools.delegate],
  ];
}

async function rewriteHooks(server: AppServer, before: string, after: string): Promise<void> {
  if (after === before) return;
  await writeUserSettings(server, (await listOwnHooks(server)).tidy);
  const moves = trustMoves(await readUserSettings(server), placedHooks(before), placedHooks(after));
  replaceFile(hooksPath(), after);
  await writeUserSettings(server, moves);
}
