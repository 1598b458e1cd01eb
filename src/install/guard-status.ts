import { setTimeout as sleep } from "node:timers/promises";
import { noteAccountAtStart } from "../codex/account-at-start.ts";
import { codexSettings } from "../codex/config.ts";
import { renewExpiredLogin } from "../codex/login-renewal.ts";
import { isOffForRun } from "../codex/off-switch.ts";
import { TokenXError } from "../domain/errors.ts";
import type { Context } from "../turn/context.ts";
import { readTrustRecord, type TrustRecord, trustStamp } from "./trust-record.ts";

// Codex reads trust when a thread starts, so a mend helps only the threads that start after it.

/** Well within the time that Codex gives a server to start. */
const MAX_WAIT_MS = 5_000;

let threadsStartAfter = performance.timeOrigin;
let wasLost = false;

/** Whether the Codex of this event will run the spawn guard. */
export async function isGuarded(context: Context): Promise<boolean> {
  const record = await checkTrust();
  if (!record || !holdsHere(record)) return false;
  const { flags } = context.run;
  // A hook that is running needs no proof that hooks are on.
  if (!flags) return true;
  if (flags.some((flag) => OVERRIDES_TRUST.test(flag))) return false;
  return codexSettings(context).then(
    ({ hooksOn }) => hooksOn,
    () => false,
  );
}

const OVERRIDES_TRUST =
  /^--ignore-user-config$|hooks\.state|mcp_servers\.tokenx\.enabled *= *false/;

/** For a launcher, before it starts Codex: a mend then helps that very run. */
export async function mendBeforeLaunch(): Promise<void> {
  await renewExpiredLogin();
  await checkTrust();
  noteAccountAtStart();
  threadsStartAfter = Date.now();
}

/**
 * For the resident server's list of tools. With the prompt hook untrusted, a failure there is the one
 * line that Codex still shows. After a failed `initialize` it would only start the server again.
 */
export async function requirePromptHook(): Promise<void> {
  noteAccountAtStart();
  if (isOffForRun()) return;
  const record = await Promise.race([checkTrust(), sleep(MAX_WAIT_MS, undefined, { ref: false })]);
  if (!record || holdsHere(record) || record.state === "off" || !record.isMute) return;
  const fix =
    record.state === "trusted" ? "That is fixed: start" : "Run `tokenx install`, then start";
  const message = `TokenX is off in this thread, because Codex stopped trusting its hooks. ${fix} a new thread.`;
  throw new TokenXError("hooks_untrusted", message);
}

function holdsHere({ state, mendedAt }: TrustRecord): boolean {
  wasLost ||= state !== "trusted" || mendedAt > threadsStartAfter;
  return !wasLost;
}

let asked: { stamp: string; answer: Promise<TrustRecord | undefined> } | undefined;

/** Undefined if Codex cannot be asked. It is asked once for each state of its files. */
async function checkTrust(): Promise<TrustRecord | undefined> {
  try {
    const [stamp, record] = [trustStamp(), readTrustRecord()];
    // An untrusted hook is looked at again, since what kept it from being mended may be gone.
    if (record?.stamp === stamp && record.state !== "untrusted") return record;
    if (asked?.stamp !== stamp) {
      asked = { stamp, answer: import("./mend.ts").then(({ askAndMend }) => askAndMend()) };
    }
    return await asked.answer;
  } catch {
    return undefined;
  }
}
