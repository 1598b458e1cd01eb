import { routePair } from "../config/schema.ts";
import { findModel, missingModel, withNearestEffort } from "../domain/catalog.ts";
import { formatPair, type Pair, samePair } from "../domain/pairs.ts";
import { type Facts, isPaused } from "./facts.ts";
import { amend, isAutomatic, type Selection } from "./selection.ts";
import type { Task } from "./task.ts";

/** Where a turn goes on if the provider refuses its pair, or refuses the switch to it. */
export interface Fallbacks {
  pair?: Pair | undefined;
  switch?: Pair | undefined;
}

/** A turn on a model that the user chose has none: it fails as it would in plain Codex. */
export function fallbacksOf(decision: Chosen, facts: Facts): Fallbacks {
  if (!isOurModel(decision, facts) || decision.method === "advisor") return {};
  const [usual, history] = [usualOf(facts), onHistoryModel(decision, facts)];
  return {
    pair: usual && !samePair(usual, decision.pair) ? usual : undefined,
    switch: history && withNearestEffort(history, facts.catalog),
  };
}

export const isRefused = (pair: Pair, facts: Facts): boolean =>
  [pair.model, formatPair(pair)].some((target) => isPaused(facts, "pair", target));

/** A model that is gone or refused gives way, aloud, to the pair that Codex would have used. */
export function avoidUnusablePair(selection: Selection, _: Task, facts: Facts): Selection {
  const { model } = selection.pair;
  const usual = usualOf(facts);
  // The user's own Codex settings may name any model that their provider has.
  if (!findModel(facts.catalog, model) && selection.method !== "setting") {
    const error = missingModel(model);
    if (!usual) throw error;
    const remarks = [...selection.remarks, `${error.message} Run \`tokenx doctor\`.`];
    return amend(selection, "model_missing", { pair: usual, remarks });
  }
  const tried = withNearestEffort(selection.pair, facts.catalog);
  if (!usual || !isOurModel(selection, facts) || !isRefused(tried, facts)) return selection;
  const wasSaid = facts.recent.some(({ reasons }) => reasons.includes("pair_refused"));
  const remark = `Your provider refused ${formatPair(tried)} less than a day ago. \`tokenx doctor --live\` tries it again.`;
  const remarks = wasSaid ? selection.remarks : [...selection.remarks, remark];
  return amend(selection, "pair_refused", { pair: usual, remarks });
}

/** Where a provider refuses one model's history on another, a thread keeps its first model. */
export function avoidRefusedSwitch(selection: Selection, _: Task, facts: Facts): Selection {
  if (!isPaused(facts, "switch") || !isOurModel(selection, facts)) return selection;
  const { config, catalog } = facts;
  const pair = onHistoryModel(selection, facts);
  if (pair?.model === selection.pair.model) return selection;
  if (pair) return amend(selection, "switch_refused", { pair });
  const standard = routePair(config, "standard");
  // A thread that began on the economy model could not leave it for real work.
  const usable = findModel(catalog, standard.model) && !isRefused(standard, facts);
  const cheap = selection.route === "economy" && selection.method !== "advisor";
  return cheap && usable ? amend(selection, "switch_refused", { pair: standard }) : selection;
}

export function useNearestEffort(selection: Selection, _: Task, { catalog }: Facts): Selection {
  const pair = withNearestEffort(selection.pair, catalog);
  if (pair.effort === selection.pair.effort || selection.method === "setting") return selection;
  return amend(selection, "effort_nearest", { pair });
}

type Chosen = Pick<Selection, "route" | "pair" | "method" | "reasons">;

/** An effort that is set for plan mode leaves the model to TokenX. */
const isOurModel = (chosen: Chosen, { setForKind, projectPair, choices }: Facts): boolean =>
  isAutomatic(chosen) ||
  (chosen.method === "setting" && !setForKind?.model && !projectPair && !choices.hold);

function usualOf({ usual, current, setForKind }: Facts): Pair | undefined {
  const pair = usual ?? current;
  return pair && { ...pair, effort: setForKind?.effort ?? pair.effort };
}

function onHistoryModel({ route, pair }: Chosen, { history, config }: Facts): Pair | undefined {
  const { effort } = route === "economy" ? routePair(config, "standard") : pair;
  return history?.tokens ? { model: history.pair.model, effort } : undefined;
}
