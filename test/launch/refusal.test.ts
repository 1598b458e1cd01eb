import { expect, test } from "vitest";
import { recoveryFrom } from "../../src/launch/refusal.ts";

const attempt = {
  pair: { model: "luna", effort: "max" },
  fallbacks: { pair: { model: "sol", effort: "low" }, switch: { model: "terra", effort: "low" } },
};

test.each([
  ['{"detail":"The \'x\' model is not supported with a ChatGPT account."}', true, "pair luna"],
  ['{"error":{"message":"Unsupported value","param":"reasoning.effort"}}', true, "pair luna/max"],
  ["unexpected status 404 Not Found: The API deployment does not exist", true, "pair luna"],
  ["The model `x` does not exist or you do not have access to it.", false, "pair luna"],
  ['{"error":{"code":"invalid_encrypted_content"}}', false, "switch "],
  ["{}", false, "pair luna"],
  ["{}", true, undefined],
  ['{"error":{"message":"Bad image","code":"invalid_image"}}', false, undefined],
  ["unexpected status 503 Service Unavailable: model not available", false, undefined],
  ["Selected model is at capacity. Please try a different model.", false, undefined],
  ["stream disconnected before completion", false, undefined],
])("%s, with an answer before it %s, pauses %s", (message, answered, paused) => {
  const { refusal } = recoveryFrom({ message }, { ...attempt, answered }) ?? {};
  expect(refusal && `${refusal.kind} ${refusal.target}`).toBe(paused);
});

test("what Codex itself puts down to a policy is not tried on another model", () => {
  const failure = { message: '{"error":"Not with this model."}', codexErrorInfo: "cyberPolicy" };
  expect(recoveryFrom(failure, { ...attempt, answered: false })).toBeUndefined();
});
