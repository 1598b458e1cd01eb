import { peekCatalog } from "../codex/catalog.ts";
import type { Config } from "../config/schema.ts";
import { type Catalog, findModel } from "../domain/catalog.ts";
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
  return () => {
    let stored = newThreadFacts(config, catalog);
    return ({ text, cache }) => {
      // A follow-up cannot stay on a pair that Codex has since dropped.
      const available = findModel(catalog, cache.pair.model)?.efforts.includes(cache.pair.effort);
      const facts = { ...stored, cache, current: available ? cache.pair : undefined };
      const draft = decide(parsePrompt(text), facts);
      const outcome = finish(draft, undefined, facts);
      stored = factsAfter(facts, outcome);
      const { route, pair, method } = outcome.decision;
      return { route, pair, unsure: method === "scorer" && draft.task.unsure };
    };
  };
}
