import { writeSync } from "node:fs";
import {
  formatReply,
  type HookEvent,
  type HookResult,
  parseHookEvent,
  toolOf,
} from "../codex/hook-wire.ts";
import { errorMessage } from "../domain/errors.ts";
import { MAX_EVENT_BYTES } from "../domain/limits.ts";
import { parseJson } from "../system/json.ts";
import { readStdin, writeStdout } from "../system/stdio.ts";
import type { Context } from "../turn/context.ts";
import { openHookContext } from "./context.ts";
import { reportFailure } from "./failure.ts";
import { GUARDED_TOOLS, onGuardedTool } from "./guard.ts";
import { onSessionEnd, onSessionStart } from "./session.ts";
import { noteChild, onSubagentStart, onSubagentStop } from "./subagent.ts";

/** The router and the shell parser stay out of the bundle that every spawn waits for. */
export type ResidentLoader = () => Promise<typeof import("./resident.ts")>;

/** `tokenx hook`. An unreadable event exits 1, which lets a prompt through and blocks a spawn. */
export async function runHookCommand(loadResident: ResidentLoader): Promise<void> {
  try {
    const what = "The hook event";
    const event = parseHookEvent(parseJson(what, readStdin(what, MAX_EVENT_BYTES)));
    writeStdout(`${formatReply(event, await onEvent(event, loadResident))}\n`);
  } catch (error) {
    writeSync(2, `tokenx: ${errorMessage(error)}\n`);
    process.exitCode = 1;
  }
}

async function onEvent(event: HookEvent, loadResident: ResidentLoader): Promise<HookResult> {
  try {
    return await handle(event, loadResident);
  } catch (error) {
    return { notice: `TokenX: ${await reportFailure(event, error)}` };
  }
}

const LIFECYCLE_HANDLERS = new Map<
  string,
  (context: Context, event: HookEvent) => HookResult | Promise<HookResult>
>([
  ["SessionStart", onSessionStart],
  ["SessionEnd", onSessionEnd],
  ["SubagentStart", onSubagentStart],
  ["SubagentStop", onSubagentStop],
]);

async function handle(event: HookEvent, loadResident: ResidentLoader): Promise<HookResult> {
  const name = event.hook_event_name;
  if (name === "PreToolUse" && GUARDED_TOOLS.includes(toolOf(event)))
    return onGuardedTool(event, loadResident);
  if (name === "PreToolUse" || name === "UserPromptSubmit") {
    return (await loadResident()).onResidentEvent(event);
  }
  const handler = LIFECYCLE_HANDLERS.get(name);
  if (!handler) return {};
  const context = await openHookContext(event).catch((error) => {
    if (name === "SubagentStart") noteChild(event);
    throw error;
  });
  return context.config.enabled ? handler(context, event) : {};
}
