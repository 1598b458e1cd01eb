import { join } from "node:path";
import { START_MS } from "../agents/guard.ts";
import { hasTurnEnded } from "../codex/transcript/backward.ts";
import type { Child } from "../domain/decision.ts";
import type { Store } from "../store/store.ts";
import { codexHome } from "../system/paths.ts";

/**
 * Whether a child is at work. Codex fires no hook when a child fails or its process is killed, so
 * that is unknown without a transcript, and for an earlier turn's child claimed before `since`:
 * the time from which the caller knows that Codex has been running.
 */
export function presenceOf(
  child: Child,
  { turnId, now, since }: { turnId: string; now: number; since: number },
): "working" | "unknown" | "gone" {
  const { state, transcript } = observed(child);
  const claimedAt = child.claimedAt ?? 0;
  const isOfThisRun = child.turnId === turnId || claimedAt >= since;
  if (state === "running") return transcript && isOfThisRun ? "working" : "unknown";
  if (state !== "claimed" && state !== "unconfirmed") return "gone";
  if (state === "claimed" && isOfThisRun && now - claimedAt < START_MS) return "working";
  return child.turnId === turnId ? "unknown" : "gone";
}

/** Codex starts a thread's resident server when it loads the thread. */
export const residentSince = (): number => performance.timeOrigin;

/** The child, marked finished if its transcript shows an end that no hook reported. */
export function observed(child: Child): Child {
  const { state, transcript } = child;
  const ended = state === "running" && transcript && hasTurnEnded(join(codexHome(), transcript));
  return ended ? { ...child, state: "finished" } : child;
}

/** The model chooses the name of a user's own agent, and it may echo the prompt, so it is hashed. */
export const ownName = (store: Store, name: string): string => `unplanned:${store.key(name)}`;

/** The child that a tool call means by a task name or an agent id. */
export function findTarget(store: Store, children: Child[], target: string): Child | undefined {
  const names = [target, ownName(store, target)];
  const agent = store.key(target);
  return children.find((child) => child.agent === agent || names.includes(child.name));
}
