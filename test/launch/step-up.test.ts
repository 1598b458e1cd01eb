import { describe, expect, test } from "vitest";
import { input, LUNA, openThread, SOL } from "./machine.ts";

const HIGH = { ...LUNA, effort: "high" };
const last = { inputTokens: 10, cachedInputTokens: 0, outputTokens: 1, totalTokens: 11 };
const endRequest = (t) => t.notify("thread/tokenUsage/updated", { tokenUsage: { last } });
const begin = (t, item) => t.notify("item/started", { item });
const end = (t, item) => t.notify("item/completed", { item });
const command = (line) => ({ type: "commandExecution", id: line, command: line, exitCode: 1 });
const call = (t, item) => [begin(t, item), end(t, item)];
const edit = (t) =>
  call(t, { type: "fileChange", id: "e", status: "completed", changes: [{ path: "a.ts" }] });
const fail = (t) => call(t, command("npm test"));
const find = (t, id) => t.toServer().filter((message) => message.id === id);
const endsShown = (t) => t.shown().filter((what) => ["interrupted", "completed"].includes(what));

/** A turn whose next failure is evidence for a step to this pair. */
function nearStep(pair) {
  const t = openThread();
  t.prompt();
  t.decided();
  t.reply("prompt", { result: { turn: { id: "one" } } });
  fail(t);
  edit(t);
  endRequest(t);
  t.on({ type: "stepFound", turnId: "one", next: { pair, isRoutine: true } });
  return t;
}

const during = (name, happen) => (t) => t.state.phase.name === name && happen(t, t.state.phase);
const MOMENTS = Object.entries({
  "the failure": fail,
  "the request's end": endRequest,
  "the interrupt's reply": during("stopping", (t, { requestId }) =>
    t.reply(requestId, { result: {} }),
  ),
  "the interrupted end": during("stopping", (t) => t.turn("one", "interrupted")),
  "the restart's reply": during("restarting", (t, { requestId }) =>
    t.reply(requestId, { result: { turn: { id: "two" } } }),
  ),
});

function takeOverWith(moment, intrude) {
  const t = nearStep(SOL);
  for (const [index, [, happen]] of MOMENTS.entries()) {
    happen(t);
    if (index === moment) intrude(t);
  }
  return t;
}

describe.each(MOMENTS.map(([name], moment) => [name, moment]))(
  "in a takeover, just after %s",
  (_, moment) => {
    test("Esc stops the work, and is answered once", () => {
      const t = takeOverWith(moment, (t) => t.ask("esc", "turn/interrupt", { turnId: "one" }));
      const reached = find(t, "esc").map(({ params }) => params.turnId);
      expect(reached).toEqual([["one"], [], [], ["two"], ["two"]][moment]);
      expect(t.shown().includes("esc")).toBe(reached.length === 0);
      expect(endsShown(t)).toEqual(reached.length === 0 ? ["interrupted"] : []);
      expect(t.of("continueTurn")).toHaveLength(moment < 3 ? 0 : 1);
    });

    test("typed text goes to a turn that the relay does not interrupt", () => {
      const t = takeOverWith(moment, (t) => t.ask("more", "turn/steer", { expectedTurnId: "one" }));
      expect(find(t, "more")).toMatchObject([
        { params: { expectedTurnId: moment ? "two" : "one" } },
      ]);
      expect(t.sent().at(-1)).toBe("turn/steer");
    });

    test("a pick comes after the step, or prevents it", () => {
      const t = takeOverWith(moment, (t) => t.ask("pick", "thread/settings/update", HIGH));
      expect([t.toServer().at(-1).id, t.state.pair]).toEqual(["pick", HIGH]);
      expect(t.of("continueTurn")).toHaveLength(moment ? 1 : 0);
    });

    test("a setting for this turn alone reaches the turn that goes on", () => {
      const t = takeOverWith(moment, (t) =>
        t.ask("set", "turn/settings/update", { turnId: "one" }),
      );
      expect(find(t, "set")).toMatchObject([{ params: { turnId: moment ? "two" : "one" } }]);
      expect(t.of("continueTurn")).toHaveLength(moment ? 1 : 0);
    });

    test("a queued prompt stays queued, and closing loses nothing", () => {
      const t = takeOverWith(moment, (t) =>
        t.ask("add", "thread/queue/add", { input, clientUserMessageId: "m" }),
      );
      expect([t.state.queue.length, t.state.queueStopped, endsShown(t)]).toEqual([1, false, []]);
      expect(takeOverWith(moment, (t) => t.on({ type: "closing" })).state.turn.id).toBe("two");
    });
  },
);

const status = (activeFlags) => (t) =>
  t.notify("thread/status/changed", { status: { type: "active", activeFlags } });
const running = (item) => [(t) => begin(t, item), (t) => end(t, item)];

test.each([
  ["an approval", status(["waitingOnApproval"]), status([])],
  ["a running build", ...running(command("make"))],
  ["a running tool", ...running({ type: "mcpToolCall", id: "m" })],
  ["what may be the final answer", (t) => end(t, { type: "agentMessage" }), edit],
  ["typed text", (t) => t.ask("more", "turn/start", { input }), endRequest],
])("a takeover waits for %s", (_, start, finish) => {
  const t = takeOverWith(0, start);
  finish(t);
  expect(t.sent()).not.toContain("turn/interrupt");
  endRequest(t);
  expect(t.sent().at(-1)).toBe("turn/interrupt");
});

test("a turn that ends by itself just before the interrupt is not restarted", () => {
  const t = takeOverWith(1, (t) => {
    t.notify("thread/status/changed", { status: { type: "idle" } });
    t.turn("one", "completed");
    t.replyToLast({ error: { message: "No active turn." } });
  });
  expect(t.shown().slice(-2)).toEqual(["thread/status/changed", "completed"]);
  expect([t.of("tell"), t.state.turn, t.state.phase.name]).toEqual([[], undefined, "passing"]);
});

test("an effort rises at the failure itself, and Esc follows it into the same turn", () => {
  const t = nearStep(HIGH);
  fail(t);
  t.ask("esc", "turn/interrupt", { turnId: "one" });
  t.replyToLast({ result: { status: "applied" } });
  expect(t.sent().slice(1)).toEqual([
    "turn/settings/update",
    "thread/settings/update",
    "turn/interrupt",
  ]);
  expect(t.of("continueTurn")).toMatchObject([{ from: "one", to: "one", change: { pair: HIGH } }]);
});

test("an effort that comes too late for its turn is neither told nor recorded", () => {
  const t = nearStep(HIGH);
  fail(t);
  t.turn("one", "completed");
  t.replyToLast({ result: { status: "targetUnavailable" } });
  expect([t.of("tell"), t.of("continueTurn"), t.state.pair]).toEqual([[], [], LUNA]);
});

test("a goal is never interrupted for a step, and is told so once", () => {
  const t = nearStep(HIGH);
  t.notify("thread/goal/updated", { goal: { status: "active" } });
  fail(t);
  t.replyToLast({ error: { message: "No such feature." } });
  for (const happen of [endRequest, edit, fail, endRequest]) happen(t);
  expect([t.sent().at(-1), t.of("tell").length]).toEqual(["turn/settings/update", 1]);
});

test("polls, empty searches and the user's own commands are no evidence", () => {
  const t = nearStep(SOL);
  call(t, command("rg missing"));
  call(t, { ...command("npm test"), source: "userShell" });
  endRequest(t);
  for (let poll = 0; poll < 50; poll++) {
    t.notify("item/commandExecution/terminalInteraction", {});
    endRequest(t);
  }
  expect(t.sent()).toEqual(["turn/start"]);
});
