import { RELEASE_CATALOG } from "../../src/codex/catalog.ts";
import { configSchema } from "../../src/config/schema.ts";
import { decideFrom } from "../../src/router/local.ts";
import { readPrompt } from "../../src/router/reading.ts";
import { refine } from "../../src/turn/decide.ts";

export const situationOf = ({ config = {}, ...rest } = {}) => ({
  config: configSchema.parse(config),
  catalog: RELEASE_CATALOG,
  ...rest,
});

/** Decides a prompt as if the classifier had given this reply. */
export function decideWith(prompt, reply, options) {
  const situation = situationOf(options);
  const reading = readPrompt(prompt, situation);
  return refine(reading, situation, decideFrom(reading, situation), reply);
}
