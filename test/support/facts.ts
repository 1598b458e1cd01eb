import { RELEASE_CATALOG } from "../../src/codex/catalog.ts";
import { configSchema } from "../../src/config/schema.ts";
import { refine } from "../../src/router/decide.ts";
import { decideFrom } from "../../src/router/delegation.ts";
import { readPrompt } from "../../src/router/task.ts";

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
