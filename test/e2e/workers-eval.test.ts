import { expect, test } from "vitest";
import { FLASH_TUNING } from "../../src/agents/contract/wording.ts";
import { applyPatch, command, createWorkersWorld, done, httpError } from "../support/deepseek.ts";
import { say, steps } from "../support/model-server.ts";
import { succeeded } from "../support/world.ts";
import { SOLUTIONS } from "../workers/eval-solutions.ts";

const variantOf = ({ text }) =>
  text.includes(FLASH_TUNING) ? "tuned" : text.includes("TokenX contract") ? "contract" : "plain";

const evaluate = (world, line) => world.tokenx(["eval", ...line.split(" ")]);

test("scripted runs are graded, counted and ranked", async () => {
  const world = await createWorkersWorld({ install: false });
  const scripts = {
    plain: steps(command("grep -r port . && cat docs/team.md lib/banner.js"), say("8407, I think")),
    contract: steps(command("cat server.js"), done("So:\n8407")),
    tuned: steps(done("8400")),
  };
  world.deepseek.script = (request) => scripts[variantOf(request)](request);
  const result = await evaluate(world, "--agent flash --task effective-port --repeats 2 --json");
  const { summaries, runs } = JSON.parse(succeeded(result).stdout);
  expect(runs).toHaveLength(6);
  expect(summaries[0].ranking).toMatchObject([
    { variant: "contract", correct: 1, converged: 1, tokens: 2020, toolCalls: 1, needlessReads: 0 },
    { variant: "tuned", correct: 0, converged: 1, tokens: 1010, toolCalls: 0, noise: 0 },
    { variant: "plain", correct: 0, converged: 0, needlessReads: 2, unboundedSearches: 1 },
  ]);
});

test("code is graded by running it: Pro's edit, and Flash's diff once applied", async () => {
  const world = await createWorkersWorld({ install: false });
  const old = "exports.split = (cents, people) => Array(people).fill(Math.round(cents / people));";
  const hunk = `-${old}\n+${SOLUTIONS["split-bill"]}`;
  const scripts = {
    "deepseek-flash": steps(
      done(
        `\`\`\`diff\n--- a/src/bill.js\n+++ b/src/bill.js\n@@ -1,3 +1,9 @@\n${hunk}\n\`\`\`\nThat is all.`,
      ),
    ),
    "deepseek-v4-pro": steps(applyPatch(`*** Update File: src/bill.js\n@@\n${hunk}`), done()),
  };
  world.deepseek.script = (request) =>
    variantOf(request) === "plain" ? done("It works now.") : scripts[request.model](request);
  const { stdout } = succeeded(await evaluate(world, "--task split-bill --repeats 1"));
  expect(stdout.match(/^(flash|pro|Correct).*/gm).map((line) => line.replace(/ +/g, " "))).toEqual([
    "flash 1. contract 2. tuned 3. plain",
    "Correct 100% 100% 0%",
    "pro 1. contract 2. tuned 3. plain",
    "Correct 100% 100% 0%",
  ]);
});

test("a fault of the service stops the evaluation and is not scored as a wrong answer", async () => {
  const world = await createWorkersWorld({ install: false });
  world.deepseek.script = () =>
    world.deepseek.requests.length > 1 ? httpError(402) : done("8407");
  const result = await evaluate(world, "--jobs 1 --json");
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("balance has run out") });
  expect(JSON.parse(result.stdout)).toMatchObject({ runs: [{ correct: true }], unscored: 323 });
});

test("without a key it can only list its tasks", async () => {
  const world = await createWorkersWorld({ install: false });
  world.env.DEEPSEEK_API_KEY = "";
  expect((await evaluate(world, "--repeats 1")).stderr).toContain("DEEPSEEK_API_KEY is not set");
  expect((await evaluate(world, "--repeats 0")).stderr).toContain("repeats");
  expect((await evaluate(world, "--task nope")).stderr).toContain("effective-port");
  expect(JSON.parse((await evaluate(world, "--list --json")).stdout)).toHaveLength(18);
  expect(world.deepseek.requests).toEqual([]);
});
