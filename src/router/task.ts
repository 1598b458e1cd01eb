import type { ChoiceChanges, Choices, OpenTask } from "../domain/decision.ts";
import { errorMessage } from "../domain/errors.ts";
import type { ModelChoice, Pair } from "../domain/pairs.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import type { Route } from "../domain/routes.ts";
import { assessPrompt } from "../prompt/assess.ts";
import type { Assessment } from "../prompt/assessment.ts";
import type { ParsedPrompt } from "../prompt/parse.ts";
import { resolveChoice, routeOfPair } from "./choice.ts";
import { type Facts, withChanges } from "./facts.ts";

/** A prompt as it reads in its thread, with the models that it names checked against the catalog. */
export interface Task extends Assessment {
  /** The thread's pin and hold once the prompt's own controls are applied. */
  choices: Choices;
  changes: ChoiceChanges;
  /** The task that was open, unless this prompt closes it. */
  open?: OpenTask | undefined;
  chosenPair?: Pair | undefined;
  /** Sentences for the user. They may quote the user, so they are never stored. */
  remarks: string[];
}

export function readTask(prompt: ParsedPrompt, facts: Facts): Task {
  const { config, catalog, picked } = facts;
  const [previous] = facts.recent;
  const assessment = assessPrompt(prompt, config.routing, {
    answered: !!previous || !!facts.history?.tokens,
    route: previous?.openTask?.route ?? threadRoute(facts),
    floor: previous?.openTask?.floor,
    failures: previous?.openTask?.failures ?? 0,
  });
  const open = assessment.succeeded ? undefined : previous?.openTask;
  const { pin, choice } = assessment.controls;
  const reasons = [...assessment.reasons];
  const remarks: string[] = [];
  const resolve = (named: ModelChoice, refused: ReasonCode): Pair | undefined => {
    try {
      return resolveChoice(named, config, catalog);
    } catch (error) {
      reasons.push(refused);
      remarks.push(errorMessage(error));
      return undefined;
    }
  };

  const changes: ChoiceChanges = picked ? { hold: picked } : {};
  const newPin = typeof pin === "object" && resolve(pin, "pin_refused");
  if (newPin || pin === "clear") {
    Object.assign(changes, newPin ? { pin: newPin } : { pin: null, hold: null });
    reasons.push(newPin ? "pin_set" : "pin_cleared");
  }
  if (facts.choices.lostPin) changes.lostPin = null;
  const choices = withChanges(facts.choices, changes);
  if (facts.choices.lostPin && !choices.pin && !pin) reasons.push("pin_lost");
  const named = !choices.pin && choice && "model" in choice;
  const chosenPair = named ? resolve(choice, "choice_refused") : undefined;
  return Object.assign(assessment, { reasons, choices, changes, open, chosenPair, remarks });
}

/** Where a follow-up runs when no task is open. */
function threadRoute({ config, current, recent: [previous] }: Facts): Route | undefined {
  if (previous?.method === "control") return "standard";
  return current ? routeOfPair(current, config) : previous?.route;
}
