/** A pair that no route uses, as the one that plain Codex would run. */
export const USUAL = "gpt-6-astra/medium";
export const USUAL_TOML = 'model = "gpt-6-astra"\nmodel_reasoning_effort = "medium"';

export const refusal = (status, error) => ({ status, body: JSON.stringify({ error }) });

/** A script that gives this reply to one family of models, and "done" to the others. */
export const refusing = (family, reply) => (request) =>
  request.model.endsWith(family) ? reply : undefined;
