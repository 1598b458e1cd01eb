import { expect, test } from "vitest";
import {
  advertised,
  classifierPlans,
  spawnPlanned,
  TWO_AGENTS,
  waitForAgents,
} from "../support/agents.ts";
import {
  busyTurn,
  compactionsOf,
  isCompaction,
  OPTIONS,
  REFUSED,
  scriptWithCompaction,
  sized,
} from "../support/context.ts";
import { connectRelay, createQuietWorld, RACE, turnsOf } from "../support/launchers.ts";
import { hang, say, shell, steps } from "../support/model-server.ts";
import { until } from "../support/terminal.ts";
import { createWorld, succeeded } from "../support/world.ts";

const lastText = (world) => turnsOf(world).at(-1).text;
const occurrences = (text, part) => text.split(part).length - 1;
const endedTurns = ({ events }) =>
  events
    .filter(({ method }) => method === "turn/completed")
    .map(({ params }) => params.turn.status);

test.each(["chatgpt", "gateway"])(
  "a large thread is compacted after its turn, and the next prompt gets the options back (%s)",
  async (user) => {
    const world = await createQuietWorld({ user });
    scriptWithCompaction(world, steps(...busyTurn()));
    const editor = await connectRelay(world);
    const thread = await editor.start();
    await thread.turn(RACE);
    await thread.turn("go with 2");
    expect(compactionsOf(world).map(({ model }) => model)).toEqual(["gpt-6.2-sol"]);
    expect(occurrences(lastText(world), "2. Paint it ochre")).toBe(1);
    expect(lastText(world)).toContain("wall.txt");
    expect(lastText(world)).not.toContain("+teal");
    expect(editor.notices().join()).toContain("compacting 110K tokens");
    expect(world.stateBytes()).not.toContain("ochre");
  },
);

test("the options also come back after a quit, in a resumed thread and in a fork, and only once", async () => {
  const world = await createQuietWorld();
  scriptWithCompaction(world, steps(...busyTurn()));
  const first = await connectRelay(world);
  const { id, turn } = await first.start();
  await turn(RACE);
  await expect.poll(() => endedTurns(first)).toHaveLength(2);
  await first.close();
  world.script.root = undefined;
  for (const how of ["fork", "resume", "resume"]) {
    succeeded(await world.codex(["exec", how, id, "go with 2"]));
    expect(occurrences(lastText(world), "2. Paint it ochre")).toBe(1);
  }
});

test("prompts that come during a compaction wait for it, and keep their order", async () => {
  const world = await createQuietWorld();
  let finish = () => {};
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  scriptWithCompaction(world, steps(...busyTurn()), () => finished.then(() => say("A summary.")));
  const editor = await connectRelay(world);
  const thread = await editor.start();
  await thread.turn(RACE);
  await expect.poll(() => compactionsOf(world)).toHaveLength(1);
  const sent = [thread.begin("first ZEBRA"), thread.begin("second QUOKKA")];
  finish();
  await Promise.all(sent);
  await expect.poll(() => lastText(world)).toMatch(/ZEBRA.*QUOKKA/s);
});

test("a prompt that was queued before a compaction stays ahead of one that is sent during it", async () => {
  const world = await createQuietWorld();
  const editor = await connectRelay(world);
  const thread = await editor.start();
  const threadId = thread.id;
  const queued = { threadId, clientUserMessageId: "m", input: [{ type: "text", text: "ZEBRA" }] };
  const [first, ...rest] = busyTurn();
  const queue = () => editor.request("thread/queue/add", queued).then(() => first);
  scriptWithCompaction(world, steps(queue, ...rest), async () => {
    void thread.begin("QUOKKA");
    await editor.request("thread/loaded/list", {});
    return say("A summary.");
  });
  await thread.turn(RACE);
  await until(() => ["ZEBRA", "QUOKKA"].every((word) => lastText(world).includes(word)));
  expect(lastText(world)).toMatch(/ZEBRA.*QUOKKA/s);
});

test.each([
  ["the answer is too long to hand back", { answer: "word ".repeat(1_600) }],
  ["the thread is ephemeral", { open: { ephemeral: true } }],
  ["context.enabled is false", { config: { "context.enabled": false } }],
  ["no hook could hand the answer back", { install: false }],
])("the relay does not compact when %s", async (_, { answer, open, ...options }) => {
  const world = await createQuietWorld(options);
  scriptWithCompaction(world, steps(...busyTurn(answer)));
  const thread = await (await connectRelay(world)).start(open);
  await thread.turn(RACE);
  await thread.turn("continue");
  expect(compactionsOf(world)).toEqual([]);
  expect(lastText(world)).toContain("+teal");
});

test("a failed compaction loses nothing, and that provider is left alone", async () => {
  const world = await createQuietWorld({ user: "gateway" });
  scriptWithCompaction(world, steps(...busyTurn(), sized(115_000, say("ok"))), () => REFUSED);
  const editor = await connectRelay(world);
  const thread = await editor.start();
  for (const prompt of [RACE, "go with 2", "continue"]) await thread.turn(prompt);
  expect(compactionsOf(world)).toHaveLength(1);
  expect(lastText(world)).toContain("+teal");
  expect(endedTurns(editor)).toEqual(Array(4).fill("completed"));
  expect(editor.events.filter(({ method }) => method === "error")).toEqual([]);
});

test("an interrupt ends a compaction, and the thread goes on as it was", async () => {
  const world = await createQuietWorld();
  scriptWithCompaction(world, steps(...busyTurn()), hang);
  const editor = await connectRelay(world);
  const thread = await editor.start();
  await thread.turn(RACE);
  await expect.poll(() => compactionsOf(world)).toHaveLength(1);
  const { turn } = editor.events.findLast(({ method }) => method === "turn/started").params;
  const next = thread.turn("go with 2");
  await editor.request("turn/interrupt", { threadId: thread.id, turnId: turn.id });
  await next;
  expect(lastText(world)).toContain("+teal");
});

const longTurn = (tokens) => [say(OPTIONS), sized(tokens, shell("echo once >> log"))];
const LAUNCHERS = {
  async "app-server"(world) {
    const editor = await connectRelay(world);
    const thread = await editor.start();
    for (const prompt of [RACE, "go with 2"]) await thread.turn(prompt);
    expect(endedTurns(editor)).toEqual(["completed", "completed"]);
    return editor.notices().join("\n");
  },
  async exec(world) {
    succeeded(await world.tokenx(["exec", RACE]));
    return succeeded(await world.tokenx(["exec", "resume", "--last", "go with 2"])).stderr;
  },
};

test.each([
  ["app-server", 121_000, "", 1],
  ["app-server", 119_000, "", 0],
  ["app-server", 121_000, "model_auto_compact_token_limit = 200000", 0],
  ["exec", 121_000, "", 1],
  ["exec", 121_000, "model_auto_compact_token_limit = 200000", 0],
])(
  "under %s, a turn that reaches %d tokens with '%s' is compacted %d times",
  async (launcher, tokens, toml, count) => {
    const world = await createQuietWorld({ toml });
    scriptWithCompaction(world, steps(...longTurn(tokens)));
    await LAUNCHERS[launcher](world);
    expect(compactionsOf(world)).toHaveLength(count);
    expect(occurrences(lastText(world), "2. Paint it ochre")).toBe(1);
  },
);

test.each([
  ["app-server", "gateway"],
  ["app-server", "chatgpt"],
  ["exec", "gateway"],
])(
  "under %s, a turn goes on without the backstop when the provider cannot compact (%s)",
  async (launcher, user) => {
    const world = await createQuietWorld({ user });
    scriptWithCompaction(
      world,
      steps(...longTurn(130_000), sized(131_000, shell("true"))),
      () => REFUSED,
    );
    expect(await LAUNCHERS[launcher](world)).toContain("could not compact");
    expect(world.read("log")).toBe("once\n");
    expect(occurrences(lastText(world), "go with 2")).toBe(1);
    await LAUNCHERS[launcher](world);
    expect(compactionsOf(world)).toHaveLength(1);
  },
);

test.each([
  ["on", "", "priority"],
  ["off", 'service_tier = "priority"', "default"],
])(
  "a turn that goes on without the backstop keeps typed text, and /fast %s",
  async (_, toml, serviceTier) => {
    const world = await createQuietWorld({ toml });
    const editor = await connectRelay(world);
    const thread = await editor.start();
    const threadId = thread.id;
    const input = [{ type: "text", text: "ZEBRA" }];
    scriptWithCompaction(world, steps(sized(130_000, shell("true"))), async () => {
      await editor.request("turn/steer", { threadId, expectedTurnId: await turnId, input });
      return REFUSED;
    });
    await editor.request("thread/settings/update", { threadId, serviceTier });
    const turnId = thread.begin(RACE);
    await thread.finished(await turnId);
    expect(endedTurns(editor)).toEqual(["completed"]);
    expect(occurrences(lastText(world), "ZEBRA")).toBe(1);
    expect(turnsOf(world).map(({ body }) => body.service_tier)).toEqual(
      Array(3).fill(serviceTier === "priority" ? "priority" : undefined),
    );
  },
);

test("a compaction in mid-turn hands back the unclaimed assignment, and a child its contract", async () => {
  const world = await createWorld();
  const root = steps(
    (request) => sized(125_000, spawnPlanned(0)(request)),
    (request) => spawnPlanned(0)(request),
    waitForAgents(),
  );
  const child = steps(sized(125_000, shell("ls")), shell("ls"));
  const either = (script) => (request) =>
    isCompaction(request) ? say("A summary.") : script(request);
  Object.assign(world.script, {
    root: either(root),
    child: either(child),
    isolated: classifierPlans(["repo_reader", "repo_reviewer"]),
  });
  await (await (await connectRelay(world)).start()).turn(TWO_AGENTS);
  const [before, after] = turnsOf(world).filter((request) => !isCompaction(request));
  expect(advertised(after)).toEqual(advertised(before).slice(1));
  expect(after.text).toContain("Objective 1");
  const ofChild = () =>
    world
      .requests("child")
      .filter(({ threadId }) => threadId === world.requests("child")[0].threadId);
  await expect.poll(ofChild).toHaveLength(4);
  expect(ofChild().map(({ text }) => /repo_reader\b.{0,200}FAST/s.test(text))).toEqual([
    true,
    true,
    false,
    true,
  ]);
});
