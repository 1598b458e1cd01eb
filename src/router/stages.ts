import { routePair } from "../config/schema.ts";
import { completePair } from "../domain/catalog.ts";
import type { Decision } from "../domain/decision.ts";
import { cheaperPair, EFFORTS, effortRank, type Pair } from "../domain/pairs.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import { higherRoute, type Route, routeRank } from "../domain/routes.ts";
import { avoidRefusedSwitch, avoidUnusablePair, useNearestEffort } from "./availability.ts";
import { routeOfModel, routeOfPair } from "./choice.ts";
import type { Facts } from "./facts.ts";
import { continueWork, matchAnswer, nextOpenTask } from "./open-task.ts";
import { paceQuota } from "./pacing.ts";
import { amend, type Selection, type Stage } from "./selection.ts";
import { stayIfCheaper } from "./switch-cost.ts";
import type { Task } from "./task.ts";

/** What the work calls for. Each stage may overrule those before it. */
const WORK_STAGES: Stage[] = [raiseForKind, trimGuess, continueWork, matchAnswer];

/** What this one turn runs on, after the user's choice for it. */
const TURN_STAGES: Stage[] = [
  escalateEffort,
  applyProjectPair,
  applyAdvisorMode,
  applyHold,
  applyKindSetting,
  applyPin,
  stayIfCheaper,
  avoidUnusablePair,
  avoidRefusedSwitch,
  paceQuota,
  useNearestEffort,
];

/** Starts from the route that the task calls for. */
export function selectPair(task: Task, facts: Facts): Selection & Pick<Decision, "openTask"> {
  const { route, method, floor, reasons, remarks } = task;
  const through = (stages: Stage[], start: Selection): Selection =>
    stages.reduce((selection, stage) => stage(selection, task, facts), start);
  const pair = routePair(facts.config, route);
  const wanted = through(WORK_STAGES, { route, pair, method, floor, reasons, remarks });
  const chosen = applyChoice(wanted, task, facts);
  const openTask = nextOpenTask(task, wanted, chosen, facts);
  const selection = through(TURN_STAGES, chosen);
  const kept = openTask && openTask === task.open && !task.complaint;
  return { openTask, ...(kept ? amend(selection, "task_kept", {}) : selection) };
}

function raiseForKind(selection: Selection, _: Task, { kind, config }: Facts): Selection {
  if (kind === "prompt" || selection.route !== "economy") return selection;
  const pair = routePair(config, "standard");
  return amend(selection, "never_economy", { route: "standard", pair });
}

/** Where no floor bears it out, deep is a guess: one effort lower, but never below standard. */
function trimGuess(selection: Selection, _: Task, { config }: Facts): Selection {
  const { route, method, pair } = selection;
  const effort = EFFORTS[effortRank(pair.effort) - 1];
  if (route !== "deep" || (method !== "scorer" && method !== "classifier") || !effort)
    return selection;
  const [lower, standard] = [{ ...pair, effort }, routePair(config, "standard")];
  const enough = cheaperPair(standard, lower) === standard;
  return enough ? amend(selection, "effort_guessed", { pair: lower }) : selection;
}

function applyChoice(selection: Selection, task: Task, facts: Facts): Selection {
  const chosen = readChoice(selection, task, facts);
  if (!chosen) return selection;
  const { route, pair, reason } = chosen;
  const { minimumRoute } = task;
  const floorEffort = routePair(facts.config, minimumRoute).effort;
  const below =
    routeRank(route) < routeRank(minimumRoute) ||
    (minimumRoute === "deep" && effortRank(pair.effort) < effortRank(floorEffort));
  const reasons: ReasonCode[] = [...task.reasons, reason];
  if (below) reasons.push("below_floor");
  return { ...selection, route, pair, method: "control", reasons };
}

function readChoice(
  selection: Selection,
  { chosenPair, controls: { choice }, choices }: Task,
  { config, projectPair }: Facts,
): { route: Route; pair: Pair; reason: ReasonCode } | undefined {
  if (chosenPair)
    return { route: routeOfModel(chosenPair.model), pair: chosenPair, reason: "chosen_model" };
  if (!choice || "model" in choice) return undefined;
  if ("route" in choice) {
    const { model, effort } = routePair(config, choice.route);
    const pair = { model, effort: choice.effort ?? effort };
    return { route: choice.route, pair, reason: "chosen_route" };
  }
  // An effort alone leaves a model that the user set. Otherwise only "low" can mean economy.
  const { effort } = choice;
  const asked = effortRank(effort) >= effortRank("high") ? "deep" : "standard";
  const route = effort === "low" ? selection.route : higherRoute(selection.route, asked);
  const { model } = choices.hold ?? projectPair ?? routePair(config, route);
  return { route, pair: { model, effort }, reason: "chosen_effort" };
}

function escalateEffort(selection: Selection, task: Task, { config }: Facts): Selection {
  const { choice, thinkHarder } = task.controls;
  const stated = selection.method === "control" && choice && "effort" in choice && choice.effort;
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
  !!chosenPair || (!!choice && !("model" in choice));

function applyPin(selection: Selection, task: Task, { config }: Facts): Selection {
  const { pin } = task.choices;
  if (!pin) return selection;
  const outranked = task.controls.choice && !task.controls.pin;
  const reasons: ReasonCode[] = outranked ? [...task.reasons, "pin_beats_choice"] : task.reasons;
  return { ...selection, route: routeOfPair(pin, config), pair: pin, method: "pin", reasons };
}
