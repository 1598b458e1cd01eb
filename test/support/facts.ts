import { RELEASE_CATALOG } from "../../src/codex/catalog.ts";
import { parseConfig, routePair } from "../../src/config/schema.ts";
import { formatPair, samePair } from "../../src/domain/pairs.ts";
import { parsePrompt } from "../../src/prompt/parse.ts";
import { decide, finish } from "../../src/router/decide.ts";
import { factsAfter, newThreadFacts } from "../../src/router/facts.ts";

export const factsOf = ({ config = {}, ...rest } = {}) => ({
  ...newThreadFacts(parseConfig(config), RELEASE_CATALOG),
  ...rest,
});

/** Decides a prompt as if the classifier had given this reply. */
export function decideWith(prompt, reply, options) {
  const facts = factsOf(options);
  return finish(decide(parsePrompt(prompt), facts), reply && { reply }, facts);
}

/** Decides the prompts in order, as the turns of one thread, with no classifier. */
export function decideThread(prompts, options) {
  let facts = factsOf(options);
  return prompts.map((prompt) => {
    const outcome = finish(decide(parsePrompt(prompt), facts), undefined, facts);
    facts = factsAfter(facts, outcome);
    return outcome.decision;
  });
}

/** Each turn's pair, such as `sol/xhigh`, with `standard` for the default standard pair. */
export const pairsOfThread = (...prompts) =>
  decideThread(prompts).map(({ pair }) =>
    samePair(pair, routePair(factsOf().config, "standard"))
      ? "standard"
      : formatPair(pair).replace(/^gpt-[\d.]+-/, ""),
  );
