import type { HookEvent } from "../codex/hook-wire.ts";
import { errorCode, errorMessage } from "../domain/errors.ts";
import { log } from "../system/log.ts";

/** Logs a failure's code, and returns its message for the user. */
export async function reportFailure(event: HookEvent, error: unknown): Promise<string> {
  await log("hook-failed", { hook: event.hook_event_name, code: errorCode(error) });
  return errorMessage(error);
}
