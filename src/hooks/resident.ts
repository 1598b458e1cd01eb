import type { HookEvent, HookResult } from "../codex/hook-wire.ts";
import { onPrompt } from "./prompt.ts";
import { onTool } from "./tool.ts";

export { threadAsksForAgents } from "../turn/thread-requests.ts";

/** The events that run all the time, and so are installed on the resident server. */
export const onResidentEvent = (event: HookEvent, signal?: AbortSignal): Promise<HookResult> =>
  event.hook_event_name === "UserPromptSubmit" ? onPrompt(event, signal) : onTool(event);
