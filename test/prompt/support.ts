import { assessPrompt } from "../../src/prompt/assess.ts";

const none = { phrases: [], paths: [] };

export const assess = (prompt, thread = {}, rules = {}) =>
  assessPrompt(
    prompt,
    { standard: { ...none, ...rules.standard }, deep: { ...none, ...rules.deep } },
    { failures: 0, ...thread },
  );

export const NO_CONTROLS = { thinkHarder: false };
