import { assessPrompt } from "../../src/prompt/assess.ts";
import { parsePrompt } from "../../src/prompt/parse.ts";

const none = { phrases: [], paths: [] };

export const assess = (prompt, thread = {}, rules = {}) =>
  assessPrompt(
    parsePrompt(prompt),
    {
      minimumRoute: "economy",
      rules: { standard: { ...none, ...rules.standard }, deep: { ...none, ...rules.deep } },
    },
    { answered: !!thread.route, failures: 0, ...thread },
  );

export const NO_CONTROLS = { thinkHarder: false };
