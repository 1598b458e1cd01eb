import { patchFault, READ_ONLY, type Rights } from "../agents/scope.ts";
import { shellFault } from "../agents/shell/read-only.ts";
import { catalogFor } from "../codex/catalog.ts";
import {
  type HookEvent,
  type HookResult,
  subthreadOf,
  toolArguments,
  toolOf,
} from "../codex/hook-wire.ts";
import { patchPaths } from "../codex/patch.ts";
import { targetOf } from "../codex/spawn-tool.ts";
import { isSpawnedThread, readThreadMeta } from "../codex/transcript/meta.ts";
import { errorCode } from "../domain/errors.ts";
import { ROLE_RIGHTS } from "../domain/roles.ts";
import { childOfAgent, readChildren, saveChild } from "../store/children.ts";
import { hasOptionLikeName, placesOf } from "../system/project-path.ts";
import type { Context } from "../turn/context.ts";
import { findTarget, isActive } from "./children.ts";
import { openHookContext } from "./context.ts";
import { reportFailure } from "./failure.ts";

const LONG_WAIT_MS = 5 * 60_000;

/** PreToolUse on patches, shell commands and waits. A failure never blocks the root's work. */
export async function onTool(event: HookEvent): Promise<HookResult> {
  const tool = toolOf(event);
  const agentId = subthreadOf(event);
  // The root's own patches and commands are the most frequent events, and need no context.
  if (!agentId && !tool.endsWith("_agent")) return {};
  try {
    const context = await openHookContext(event);
    if (!context.config.enabled) return {};
    if (agentId) return await checkChild(context, event, tool, agentId);
    if (tool === "wait_agent") return lengthenWait(context, event);
    if (tool === "close_agent") noteEnd(context, event, "closed");
    if (tool === "interrupt_agent") noteEnd(context, event, "finished");
    return {};
  } catch (error) {
    const cause = await reportFailure(event, error);
    return { notice: `TokenX could not check a tool call. ${cause}` };
  }
}

async function checkChild(
  context: Context,
  event: HookEvent,
  tool: string,
  agentId: string,
): Promise<HookResult> {
  if (tool !== "apply_patch" && tool !== "Bash") return {};
  const rights = await rightsOf(context, event, agentId);
  if (!rights?.role) return {};
  const command = String(toolArguments(event).command ?? "");
  if (tool === "apply_patch") {
    const fault = patchFault(rights, touchedPlaces(event, command));
    return {
      block:
        fault && `TokenX denied this patch: ${fault}. Keep to your contract, or answer BLOCKED.`,
    };
  }
  const fault = ROLE_RIGHTS[rights.role].anyShell
    ? undefined
    : shellFault(command, {
        programs: context.config.dispatch.readOnlyPrograms,
        hasOptionLikeName: (moves) => hasOptionLikeName(event.cwd, moves),
      });
  return {
    block:
      fault &&
      `TokenX denied this command: ${fault}. A ${rights.role} may only read, as with rg, cat, ls, sed -n or git diff. Use those, or answer BLOCKED.`,
  };
}

// A review thread has no binding either, but it is no child and keeps its rights.
async function rightsOf(
  { store }: Context,
  event: HookEvent,
  agentId: string,
): Promise<Rights | undefined> {
  const bound = childOfAgent(store, event.session_id, agentId);
  if (bound) return bound;
  const meta = readThreadMeta(event.transcript_path);
  const isChild = event.agent_id || (meta && isSpawnedThread(meta));
  return isChild && (await catalogFor(event.model)) ? READ_ONLY : undefined;
}

function touchedPlaces({ cwd, workspace_cwd }: HookEvent, patch: string): string[] {
  return [...new Set(patchPaths(patch))].flatMap((path) => {
    try {
      return placesOf(workspace_cwd ?? cwd, cwd, path);
    } catch (error) {
      return `../${path} (${errorCode(error)})`;
    }
  });
}

// Only while a child runs: Codex sits out the whole timeout when every result is already in.
function lengthenWait({ store }: Context, event: HookEvent): HookResult {
  const args = toolArguments(event);
  if (Number(args.timeout_ms) >= LONG_WAIT_MS) return {};
  const children = readChildren(store, event.session_id);
  const waiting = children.some((child) => isActive(child, event.turn_id));
  return waiting ? { input: { ...args, timeout_ms: LONG_WAIT_MS } } : {};
}

// No SubagentStop follows either call.
function noteEnd({ store }: Context, event: HookEvent, state: "closed" | "finished"): void {
  if (event.review_only) return;
  store.transaction(() => {
    const children = readChildren(store, event.session_id);
    const child = findTarget(store, children, targetOf(toolArguments(event)));
    if (child?.agent) saveChild(store, event.session_id, { ...child, state });
  });
}
