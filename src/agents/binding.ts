import type { Child } from "../domain/decision.ts";
import { composeBrief, composeContract } from "./contract/compose.ts";
import { childWorker } from "./matrix.ts";

/**
 * The claim that a starting child belongs to. Where Codex gives no name, a claim is taken only if
 * every open claim on that model has the same rights, so that a guess can never grant any.
 */
export function matchClaim(children: Child[], names: string[], model: string): Child | undefined {
  const claims = children.filter((child) => child.state === "claimed");
  if (names.length > 0) return claims.find((child) => names.includes(child.name));
  const candidates = claims.filter((child) => child.pair.model === model);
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
