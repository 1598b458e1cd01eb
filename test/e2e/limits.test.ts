import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { spawnAs } from "../support/agents.ts";
import { scriptWithCompaction } from "../support/context.ts";
import { connectRelay, createQuietWorld, RACE, TYPO, turnsOf } from "../support/launchers.ts";
import { callTool, hang, mcp, patch, runCode, say, shell, steps } from "../support/model-server.ts";
import { costing, goalStatus, sleepsOf, wrapUpsIn } from "../support/quota.ts";
import { until } from "../support/terminal.ts";
import { succeeded } from "../support/world.ts";

const DOLLAR_A_TURN = { "limits.turnUsd": 1, "dispatch.unplanned": "route" };
const server = () =>
  runCode('text(await tools.exec_command({cmd: "sleep 600", yield_time_ms: 250}))');
const work = () => costing(10, shell("sleep 0.1"));
const answer = (cents) => () => costing(cents, say("done"));
const reached = (notices) => notices.filter((text) => text.includes("reached limits."));

/** A root and two children that never finish, at ten cents a request. Each leaves a process running. */
function scriptFamily(world) {
  const spawn = (name) => spawnAs(name, { fork_turns: "none" });
  const endless = (...first) => {
    const script = steps(...first);
    return (request) => script(request) ?? work();
  };
  world.script.root = endless(costing(10, spawn("one"), spawn("two"), server()));
  world.script.child = endless(() => costing(10, server()));
}

function expectFamilyStopped(world) {
  const requests = world.requests();
  const threads = [...new Set(requests.map(({ threadId }) => threadId))];
  expect(threads).toHaveLength(3);
  expect(requests.length).toBeGreaterThanOrEqual(10);
  for (const id of threads) {
    expect(requests.slice(10).filter(({ threadId }) => threadId === id).length).toBeLessThanOrEqual(
      2,
    );
  }
  expect(requests.slice(0, 6).map(wrapUpsIn)).toEqual([0, 0, 0, 0, 0, 0]);
  expect(Math.max(...requests.map(wrapUpsIn))).toBe(1);
}

describe("in the relay", () => {
  test.each([
    ["a thread", {}, true],
    ["an ephemeral thread", { ephemeral: true }, true],
    ["a thread without TokenX's hooks", {}, false],
  ])(
    "a one-dollar turn stops its children and their commands too, and goes on when told: %s",
    async (_, params, install) => {
      const world = await createQuietWorld({ config: DOLLAR_A_TURN, install });
      scriptFamily(world);
      const editor = await connectRelay(world);
      const thread = await editor.start(params);
      await thread.turn(RACE);
      const ends = () => editor.events.filter(({ method }) => method === "turn/completed");
      await until(() => ends().length === 3 && sleepsOf(world).length === 0);
      expect(ends().map(({ params }) => params.turn.status)).toEqual(Array(3).fill("interrupted"));
      expectFamilyStopped(world);
      expect(reached(editor.notices())).toEqual([
        expect.stringMatching(
          /^TokenX: this turn has cost \$1\.\d0 .*Say "continue" to allow \$1.00 more\.$/,
        ),
      ]);

      const before = world.requests().length;
      world.script.root = steps(work(), costing(10, say("finished")));
      await thread.turn("continue");
      expect(ends().at(-1).params.turn.status).toBe("completed");
      const [first, ...others] = world.requests().slice(before);
      expect([first.text.includes("sleep 600"), others.length]).toEqual([true, 1]);
    },
  );

  test("a child is told to wrap up too, and so is a root that calls no hooked tool", async () => {
    const world = await createQuietWorld({ config: DOLLAR_A_TURN });
    const editor = await connectRelay(world);
    world.script.root = steps(costing(70, spawnAs("one")), costing(1, say("started")));
    world.script.child = (request) => (wrapUpsIn(request) ? undefined : costing(1, shell("true")));
    await (await editor.start()).turn(RACE);
    await until(() => world.requests("child").some(wrapUpsIn));

    const slowCode = () => runCode("await new Promise((done) => setTimeout(done, 100))");
    world.script.root = (request) => (wrapUpsIn(request) ? undefined : costing(5, slowCode()));
    await (await editor.start()).turn(RACE);
    expect(wrapUpsIn(turnsOf(world).at(-1))).toBe(1);
  });

  test("a thread's limit counts compactions and resumes, and each prompt past it allows as much again", async () => {
    const world = await createQuietWorld({ config: { "limits.threadUsd": 1 } });
    let script = answer(40);
    scriptWithCompaction(world, (request) => script(request), answer(30));
    const first = await connectRelay(world);
    const opened = await first.start();
    await opened.turn(RACE);
    await first.request("thread/compact/start", { threadId: opened.id });
    await until(() => first.events.filter(({ method }) => method === "turn/completed")[1]);
    await first.close();

    const editor = await connectRelay(world);
    const thread = await editor.resume(opened.id);
    const requestsOf = async (prompt) => {
      const before = world.requests().length;
      await thread.turn(prompt);
      return world.requests().length - before;
    };
    script = work;
    expect(await requestsOf("continue")).toSatisfy((count) => count >= 3 && count <= 5);
    expect(await requestsOf("continue")).toSatisfy((count) => count >= 10 && count <= 12);
    expect(editor.notices().filter((text) => text.includes("limits.threadUsd"))).toEqual([
      expect.stringMatching(/thread has cost \$1\.\d0 and reached/),
      expect.stringMatching(/thread has cost \$1\.(\d)0, which used up .* go on to \$2\.\1[0]\./),
      expect.stringMatching(/thread has cost \$2\.\d0 and reached/),
    ]);

    script = answer(110);
    const fork = await editor.fork(thread.id);
    const { id } = await fork.turn("continue");
    const end = await editor.waitFor(
      ({ method, params }) => method === "turn/completed" && params.turn.id === id,
    );
    expect(end.params.turn.status).toBe("completed");
    await expect.poll(() => editor.notices().at(-1)).toMatch(/thread has cost \$1\.10 and reached/);
  });

  test("a goal's turns and a review count as one turn, and continue sets the goal going again", async () => {
    const world = await createQuietWorld({ config: DOLLAR_A_TURN });
    const editor = await connectRelay(world);
    const thread = await editor.start();
    let count = 0;
    world.script.root = () => (count++ % 2 ? costing(10, say("more to do")) : work());
    const isIdle = () =>
      editor.events.findLast(({ method }) => /^turn\/(started|completed)/.test(method)).method ===
      "turn/completed";
    const stops = async (times) => {
      await until(() => reached(editor.notices()).length === times && isIdle());
      expect(await goalStatus(editor, thread)).toBe("paused");
      return turnsOf(world).length;
    };
    await editor.request("thread/goal/set", { threadId: thread.id, objective: RACE });
    const before = await stops(1);
    expect(before).toSatisfy((count) => count >= 10 && count <= 12);
    await thread.turn("continue");
    const after = await stops(2);
    expect(after - before).toSatisfy((count) => count >= 10 && count <= 12);

    world.script.review = work;
    const target = { type: "custom", instructions: RACE };
    await editor.request("review/start", { threadId: thread.id, target });
    expect((await stops(3)) - after).toSatisfy((count) => count >= 10 && count <= 12);
  });

  test("a step-up keeps the turn's count, and TokenX's own calls are in it", async () => {
    const prices = { "prices.gpt-6-luna": { input: 2, cached: 0.1, output: 10 } };
    const world = await createQuietWorld({ config: { ...DOLLAR_A_TURN, ...prices } });
    world.write("run-tests.sh", "sleep 0.2; echo 1 failed; exit 1");
    const fail = () => costing(10, shell("sh run-tests.sh"));
    const script = steps(
      costing(
        10,
        mcp("sol_consult", {
          goal: "g",
          problem: "p",
          evidence: "e",
          attempts: "a",
          question: "q",
        }),
      ),
      fail,
      costing(10, patch("*** Add File: a\n+new")),
    );
    world.script.root = (request) => script(request) ?? fail();
    world.script.isolated = answer(30);
    const editor = await connectRelay(world);
    await (await editor.start()).turn(TYPO);
    expect(world.requests("isolated")).toHaveLength(1);
    expect(new Set(turnsOf(world).map(({ model }) => model)).size).toBe(2);
    expect(turnsOf(world).length).toSatisfy((count) => count >= 7 && count <= 9);
  });
});

describe("tokenx exec", () => {
  test("stops a $1 turn with its children and their commands, and the command that it names goes on", async () => {
    const world = await createQuietWorld({ config: DOLLAR_A_TURN });
    scriptFamily(world);
    const { code, stderr } = await world.tokenx(["exec", RACE]);
    expect(code).toBe(1);
    expectFamilyStopped(world);
    await until(() => world.processes().length === 0);
    const [line, ...more] = reached(stderr.split("\n"));
    expect(more).toEqual([]);
    world.script.root = steps(work(), costing(110, say("finished")));
    const again = await world.tokenx(/`tokenx (.*)`/.exec(line)[1].split(" "));
    expect([again.code, again.stdout]).toEqual([0, "finished\n"]);
  });

  test("counts a model that has no price, aloud, and says when it cannot count", async () => {
    const world = await createQuietWorld({ config: DOLLAR_A_TURN });
    const script = steps(...Array.from({ length: 30 }, () => costing(10, callExec())));
    world.script.root = script;
    const run = await world.tokenx(["exec", "--json", "-m", "local-model", TYPO]);
    expect(run.stderr.match(/no price for local-model/g)).toHaveLength(1);
    expect([run.code, reached(run.stderr.split("\n")).length]).toEqual([1, 1]);
    expect(world.requests().length).toBeLessThanOrEqual(12);

    await world.configure({ "prices.local-model": { input: 0, cached: 0, output: 0 } });
    world.script.root = answer(500);
    const free = succeeded(await world.tokenx(["exec", "-m", "local-model", TYPO]));
    expect(free.stderr).not.toMatch(/limits/);
    const ephemeral = succeeded(await world.tokenx(["exec", "--ephemeral", TYPO]));
    expect(ephemeral.stderr).toContain("cannot apply your limits");
  });
});

/** A model outside the catalog has the shell as a tool of its own. */
const callExec = () => callTool("exec_command", { cmd: "sleep 0.1" }, null);

describe("under hooks alone", () => {
  const obeying = (request) =>
    /limit is reached/.test(request.outputs.at(-1)) ? say("stopped") : work();

  test("the model is told to wrap up, then every tool is refused until the next prompt", async () => {
    const world = await createQuietWorld({ config: { ...DOLLAR_A_TURN, "limits.turnUsd": 5 } });
    world.write(".codex/tokenx.json", '{"limits": {"turnUsd": 1}}');
    const client = await world.connect();
    const thread = await client.start();
    const last = steps(
      patch("*** Add File: late\n+x"),
      mcp("assignment", {}),
      spawnAs("one"),
      say("stopped"),
    );
    world.script.root = (request) =>
      /limit is reached/.test(request.outputs.join()) ? last(request) : work();
    const { notices } = await thread.turn(RACE);
    const requests = turnsOf(world);
    expect(requests.length - 4).toSatisfy((count) => count === 10 || count === 11);
    expect(requests.at(-1).outputs.slice(-4)).toEqual(
      Array(4).fill(expect.stringMatching(/limit is reached/)),
    );
    expect([wrapUpsIn(requests[6]), wrapUpsIn(requests[9]), wrapUpsIn(requests.at(-1))]).toEqual([
      0, 1, 1,
    ]);
    expect(reached(notices)).toEqual([expect.stringMatching(/tools are refused. Say "continue"/)]);
    expect(world.requests("child")).toEqual([]);

    world.script.root = steps(shell("echo yes > went-on"));
    await thread.turn("continue");
    expect(world.read("went-on")).toBe("yes\n");
    const { notices: ofEphemeral } = await (await client.start({ ephemeral: true })).turn(RACE);
    expect(ofEphemeral.join()).toContain("cannot apply your limits");
  });

  test("text typed in a turn adds nothing, and a goal that the user sets has one count for all its turns", async () => {
    const world = await createQuietWorld({ config: DOLLAR_A_TURN });
    const client = await world.connect();
    const thread = await client.start();
    world.script.root = async (request) => {
      if (request.outputs.length === 5) await thread.begin("also check the docs");
      return obeying(request);
    };
    await thread.turn(RACE);
    const before = turnsOf(world).length;
    expect(before).toBeLessThanOrEqual(12);

    await sleep(1100);
    let count = 0;
    let refusedAt = 0;
    world.script.root = (request) => {
      if (count > 0 && /limit is reached/.test(request.outputs.at(-1))) refusedAt ||= count;
      if (refusedAt) return hang();
      return count++ % 2 ? costing(10, say("more to do")) : work();
    };
    await client.request("thread/goal/set", { threadId: thread.id, objective: RACE });
    expect(await until(() => refusedAt)).toBe(11);
  });
});
