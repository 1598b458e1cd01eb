import { peekCatalog } from "../codex/catalog.ts";
import { configuredPair } from "../codex/configured.ts";
import { withDefaultSlugs } from "../config/edit.ts";
import { loadConfig, readConfigFile } from "../config/load.ts";
import { type Config, parseConfig } from "../config/schema.ts";
import { type Catalog, completePair, findModel } from "../domain/catalog.ts";
import type { Decision } from "../domain/decision.ts";
import type { Pair } from "../domain/pairs.ts";
import { withOwnPair } from "../install/own-pair.ts";
import { parsePrompt } from "../prompt/parse.ts";
import type { WhatIfSetup } from "../report/command.ts";
import type { OwnSettings } from "../report/own-settings.ts";
import type { PromptRouter } from "../report/what-if.ts";
import { decide, finish } from "../router/decide.ts";
import { factsAfter, newThreadFacts } from "../router/facts.ts";
import { nextStepOf, routeAfterStep, taskAfterStep } from "../router/step-up.ts";

/** With the user's own config or, before an install, the one that `tokenx install` would write. */
export async function setUpWhatIf(own: OwnSettings): Promise<WhatIfSetup> {
  const catalog = await peekCatalog();
  if (own.hasTokenX) return { catalog, router: localRouter(loadConfig(), catalog) };
  const pair = completePair(configuredPair(own, catalog), catalog);
  const file = withDefaultSlugs(withOwnPair(readConfigFile(), pair, catalog), catalog);
  return { catalog, router: localRouter(parseConfig(file), catalog) };
}

/** Decides a thread's prompts as a launcher would, with its state in memory and no classifier. */
export function localRouter(config: Config, catalog: Catalog): PromptRouter {
  // A thread cannot stay on a pair that Codex has since dropped.
  const ifOffered = (pair: Pair | undefined): Pair | undefined =>
    pair && findModel(catalog, pair.model)?.efforts.includes(pair.effort) ? pair : undefined;
  const open: PromptRouter["open"] = (usual, pin) => {
    let stored = newThreadFacts(config, catalog);
    if (pin) stored.choices = { pin };
    return ({ text, current, picked, history, now, ranLong }) => {
      const facts = {
        ...stored,
        history,
        now,
        usual: ifOffered(usual),
        current: ifOffered(current),
        picked: ifOffered(picked),
      };
      const draft = decide(parsePrompt(text), facts);
      const outcome = finish(draft, undefined, facts);
      const { decision } = outcome;
      stored = factsAfter(facts, outcome);
      const step = ranLong ? nextStepOf(decision, stored) : undefined;
      const takeover = step?.isRoutine ? step.pair : undefined;
      if (takeover)
        stored = factsAfter(stored, { ...outcome, decision: stepped(decision, takeover) });
      return {
        route: decision.route,
        pair: decision.pair,
        takeover,
        unsure: decision.method === "scorer" && draft.task.unsure,
        pin: stored.choices.pin,
      };
    };
  };
  return { config, open };
}

function stepped(running: Decision, pair: Pair): Decision {
  const decision = { ...running, route: routeAfterStep(running), pair };
  return { ...decision, openTask: taskAfterStep(decision) };
}
