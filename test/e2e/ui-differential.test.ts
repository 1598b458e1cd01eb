import { expect, test } from "vitest";
import { spawnAs, waitForAgents } from "../support/agents.ts";
import { expectSameAsPlain } from "../support/differential.ts";
import { say, shell } from "../support/model-server.ts";

test("in the UI, a command and the user's own role end as in plain Codex", () =>
  expectSameAsPlain({
    fronts: ["ui"],
    prompt: "Fix the typo in README.md, then spawn the reviewer",
    root: [
      shell("echo Hello > README.md"),
      spawnAs("review", { agent_type: "reviewer", fork_turns: "none" }),
      waitForAgents(),
      say("Fixed."),
    ],
    plain: {
      answer: "Fixed.",
      files: { "README.md": "Hello\n" },
      children: [{ instructions: expect.arrayContaining(["ROLE_REVIEWER"]) }],
    },
  }));
