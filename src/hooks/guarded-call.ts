import { carriedAllowance } from "../agents/allowance.ts";
import type { GuardState } from "../agents/guard.ts";
import { TASK_NAME } from "../agents/plan.ts";
import type { CodexSettings } from "../codex/config.ts";
import { type HookEvent, toolArguments, toolOf } from "../codex/hook-wire.ts";
import { readSpawn } from "../codex/spawn-tool.ts";
import { readEffort } from "../codex/transcript/backward.ts";
import { completePair } from "../domain/catalog.ts";
import type { Child } from "../domain/decision.ts";
import type { Pair } from "../domain/pairs.ts";
import { latestAllowance } from "../store/allowances.ts";
import { readChildren } from "../store/children.ts";
import { readChoices } from "../store/choices.ts";
import type { TurnRef } from "../store/turns.ts";
import type { RoutingContext } from "../turn/context.ts";
import { presenceOf } from "./children.ts";

/** A root's spawn or restart. */
export interface GuardedCall extends RoutingContext, TurnRef {
  event: HookEvent;
  settings: Pick<CodexSettings, "pair" | "roles" | "childPair" | "childSlots">;
}

/** A planned spawn needs Codex's settings only to count slots, and one slot there always is. */
export async function settingsFor(
  context: RoutingContext,
  event: HookEvent,
): Promise<GuardedCall["settings"]> {
  const { name, isV1 } = readSpawn(toolArguments(event));
  const holdsNoSlot = ({ state }: Child): boolean =>
    state === "planned" || state === "closed" || (state === "finished" && !isV1);
  const isAlone =
    toolOf(event) === "spawn_agent" &&
    TASK_NAME.test(name) &&
    readChildren(context.store, event.session_id).every(holdsNoSlot);
  if (isAlone) {
    return { pair: {}, roles: [], childPair: {}, childSlots: { v1: Infinity, v2: Infinity } };
  }
  return (await import("../codex/config.ts")).codexSettings(context);
}

export function readGuardState(call: GuardedCall, isV1: boolean): GuardState {
  const { store, config, catalog, now, sessionId, turnId } = call;
  const children = readChildren(store, sessionId);
  const last = latestAllowance(store, sessionId);
  const started = children.filter((child) => child.turnId === turnId);
  const allowance =
    last?.turnId === turnId
      ? last
      : carriedAllowance(last, { pair: parentPair(call), used: started.length, config, now });
  const pinned = readChoices(store, sessionId).pin !== undefined;
  const slot = () => findSlot(call, children, isV1);
  return { config, catalog, now, turnId, pinned, allowance, children, slot };
}

/** The pair that really runs. No hook event has the effort, and an ephemeral thread no transcript. */
export const parentPair = ({ event, settings, catalog }: GuardedCall): Pair =>
  completePair(
    { model: event.model, effort: readEffort(event.transcript_path) ?? settings.pair.effort },
    catalog,
  );

function findSlot(
  { settings, turnId, now }: GuardedCall,
  children: Child[],
  isV1: boolean,
): ReturnType<GuardState["slot"]> {
  const slots = settings.childSlots[isV1 ? "v1" : "v2"];
  if (children.length < slots) return "free";
  const holders = children.map((child) => {
    // On v1 a child holds its slot until it is closed.
    if (isV1 && child.agent && child.state !== "closed") {
      return child.turnId === turnId ? "working" : "unknown";
    }
    // This process cannot tell whether Codex has been restarted since an earlier turn.
    return presenceOf(child, { turnId, now, since: Infinity });
  });
  if (holders.filter((holder) => holder === "working").length >= slots) {
    return { denied: isV1 ? "no_slot_v1" : "no_slot" };
  }
  return holders.filter((holder) => holder !== "gone").length >= slots ? "unknown" : "free";
}
