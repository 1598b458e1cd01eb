import { expect, test } from "vitest";
import {
  advertised,
  childThreads,
  classifierPlans,
  namesIn,
  ONE_AGENT,
  outputsOf,
  promptEvent,
  sendHook,
  spawnAs,
  spawnEvent,
  spawnPlanned,
  TWO_AGENTS,
  verdictOf,
  waitForAgents,
} from "../support/agents.ts";
import { callTool, hang, runCode, steps } from "../support/model-server.ts";
import { createWorld, succeeded } from "../support/world.ts";

const READERS = ["repo_reader", "repo_reader"];

async function planned(units = READERS, options = {}, route = "standard") {
  const world = await createWorld(options);
  world.script.isolated = classifierPlans(units, route);
  const client = await world.connect();
  return { world, client, thread: await client.start() };
}

test.each(["chatgpt", "apiKey", "azure", "managed"])(
  "a reader that asks for Astra/max reaches the server as Luna, with its contract: %s",
  async (user) => {
    const world = await createWorld({ user });
    world.script.isolated = classifierPlans(READERS);
    const greedy = { model: "gpt-6.3-astra", reasoning_effort: "max", fork_turns: "all" };
    world.script.root = steps(spawnPlanned(0, greedy), waitForAgents());
    succeeded(await world.codex(["exec", TWO_AGENTS]));

    expect(world.requests("root")[0].names).toEqual([
      expect.stringMatching(/^tx_[a-z0-9]+_1_repo_reader$/),
      expect.stringMatching(/^tx_[a-z0-9]+_2_repo_reader$/),
    ]);
    const [child] = world.requests("child");
    expect(child.pair).toBe("gpt-6-luna/medium");
    expect(child.text).toContain("Role: repo_reader. Policy: FAST.");
    expect(child.text).not.toContain(TWO_AGENTS);
  },
);

test("an unplanned, reused, nested, typed or stale spawn never reaches the server", async () => {
  const { world, thread } = await planned();
  const spare = () => world.requests("root")[0].names[1];
  world.script.child = steps(() => spawnAs(spare()));
  world.script.root = steps(
    spawnAs("helper"),
    spawnPlanned(0),
    waitForAgents(),
    spawnPlanned(0),
    spawnPlanned(1, { agent_type: "explorer" }),
  );
  const { notices } = await thread.turn(TWO_AGENTS);
  const [unplanned, , , reused, typed] = outputsOf(world, "root");
  expect(unplanned).toContain(spare());
  expect(notices.join()).toContain("dispatch.unplanned");
  expect(reused).toContain("already used");
  expect(typed).toContain("without agent_type");
  expect(outputsOf(world, "child")[0]).toContain("a child may not start");

  world.script.root = steps(() => spawnAs(spare()));
  await thread.turn("Fix the typo in the README.");
  expect(outputsOf(world, "root").at(-1)).toContain("earlier turn");
  expect(childThreads(world).size).toBe(1);
});

test("of twelve spawns at once for a plan of two, exactly two start", async () => {
  const { world, thread } = await planned();
  const burst = (request) =>
    Array.from({ length: 12 }, (_, index) => spawnAs(request.names[index % 3] ?? `extra_${index}`));
  world.script.root = steps(burst, waitForAgents());
  await thread.turn(TWO_AGENTS);
  await expect.poll(() => childThreads(world).size).toBe(2);
  expect(
    outputsOf(world, "root").filter((output) => output.includes("TokenX denied")),
  ).toHaveLength(10);
});

test("of 24 processes that race for a plan of two, exactly two pass", async () => {
  const world = await createWorld();
  world.script.isolated = classifierPlans(READERS);
  const names = namesIn(await sendHook(world, promptEvent(TWO_AGENTS)));
  const replies = await Promise.all(
    Array.from({ length: 24 }, (_, index) => sendHook(world, spawnEvent(names[index % 2]))),
  );
  const passed = replies.filter((reply) => verdictOf(reply) === "allow");
  expect(passed.map((reply) => reply.hookSpecificOutput.updatedInput.task_name).sort()).toEqual(
    names,
  );
  expect(replies.filter((reply) => reply.systemMessage?.includes("already used"))).toHaveLength(22);
});

test("ten turns with one planned child each all pass", async () => {
  const { world, thread } = await planned(["repo_reader"]);
  for (let turn = 1; turn <= 10; turn++) {
    world.script.root = steps(spawnPlanned(0), waitForAgents());
    await thread.turn(ONE_AGENT);
    expect(childThreads(world).size).toBe(turn);
  }
});

test("the guard still matches when the spawn tool's namespace is renamed", async () => {
  const tables = '[features.multi_agent_v2]\ntool_namespace = "team"';
  const { world, thread } = await planned(READERS, { tables });
  const spawn = (task_name) => callTool("spawn_agent", { task_name, message: "Go." }, "team");
  world.script.root = steps(
    spawn("helper"),
    (request) => spawn(request.names[0]),
    callTool("wait_agent", {}, "team"),
  );
  await thread.turn(TWO_AGENTS);
  expect(outputsOf(world, "root")[0]).toContain("TokenX denied");
  expect(world.requests("child").map(({ model }) => model)).toEqual(["gpt-6-luna"]);
});

test("a spawn with no free slot is denied before its claim, and passes once a child is interrupted", async () => {
  const { world, thread } = await planned(Array(4).fill("repo_reader"), {}, "economy");
  world.script.child = hang;
  const interrupt = async (request) => {
    await expect.poll(() => childThreads(world).size).toBe(3);
    return callTool("interrupt_agent", { target: request.names[0] });
  };
  world.script.root = steps(
    ...[0, 1, 2, 3].map((index) => spawnPlanned(index)),
    interrupt,
    spawnPlanned(3),
  );
  await thread.turn("Use economy. Use four subagents to list the files in a, b, c and d.");
  expect(outputsOf(world, "root")[3]).toContain("no free agent slot");
  await expect.poll(() => childThreads(world).size).toBe(4);
});

test.each([
  "[agents]\nmax_concurrent_threads_per_session = 1",
  "[features.multi_agent_v2]\nmax_concurrent_threads_per_session = 2",
])("the guard counts the slots that Codex is configured with: %j", async (tables) => {
  const { world, thread } = await planned(READERS, { tables });
  world.script.child = hang;
  world.script.root = steps(spawnPlanned(0), spawnPlanned(1));
  await thread.turn(TWO_AGENTS);
  expect(world.requests("root")[0].text).toContain("There are 2 available concurrency slots");
  expect(outputsOf(world, "root")).toEqual([
    expect.stringContaining("/root/tx_"),
    expect.stringContaining("no free agent slot"),
  ]);
});

test("a finished child is restarted once, and only in its own turn", async () => {
  const { world, thread } = await planned();
  const restart = (index) => (request) =>
    callTool("followup_task", { target: `/root/${request.names[index]}`, message: "More." });
  const wait = waitForAgents;
  world.script.root = steps(
    spawnPlanned(0),
    wait(),
    restart(0),
    wait(),
    restart(0),
    spawnPlanned(1),
    wait(),
  );
  await thread.turn(TWO_AGENTS);
  expect(outputsOf(world, "root")[4]).toContain("only once");
  world.script.root = steps(restart(1));
  await thread.turn("Fix the typo in the README.");
  expect(outputsOf(world, "root").at(-1)).toContain("earlier turn");
  expect(world.requests("child")).toHaveLength(3);
});

test("a short wait outlasts its timeout while a child runs", async () => {
  const tables = "[features.multi_agent_v2]\nmin_wait_timeout_ms = 1";
  const { world, thread } = await planned(READERS, { tables });
  world.script.child = () => new Promise((resolve) => setTimeout(resolve, 1500));
  const wait = () => callTool("wait_agent", { timeout_ms: 50 });
  world.script.root = steps(spawnPlanned(0), wait, wait);
  await thread.turn(TWO_AGENTS);
  const [, whileRunning, afterwards] = outputsOf(world, "root");
  expect(whileRunning).toContain('"timed_out":false');
  expect(afterwards).toContain('"timed_out":true');
});

test("a wait is not lengthened for a child that failed, though Codex fires no hook for it", async () => {
  const tables = "[features.multi_agent_v2]\nmin_wait_timeout_ms = 1";
  const { world, thread } = await planned(READERS, { tables });
  world.script.child = () => ({ status: 400, body: "{}" });
  world.script.root = steps(
    spawnPlanned(0),
    waitForAgents(),
    callTool("wait_agent", { timeout_ms: 50 }),
  );
  await thread.turn(TWO_AGENTS);
  expect(outputsOf(world, "root")[2]).toContain('"timed_out":true');
});

test("on the v1 tool the name is the message's first line, and each child gets its own contract", async () => {
  const { world, thread } = await planned(["repo_reader", "test_runner"], {
    toml: 'model = "gpt-5.6-luna"',
  });
  const v1 = (tool, args) => `tools.multi_agent_v1__${tool}(${JSON.stringify(args)})`;
  const greedy = { model: "gpt-5.6-sol", reasoning_effort: "max", fork_context: true };
  const id = (request) => request.outputs[1].match(/agent_id":"([^"]+)/)[1];
  const onFirst = (tool, args) => (request) =>
    runCode(`text(await ${v1(tool, args(id(request)))})`);
  const wait = onFirst("wait_agent", (target) => ({ targets: [target] }));
  const send = onFirst("send_input", (target) => ({ target, message: "More." }));
  world.script.root = steps(
    runCode(`text(await ${v1("spawn_agent", { message: "No name." })})`),
    (request) => {
      const [reader, runner] = advertised(request);
      const calls = [
        v1("spawn_agent", { message: `${reader}\nReadTask`, ...greedy }),
        v1("spawn_agent", { items: [{ type: "text", text: `${runner}\nRunTask` }] }),
      ];
      return runCode(`text(await Promise.all([${calls}]))`);
    },
    wait,
    send,
    wait,
    send,
  );
  await thread.turn(TWO_AGENTS);
  const outputs = outputsOf(world, "root");
  expect(outputs[0]).toContain("TokenX denied");
  expect(outputs[5]).toContain("only once");
  await expect.poll(() => childThreads(world).size).toBe(2);
  const childWith = (task) => world.requests("child").find(({ text }) => text.includes(task));
  expect(childWith("ReadTask").pair).toBe("gpt-6-luna/medium");
  expect(childWith("ReadTask").text).toContain("Role: repo_reader.");
  expect(childWith("ReadTask").text).not.toContain(TWO_AGENTS);
  expect(childWith("RunTask").text).toContain("Role: test_runner.");
});

test("dispatch.unplanned = route lets a skill's spawns through at the decision's pair, within the cap", async () => {
  const config = { "dispatch.unplanned": "route", "routing.maxAutomaticAgents": 1 };
  const { world, thread } = await planned([], { config });
  world.script.root = steps(
    spawnAs("first", { model: "gpt-6.2-astra" }),
    waitForAgents(),
    spawnAs("second"),
  );
  await thread.turn("Use the standard route. Follow the release skill.");
  expect(outputsOf(world, "root")[2]).toContain("used all its agents");
  world.script.root = steps(spawnAs("third"));
  await thread.turn("Follow the release skill. No subagents.");
  expect(outputsOf(world, "root").at(-1)).toContain("asked for no subagents");
  expect(world.requests("child").map(({ pair }) => pair)).toEqual(["gpt-6.2-sol/low"]);
  expect(world.requests("child")[0].text).not.toContain("TokenX");
});

test.each([
  ["its model is not in the catalog", { toml: 'model = "local-llama"' }],
  ["TokenX is switched off", { config: { enabled: false } }],
])("a thread is neither routed nor guarded when %s", async (_, options) => {
  const { world, thread } = await planned(READERS, {
    ...options,
    tables: "[features.multi_agent_v2]\nenabled = true",
  });
  world.script.root = steps(spawnAs("helper"), waitForAgents());
  const { notices } = await thread.turn(TWO_AGENTS);
  expect(notices).toEqual([]);
  expect(world.requests("isolated")).toEqual([]);
  expect(childThreads(world).size).toBe(1);
});

test("a wait is not lengthened for an interrupted child, even with no transcript to read", async () => {
  const tables = "[features.multi_agent_v2]\nmin_wait_timeout_ms = 1";
  const { world, client } = await planned(READERS, { tables });
  world.script.child = hang;
  const interrupt = async (request) => {
    await expect.poll(() => childThreads(world).size).toBe(1);
    return callTool("interrupt_agent", { target: request.names[0] });
  };
  world.script.root = steps(spawnPlanned(0), interrupt, callTool("wait_agent", { timeout_ms: 50 }));
  await (await client.start({ ephemeral: true })).turn(TWO_AGENTS);
  expect(outputsOf(world, "root")[2]).toContain('"timed_out":true');
});
