import type { Child } from "../domain/decision.ts";
import { composeBrief, composeContract } from "./contract/compose.ts";
import { childWorker } from "./matrix.ts";

/** What Codex tells of a child that starts. */
export interface Newcomer {
  /** Its task name as it may be stored. Empty on the v1 tool and in an ephemeral thread. */
  names: string[];
  model: string;
  createdAt?: number | undefined;
}

/** The claim that a starting child belongs to. */
export function matchClaim(children: Child[], newcomer: Newcomer): Child | undefined {
  const { names, model, createdAt = 0 } = newcomer;
  const claims = children.filter(({ state }) => state === "claimed" || state === "unconfirmed");
  if (names.length > 0) return claims.find((child) => names.includes(child.name));
  // The model of a user's own agent is Codex's to choose.
  const candidates = claims.filter((child) => !child.role || child.pair.model === model);
  // Codex runs one spawn at a time, so it makes a child between that child's claim and the next.
  const [last] = children
    .filter(({ claimedAt }) => claimedAt !== null && claimedAt <= createdAt)
    .sort((a, b) => Number(b.claimedAt) - Number(a.claimedAt));
  if (last && candidates.includes(last)) return last;
  // A guess must never grant a right, so it is made only among equals.
  const rights = candidates.map(({ role, policy, files }) => JSON.stringify([role, policy, files]));
  return new Set(rights).size === 1 ? candidates[0] : undefined;
}

export const STRAY_CONTRACT =
  "TokenX matched you to no assignment. Until a TokenX contract names your role, change nothing, use read-only commands, and do not delegate.";

export function contractOf({ role, policy, route, files }: Child): string | undefined {
  if (!role) return undefined;
  const contract = composeContract({ role, policy, worker: childWorker(route) });
  return files ? `${contract}\n${composeBrief({ task: "", allowed_files: files })}` : contract;
}
