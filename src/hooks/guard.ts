import { type Denial, denialForModel, denialForUser } from "../agents/denials.ts";
import { judgeRestart } from "../agents/guard.ts";
import {
  type HookEvent,
  type HookResult,
  subthreadOf,
  toolArguments,
  toolOf,
} from "../codex/hook-wire.ts";
import { targetOf } from "../codex/spawn-tool.ts";
import type { Child } from "../domain/decision.ts";
import { latestAllowance } from "../store/allowances.ts";
import { saveChild } from "../store/children.ts";
import { recordDenial } from "../store/denials.ts";
import type { TurnRef } from "../store/turns.ts";
import { type Context, forModel } from "../turn/context.ts";
import { findTarget, observed } from "./children.ts";
import type { ResidentLoader } from "./command.ts";
import { openHookContext } from "./context.ts";
import { reportFailure } from "./failure.ts";
import { type GuardedCall, readGuardState, settingsFor } from "./guarded-call.ts";
import { admitUnguarded, onSpawn } from "./spawn.ts";

export const GUARDED_TOOLS = ["spawn_agent", "followup_task", "send_input", "resume_agent"];

/** PreToolUse on spawns and restarts. On any failure the call is denied. */
export async function onGuardedTool(event: HookEvent, load: ResidentLoader): Promise<HookResult> {
  try {
    const context = await openHookContext(event);
    if (!context.config.enabled) return {};
    const turn = { sessionId: event.session_id, turnId: event.turn_id };
    const result = await judge({ ...context, ...turn }, event, load);
    if (!("denied" in result)) return result;
    if (!event.review_only) recordDenial(context.store, turn, result.denied);
    return denialResult(result);
  } catch (error) {
    return denialResult({ denied: "failure", detail: await reportFailure(event, error) });
  }
}

async function judge(
  turn: Context & TurnRef,
  event: HookEvent,
  load: ResidentLoader,
): Promise<HookResult | Denial> {
  const { store, sessionId } = turn;
  const context = await forModel(turn, event.model);
  const isSpawn = toolOf(event) === "spawn_agent";
  if (subthreadOf(event)) {
    // A role can put a guarded thread's child on a model that the catalog does not know.
    return context || latestAllowance(store, sessionId) ? { denied: "nested" } : {};
  }
  if (!context) {
    if (isSpawn) admitUnguarded(turn, event);
    return {};
  }
  const call = { ...turn, ...context, event, settings: await settingsFor(context, event) };
  return isSpawn ? onSpawn(call, load) : store.transaction(() => restart(call));
}

const denialResult = (denial: Denial): HookResult => ({
  block: denialForModel(denial),
  notice: denialForUser(denial),
});

function restart(call: GuardedCall): HookResult | Denial {
  const { store, event } = call;
  const tool = toolOf(event);
  const isV1 = tool !== "followup_task";
  const state = readGuardState(call, isV1);
  const found = findTarget(store, state.children, targetOf(toolArguments(event)));
  const target = found && observed(found);
  // On v1 a finished child still holds its slot, and a closed one needs a new one.
  const needsSlot = !isV1 || target?.state === "closed";
  const child = judgeRestart(target, needsSlot ? state : { ...state, slot: () => "free" });
  if ("denied" in child) return child;
  if (!event.review_only && target && child !== target) {
    // Reopening runs nothing: the input that follows is the restart.
    const reopened: Child = { ...target, state: "finished" };
    saveChild(store, call.sessionId, tool === "resume_agent" ? reopened : child);
  }
  return {};
}
