import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { contractOf, matchClaim, STRAY_CONTRACT } from "../agents/binding.ts";
import { newChild } from "../agents/guard.ts";
import { READ_ONLY } from "../agents/scope.ts";
import type { HookEvent, HookResult } from "../codex/hook-wire.ts";
import { firstLine, targetOf } from "../codex/spawn-tool.ts";
import { timeInId } from "../codex/transcript/files.ts";
import { readThreadMeta } from "../codex/transcript/meta.ts";
import type { Child } from "../domain/decision.ts";
import { markChild } from "../store/child-marks.ts";
import { childOfAgent, readChildren, removeChild, saveChild } from "../store/children.ts";
import type { Store } from "../store/store.ts";
import { codexHome } from "../system/paths.ts";
import { type Context, forModel } from "../turn/context.ts";
import { ownName } from "./children.ts";

const STRAY = "stray:";

/** Needs neither config nor database, so that a child is read-only when they fail. */
export function noteChild({ session_id, agent_id, transcript_path }: HookEvent): void {
  if (agent_id && !transcript_path) markChild(session_id, agent_id);
}

/** Binds a starting child to its claim and hands it its contract. */
export async function onSubagentStart(context: Context, event: HookEvent): Promise<HookResult> {
  const { store } = context;
  const { session_id: sessionId, agent_id: agentId, model } = event;
  if (!agentId) return {};
  noteChild(event);
  const isGuarded = await forModel(context, model);
  const path = readThreadMeta(event.transcript_path)?.agent_path;
  const name = path && targetOf({ target: path });
  const child = store.transaction(() => {
    const names = name ? [name, ownName(store, name)] : [];
    const claim =
      childOfAgent(store, sessionId, agentId) ??
      matchClaim(readChildren(store, sessionId), {
        names,
        model,
        createdAt: timeInId(agentId) || undefined,
      });
    const stray = newChild(event.turn_id, {
      ...READ_ONLY,
      name: STRAY + store.key(agentId),
      pair: { model, effort: "" },
    });
    return (claim || isGuarded) && bind(store, event, agentId, claim ?? stray);
  });
  return { context: child && (child.name.startsWith(STRAY) ? STRAY_CONTRACT : contractOf(child)) };
}

/** A v1 child starts without a name, but its first prompt begins with one. */
export function onChildPrompt({ store }: Context, event: HookEvent, agentId: string): HookResult {
  const sessionId = event.session_id;
  const claim = store.transaction(() => {
    const stray = childOfAgent(store, sessionId, agentId);
    if (!stray?.name.startsWith(STRAY)) return undefined;
    const named = matchClaim(readChildren(store, sessionId), {
      names: [firstLine(event.prompt)],
      model: event.model,
    });
    if (named) removeChild(store, sessionId, stray.name);
    return named && bind(store, event, agentId, named);
  });
  return { context: claim && contractOf(claim) };
}

export function onSubagentStop(
  { store }: Context,
  { session_id: sessionId, agent_id: agentId }: HookEvent,
): HookResult {
  if (!agentId) return {};
  store.transaction(() => {
    const child = childOfAgent(store, sessionId, agentId);
    if (child?.state === "running") saveChild(store, sessionId, { ...child, state: "finished" });
  });
  return {};
}

function bind(store: Store, event: HookEvent, agentId: string, claim: Child): Child {
  const inHome = event.transcript_path && relative(realHome(), event.transcript_path);
  const transcript = inHome?.startsWith("sessions") ? inHome : null;
  const child: Child = { ...claim, state: "running", agent: store.key(agentId), transcript };
  saveChild(store, event.session_id, child);
  return child;
}

// Codex resolves symlinks in its home before it names a transcript.
const realHome = (): string => realpathSync(codexHome());
