import type { HookEvent, HookResult } from "../codex/hook-wire.ts";
import { readThreadMeta } from "../codex/transcript/meta.ts";
import { inheritPin } from "../store/choices.ts";
import { readHandover } from "../store/handovers.ts";
import { expireOldRows, forgetSession } from "../store/lifetimes.ts";
import type { Context } from "../turn/context.ts";

export function onSessionStart({ store }: Context, event: HookEvent): HookResult {
  const { session_id: sessionId, source } = event;
  const parentId = source === "fork" && readThreadMeta(event.transcript_path)?.forked_from_id;
  if (source === "compact") forgetSession(store, sessionId, "compaction");
  // This event comes after a launcher has decided the thread's first turn.
  if ([sessionId, process.env.TOKENX_LAUNCH].some((id) => id && readHandover(store, id))) return {};
  if (source === "startup" || source === "clear") forgetSession(store, sessionId, "start");
  if (parentId) inheritPin(store, parentId, sessionId);
  return {};
}

/** Old rows expire here, where no prompt waits. */
export function onSessionEnd({ store, config }: Context, event: HookEvent): HookResult {
  if (event.reason === "other") forgetSession(store, event.session_id, "end");
  expireOldRows(store, config.ledger.maxAgeDays);
  return {};
}
