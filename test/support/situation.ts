import { RELEASE_CATALOG } from "../../src/codex/catalog.ts";
import { configSchema } from "../../src/config/schema.ts";
import { refine } from "../../src/decision/decide.ts";
import { decideFrom } from "../../src/decision/local.ts";
import { readPrompt } from "../../src/decision/reading.ts";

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
