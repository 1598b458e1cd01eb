import { rmSync } from "node:fs";
import type { AppServer } from "../codex/app-server/process.ts";
import { LIMIT_KEY } from "../codex/config-types.ts";
import { MAX_CONFIG_BYTES } from "../domain/limits.ts";
import { readTextFile, replaceFile } from "../system/files.ts";
import { valueAt } from "../system/json.ts";
import { statePath } from "../system/paths.ts";
import { readUserSettings, writeUserSettings } from "./settings.ts";

/** Holds the limit that TokenX wrote, which tells it from one that the user wrote. */
export const limitReceiptPath = (): string => statePath("context-limit.txt");

/** Puts the backstop in config.toml, for plain `codex` and the desktop app. Returns what to say. */
export async function writeContextLimit(server: AppServer, tokens: number): Promise<string> {
  const { found, isOurs } = await readLimit(server);
  if (found !== undefined && !isOurs) return `Your own ${LIMIT_KEY} of ${found} stays.`;
  await writeUserSettings(server, [[[LIMIT_KEY], tokens]]);
  replaceFile(limitReceiptPath(), String(tokens));
  return `Codex now compacts any thread at ${tokens} tokens (${LIMIT_KEY} in config.toml).`;
}

export async function removeContextLimit(server: AppServer): Promise<void> {
  if ((await readLimit(server)).isOurs) await writeUserSettings(server, [[[LIMIT_KEY], null]]);
  rmSync(limitReceiptPath(), { force: true });
}

async function readLimit(server: AppServer): Promise<{ found: unknown; isOurs: boolean }> {
  const found = valueAt(await readUserSettings(server), [LIMIT_KEY]);
  return { found, isOurs: String(found) === readTextFile(limitReceiptPath(), MAX_CONFIG_BYTES) };
}
