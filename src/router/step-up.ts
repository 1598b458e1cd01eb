import { routePair } from "../config/schema.ts";
import { findModel, withNearestEffort } from "../domain/catalog.ts";
import type { Decision, OpenTask } from "../domain/decision.ts";
import { cheaperPair, EFFORTS, effortRank, type Pair } from "../domain/pairs.ts";
import { type Route, routeRank } from "../domain/routes.ts";
import { isRefused } from "./availability.ts";
import { type Facts, isPaused } from "./facts.ts";
import { pacedPair } from "./pacing.ts";
import { isAutomatic } from "./selection.ts";

/** Where a running turn goes if its work gives evidence. */
export interface NextStep {
  pair: Pair;
  /** The turn runs below the standard pair because it read as routine. */
  isRoutine: boolean;
}

/** Every step's pair comes from here. Undefined where the turn must stay as it is. */
export function nextStepOf(running: Decision, facts: Facts): NextStep | undefined {
  const { config, catalog, choices } = facts;
  const isUsers = !isAutomatic(running) || !!choices.pin || !!choices.hold;
  if (!config.routing.stepUp || config.mode === "advisor" || isUsers) return undefined;
  const standard = withNearestEffort(routePair(config, "standard"), catalog);
  const isRoutine = running.route === "economy" && isStronger(standard, running.pair);
  const wanted = isRoutine ? standard : oneEffortUp(running.pair, facts);
  const pair = wanted && pacedPair(wanted, facts);
  if (!pair || !isStronger(pair, running.pair)) return undefined;
  if (!findModel(catalog, pair.model) || isRefused(pair, facts)) return undefined;
  const isBarred = pair.model !== running.pair.model && isPaused(facts, "switch");
  return isBarred ? undefined : { pair, isRoutine };
}

/** A turn that has stepped up is no longer routine. */
export const routeAfterStep = ({ route }: Decision): Route =>
  route === "economy" ? "standard" : route;

/** Follow-ups go on at the new pair, unless the open task already calls for more. */
export function taskAfterStep({ openTask, route, pair, floor, failures }: Decision): OpenTask {
  const task = openTask ?? { route, pair, floor, failures };
  return {
    ...task,
    route: routeRank(task.route) > routeRank(route) ? task.route : route,
    pair: isStronger(task.pair, pair) ? task.pair : pair,
  };
}

const isStronger = (a: Pair, b: Pair): boolean => cheaperPair(a, b) !== a;

function oneEffortUp({ model, effort }: Pair, { config, catalog }: Facts): Pair | undefined {
  const deep = routePair(config, "deep");
  const offered = findModel(catalog, model)?.efforts ?? [];
  const next = EFFORTS.slice(effortRank(effort) + 1, effortRank(deep.effort) + 1).find(
    (higher) => higher !== "ultra" && offered.includes(higher),
  );
  if (!next || effortRank(effort) < 0) return undefined;
  const pair = { model, effort: next };
  return isStronger(pair, deep) ? undefined : pair;
}
