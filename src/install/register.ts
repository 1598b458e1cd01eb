import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { AppServer } from "../codex/app-server/process.ts";
import { TokenXError } from "../domain/errors.ts";
import { MAX_CONFIG_BYTES } from "../domain/limits.ts";
import { readTextFile, replaceFile } from "../system/files.ts";
import { codexHome, statePath } from "../system/paths.ts";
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
import {
  type Edit,
  listOwnHooks,
  placeOf,
  readUserSettings,
  trustKeys,
  trustMoves,
  writeUserSettings,
} from "./settings.ts";
import { linkSkills, requireFreeSkillNames, unlinkSkills } from "./skills.ts";

const EMPTY_FILE = "{\n}\n";

/** Registers the hooks, the server and the skills, and trusts exactly those hooks. */
export async function register(server: AppServer): Promise<number> {
  const found = readHooksText();
  const text = found?.trim() ? found : EMPTY_FILE;
  const isFirst = !placedHooks(text).some(({ handler }) => isOwnHook(handler));
  const { model_providers: providers = {} } = await readUserSettings(server);
  requireFreeSkillNames();
  if (isFirst) recordWhatWasThere(text);

  const settings = serverSettings(Object.values(providers));
  await writeUserSettings(server, [[["mcp_servers", SERVER_NAME], settings]]);
  const wanted = ownHooks();
  if (!hasExactly(text, wanted)) {
    await rewriteHooks(server, text, withHooks(withoutOwnHooks(text, containersOf(text)), wanted));
  }
  linkSkills();

  const { hooks, problems } = await listOwnHooks(server);
  if (hooks.length !== Object.values(wanted).flat().length) {
    if (isFirst) await unregister(server);
    const cause =
      problems.join(" ") || "Hooks may be switched off: see features.hooks in config.toml.";
    throw new TokenXError("hooks_not_loaded", `Codex did not load TokenX's hooks. ${cause}`);
  }
  await writeUserSettings(
    server,
    hooks.flatMap((hook) =>
      trustKeys(placeOf(hook)).map(
        (key): Edit => [["hooks", "state", key], { trusted_hash: hook.currentHash }],
      ),
    ),
  );
  return hooks.length;
}

export async function unregister(server: AppServer): Promise<void> {
  const wasThere = readTextFile(receiptPath(), MAX_CONFIG_BYTES)?.split("\n");
  const text = readHooksText();
  if (text?.trim()) await rewriteHooks(server, text, withoutOwnHooks(text, wasThere ?? []));
  await writeUserSettings(server, [[["mcp_servers", SERVER_NAME], null]]);
  await removeEmptyTables(server);
  unlinkSkills();
  for (const name of FILES) {
    const path = join(codexHome(), name);
    const isEmpty = /^[\s{}]*$/.test(readTextFile(path, 8 * MAX_CONFIG_BYTES) ?? "none");
    if (isEmpty && wasThere && !wasThere.includes(name)) rmSync(path);
  }
  rmSync(receiptPath(), { force: true });
}

const FILES = ["hooks.json", "config.toml"];

const receiptPath = (): string => statePath("before-install.txt");

/** Uninstall removes an emptied file or key only if it was not there before. */
function recordWhatWasThere(hooksText: string): void {
  const files = FILES.filter((name) => existsSync(join(codexHome(), name)));
  replaceFile(receiptPath(), [...files, ...containersOf(hooksText)].join("\n"));
}

async function rewriteHooks(server: AppServer, before: string, after: string): Promise<void> {
  if (after === before) return;
  const moves = trustMoves(await readUserSettings(server), placedHooks(before), placedHooks(after));
  replaceFile(hooksPath(), after);
  await writeUserSettings(server, moves);
}

async function removeEmptyTables(server: AppServer): Promise<void> {
  const { hooks, mcp_servers } = await readUserSettings(server);
  const { state, ...inlineHooks } = hooks ?? {};
  const isEmpty = (table: object | undefined): boolean =>
    !!table && Object.keys(table).length === 0;
  const edits: Edit[] = [];
  if (isEmpty(state)) edits.push([isEmpty(inlineHooks) ? ["hooks"] : ["hooks", "state"], null]);
  if (isEmpty(mcp_servers)) edits.push([["mcp_servers"], null]);
  await writeUserSettings(server, edits);
}
