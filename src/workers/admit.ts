import { DENIALS } from "../agents/denials.ts";
import { isExpired } from "../agents/guard.ts";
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
    throw new TokenXError("tool_off", "TokenX is off. Run `tokenx config set enabled true`.");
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
  const refusal = store.transaction(() => {
    const allowance = readAllowance(store, turn);
    const ban = readChoices(store, turn.sessionId).pin ? "pinned" : allowance?.ban;
    if (ban) return DENIALS[ban][0];
    if (!allowance) return "TokenX did not route this turn";
    if (isExpired({ allowance, now: Date.now(), config })) return "this turn's budget has expired";
    if (spendAllowance(store, turn)) return undefined;
    return `this turn has used its cap of ${allowance.cap} for children and workers`;
  });
  if (refusal) {
    throw new TokenXError(
      "job_refused",
      `TokenX refused this job: ${refusal}. Do the work yourself.`,
    );
  }
}

const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(textsIn);
