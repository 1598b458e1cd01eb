import type { Catalog } from "../domain/catalog.ts";
import type { TurnKind } from "../domain/decision.ts";
import type { ModelChoice, Pair } from "../domain/pairs.ts";
import type { CodexSettings } from "./config.ts";

/** The pair of a new thread for which nobody names one. Codex lists its default model first. */
export const configuredPair = ({ pair }: Pick<CodexSettings, "pair">, catalog: Catalog): Pair => ({
  model: pair.model ?? catalog.find(({ listed }) => listed)?.slug ?? "",
  effort: pair.effort ?? "",
});

/** What the user's Codex config sets for this kind of work. */
export const setForKind = (
  { reviewModel, planEffort }: CodexSettings,
  kind: TurnKind,
): Partial<ModelChoice> => ({
  model: kind === "review" ? reviewModel : undefined,
  effort: kind === "plan" ? planEffort : undefined,
});
