import { contractOf } from "../agents/binding.ts";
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
import type { Config } from "../config/schema.ts";
import type { Child } from "../domain/decision.ts";
import { errorCode } from "../domain/errors.ts";
import { ROLE_RIGHTS } from "../domain/roles.ts";
import { isMarkedChild } from "../store/child-marks.ts";
import { childOfAgent, readChildren, saveChild } from "../store/children.ts";
import { hasOptionLikeName, placesOf } from "../system/project-path.ts";
import { RecentMap } from "../system/recent.ts";
import type { Context } from "../turn/context.ts";
import { readGauges } from "../usage/read-gauges.ts";
import { findTarget, presenceOf, residentSince } from "./children.ts";
import { openHookContext } from "./context.ts";
import { reportFailure } from "./failure.ts";
import { isUnlimitedTurn, limitDespite, limitTool } from "./limits.ts";

const LONG_WAIT_MS = 5 * 60_000;

const ABOUT_CHILDREN = /^(wait|close|interrupt)_agent$/;

/** PreToolUse on every tool. A failure never blocks the root's work. */
export async function onTool(event: HookEvent): Promise<HookResult> {
  const agentId = subthreadOf(event);
  const isOrdinary = !agentId && !ABOUT_CHILDREN.test(toolOf(event));
  // The root's own tools are the most frequent events, and need no context unless a limit is set.
  if (isOrdinary && isUnlimitedTurn(event)) return {};
  try {
    const context = await openHookContext(event);
    const limited = await limitTool(context, event);
    if (limited.block || isOrdinary || !context.config.enabled) return limited;
    const own = agentId ? await onChildsTool(context, event, agentId) : onAgentTool(context, event);
    const notes = [own.context, limited.context].filter(Boolean);
    return { ...limited, ...own, context: notes.join("\n") };
  } catch (error) {
    const notice = `TokenX could not check a tool call. ${await reportFailure(event, error)}`;
    const limited = (await limitDespite(error, event, limitTool)) ?? {};
    // The prompt hook has named a broken config or store already.
    if (limited.block || isOrdinary) return limited;
    if (!agentId) return { ...limited, notice };
    const { block } = checkChild(event, await unboundRights(event, agentId), []);
    return { ...limited, notice, block: block && UNREADABLE };
  }
}

async function onChildsTool(
  { store, config }: Context,
  event: HookEvent,
  agentId: string,
): Promise<HookResult> {
  const bound = childOfAgent(store, event.session_id, agentId);
  const rights = bound ?? (await unboundRights(event, agentId, config));
  const checked = checkChild(event, rights, config.dispatch.readOnlyPrograms);
  return { ...checked, context: bound && lostContract(event, bound, agentId) };
}

function onAgentTool(context: Context, event: HookEvent): HookResult {
  const tool = toolOf(event);
  if (tool === "wait_agent") return lengthenWait(context, event);
  noteEnd(context, event, tool === "close_agent" ? "closed" : "finished");
  return {};
}

const reminded = new RecentMap<number>();

/** A compaction takes a child's contract, and its next tool call is the first chance to say it again. */
function lostContract(event: HookEvent, child: Child, agentId: string): string | undefined {
  const at = child.role && readGauges(event.transcript_path).history.compaction?.at;
  if (!at || reminded.get(agentId) === at) return undefined;
  reminded.set(agentId, at);
  return contractOf(child);
}

const UNREADABLE =
  "TokenX denied this: it cannot read your rights, so you may only read. Go on with read-only commands, or answer BLOCKED.";

function checkChild(event: HookEvent, rights: Rights | undefined, programs: string[]): HookResult {
  const tool = toolOf(event);
  if (!rights?.role || (tool !== "apply_patch" && tool !== "Bash")) return {};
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
        programs,
        hasOptionLikeName: (moves) => hasOptionLikeName(event.cwd, moves),
      });
  return {
    block:
      fault &&
      `TokenX denied this command: ${fault}. A ${rights.role} may only read, as with rg, cat, ls, sed -n or git diff. Use those, or answer BLOCKED.`,
  };
}

// A review thread has no binding either, but it is no child and keeps its rights.
async function unboundRights(
  event: HookEvent,
  agentId: string,
  config?: Config,
): Promise<Rights | undefined> {
  const meta = readThreadMeta(event.transcript_path);
  const isChild =
    event.agent_id || (meta ? isSpawnedThread(meta) : isMarkedChild(event.session_id, agentId));
  // Only a child whose model is surely outside the catalog is left alone.
  return isChild && (await catalogFor(event.model, config).catch(() => true))
    ? READ_ONLY
    : undefined;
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

// Only while a child surely works: on v2, Codex sits out the whole timeout when every result is in.
function lengthenWait({ store, now }: Context, event: HookEvent): HookResult {
  const args = toolArguments(event);
  if (Number(args.timeout_ms) >= LONG_WAIT_MS) return {};
  const since = event.thread_id ? residentSince() : 0;
  const waiting = readChildren(store, event.session_id).some((child) => {
    const presence = presenceOf(child, { turnId: event.turn_id, now, since });
    // A v1 wait names its targets, and returns at once for one that has ended.
    return presence === "working" || (presence === "unknown" && "targets" in args);
  });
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
