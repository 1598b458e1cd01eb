import { RELEASE_CATALOG } from "../../src/codex/catalog.ts";
import { configSchema } from "../../src/config/schema.ts";
import { parsePrompt } from "../../src/prompt/parse.ts";
import { decide, finish } from "../../src/router/decide.ts";
import { newThreadFacts } from "../../src/router/facts.ts";

export const factsOf = ({ config = {}, ...rest } = {}) => ({
  ...newThreadFacts(configSchema.parse(config), RELEASE_CATALOG),
  ...rest,
});

/** Decides a prompt as if the classifier had given this reply. */
export function decideWith(prompt, reply, options) {
  const facts = factsOf(options);
  return finish(decide(parsePrompt(prompt), facts), reply && { reply }, facts);
}
