import { type Denial, denialForModel, denialForUser } from "../agents/denials.ts";
import { type GuardState, judgeRestart, judgeSpawn } from "../agents/guard.ts";
import {
  type HookEvent,
  type HookResult,
  subthreadOf,
  toolArguments,
  toolOf,
} from "../codex/hook-wire.ts";
import {
  childSlots,
  hasMessage,
  isV1Spawn,
  routedSpawn,
  spawnName,
  targetOf,
} from "../codex/spawn-tool.ts";
import type { Child } from "../domain/decision.ts";
import { readAllowance, spendAllowance } from "../store/allowances.ts";
import { readChildren, saveChild } from "../store/children.ts";
import { readChoices } from "../store/choices.ts";
import { recordDenial } from "../store/denials.ts";
import type { Store } from "../store/store.ts";
import { forModel } from "../turn/context.ts";
import { findTarget, isActive, observed, unplannedName } from "./children.ts";
import { openHookContext } from "./context.ts";
import { reportFailure } from "./failure.ts";

export const GUARDED_TOOLS = ["spawn_agent", "followup_task", "send_input", "resume_agent"];

type Thread = Omit<GuardState, "slotDenial">;

/** PreToolUse on spawns and restarts. On any failure the call is denied. */
export async function onGuardedTool(event: HookEvent): Promise<HookResult> {
  try {
    const context = await forModel(await openHookContext(event), event.model);
    if (!context) return {};
    const { config, catalog, store, now } = context;
    const turn = { sessionId: event.session_id, turnId: event.turn_id };
    const act = toolOf(event) === "spawn_agent" ? spawn : restart;
    return store.transaction(() => {
      const thread = {
        config,
        catalog,
        now,
        turnId: turn.turnId,
        pinned: readChoices(store, turn.sessionId).pin !== undefined,
        allowance: readAllowance(store, turn),
        children: readChildren(store, turn.sessionId),
      };
      const result = subthreadOf(event) ? NESTED : act(store, event, thread);
      if (!("denied" in result)) return result;
      if (!event.review_only) recordDenial(store, turn, result.denied);
      return denialResult(result);
    });
  } catch (error) {
    return denialResult({ denied: "failure", detail: await reportFailure(event, error) });
  }
}

const NESTED: Denial = { denied: "nested" };

const denialResult = (denial: Denial): HookResult => ({
  block: denialForModel(denial),
  notice: denialForUser(denial),
});

function spawn(store: Store, event: HookEvent, thread: Thread): HookResult | Denial {
  const args = toolArguments(event);
  const v1 = isV1Spawn(args);
  const name = spawnName(args);
  const request = {
    name,
    unplannedName: unplannedName(store, v1 ? `${thread.turnId} ${thread.allowance?.used}` : name),
    hasAgentType: Boolean(args.agent_type),
    hasMessage: hasMessage(args),
  };
  const child = judgeSpawn(request, { ...thread, slotDenial: () => slotDenial(thread, v1) });
  if ("denied" in child) return child;
  if (!event.review_only) {
    spendAllowance(store, { sessionId: event.session_id, turnId: event.turn_id });
    saveChild(store, event.session_id, child);
  }
  return { input: routedSpawn(args, child.pair) };
}

function restart(store: Store, event: HookEvent, thread: Thread): HookResult | Denial {
  const tool = toolOf(event);
  const found = findTarget(store, thread.children, targetOf(toolArguments(event)));
  const target = found && observed(found);
  // On v1 a finished child still holds its slot, and a closed one needs a new one.
  const v1 = tool !== "followup_task";
  const needsSlot = !v1 || target?.state === "closed";
  const slots = (): Denial | undefined => (needsSlot ? slotDenial(thread, v1) : undefined);
  const child = judgeRestart(target, { ...thread, slotDenial: slots });
  if ("denied" in child) return child;
  if (!event.review_only && target && child !== target) {
    // Reopening runs nothing: the input that follows is the restart.
    const reopened: Child = { ...target, state: "finished" };
    saveChild(store, event.session_id, tool === "resume_agent" ? reopened : child);
  }
  return {};
}

function slotDenial({ children, turnId }: Thread, v1: boolean): Denial | undefined {
  const occupied = children.filter(
    (child) => (v1 && /running|finished/.test(child.state)) || isActive(child, turnId),
  ).length;
  const full = occupied > 0 && occupied >= childSlots(v1);
  return full ? { denied: v1 ? "no_slot_v1" : "no_slot" } : undefined;
}
