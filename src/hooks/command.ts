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
import { reportFailure } from "./failure.ts";
import { GUARDED_TOOLS, onGuardedTool } from "./guard.ts";
import { onSessionEnd, onSessionStart } from "./session.ts";
import { onSubagentStart, onSubagentStop } from "./subagent.ts";

/** `tokenx hook`. An unreadable event exits 1, which lets a prompt through and blocks a spawn. */
export async function runHookCommand(): Promise<void> {
  try {
    const what = "The hook event";
    const event = parseHookEvent(parseJson(what, readStdin(what, MAX_EVENT_BYTES)));
    writeStdout(`${formatReply(event, await onEvent(event))}\n`);
  } catch (error) {
    writeSync(2, `tokenx: ${errorMessage(error)}\n`);
    process.exitCode = 1;
  }
}

async function onEvent(event: HookEvent): Promise<HookResult> {
  try {
    return await handle(event);
  } catch (error) {
    return { notice: `TokenX: ${await reportFailure(event, error)}` };
  }
}

async function handle(event: HookEvent): Promise<HookResult> {
  switch (event.hook_event_name) {
    case "SessionStart":
      return onSessionStart(event);
    case "SessionEnd":
      return onSessionEnd(event);
    case "SubagentStart":
      return onSubagentStart(event);
    case "SubagentStop":
      return onSubagentStop(event);
    case "PreToolUse":
      return GUARDED_TOOLS.includes(toolOf(event)) ? onGuardedTool(event) : asResident(event);
    case "UserPromptSubmit":
      return asResident(event);
    default:
      return {};
  }
}

// The router and the shell parser stay out of the bundle that every spawn waits for.
const asResident = async (event: HookEvent): Promise<HookResult> =>
  (await import("../main/resident.ts")).onResidentEvent(event);
