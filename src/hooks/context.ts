import type { HookEvent } from "../codex/hook-wire.ts";
import { type Context, openContext } from "../turn/context.ts";

export const openHookContext = (event: HookEvent, provider?: string): Promise<Context> =>
  openContext({
    cwd: event.workspace_cwd ?? event.cwd,
    provider,
    threadId: event.session_id,
    transcript: event.transcript_path,
    resident: Boolean(event.thread_id),
  });
