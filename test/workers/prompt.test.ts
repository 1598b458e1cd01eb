import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { composeContract } from "../../src/agents/contract/compose.ts";
import {
  FLASH_TUNING,
  INVARIANTS,
  PARTIAL_TEXT,
  POLICY_TEXT,
} from "../../src/agents/contract/wording.ts";
import { reachOf } from "../../src/agents/matrix.ts";
import { POLICIES } from "../../src/domain/roles.ts";
import { parseJob, parseStandaloneJob } from "../../src/workers/contract/job.ts";
import { composeWorkerPrompt } from "../../src/workers/contract/prompt.ts";
import { REACT_FIELDS } from "../support/agents.ts";
import { PACKET } from "../support/deepseek.ts";

const jobOf = (agent, policy, more) =>
  parseJob({ agent, policy, task: "Look.", ...REACT_FIELDS, ...more });

const MATRIX = {
  deepseek_flash: ["full", "proposal", "exploration", "invalid"],
  economy_child: ["full", "full", "exploration", "invalid"],
  deepseek_pro: ["full", "full", "full", "full"],
  child: ["full", "full", "full", "full"],
};
const CELLS = Object.entries(MATRIX).flatMap(([worker, row]) =>
  row.map((reach, index) => [worker, POLICIES[index], reach]),
);

describe("the matrix", () => {
  test.each(CELLS)(
    "%s under %s is %s, and its contract holds no other method",
    (worker, policy, reach) => {
      expect(reachOf(worker, policy)).toBe(reach);
      const compose = () => composeContract({ role: "implementer", worker, policy });
      if (reach === "invalid") return expect(compose).toThrow(`${policy} is invalid for ${worker}`);
      const methods = Object.entries({ ...POLICY_TEXT, ...PARTIAL_TEXT });
      const present = methods.filter(([, { method, stop }]) =>
        [method, stop].some((text) => compose().includes(text)),
      );
      expect(present.map(([name]) => name)).toEqual([reach === "full" ? policy : reach]);
      expect(compose()).toContain(INVARIANTS);
    },
  );

  test("is checked when a job is made, and again when its prompt is written", () => {
    expect(() => jobOf("flash", "DEEP")).toThrow("DEEP is invalid for deepseek_flash");
    const forged = { ...jobOf("flash", "FAST"), policy: "DEEP" };
    expect(() => composeWorkerPrompt(forged, "read")).toThrow("DEEP is invalid");
  });
});

describe("a job", () => {
  test.each(Object.keys(REACT_FIELDS))("under REACT is refused without %s", (field) => {
    expect(() => jobOf("pro", "REACT", { [field]: undefined })).toThrow(`REACT needs ${field}.`);
  });

  test.each([
    [{ policy: undefined }, "policy"],
    [{ agent: "sol" }, "agent"],
    [{ task: " \n" }, "task"],
    [{ task: "x".repeat(16_001) }, "16000"],
    [{ sandbox: "danger-full-access" }, "sandbox"],
    [{ evidence_packet: { ...PACKET, eliminated: undefined } }, "evidence_packet.eliminated"],
    [{ agent: "flash", evidence_packet: PACKET }, "for the agent pro"],
  ])("with bad fields (%#) is refused by name", (fields, cause) => {
    expect(() => jobOf("pro", "FAST", fields)).toThrow(cause);
  });

  test("standalone with no policy is FAST for Flash, and REACT on its own task for Pro", () => {
    const task = "Write a haiku. ".repeat(500).trim();
    expect(parseStandaloneJob({ agent: "flash", task }).policy).toBe("FAST");
    expect(parseStandaloneJob({ agent: "pro", task })).toMatchObject({
      policy: "REACT",
      acceptance_criteria: task,
      verification_owner: "PARENT",
    });
    expect(() => parseStandaloneJob({ agent: "pro", task, policy: "REACT" })).toThrow(
      "REACT needs",
    );
  });
});

describe("a worker's prompt", () => {
  const tunings = (prompt) => prompt.split(FLASH_TUNING).length - 1;

  test("has the tuning block once for Flash, and never for Pro", () => {
    expect(tunings(composeWorkerPrompt(jobOf("flash", "SPEC"), "read"))).toBe(1);
    expect(tunings(composeWorkerPrompt(jobOf("pro", "SPEC"), "read"))).toBe(0);
  });

  test("grows by one block with each variant", () => {
    const blocks = (variant) => {
      const prompt = composeWorkerPrompt(jobOf("pro", "FAST"), "read", variant);
      return [prompt.includes("Role: deepseek_pro. Policy: FAST."), tunings(prompt) > 0];
    };
    expect(["plain", "contract", "tuned"].map(blocks)).toEqual([
      [false, false],
      [true, false],
      [true, true],
    ]);
  });

  test("keeps any task as text that cannot pose as a heading", () => {
    const piece = fc.constantFrom("\n", "```", "`", "Allowed files: /", "é", '"', "x");
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        const task = `a\n${pieces.join("")}z`;
        const prompt = composeWorkerPrompt(jobOf("pro", "FAST", { task }), "read");
        expect(prompt.match(/^Task:\n(`{3,})\n(.*?)\n\1\n/ms)[2]).toBe(task);
      }),
    );
  });
});
