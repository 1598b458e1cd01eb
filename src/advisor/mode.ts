import type { Config } from "../config/schema.ts";
import { type Catalog, requirePair } from "../domain/catalog.ts";
import { errorMessage } from "../domain/errors.ts";
import { familyOf, type Pair } from "../domain/pairs.ts";

export interface AdvisorPair {
  name: string;
  modelKey: string;
  effortKey: string;
  pair: Pair;
}

export const isLuna = (model: string, { routes }: Config): boolean =>
  model === routes.economy.model || familyOf(model) === "luna";

/** The pairs that the advisor needs under this config. */
export function advisorPairs({ mode, routes: { economy }, advisor }: Config): AdvisorPair[] {
  const acting = {
    name: "mode",
    modelKey: "routes.economy.model",
    effortKey: "routes.economy.reasoningEffort",
    pair: { model: economy.model, effort: economy.reasoningEffort },
  };
  const advising = (name: string, key: `${"initial" | "escalated"}ReasoningEffort`) => ({
    name,
    modelKey: "advisor.model",
    effortKey: `advisor.${key}`,
    pair: { model: advisor.model, effort: advisor[key] },
  });
  const rungs = [
    advising("advisor", "initialReasoningEffort"),
    advising("escalation", "escalatedReasoningEffort"),
  ];
  return [...(mode === "advisor" ? [acting] : []), ...(advisor.enabled ? rungs : [])];
}

const LEAVE = "or leave the mode with `tokenx config set mode route`.";

/** Why advisor mode cannot run a turn on this model, if it cannot. */
export function modeFault(model: string, config: Config, catalog: Catalog): string | undefined {
  for (const { modelKey, pair } of advisorPairs(config)) {
    try {
      requirePair(catalog, pair);
    } catch (error) {
      return `TokenX stopped this prompt: advisor mode needs ${modelKey}. ${errorMessage(error)} Run \`tokenx doctor\`, ${LEAVE}`;
    }
  }
  if (isLuna(model, config)) return undefined;
  return `TokenX stopped this prompt: advisor mode runs on ${config.routes.economy.model}, and this thread is on ${model}. Switch with /model, start with \`tokenx codex\`, pin a model, ${LEAVE}`;
}
