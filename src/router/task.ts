import type { Config } from "../config/schema.ts";
import type { Catalog } from "../domain/catalog.ts";
import type { Decision } from "../domain/decision.ts";
import { errorMessage } from "../domain/errors.ts";
import type { ModelChoice, Pair } from "../domain/pairs.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import { assessPrompt } from "../prompt/assess.ts";
import type { Assessment } from "../prompt/assessment.ts";
import type { Choices } from "../store/choices.ts";
import { resolveChoice, routeOfPair } from "./choice.ts";

/** All that a decision depends on, besides the prompt. */
export interface Situation {
  config: Config;
  catalog: Catalog;
  choices?: Choices;
  previous?: Decision | undefined;
  /** The pair that the thread runs on now. A function, because a hook must read a file for it. */
  current?: (() => Pair) | undefined;
  /** For reviews, goals and plan mode. */
  neverEconomy?: boolean | undefined;
}

/** A prompt's assessment, with the models that it names checked against the catalog. */
export interface Reading extends Assessment {
  /** The thread's pin and hold once the prompt's own controls are applied. */
  choices: Choices;
  chosenPair?: Pair | undefined;
  /** Sentences that name what the catalog lacks. They quote the user, so they are never stored. */
  refusals: string[];
}

export function readPrompt(prompt: string, situation: Situation): Reading {
  const { config, catalog, previous, current } = situation;
  const previousRoute = previous?.route ?? (current && routeOfPair(current(), config));
  const thread = { previousRoute, failures: previous?.failures ?? 0 };
  const assessment = assessPrompt(prompt, config.routing.rules, thread);
  const { pin, choice } = assessment.controls;
  const reasons = [...assessment.reasons];
  const refusals: string[] = [];
  const resolve = (named: ModelChoice, refused: ReasonCode): Pair | undefined => {
    try {
      return resolveChoice(named, config, catalog);
    } catch (error) {
      reasons.push(refused);
      refusals.push(errorMessage(error));
      return undefined;
    }
  };

  let choices = situation.choices ?? {};
  const newPin = typeof pin === "object" && resolve(pin, "pin_refused");
  if (newPin || pin === "clear") {
    choices = newPin ? { ...choices, pin: newPin } : {};
    reasons.push(newPin ? "pin_set" : "pin_cleared");
  }
  const named = !choices.pin && choice && "model" in choice;
  const chosenPair = named ? resolve(choice, "choice_refused") : undefined;
  return { ...assessment, reasons, choices, chosenPair, refusals };
}
