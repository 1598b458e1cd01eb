import { type Catalog, findModel } from "../../domain/catalog.ts";
import type { Decision } from "../../domain/decision.ts";
import type { Channel } from "./channel.ts";

export interface Tiers {
  /** The user has set the tier, as with /fast. */
  chosen(): void;
  /** The tier to send in place of `tier`, for a thread that is now on `model`; or else undefined. */
  correct(
    tier: string | undefined,
    model: string,
    catalog: Catalog,
    decision: Decision,
  ): Promise<string | undefined>;
}

const STANDARD = "default";

/**
 * A UI that starts on a model with a fast default tier sends that tier ever after, on any model,
 * at twice the price. This tells such a tier from one that the user asked for.
 */
export function watchTiers(request: Channel["request"]): Tiers {
  let origin: "user" | "model" | undefined;
  const isConfigured = async (): Promise<boolean> => {
    const { config } = await request<{ config: { service_tier?: string } }>("config/read", {});
    return !!config.service_tier && config.service_tier !== STANDARD;
  };
  return {
    chosen() {
      origin = "user";
    },
    async correct(tier, model, catalog, decision) {
      if (!tier || tier === STANDARD) return undefined;
      const isDefaultOf = (slug: string): boolean =>
        findModel(catalog, slug)?.defaultServiceTier === tier;
      origin ??= isDefaultOf(model) && !(await isConfigured()) ? "model" : "user";
      const asInCodex = decision.method === "hold" && isDefaultOf(decision.pair.model);
      return origin === "user" || asInCodex ? undefined : STANDARD;
    },
  };
}
