import { describe, expect, test } from "vitest";
import { input, openThread, REFUSAL, SOL } from "./machine.ts";

const LIMIT = { message: "You’ve hit your usage limit.", codexErrorInfo: "usageLimitExceeded" };
const CLEAN = "thread/backgroundTerminals/clean";
const last = { inputTokens: 10, cachedInputTokens: 0, outputTokens: 1, totalTokens: 11 };
let total = 0;

const count = (t, totalTokens = ++total) =>
  t.notify("thread/tokenUsage/updated", { tokenUsage: { last, total: { totalTokens } } });
const begin = (t, type, more) => t.notify("item/started", { item: { type, id: type, ...more } });
const item = (t, type, more) => {
  begin(t, type, more);
  t.notify("item/completed", { item: { type, id: type, ...more } });
};
const stand = (t, level) =>
  t.on({
    type: "standing",
    standing: { level, scope: "turn", limitUsd: 1, spentUsd: 1, stopUsd: 1 },
  });
const goal = (t, status) => t.notify("thread/goal/updated", { goal: { status } });
const child = (t, turnId) => t.on({ type: "child", childId: "kid", turnId });
const esc = (t, turnId) => t.ask("esc", "turn/interrupt", { turnId });
const text = (words) => [{ type: "text", text: words }];
const asked = (t, method) =>
  t
    .toServer()
    .filter((message) => message.method === method)
    .map(({ params }) => params);
const interrupts = (t) => asked(t, "turn/interrupt").map(({ turnId }) => turnId);
const goalSets = (t) => asked(t, "thread/goal/set").map(({ status }) => status);
const lines = (t) => t.of("tell").map((action) => action.text);
const turnsShown = (t) =>
  t
    .toClient()
    .flatMap(({ params }) => (params?.turn ? `${params.turn.id} ${params.turn.status}` : []));

function startTurn(t, id, words = "hi") {
  t.ask(id, "turn/start", { input: text(words), turnTrigger: "user" });
  t.on({ type: "budgetOpened" });
  t.decided();
  t.reply(id, { result: { turn: { id } } });
  item(t, "userMessage");
  return t;
}
const running = () => startTurn(openThread(), "one");

describe("at a spending limit", () => {
  test("the goal is paused first, each agent is interrupted once, and their commands end last", () => {
    const t = running();
    goal(t, "active");
    child(t, "k1");
    for (const _ of [1, 2]) stand(t, "reached");
    t.turn("one", "interrupted");
    // The goal's next turn, and a spawn, had crossed the stop.
    t.turn("two", "inProgress");
    begin(t, "reasoning");
    child(t, undefined);
    child(t, "k2");
    t.turn("two", "interrupted");
    expect(t.sent()).not.toContain(CLEAN);
    child(t, undefined);
    expect(t.sent().slice(1, 3)).toEqual(["thread/goal/set", "turn/interrupt"]);
    expect([goalSets(t), interrupts(t)]).toEqual([["paused"], ["k1", "one", "two", "k2"]]);
    expect(asked(t, CLEAN)).toEqual([{ threadId: "t" }, { threadId: "kid" }]);
    expect(lines(t)).toHaveLength(1);
  });

  test("an answer is not cut off, and its servers live on; work after it is stopped", () => {
    const [ends, goesOn] = [running(), running()];
    for (const t of [ends, goesOn]) {
      item(t, "agentMessage");
      count(t);
      stand(t, "reached");
    }
    ends.turn("one", "completed");
    ends.on({ type: "weighed", pays: true });
    expect(ends.sent()).toEqual(["turn/start"]);
    count(goesOn);
    expect(interrupts(goesOn)).toEqual(["one"]);
  });

  test("a compaction in the turn finishes first", () => {
    const t = running();
    begin(t, "contextCompaction");
    stand(t, "reached");
    expect(interrupts(t)).toEqual([]);
    t.notify("item/completed", { item: { type: "contextCompaction" } });
    expect(interrupts(t)).toEqual(["one"]);
  });

  test("the relay's compaction and the user's own are left alone", () => {
    const [ours, theirs] = [running(), running()];
    ours.turn("one", "completed");
    ours.on({ type: "weighed", pays: true });
    stand(theirs, "reached");
    theirs.turn("one", "interrupted");
    theirs.ask("compact", "thread/compact/start");
    for (const t of [ours, theirs]) {
      t.turn("compaction", "inProgress");
      stand(t, "reached");
      expect(interrupts(t)).not.toContain("compaction");
    }
    expect(lines(ours).join()).not.toContain("limits.");
  });

  describe.each(["before the step", "while stopping", "while restarting"])(
    "reached %s",
    (moment) => {
      test("a step-up does not carry the work on", () => {
        const t = running();
        const reachIf = (now) => now === moment && stand(t, "reached");
        const fail = () => item(t, "commandExecution", { command: "npm test", exitCode: 1 });
        fail();
        item(t, "fileChange", { status: "completed", changes: [{ path: "a.ts" }] });
        count(t);
        t.on({ type: "stepFound", turnId: "one", next: { pair: SOL, isRoutine: true } });
        fail();
        reachIf("before the step");
        count(t);
        reachIf("while stopping");
        t.turn("one", "interrupted");
        reachIf("while restarting");
        const restarted = t.state.phase.name === "restarting";
        if (restarted) t.replyToLast({ result: { turn: { id: "two" } } });
        if (restarted) t.turn("two", "interrupted");
        expect(interrupts(t)).toEqual(moment === "while restarting" ? ["one", "two"] : ["one"]);
        expect([turnsShown(t).length, t.sent().at(-1), t.state.turn]).toEqual([
          1,
          CLEAN,
          undefined,
        ]);
      });
    },
  );

  test("a refused pair is not tried on another", () => {
    const t = running();
    stand(t, "reached");
    t.turn("one", "failed", REFUSAL);
    expect(t.sent()).toEqual(["turn/start", "turn/interrupt", CLEAN]);
  });

  test("Esc and typed text pass, and add no budget; a client that has left changes nothing", () => {
    const t = running();
    t.ask("steer", "turn/steer", { input, expectedTurnId: "one" });
    item(t, "userMessage");
    t.on({ type: "closing" });
    stand(t, "reached");
    esc(t, "one");
    t.turn("one", "interrupted");
    expect(t.sent().slice(1)).toEqual(["turn/steer", "turn/interrupt", "turn/interrupt", CLEAN]);
    expect(t.of("openBudget")).toHaveLength(1);
  });

  test("typed text holds the stop until it is in the history, or for two requests if it never is", () => {
    for (const steps of [[(t) => item(t, "userMessage")], [count, count]]) {
      const t = running();
      t.ask("steer", "turn/steer", { input, expectedTurnId: "one" });
      stand(t, "reached");
      for (const happen of steps) {
        expect(interrupts(t)).toEqual([]);
        happen(t);
      }
      expect(interrupts(t)).toEqual(["one"]);
    }
  });

  test("a prompt that crosses the stop becomes the next turn, with a count of its own", () => {
    const t = running();
    stand(t, "reached");
    t.prompt();
    expect(t.sent()).toEqual(["turn/start", "turn/interrupt"]);
    t.turn("one", "interrupted");
    expect([t.state.phase.name, t.of("openBudget").length]).toEqual(["deciding", 2]);
  });

  test("a late count does not stop the next prompt", () => {
    const t = running();
    t.turn("one", "interrupted");
    t.prompt();
    stand(t, "reached");
    t.on({ type: "budgetOpened" });
    t.decided();
    t.reply("prompt", { result: { turn: { id: "two" } } });
    item(t, "userMessage");
    expect([interrupts(t), lines(t)]).toEqual([[], []]);
  });

  test("a queued prompt does not renew a thread's limit, and is stopped once it is in the history", () => {
    const t = running();
    t.ask("add", "thread/queue/add", { input, clientUserMessageId: "m" });
    t.turn("one", "completed");
    t.on({ type: "weighed", pays: false });
    t.on({ type: "budgetOpened" });
    stand(t, "reached");
    t.decided();
    t.replyToLast({ result: { turn: { id: "two" } } });
    expect([t.of("openBudget").map(({ mayRenew }) => mayRenew), interrupts(t)]).toEqual([
      [true, false],
      [],
    ]);
    item(t, "userMessage");
    expect(interrupts(t)).toEqual(["two"]);
  });

  test.each([
    [["continue"], ["paused", "active"]],
    [["继续"], ["paused", "active"]],
    [["what is left?", "continue"], ["paused"]],
  ])("after %j the goal has been set %j", (prompts, statuses) => {
    const t = running();
    goal(t, "active");
    stand(t, "reached");
    for (const status of ["active", "paused"]) goal(t, status);
    t.turn("one", "interrupted");
    for (const prompt of prompts) {
      item(startTurn(t, prompt, prompt), "agentMessage");
      t.turn(prompt, "interrupted");
    }
    expect(goalSets(t)).toEqual(statuses);
  });
});

test("near a limit the model is told once, and never after what may be its answer", () => {
  const t = running();
  stand(t, "near");
  item(t, "agentMessage");
  count(t);
  expect(t.of("wrapUp")).toEqual([]);
  for (const _ of [1, 2]) item(t, "mcpToolCall");
  expect(t.of("wrapUp")).toHaveLength(1);
});

test("without a transcript each request is counted once, a child's and a compaction too", () => {
  const t = running();
  for (const _ of [1, 2]) count(t, 500);
  t.on({ type: "childRequest", model: "other", usage: last });
  item(t, "contextCompaction");
  const counted = t.of("addUnrecorded").map(({ model, usage }) => `${model} ${usage.inputTokens}`);
  expect(counted).toEqual(["luna 10", "other 10", "luna 11"]);
});

describe("at the usage limit", () => {
  const retries = { count: 1, toldLate: false };
  const planned = (t, turnId, plan = { next: { at: 9, retries } }) =>
    t.on({ type: "resumePlanned", turnId, plan, placeholderTurn: `wait-${turnId}` });
  const fail = (t, id, error = LIMIT) => {
    t.notify("thread/status/changed", { status: { type: "systemError" } });
    t.notify("error", { error, willRetry: false });
    t.turn(id, "failed", error);
  };
  const due = (t, turnId = "one") => t.on({ type: "resetDue", turnId });
  const restarts = (t) => asked(t, "turn/start").filter((params) => params.input.length === 0);
  const startTry = (t, id) =>
    t.state.phase.name === "restarting" && t.replyToLast({ result: { turn: { id } } });
  const MOMENTS = Object.entries({
    "the failure": (t) => fail(t, "one"),
    "the plan": (t) => planned(t, "one"),
    "the reset": due,
    "the try's start": (t) => startTry(t, "two"),
    "the try's refusal": (t) => t.state.turn?.id === "two" && fail(t, "two"),
    "the second plan": (t) => t.of("planResume").at(-1).isStopped || planned(t, "two"),
    "the second reset": (t) => due(t, "two"),
  });
  function waitWith(moment, intrude) {
    const t = running();
    for (const [index, [, happen]] of MOMENTS.entries()) {
      happen(t);
      if (index === moment) intrude(t);
    }
    return t;
  }
  const triesBy = (moment) => [0, 0, 1, 1, 1, 1, 2][moment];

  test("the client sees the failure and one more turn, however many tries there are", () => {
    const t = waitWith();
    startTry(t, "three");
    for (const id of ["one", "two"]) due(t, id);
    item(t, "agentMessage");
    expect(restarts(t)).toHaveLength(2);
    expect(turnsShown(t)).toEqual(["one failed", "wait-one inProgress"]);
    expect([t.shown().filter((what) => what === "error").length, t.state.turn.shownAs]).toEqual([
      1,
      "wait-one",
    ]);
    expect(lines(t)).toEqual([expect.stringContaining("is reset")]);
    fail(t, "three");
    expect(t.of("planResume").map(({ said, retries }) => [said, retries?.count])).toEqual([
      [["hi"], undefined],
      [["hi"], 1],
      [[], undefined],
    ]);
  });

  describe.each(MOMENTS.slice(0, -1).map(([name], moment) => [name, moment]))(
    "just after %s",
    (_, moment) => {
      test("Esc ends it, and is answered once", () => {
        const t = waitWith(moment, (t) => esc(t, "wait-one"));
        expect(restarts(t)).toHaveLength(triesBy(moment));
        expect(interrupts(t)).toEqual([2, 3].includes(moment) ? ["two"] : []);
        expect(t.shown().includes("esc")).toBe(![2, 3].includes(moment));
        expect(turnsShown(t)).toHaveLength(moment === 0 ? 1 : 3);
      });

      test("a client that leaves ends it", () => {
        const t = waitWith(moment, (t) => t.on({ type: "closing" }));
        expect(restarts(t)).toHaveLength(triesBy(moment));
        expect([t.state.resume, t.state.turn, t.state.phase.name]).toEqual([
          undefined,
          undefined,
          "passing",
        ]);
      });
    },
  );

  test.each([0, 1, 4, 5])("a prompt at moment %i runs in its place", (moment) => {
    const t = waitWith(moment, (t) => t.prompt());
    expect([restarts(t).length, t.state.resume, t.state.phase.name]).toEqual([
      triesBy(moment),
      undefined,
      "deciding",
    ]);
    expect(turnsShown(t).at(-1)).toBe(moment === 0 ? "one failed" : "wait-one completed");
  });

  test("text that is typed into the wait is a new prompt, in the turn that the client sees", () => {
    const steer = (t) =>
      t.ask("steer", "turn/steer", { input: text("other"), expectedTurnId: "wait-one" });
    const t = waitWith(1, steer);
    t.decided();
    t.turn("new", "inProgress");
    expect(asked(t, "turn/start").at(-1).input).toEqual(text("other"));
    expect(t.toClient().find(({ id }) => id === "steer").result).toEqual({ turnId: "wait-one" });
    expect([restarts(t), turnsShown(t).length, t.state.turn.shownAs]).toEqual([[], 2, "wait-one"]);

    const intoTry = waitWith(3, steer);
    expect(intoTry.of("planResume").at(-1)).toMatchObject({ said: ["other"], retries: undefined });
  });

  test("a compaction that the user starts ends the wait, aloud, and one that fails starts none", () => {
    const t = waitWith(1, (t) => t.turn("compaction", "inProgress"));
    expect([restarts(t), lines(t)]).toEqual([[], [expect.stringContaining("nothing goes on")]]);
    begin(t, "contextCompaction");
    fail(t, "compaction");
    expect(t.of("planResume")).toHaveLength(1);
  });

  test("queued prompts wait behind the turn, and a pair that is picked meanwhile is used", () => {
    const t = running();
    t.ask("add", "thread/queue/add", { input, clientUserMessageId: "m" });
    fail(t, "one");
    planned(t, "one");
    t.ask("pick", "thread/settings/update", { model: "astra", effort: "high" });
    t.reply("pick", { result: {} });
    due(t);
    expect(asked(t, "turn/start").slice(1)).toMatchObject([
      { input: [], model: "astra", effort: "high" },
    ]);
  });

  test("a try with no network is made again, and any other failure is shown", () => {
    const offline = {
      message: "?",
      codexErrorInfo: { httpConnectionFailed: { httpStatusCode: null } },
    };
    const ends = [offline, { message: "Full.", codexErrorInfo: "contextWindowExceeded" }].map(
      (error) => {
        const t = waitWith();
        startTry(t, "three");
        fail(t, "three", error);
        return [!!t.state.resume, turnsShown(t).at(-1)];
      },
    );
    expect(ends).toEqual([
      [true, "wait-one inProgress"],
      [false, "three failed"],
    ]);
  });

  test("a restart that Codex refuses ends the turn that the client sees", () => {
    const t = waitWith();
    t.replyToLast({ error: { message: "No." } });
    expect(turnsShown(t).at(-1)).toBe("wait-one failed");
  });

  test("a goal is set going only once the model has answered", () => {
    const t = running();
    for (const status of ["active", "usageLimited"]) goal(t, status);
    for (const [, happen] of MOMENTS) happen(t);
    startTry(t, "three");
    expect(goalSets(t)).toEqual([]);
    for (const _ of [1, 2]) item(t, "reasoning");
    expect(goalSets(t)).toEqual(["active"]);
  });

  test("a spending limit that a child reaches ends the wait", () => {
    const t = waitWith(1, (t) => stand(t, "reached"));
    expect([restarts(t), turnsShown(t).at(-1)]).toEqual([[], "wait-one interrupted"]);
  });
});

describe("a goal", () => {
  const TURNS = {
    "-": (t) => item(t, "agentMessage"),
    t: (t) => item(t, "commandExecution", { command: "ls" }),
    // A tool that shows as no item.
    h: count,
    c: (t) => item(t, "contextCompaction"),
  };
  test.each([
    ["--", 0],
    ["---", 1],
    ["----", 1],
    ["--t--", 0],
    ["--h--", 0],
    ["t-c-", 1],
  ])("with the turns %s is paused %i times", (turns, times) => {
    const t = openThread();
    goal(t, "active");
    for (const [index, kind] of [...turns].entries()) {
      t.turn(`${index}`, "inProgress");
      TURNS[kind](t);
      count(t);
      t.turn(`${index}`, "completed");
    }
    expect([goalSets(t), lines(t).length]).toEqual([Array(times).fill("paused"), times]);
  });

  test("is not paused where the provider counts no requests, which hides some tools", () => {
    const t = openThread();
    goal(t, "active");
    for (const id of "1234") {
      t.turn(id, "inProgress");
      item(t, "agentMessage", { phase: "final_answer" });
      t.turn(id, "completed");
    }
    expect(goalSets(t)).toEqual([]);
  });
});
