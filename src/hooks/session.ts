import type { HookEvent, HookResult } from "../codex/hook-wire.ts";
import { readThreadMeta } from "../codex/transcript/meta.ts";
import { inheritPin } from "../store/choices.ts";
import { readHandover } from "../store/handovers.ts";
import { expireOldRows, forgetSession } from "../store/lifetimes.ts";
import { CLIENTS_OWN_TURN, wasTold } from "../store/told.ts";
import { type Context, forModel } from "../turn/context.ts";

export async function onSessionStart(context: Context, event: HookEvent): Promise<HookResult> {
  resetThread(context, event);
  return { context: await handBack(context, event) };
}

/** After a quit or a fork, no event tells that the thread was compacted at its end. */
async function handBack(context: Context, event: HookEvent): Promise<string | undefined> {
  const { session_id: sessionId, transcript_path: transcript, source, model } = event;
  if (!transcript || source === "startup" || source === "clear") return undefined;
  if (!context.config.context.enabled || !(await forModel(context, model))) return undefined;
  const { readGauges } = await import("../usage/read-gauges.ts");
  if (source !== "compact" && readGauges(transcript).history.compaction?.requestsSince !== 0) {
    return undefined;
  }
  // What the model was told once went with the compaction.
  forgetSession(context.store, sessionId, "compaction");
  const { composeHandBack } = await import("../turn/hand-back.ts");
  return composeHandBack(context, sessionId, transcript).text;
}

function resetThread({ store }: Context, event: HookEvent): void {
  const { session_id: sessionId, source } = event;
  const parentId = source === "fork" && readThreadMeta(event.transcript_path)?.forked_from_id;
  if (source === "compact") forgetSession(store, sessionId, "compaction");
  // This event comes after a launcher has decided the thread's first turn.
  if ([sessionId, process.env.TOKENX_LAUNCH].some((id) => id && readHandover(store, id))) return;
  if (!event.transcript_path && wasTold(store, sessionId, CLIENTS_OWN_TURN)) return;
  if (source === "startup" || source === "clear") forgetSession(store, sessionId, "start");
  if (parentId) inheritPin(store, parentId, sessionId);
}

/** Old rows expire here, where no prompt waits. */
export function onSessionEnd({ store, config }: Context, event: HookEvent): HookResult {
  if (event.reason === "other") forgetSession(store, event.session_id, "end");
  expireOldRows(store, config.ledger.maxAgeDays);
  return {};
}
