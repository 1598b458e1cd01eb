import { type Catalog, findModel } from "../../domain/catalog.ts";
import type { Decision } from "../../domain/decision.ts";
import type { Session } from "./session.ts";
import type { ThreadState } from "./thread/state.ts";

const STANDARD = "default";

/**
 * A UI that starts on a model with a fast default tier sends that tier ever after, on any model,
 * at twice the price. This gives the tier to send in its place, unless the user asked for it.
 */
export function correctTier(
  session: Session,
  { tier, pair }: ThreadState,
  decision: Decision,
  configuredTier: string | undefined,
  catalog: Catalog,
): string | undefined {
  if (!tier || tier === STANDARD) return undefined;
  const isDefaultOf = (slug: string): boolean =>
    findModel(catalog, slug)?.defaultServiceTier === tier;
  const isConfigured = !!configuredTier && configuredTier !== STANDARD;
  session.tierOrigin ??= isDefaultOf(pair.model) && !isConfigured ? "model" : "user";
  const asInCodex = decision.method === "hold" && isDefaultOf(decision.pair.model);
  return session.tierOrigin === "user" || asInCodex ? undefined : STANDARD;
}
