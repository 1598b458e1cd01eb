import type { Config } from "../config/schema.ts";
import { decideFrom } from "../decision/local.ts";
import { readPrompt, type Situation } from "../decision/reading.ts";
import { type Catalog, findModel } from "../domain/catalog.ts";
import type { Router } from "../report/what-if.ts";

/** Decides a thread's prompts as a live one would, with its state in memory and no classifier. */
export function localRouter(config: Config, catalog: Catalog): Router {
  return () => {
    const situation: Situation = { config, catalog };
    return ({ text, current }) => {
      // A follow-up cannot stay on a pair that Codex has since dropped.
      const available = findModel(catalog, current.model)?.efforts.includes(current.effort);
      situation.current = available ? () => current : undefined;
      const reading = readPrompt(text, situation);
      const decision = decideFrom(reading, situation);
      situation.choices = reading.choices;
      situation.previous = decision;
      const { route, pair, method } = decision;
      return { route, pair, unsure: method === "scorer" && reading.unsure };
    };
  };
}
