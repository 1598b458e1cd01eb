import { routePair } from "../config/schema.ts";
import { completePair } from "../domain/catalog.ts";
import type { Decision } from "../domain/decision.ts";
import { cheaperPair, effortRank } from "../domain/pairs.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import { routeRank } from "../domain/routes.ts";
import { avoidRefusedSwitch, avoidUnusablePair, useNearestEffort } from "./availability.ts";
import { isRouteModel, routeOfModel, routeOfPair } from "./choice.ts";
import type { Facts } from "./facts.ts";
import { amend, type Selection, type Stage } from "./selection.ts";
import { stayIfCheaper } from "./switch-cost.ts";
import type { Task } from "./task.ts";

/** Each stage may overrule those before it. */
const STAGES: Stage[] = [
  raiseForKind,
  continueWork,
  applyChoice,
  escalateEffort,
  applyProjectPair,
  applyAdvisorMode,
  applyHold,
  applyKindSetting,
  applyPin,
  stayIfCheaper,
  avoidUnusablePair,
  avoidRefusedSwitch,
  useNearestEffort,
];

/** Starts from the route that the task calls for. */
export function selectPair(task: Task, facts: Facts): Selection {
  const { route, method } = task;
  const inherited = method === "followup" ? facts.recent[0]?.floor : null;
  const start: Selection = {
    route,
    pair: routePair(facts.config, route),
    method,
    floor: task.floor ?? inherited ?? null,
    reasons: task.reasons,
    remarks: task.remarks,
  };
  return STAGES.reduce((selection, stage) => stage(selection, task, facts), start);
}

function raiseForKind(selection: Selection, _: Task, { kind, config }: Facts): Selection {
  if (kind === "prompt" || selection.route !== "economy") return selection;
  const pair = routePair(config, "standard");
  return amend(selection, "never_economy", { route: "standard", pair });
}

function continueWork(selection: Selection, _: Task, facts: Facts): Selection {
  const { route, method } = selection;
  const { config, current } = facts;
  const [previous] = facts.recent;
  if (method !== "followup") return selection;
  if (!previous) {
    const suits = current && routeOfPair(current, config) === route;
    return suits ? amend(selection, "kept_current", { pair: current }) : selection;
  }
  // Work that the user began on a cheaper pair of this route goes on there.
  const goesOn =
    previous.route === route && isChosenOrKept(previous) && isRouteModel(previous.pair, config);
  const pair = goesOn ? cheaperPair(selection.pair, previous.pair) : selection.pair;
  return amend(selection, "kept_previous", { pair });
}

const isChosenOrKept = ({ method }: Decision): boolean =>
  method === "control" || method === "followup";

function applyChoice(selection: Selection, task: Task, { config }: Facts): Selection {
  const { chosenPair, controls, minimumRoute } = task;
  const named = controls.choice && "route" in controls.choice ? controls.choice.route : undefined;
  const route = chosenPair ? routeOfModel(chosenPair.model) : named;
  if (!route) return selection;
  const pair = chosenPair ?? routePair(config, route);
  const floorEffort = routePair(config, minimumRoute).effort;
  const below =
    routeRank(route) < routeRank(minimumRoute) ||
    (minimumRoute === "deep" && effortRank(pair.effort) < effortRank(floorEffort));
  const reasons: ReasonCode[] = [...task.reasons, chosenPair ? "chosen_model" : "chosen_route"];
  if (below) reasons.push("below_floor");
  return { ...selection, route, pair, method: "control", reasons };
}

function escalateEffort(selection: Selection, task: Task, { config }: Facts): Selection {
  const { choice, thinkHarder } = task.controls;
  const stated = task.chosenPair && choice && "effort" in choice && choice.effort;
  if (selection.route !== "deep" || stated || (task.failures < 2 && !thinkHarder)) return selection;
  const [effort, reason]: [string, ReasonCode] =
    task.failures >= 2
      ? ["max", "effort_retries"]
      : [config.routing.escalationReasoningEffort, "effort_escalated"];
  if (effortRank(effort) <= effortRank(selection.pair.effort)) return selection;
  return amend(selection, reason, { pair: { ...selection.pair, effort } });
}

function applyProjectPair(selection: Selection, task: Task, facts: Facts): Selection {
  if (!facts.projectPair || selection.method === "control") return selection;
  const pair = completePair(facts.projectPair, facts.catalog);
  return { ...selection, pair, method: "setting", reasons: [...task.reasons, "project_pair"] };
}

function applyAdvisorMode(selection: Selection, task: Task, { config }: Facts): Selection {
  if (config.mode !== "advisor") return selection;
  const reasons: ReasonCode[] = [...task.reasons, "advisor_mode"];
  if (selection.method === "control") reasons.push("advisor_beats_choice");
  return { ...selection, pair: routePair(config, "economy"), method: "advisor", reasons };
}

function applyHold(selection: Selection, task: Task): Selection {
  const { hold } = task.choices;
  if (!hold || makesChoice(task)) return selection;
  return { ...selection, pair: hold, method: "hold", reasons: [...task.reasons, "held"] };
}

function applyKindSetting(selection: Selection, task: Task, { setForKind }: Facts): Selection {
  const { model, effort } = setForKind ?? {};
  if (!(model ?? effort) || makesChoice(task)) return selection;
  const pair = { model: model ?? selection.pair.model, effort: effort ?? selection.pair.effort };
  const method = selection.method === "advisor" ? "advisor" : "setting";
  return { ...selection, pair, method, reasons: [...task.reasons, "kind_setting"] };
}

const makesChoice = ({ chosenPair, controls: { choice } }: Task): boolean =>
  !!chosenPair || (!!choice && "route" in choice);

function applyPin(selection: Selection, task: Task, { config }: Facts): Selection {
  const { pin } = task.choices;
  if (!pin) return selection;
  const outranked = task.controls.choice && !task.controls.pin;
  const reasons: ReasonCode[] = outranked ? [...task.reasons, "pin_beats_choice"] : task.reasons;
  return { ...selection, route: routeOfPair(pin, config), pair: pin, method: "pin", reasons };
}
