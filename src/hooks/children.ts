import { join } from "node:path";
import { hasTurnEnded } from "../codex/transcript/backward.ts";
import type { Child } from "../domain/decision.ts";
import type { Store } from "../store/store.ts";
import { codexHome } from "../system/paths.ts";

/** The child, marked finished if its transcript shows an end that no hook reported. */
export function observed(child: Child): Child {
  const { state, transcript } = child;
  const ended = state === "running" && transcript && hasTurnEnded(join(codexHome(), transcript));
  return ended ? { ...child, state: "finished" } : child;
}

/** A claim that an earlier turn never started is a spawn that failed. */
export const isActive = (child: Child, turnId: string): boolean =>
  child.state === "claimed" ? child.turnId === turnId : observed(child).state === "running";

/** The model chooses an unplanned child's name, and it may echo the prompt, so it is hashed. */
export const unplannedName = (store: Store, name: string): string => `unplanned:${store.key(name)}`;

/** The child that a tool call means by a task name or an agent id. */
export function findTarget(store: Store, children: Child[], target: string): Child | undefined {
  const names = [target, unplannedName(store, target)];
  const agent = store.key(target);
  return children.find((child) => child.agent === agent || names.includes(child.name));
}
