import { type AppServer, withAppServer } from "../codex/app-server/process.ts";
import { errorCode } from "../domain/errors.ts";
import { log } from "../system/log.ts";
import { ownHooks } from "./definitions.ts";
import { isAsInstalled, readHooksText } from "./hooks-file.ts";
import { changeCodexFiles } from "./register.ts";
import { writeUserSettings } from "./settings.ts";
import { isTrusted, listOwnHooks } from "./trust.ts";
import { readTrustRecord, saveTrustRecord, type TrustRecord, trustStamp } from "./trust-record.ts";

/** Asks Codex about the hooks, and trusts again those that it has stopped trusting. */
export const askAndMend = (): Promise<TrustRecord> =>
  withAppServer(async (server) => {
    const found = await ask(server);
    if (found.state !== "untrusted") return saved(found);
    try {
      await changeCodexFiles(() => mend(server, found));
    } catch (error) {
      void log("mend-failed", { code: errorCode(error) });
    }
    return saved({ ...(await ask(server)), isMute: found.isMute });
  });

export const rememberTrust = async (server: AppServer): Promise<TrustRecord> =>
  saved(await ask(server));

async function ask(server: AppServer): Promise<TrustRecord> {
  const stamp = trustStamp();
  const { hooks, isDisabled } = await listOwnHooks(server);
  const isOff = isDisabled || hooks.length < Object.values(ownHooks()).flat().length;
  const untrusted = hooks.filter((hook) => !isTrusted(hook));
  const { mendedAt = 0, isMute = false } = readTrustRecord() ?? {};
  const state = isOff ? "off" : untrusted.length > 0 ? "untrusted" : "trusted";
  if (state === "trusted") return { stamp, state, isMute, mendedAt };
  const hasPromptHook = untrusted.some(({ eventName }) => eventName === "userPromptSubmit");
  return { stamp, state, isMute: hasPromptHook, mendedAt };
}

/** Trust lets a command run, so only the very hooks that `tokenx install` writes get it. */
async function mend(server: AppServer, found: TrustRecord): Promise<void> {
  const text = readHooksText();
  const { trust, tidy, isDisabled } = await listOwnHooks(server);
  if (isDisabled || !isAsInstalled(text) || text !== readHooksText()) return;
  // Also before the write, so that no process sees the new trust and takes it for old.
  saved({ ...found, mendedAt: Date.now() });
  await writeUserSettings(server, [...trust, ...tidy]);
  saved({ ...found, mendedAt: Date.now() });
}

function saved(record: TrustRecord): TrustRecord {
  try {
    saveTrustRecord(record);
  } catch {
    // The answer holds even where it cannot be kept.
  }
  return record;
}
