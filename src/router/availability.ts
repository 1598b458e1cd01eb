import { routePair } from "../config/schema.ts";
import { findModel, missingModel, withNearestEffort } from "../domain/catalog.ts";
import { formatPair, type Pair } from "../domain/pairs.ts";
import { type Facts, isPaused } from "./facts.ts";
import { amend, isAutomatic, type Selection } from "./selection.ts";
import type { Task } from "./task.ts";

export const isRefused = (pair: Pair, facts: Facts): boolean =>
  [pair.model, formatPair(pair)].some((target) => isPaused(facts, "pair", target));

/** A model that is gone or refused gives way, aloud, to the pair that Codex would have used. */
export function avoidUnusablePair(selection: Selection, _: Task, facts: Facts): Selection {
  const { model } = selection.pair;
  const usual = facts.usual ?? facts.current;
  // The user's own Codex settings may name any model that their provider has.
  if (!findModel(facts.catalog, model) && selection.method !== "setting") {
    const error = missingModel(model);
    if (!usual) throw error;
    const remarks = [...selection.remarks, `${error.message} Run \`tokenx doctor\`.`];
    return amend(selection, "model_missing", { pair: usual, remarks });
  }
  const tried = withNearestEffort(selection.pair, facts.catalog);
  if (!usual || !isAutomatic(selection) || !isRefused(tried, facts)) return selection;
  const wasSaid = facts.recent.some(({ reasons }) => reasons.includes("pair_refused"));
  const remark = `Your provider refused ${formatPair(tried)} less than a day ago.`;
  const remarks = wasSaid ? selection.remarks : [...selection.remarks, remark];
  return amend(selection, "pair_refused", { pair: usual, remarks });
}

/** Where a provider refuses one model's history on another, a thread keeps its first model. */
export function avoidRefusedSwitch(selection: Selection, _: Task, facts: Facts): Selection {
  if (!isPaused(facts, "switch") || !isAutomatic(selection)) return selection;
  const { cache, config, catalog } = facts;
  const standard = routePair(config, "standard");
  if (cache?.tokens) {
    if (cache.pair.model === selection.pair.model) return selection;
    const { effort } = selection.route === "economy" ? standard : selection.pair;
    return amend(selection, "switch_refused", { pair: { model: cache.pair.model, effort } });
  }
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
