import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { newChild } from "../../src/agents/guard.ts";
import { parseHookEvent } from "../../src/codex/hook-wire.ts";
import { replaceConfigFile } from "../../src/config/edit.ts";
import { onGuardedTool } from "../../src/hooks/guard.ts";
import { onPrompt } from "../../src/hooks/prompt.ts";
import { onSubagentStart, onSubagentStop } from "../../src/hooks/subagent.ts";
import { saveAllowance } from "../../src/store/allowances.ts";
import { saveChild } from "../../src/store/children.ts";
import { openContext } from "../../src/turn/context.ts";
import { spawnEvent } from "../support/agents.ts";
import { withStore } from "../support/store.ts";

const LUNA = { model: "gpt-6-luna", effort: "medium" };
const NAMES = ["tx_a_1_repo_reader", "tx_a_2_repo_reader"];

const eventIn = (session_id, event) =>
  parseHookEvent({ session_id, turn_id: "t1", model: "gpt-6-luna", hook_event_name: "", ...event });

function planTwo(sessionId, policy = "FAST") {
  withStore((store) => {
    saveAllowance(
      store,
      { sessionId, turnId: "t1" },
      { route: "deep", pair: LUNA, cap: 2, ban: null },
    );
    for (const name of NAMES)
      saveChild(
        store,
        sessionId,
        newChild("t1", { name, role: "repo_reader", policy, route: "economy", pair: LUNA }),
      );
  });
}

const spawn = (sessionId, name, more) =>
  onGuardedTool(
    eventIn(sessionId, spawnEvent(name, more)),
    () => import("../../src/hooks/resident.ts"),
  );

const lifecycle = async (handler, event) => handler(await openContext({ cwd: "." }), event);

test("a name is good only in its own thread, and only until the decision's age limit", async () => {
  planTwo("s");
  expect((await spawn("other", NAMES[0])).block).toContain("not in this turn's plan");
  vi.setSystemTime(Date.now() + 3_601_000);
  expect((await spawn("s", NAMES[0])).block).toContain("expired");
  vi.useRealTimers();
  expect((await spawn("s", NAMES[0])).input).toEqual({
    task_name: NAMES[0],
    message: "Do it.",
    fork_turns: "none",
    model: "gpt-6-luna",
    reasoning_effort: "medium",
  });
});

test("a user's own agent starts however long the turn has run, and keeps its name to itself", async () => {
  await replaceConfigFile({ dispatch: { unplanned: "route" } });
  planTwo("s");
  vi.setSystemTime(Date.now() + 3_601_000);
  const [first, second] = [await spawn("s", "helper"), await spawn("s", "helper")];
  vi.useRealTimers();
  expect(first.block).toBeUndefined();
  expect(second.block).toContain("another task_name");
});

test("a call that Codex only reviews claims nothing", async () => {
  planTwo("s");
  await spawn("s", NAMES[0], { review_only: true });
  expect((await spawn("s", NAMES[0])).block).toBeUndefined();
});

test("the matrix is checked again where a stored assignment is read", async () => {
  planTwo("s", "DEEP");
  expect((await spawn("s", NAMES[0])).block).toContain("too hard for its model");
});

test("a child that matches no claim is told that it is read-only", async () => {
  expect((await lifecycle(onSubagentStart, eventIn("s", { agent_id: "a" }))).context).toContain(
    "change nothing",
  );
});

test("no order of events starts more children than the cap, or a name twice", async () => {
  await replaceConfigFile({
    dispatch: { unplanned: "route" },
    routing: { smartClassifier: { enabled: false } },
  });
  const step = fc.oneof(
    fc.record({
      spawn: fc.constantFrom(...NAMES, "x", "y", "z"),
      turn: fc.constantFrom("t1", "t1", "t0"),
    }),
    fc.record({
      steer: fc.constantFrom(
        "Use 4 agents.",
        "Use one subagent.",
        "Clear the model pin.",
        "Use economy.",
      ),
    }),
    fc.record({
      handler: fc.constantFrom(onSubagentStart, onSubagentStop),
      agent: fc.constantFrom("a", "b", "c"),
    }),
  );
  // With slots to spare, no name is left for Codex to judge.
  writeFileSync(join(process.env.CODEX_HOME, "config.toml"), "[agents]\nmax_threads = 20");
  const counts = new Set();
  let run = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 25, size: "max" }), async (events) => {
      const session = `s${run++}`;
      const started = [];
      planTwo(session);
      for (const { spawn: name, turn, steer, handler, agent } of events) {
        if (steer) await onPrompt(eventIn(session, { prompt: steer }));
        if (handler) await lifecycle(handler, eventIn(session, { agent_id: agent }));
        if (name && !(await spawn(session, name, { turn_id: turn })).block && turn === "t1")
          started.push(name);
      }
      counts.add(started.length);
      expect(new Set(started).size).toBe(started.length);
    }),
  );
  expect([...counts].sort()).toEqual([0, 1, 2]);
});
