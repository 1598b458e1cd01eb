import { loweredPair } from "../agents/ceiling.ts";
import type { Denial } from "../agents/denials.ts";
import { judgeSpawn, newChild } from "../agents/guard.ts";
import { type HookEvent, type HookResult, toolArguments } from "../codex/hook-wire.ts";
import { readSpawn, routedSpawn, type Spawn, spawnOnPair } from "../codex/spawn-tool.ts";
import type { Child } from "../domain/decision.ts";
import { readAllowance, spendAllowance } from "../store/allowances.ts";
import { readChildren, saveChild } from "../store/children.ts";
import type { Context } from "../turn/context.ts";
import { ownName } from "./children.ts";
import type { ResidentLoader } from "./command.ts";
import { type GuardedCall, parentPair, readGuardState } from "./guarded-call.ts";

/** A planned spawn gets its pair and no history. One of the user's own is only held to the ceiling. */
export async function onSpawn(
  call: GuardedCall,
  load: ResidentLoader,
): Promise<HookResult | Denial> {
  const args = toolArguments(call.event);
  const spawn = readSpawn(args);
  let child = claim(call, spawn, false);
  // What else may ask for agents is read only where the spawn would be denied without it.
  if ("denied" in child && child.denied === "unasked" && (await isAskedElsewhere(call, load))) {
    child = claim(call, spawn, true);
  }
  if ("denied" in child) return child;
  if (child.role) return { input: routedSpawn(args, child.pair) };
  if (hasOwnRole(call, spawn)) return {};
  const roleless = { ...spawn, defaults: call.settings.childPair, parent: parentPair(call) };
  const lowered = loweredPair(roleless, child.pair, call.catalog);
  return { input: lowered && spawnOnPair(args, lowered) };
}

/** The thread is not guarded, but its child may run on a catalog model, and would be read-only. */
export function admitUnguarded(context: Context, event: HookEvent): void {
  const { store, now } = context;
  const name = storedName(context, readSpawn(toolArguments(event)));
  const children = readChildren(store, event.session_id);
  if (event.review_only || children.some((other) => other.name === name && other.agent)) return;
  const pair = { model: event.model, effort: "" };
  const child = newChild(event.turn_id, {
    name,
    role: null,
    policy: null,
    route: "standard",
    pair,
  });
  saveChild(store, event.session_id, { ...child, state: "claimed", claimedAt: now });
}

function claim(call: GuardedCall, spawn: Spawn, asked: boolean): Child | Denial {
  const { store, event, sessionId, turnId } = call;
  const request = {
    ...spawn,
    ownName: storedName(call, spawn),
    hasOwnRole: hasOwnRole(call, spawn),
  };
  return store.transaction(() => {
    const state = readGuardState(call, spawn.isV1);
    const allowance = { ...state.allowance, asked: asked || state.allowance.asked };
    const child = judgeSpawn(request, { ...state, allowance });
    if ("denied" in child || event.review_only) return child;
    const before = state.children.find(({ name }) => name === child.name);
    if (before?.state !== "unconfirmed" || before.turnId !== turnId) spendAllowance(store, call);
    saveChild(store, sessionId, child);
    return child;
  });
}

async function isAskedElsewhere(call: GuardedCall, load: ResidentLoader): Promise<boolean> {
  const allowance = readAllowance(call.store, call);
  // Ultra makes Codex spawn unasked, and only the user chooses it.
  if ([allowance?.pair, parentPair(call)].some((pair) => pair?.effort === "ultra")) return true;
  return (await load()).threadAsksForAgents(call, allowance ? null : call.event.transcript_path);
}

const hasOwnRole = ({ settings }: GuardedCall, { agentType }: Spawn): boolean =>
  agentType !== undefined && settings.roles.includes(agentType);

/** A v1 spawn has no name. */
const storedName = ({ store, now }: Context, { name, isV1 }: Spawn): string =>
  ownName(store, isV1 ? `${now} ${process.pid}` : name);
