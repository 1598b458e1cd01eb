import { routePair } from "../config/schema.ts";
import type { OpenTask } from "../domain/decision.ts";
import { cheaperPair, effortRank, type Pair } from "../domain/pairs.ts";
import { routeRank } from "../domain/routes.ts";
import { isRouteModel, routeOfPair } from "./choice.ts";
import type { Facts } from "./facts.ts";
import { amend, isAutomatic, type Selection } from "./selection.ts";
import type { Task } from "./task.ts";

/** A follow-up runs on the open task's pair or, with none open, on the thread's. */
export function continueWork(selection: Selection, task: Task, facts: Facts): Selection {
  const { config, current } = facts;
  const { open } = task;
  if (selection.method !== "followup") return selection;
  if (!open) {
    // A pair that was named for one turn is not the thread's.
    const own = current && facts.recent[0]?.method !== "control";
    const suits = own && routeOfPair(current, config) === selection.route;
    return suits ? amend(selection, "kept_current", { pair: current }) : selection;
  }
  if (open.route !== selection.route) return selection;
  const pair = isRouteModel(open.pair, config) ? open.pair : selection.pair;
  return amend(selection, "kept_previous", { pair, floor: open.floor });
}

/** A complaint runs on no weaker a pair than its answer did, as far as the routes' models reach. */
export function matchAnswer(selection: Selection, task: Task, facts: Facts): Selection {
  if (!task.complaint) return selection;
  const { config, current, history } = facts;
  const [previous] = facts.recent;
  const wasAside = previous?.reasons.includes("task_kept");
  const pairs = [
    previous?.pair ?? current,
    history?.tokens ? history.pair : undefined,
    wasAside ? undefined : task.open?.pair,
  ];
  const answer = pairs.reduce<Pair>(
    (a, b) => (b && cheaperPair(b, a) !== b ? b : a),
    selection.pair,
  );
  if (answer === selection.pair) return selection;
  const { model } = isRouteModel(answer, config) ? answer : routePair(config, "deep");
  const pair = { model, effort: isBeyondMax(answer.effort) ? "max" : answer.effort };
  if (cheaperPair(pair, selection.pair) === pair) return selection;
  const deep = task.open?.route === "deep" || routeOfPair(pair, config) === "deep";
  return amend(selection, "complaint_pair", { pair, route: deep ? "deep" : selection.route });
}

/**
 * The task that is open once this turn has begun. `wanted` is what the work calls for, and
 * `chosen` is that with the user's choice for the turn applied.
 */
export function nextOpenTask(
  task: Task,
  wanted: Selection,
  chosen: Selection,
  { config, kind }: Facts,
): OpenTask | undefined {
  const { open, failures } = task;
  const beside = task.aside || kind === "review" || wanted.route === "economy";
  const small = beside && wanted.method !== "followup";
  if (open && small && routeRank(open.route) >= routeRank(wanted.route)) return open;
  if (!open && wanted.method === "followup" && isAutomatic(chosen)) return undefined;
  if (task.succeeded && wanted.route === "economy") return undefined;
  const { floor } = wanted;
  if (floor || isAutomatic(chosen))
    return { route: wanted.route, pair: wanted.pair, floor, failures };
  // Work that the user began on a cheaper pair of a route goes on there, and never on a dearer one.
  const usual = routePair(config, chosen.route);
  const pair = isRouteModel(chosen.pair, config) ? cheaperPair(usual, chosen.pair) : usual;
  return { route: chosen.route, pair, floor, failures };
}

const isBeyondMax = (effort: string): boolean =>
  effortRank(effort) < 0 || effortRank(effort) > effortRank("max");
