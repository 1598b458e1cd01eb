import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { input, LUNA, openThread, REFUSAL, SOL } from "./machine.ts";

/** A slow decision, a refusal and the restart, each moment with its name. */
const MOMENTS = Object.entries({
  "the prompt": (t) => t.prompt(),
  "the placeholder": (t) =>
    t.on({ type: "slowDecision", requestId: "prompt", placeholderTurn: "p" }),
  "the decision": (t) => t.decided(),
  "the reply": (t) => t.reply("prompt", { result: { turn: { id: "one" } } }),
  "the start": (t) => t.turn("one", "inProgress"),
  "the recording": (t) => t.notify("item/completed", { item: { type: "userMessage" } }),
  "the refusal": (t) => t.notify("error", { error: REFUSAL, willRetry: false }),
  "the failed end": (t) => t.turn("one", "failed", REFUSAL),
  "the restart's reply": (t) =>
    t.state.phase.name === "restarting" &&
    t.reply(t.state.phase.requestId, { result: { turn: { id: "two" } } }),
  "the restart": (t) => t.state.turn && t.turn("two", "inProgress"),
});

function playWith(moment, intrude) {
  const thread = openThread();
  for (const [index, [, happen]] of MOMENTS.entries()) {
    happen(thread);
    if (index === moment) intrude(thread);
  }
  return thread;
}

describe.each(MOMENTS.map(([name], moment) => [name, moment]))("just after %s", (_, moment) => {
  const afterRefusal = moment >= 6;
  const find = (thread, id) => thread.toServer().filter((message) => message.id === id);

  test("Esc reaches the real turn once, and an interrupted turn is not restarted", () => {
    const thread = playWith(moment, (t) => t.ask("esc", "turn/interrupt", { turnId: "p" }));
    expect(find(thread, "esc")).toMatchObject([
      { params: { turnId: afterRefusal ? "two" : "one" } },
    ]);
    expect(thread.sent()).toEqual([
      "turn/start",
      ...(afterRefusal ? ["turn/start"] : []),
      "turn/interrupt",
    ]);
    expect(thread.of("hurry")).toHaveLength(moment < 2 ? 1 : 0);
    expect(thread.shown().includes("failed")).toBe(!afterRefusal);
  });

  test("typed text follows the prompt into the real turn", () => {
    const thread = playWith(moment, (t) => t.ask("more", "turn/steer", { expectedTurnId: "p" }));
    const expectedTurnId = afterRefusal ? "two" : "one";
    expect(find(thread, "more")).toMatchObject([{ params: { expectedTurnId } }]);
    expect(thread.toServer()[0].id).toBe("prompt");
  });

  test("a pick follows the prompt, and is held once Codex accepts it", () => {
    const picked = { model: "terra", effort: "high" };
    const thread = playWith(moment, (t) => t.ask("pick", "thread/settings/update", picked));
    expect(thread.toServer()[0]).toMatchObject({ id: "prompt", params: LUNA });
    expect(thread.of("hold")).toEqual([]);
    thread.reply("pick", { result: {} });
    expect([thread.of("hold"), thread.state.usual]).toMatchObject([[{ pair: picked }], picked]);
  });

  test("closing loses neither the turn nor a queued prompt", () => {
    const thread = playWith(moment, (t) => {
      t.ask("add", "thread/queue/add", { input, clientUserMessageId: "m" });
      t.on({ type: "closing" });
    });
    expect(thread.sent().toSorted()).toEqual(["thread/queue/add", "turn/start", "turn/start"]);
    expect(thread.of("hurry")).toHaveLength(moment < 2 ? 1 : 0);
    expect(thread.state).toMatchObject({ phase: { name: "passing" }, waiting: [], queue: [] });
  });
});

test("a refused pair is paused only once the next one has answered", () => {
  const thread = playWith(-1);
  expect(thread.toServer()[1].params).toMatchObject({ ...SOL, input: [] });
  expect(thread.of("continueTurn")).toMatchObject([{ from: "one", to: "two", ran: false }]);
  expect(thread.of("pause")).toEqual([]);
  thread.notify("item/started", { item: { type: "agentMessage" } });
  thread.turn("two", "completed");
  expect(thread.of("pause")).toMatchObject([{ refusals: [{ kind: "pair", target: "luna" }] }]);
  expect(thread.shown().filter((what) => !what.startsWith("item/"))).toEqual([
    "prompt",
    "inProgress",
    "inProgress",
    "completed",
  ]);
});

test("a restart that Codex refuses shows the first failure", () => {
  const thread = playWith(7, (t) => t.replyToLast({ error: { message: "No." } }));
  expect(thread.shown().slice(-2)).toEqual(["error", "failed"]);
  expect(thread.state).toMatchObject({ phase: { name: "passing" }, turn: undefined });
});

test("a restarted turn that starts before its reply is still hidden", () => {
  const thread = playWith(7, (t) => {
    t.turn("two", "inProgress");
    t.replyToLast({ result: { turn: { id: "two" } } });
  });
  expect(thread.shown()).toEqual(playWith(-1).shown());
  expect(thread.state.turn).toMatchObject({ id: "two", shownAs: "one" });
});

test("a turn that ends before its reply leaves the thread idle", () => {
  const thread = openThread();
  thread.prompt();
  thread.decided();
  thread.turn("one", "inProgress");
  thread.turn("one", "completed");
  thread.reply("prompt", { result: { turn: { id: "one" } } });
  expect(thread.shown()).toEqual(["inProgress", "completed", "prompt"]);
  expect([thread.state.turn, thread.of("commit").length]).toEqual([undefined, 1]);
});

test("a turn that Codex refuses ends its placeholder and drops its decision", () => {
  const thread = openThread();
  for (const [, happen] of MOMENTS.slice(0, 3)) happen(thread);
  thread.reply("prompt", { error: { message: "No." } });
  expect(thread.shown()).toEqual(["prompt", "inProgress", "failed"]);
  expect(thread.of("dropDecision")).toHaveLength(1);
});

test("Esc waits for the prompt to be recorded, but not for ever", () => {
  const thread = openThread();
  for (const [, happen] of MOMENTS.slice(0, 5)) happen(thread);
  thread.ask("esc", "turn/interrupt", { turnId: "p" });
  expect(thread.sent()).toEqual(["turn/start"]);
  thread.on({ type: "slowRecording", turnId: "one" });
  expect(thread.sent()).toEqual(["turn/start", "turn/interrupt"]);
});

test("a prompt waits for the pick before it, and a refused pick is undone", () => {
  const thread = openThread();
  thread.ask("pick", "thread/settings/update", { model: "terra" });
  thread.prompt();
  expect(thread.of("decide")).toEqual([]);
  thread.reply("pick", { error: { message: "No." } });
  expect([thread.of("decide").length, thread.of("hold"), thread.state.pair]).toEqual([1, [], SOL]);
});

test("a goal waits for its pair, and starts unrouted if Codex refuses that", () => {
  const thread = openThread();
  thread.ask("goal", "thread/goal/set", { objective: "Do it" });
  thread.decided();
  expect(thread.sent()).toEqual(["thread/settings/update"]);
  thread.replyToLast({ error: { message: "No." } });
  thread.reply("goal", { result: {} });
  thread.turn("one", "inProgress");
  thread.turn("one", "completed");
  expect([thread.sent().at(-1), thread.state.pair]).toEqual(["thread/goal/set", SOL]);
  expect(thread.of("tell")).toMatchObject([{ text: expect.stringContaining("unrouted") }]);
});

test("an interrupt stops the queue until the client starts it, and a busy Codex keeps it waiting", () => {
  const thread = openThread();
  thread.turn("one", "inProgress");
  thread.ask("add", "thread/queue/add", { input, clientUserMessageId: "m" });
  thread.turn("one", "completed");
  thread.turn("Codex's own", "inProgress");
  thread.decided();
  thread.turn("Codex's own", "interrupted");
  expect([thread.sent(), thread.state.queue.length]).toEqual([[], 1]);
  thread.ask("go", "thread/queue/start", {});
  thread.decided();
  expect(thread.toServer()).toMatchObject([{ id: "go", params: { ...LUNA, input } }]);
});

test("in any order of events each request reaches Codex once and in order, and is answered once", () => {
  const methods = ["turn/start", "turn/steer", "turn/interrupt", "review/start", "thread/read"];
  const moves = [
    ...methods,
    "thread/settings/update",
    "decide",
    "compact",
    "carry",
    "slow",
    "ok",
    "error",
    "fail",
    "end",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...moves), { maxLength: 40, size: "max" }), (played) => {
      const thread = openThread();
      const asked = [];
      let answered = 0;
      const play = (move) => {
        const { phase, turn } = thread.state;
        const open = thread.toServer()[answered];
        if (move.includes("/")) {
          thread.ask(asked.push(asked.length + 1), move, { input, target: {}, model: "terra" });
        } else if (move === "decide") thread.decided();
        else if (move === "compact" || move === "carry") {
          const { compaction } = thread.state;
          if (compaction && !compaction.requestId)
            thread.on({ type: "weighed", pays: move === "compact" });
        } else if (move === "slow" && phase.start?.request.method === "turn/start") {
          thread.on({
            type: "slowDecision",
            requestId: phase.start.request.id,
            placeholderTurn: "p",
          });
        } else if (turn && (move === "fail" || move === "end")) {
          thread.turn(turn.id, move === "fail" ? "failed" : "completed", REFUSAL);
        } else if (open && (move === "ok" || move === "error")) {
          const turn = { id: `turn ${answered++}` };
          thread.reply(
            open.id,
            move === "ok" ? { result: { turn } } : { error: { message: "No." } },
          );
          if (move === "ok" && open.method === "thread/compact/start")
            thread.turn(turn.id, "inProgress");
        }
      };
      const windDown = played.flatMap(() => ["carry", "decide", "ok", "ok", "ok", "end"]);
      for (const move of [...played, ...windDown]) play(move);
      const ids = (messages) => messages.map(({ id }) => id).filter((id) => typeof id === "number");
      expect(ids(thread.toServer())).toEqual(asked);
      expect(ids(thread.toClient()).toSorted((a, b) => a - b)).toEqual(asked);
    }),
  );
});
