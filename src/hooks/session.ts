import type { HookEvent, HookResult } from "../codex/hook-wire.ts";
import { readThreadMeta } from "../codex/transcript/window.ts";
import { loadConfig } from "../config/load.ts";
import { inheritPin } from "../store/choices.ts";
import { hasPending } from "../store/handovers.ts";
import { expireOldRows, forgetSession } from "../store/lifetimes.ts";
import { withStore } from "../store/store.ts";

export function onSessionStart(event: HookEvent): HookResult {
  const { session_id: sessionId, source } = event;
  if (!loadConfig().enabled) return {};
  const parentId = source === "fork" && readThreadMeta(event.transcript_path)?.forked_from_id;
  withStore((store) => {
    if (source === "compact") forgetSession(store, sessionId, "compaction");
    // This event comes after a launcher has decided the thread's first turn.
    if ([sessionId, process.env.TOKENX_LAUNCH].some((id) => id && hasPending(store, id))) return;
    if (source === "startup" || source === "clear") forgetSession(store, sessionId, "start");
    if (parentId) inheritPin(store, parentId, sessionId);
  });
  return {};
}

/** Old rows expire here, where no prompt waits. */
export function onSessionEnd({ session_id: sessionId, reason }: HookEvent): HookResult {
  const { enabled, ledger } = loadConfig();
  if (!enabled) return {};
  withStore((store) => {
    if (reason === "other") forgetSession(store, sessionId, "end");
    expireOldRows(store, ledger.maxAgeDays);
  });
  return {};
}
