import { peekCatalog } from "../codex/catalog.ts";
import type { Config } from "../config/schema.ts";
import { type Catalog, findModel } from "../domain/catalog.ts";
import type { Pair } from "../domain/pairs.ts";
import { parsePrompt } from "../prompt/parse.ts";
import type { WhatIfSetup } from "../report/command.ts";
import type { PromptRouter } from "../report/what-if.ts";
import { decide, finish } from "../router/decide.ts";
import { factsAfter, newThreadFacts } from "../router/facts.ts";

export async function setUpWhatIf(config: Config): Promise<WhatIfSetup> {
  const catalog = await peekCatalog();
  return { catalog, router: localRouter(config, catalog) };
}

/** Decides a thread's prompts as a launcher would, with its state in memory and no classifier. */
export function localRouter(config: Config, catalog: Catalog): PromptRouter {
  // A follow-up cannot stay on a pair that Codex has since dropped.
  const ifOffered = (pair: Pair): Pair | undefined =>
    findModel(catalog, pair.model)?.efforts.includes(pair.effort) ? pair : undefined;
  return (usual, pin) => {
    let stored = newThreadFacts(config, catalog);
    if (pin) stored.choices = { pin };
    return ({ text, current, history, now }) => {
      const facts = {
        ...stored,
        history,
        now,
        usual: ifOffered(usual),
        current: ifOffered(current),
      };
      const draft = decide(parsePrompt(text), facts);
      const outcome = finish(draft, undefined, facts);
      stored = factsAfter(facts, outcome);
      const { route, pair, method } = outcome.decision;
      return {
        route,
        pair,
        unsure: method === "scorer" && draft.task.unsure,
        pin: stored.choices.pin,
      };
    };
  };
}
