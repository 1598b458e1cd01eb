import fc from "fast-check";
import { expect, test } from "vitest";
import { parseHookEvent } from "../../src/codex/hook-wire.ts";
import { replaceConfigFile } from "../../src/config/edit.ts";
import { onGuardedTool } from "../../src/hooks/guard.ts";
import { onPrompt } from "../../src/hooks/prompt.ts";
import { statePath } from "../../src/system/paths.ts";
import { spawnEvent } from "../support/agents.ts";
import { filesHolding } from "../support/isolation.ts";

const MARK = "zebracorn";

test("no prompt text reaches the disk, wherever it stands in a prompt or a spawn", async () => {
  const routing = { smartClassifier: { enabled: false } };
  await replaceConfigFile({ dispatch: { unplanned: "route" }, routing });
  const clause = fc.constantFrom(
    `Keep using gpt-9-${MARK}/high for this thread.`,
    `Use Sol/${MARK}.`,
    `Use one subagent to fix ${MARK}.ts.`,
    `The ${MARK} race still fails.`,
    `api_key = ${MARK}9f3c9f3c9f3c`,
    `\`\`\`\n${MARK}\n\`\`\``,
    "Keep using Terra/high for this thread.",
    "Clear the model pin.",
  );
  const prompts = fc.array(fc.oneof(clause, clause, fc.string({ unit: "binary" })), {
    maxLength: 4,
  });
  let started = 0;
  for (const [index, parts] of fc.sample(prompts, 300).entries()) {
    const turn = { session_id: `s${index % 20}`, turn_id: `t${index >> 5}`, model: "gpt-6-luna" };
    const prompt = [...parts, MARK].join("\n");
    await onPrompt(parseHookEvent({ ...turn, hook_event_name: "UserPromptSubmit", prompt }));
    const { block } = await onGuardedTool(parseHookEvent(spawnEvent(`${MARK}_${index}`, turn)));
    if (!block) started++;
  }
  expect(started).toBeGreaterThan(20);
  expect(filesHolding(statePath(), "pin_refused")).not.toEqual([]);
  expect(filesHolding(statePath(), MARK)).toEqual([]);
});
