import { delegationDenial, isExpired } from "../agents/allowance.ts";
import { type Denial, denialCause } from "../agents/denials.ts";
import { isOffForRun } from "../codex/off-switch.ts";
import type { Config } from "../config/schema.ts";
import { TokenXError } from "../domain/errors.ts";
import { holdsSecret } from "../prompt/secrets.ts";
import { readAllowance, spendAllowance } from "../store/allowances.ts";
import { readChoices } from "../store/choices.ts";
import type { Store } from "../store/store.ts";
import type { TurnRef } from "../store/turns.ts";
import type { Job } from "./contract/job.ts";
import { holdsKey, KEY_VARIABLE, readKey } from "./key.ts";

/** Throws unless the user has allowed workers and given them a key, which it returns. */
export function requireWorkers(config: Config): string {
  if (!config.enabled) {
    const fix = isOffForRun() ? "Unset TOKENX_OFF" : "Run `tokenx config set enabled true`";
    throw new TokenXError("tool_off", `TokenX is off. ${fix}.`);
  }
  if (!config.workers.enabled) {
    throw new TokenXError(
      "tool_off",
      "Workers are off, because they send your code to DeepSeek. To allow that, run `tokenx config set workers.enabled true`.",
    );
  }
  return readKey();
}

export function refuseSecrets(job: Job, key: string): void {
  for (const [field, value] of Object.entries(job)) {
    const texts = textsIn(value);
    const secret = texts.some((text) => holdsKey(text, key))
      ? `the value of ${KEY_VARIABLE}`
      : texts.some(holdsSecret) && "a key, token or private key";
    if (secret) {
      throw new TokenXError("sensitive", `Nothing was sent: the job's ${field} holds ${secret}.`);
    }
  }
}

/** Takes one of the places that the turn's children and workers share. */
export function claimPlace(store: Store, turn: TurnRef, config: Config): void {
  store.transaction(() => {
    const denial = workerDenial(store, turn, config);
    if (!denial) return spendAllowance(store, turn);
    throw new TokenXError(
      "job_refused",
      `TokenX refused this job: ${denialCause(denial)}. Do the work yourself.`,
    );
  });
}

// A job leaves for another company, so only a prompt that was scanned for secrets allows one.
function workerDenial(store: Store, turn: TurnRef, config: Config): Denial | undefined {
  const allowance = readAllowance(store, turn);
  if (!allowance) return { denied: "unrouted" };
  const pinned = readChoices(store, turn.sessionId).pin !== undefined;
  const expired = isExpired(allowance, config, Date.now());
  return delegationDenial({ pinned, allowance }) ?? (expired ? { denied: "expired" } : undefined);
}

const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(textsIn);
