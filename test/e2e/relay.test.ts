import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { classifierPlans, spawnPlanned, TWO_AGENTS, waitForAgents } from "../support/agents.ts";
import { sized } from "../support/context.ts";
import {
  connectRelay,
  contextOf,
  createQuietWorld,
  LUNA,
  PIN,
  pairsOf,
  RACE,
  RENAME,
  SOL_DEEP,
  SOL_LOW,
  TERRA_HIGH,
  TYPO,
  turnsOf,
} from "../support/launchers.ts";
import { hang, say, steps } from "../support/model-server.ts";
import { until } from "../support/terminal.ts";
import { CODEX, createWorld, TOKENX } from "../support/world.ts";

async function openThread(world, params = {}) {
  const editor = await connectRelay(world);
  return { editor, thread: await editor.start(params) };
}

const explain = async (world, { id }) => (await world.tokenx(["explain", "--session", id])).stdout;

test("a rename stays on a warm 150K-token Sol thread, across a resume, and is Luna's in a new one", async () => {
  const world = await createQuietWorld({ config: { "context.enabled": false } });
  world.script.root = () => sized(150_000, say("done"));
  const { editor, thread } = await openThread(world);
  await thread.turn(RACE);
  await thread.turn(RENAME);
  expect(await explain(world, thread)).toContain("lose more in cache");
  await thread.turn(TYPO);
  await (await editor.start()).turn(RENAME);
  await editor.close();
  await (await (await connectRelay(world)).resume(thread.id)).turn(RENAME);
  expect(pairsOf(world)).toEqual([SOL_DEEP, SOL_LOW, SOL_LOW, LUNA, SOL_LOW]);
});

test("hours of rest make the switch down pay", async () => {
  const world = await createQuietWorld();
  world.script.root = contextOf(90_000);
  const { editor, thread: rested } = await openThread(world);
  await rested.turn(RACE);
  const { path } = (await editor.request("thread/read", { threadId: rested.id })).thread;
  await editor.close();
  const earlier = `"timestamp":"${new Date(Date.now() - 180 * 60_000).toISOString()}"`;
  writeFileSync(path, readFileSync(path, "utf8").replace(/"timestamp":"[^"]+"/g, earlier));
  await (await (await connectRelay(world)).resume(rested.id)).turn(RENAME);
  expect(pairsOf(world).at(-1)).toBe(LUNA);
});

test.each(["chatgpt", "apiKey", "azure", "managed"])(
  "a prompt that relay and hook both see has one classifier call, one plan and routed children: %s",
  async (user) => {
    const world = await createWorld({ user });
    world.script.isolated = classifierPlans(["repo_reader", "repo_reader"]);
    world.script.root = steps(spawnPlanned(0), waitForAgents());
    const { thread } = await openThread(world);
    await thread.turn(TWO_AGENTS);
    expect(world.requests("isolated")).toHaveLength(1);
    expect(turnsOf(world)[0].text.match(/route-agents skill asks/g)).toHaveLength(1);
    expect(world.requests("child").map(({ pair }) => pair)).toEqual([LUNA]);
    await thread.turn("continue");
    expect(
      turnsOf(world)
        .at(-1)
        .text.match(/route-agents skill asks/g),
    ).toHaveLength(1);
  },
);

test("a slow classifier delays only its own thread, and an interrupt ends the wait", async () => {
  const world = await createWorld({ config: { "routing.smartClassifier.timeoutMs": 120_000 } });
  world.script.isolated = hang;
  const { editor, thread } = await openThread(world);
  const waiting = thread.begin(TWO_AGENTS);
  await until(() => world.requests("isolated").length > 0);
  await (await editor.start()).turn(`${TYPO}. Use economy.`);
  expect(pairsOf(world)).toEqual([LUNA]);
  world.script.root = hang;
  await editor.request("turn/interrupt", { threadId: thread.id, turnId: "" });
  await thread.finished(await waiting);
  expect(world.requests("isolated")).toHaveLength(1);
});

test("a pin from another shell applies on the next turn, in that thread alone", async () => {
  const world = await createQuietWorld();
  const { editor, thread } = await openThread(world);
  await world.tokenx(["pin", "terra/high", "--session", thread.id]);
  await thread.turn(RACE);
  await thread.turn(TYPO);
  await (await editor.start()).turn(TYPO);
  await world.tokenx(["clear", "--session", thread.id]);
  await thread.turn(RACE);
  expect(pairsOf(world)).toEqual([TERRA_HIGH, TERRA_HIGH, LUNA, SOL_DEEP]);
});

test("an editor that repeats its pair is routed, and one that asks for another is held", async () => {
  const world = await createQuietWorld();
  const { editor, thread } = await openThread(world);
  await thread.turn(TYPO, { model: "gpt-6.2-sol", effort: "low" });
  await thread.turn(RACE, { model: "gpt-6.2-sol", effort: "low" });
  await thread.turn(TYPO, { model: "gpt-6.1-terra", effort: "high" });
  await thread.turn(RACE, { model: "gpt-6.1-terra", effort: "high" });
  expect(pairsOf(world)).toEqual([LUNA, SOL_DEEP, TERRA_HIGH, TERRA_HIGH]);
  expect(editor.notices().filter((text) => text.includes("resume automatic routing"))).toHaveLength(
    1,
  );
});

test("an editor that opens a thread on the default pair is routed, and on any other is held", async () => {
  const world = await createQuietWorld();
  const editor = await connectRelay(world);
  const model = "gpt-6.2-sol";
  for (const effort of [undefined, "low", "high"]) {
    const config = { model_reasoning_effort: effort };
    await (await editor.start({ model, config })).turn(TYPO, { model });
  }
  expect(pairsOf(world)).toEqual([LUNA, LUNA, "gpt-6.2-sol/high"]);
});

test("a hold outlives a first turn that is a review, and a pin beats it", async () => {
  const world = await createQuietWorld();
  const { editor, thread } = await openThread(world, { model: "gpt-6.1-terra" });
  const target = { type: "uncommittedChanges" };
  await thread.finished(
    (await editor.request("review/start", { threadId: thread.id, target })).turn.id,
  );
  await thread.turn(RACE);
  await thread.turn(PIN);
  expect(pairsOf(world)).toEqual(["gpt-6.1-terra/low", "gpt-6.1-terra/low", TERRA_HIGH]);
});

test("hidden turns, and threads on a model outside the catalog, are left alone", async () => {
  const world = await createQuietWorld();
  const { editor, thread } = await openThread(world);
  await thread.turn(TYPO, { outputSchema: { type: "object" } });
  await (await editor.start({ ephemeral: true, threadSource: "thread_title" })).turn(TYPO);
  await (await editor.start({ model: "local-model" })).turn(TYPO);
  expect(world.requests().map(({ model }) => model)).toEqual([
    "gpt-6.2-sol",
    "gpt-6.2-sol",
    "local-model",
  ]);
});

test.each([
  ["{ not json", "not valid JSON"],
  ['{"routes": {"deep": {"model": "gpt-9-sol"}}}', "gpt-9-sol"],
])(
  "with the config %s the turn runs on Codex's own pair, and one line names the cause",
  async (text, cause) => {
    const world = await createQuietWorld();
    const { editor, thread } = await openThread(world);
    await thread.turn(TYPO);
    writeFileSync(join(world.codexHome, "tokenx", "config.json"), text);
    await thread.turn(RACE);
    expect(pairsOf(world)).toEqual([LUNA, "gpt-6.2-sol/low"]);
    expect(editor.notices().slice(1)).toEqual([expect.stringContaining(cause)]);
  },
);

test("without `tokenx install` turns are still routed, and no plan is advertised", async () => {
  const world = await createWorld({ install: false });
  const { editor, thread } = await openThread(world);
  await thread.turn(RACE);
  await thread.turn("continue");
  await thread.turn(`Use 1 agents. ${RACE}`);
  expect(pairsOf(world)).toEqual([SOL_DEEP, SOL_DEEP, SOL_DEEP]);
  expect(turnsOf(world).at(-1).names).toEqual([]);
  expect(editor.notices().at(-1)).toMatch(/tokenx (install|doctor)/);
});

test("a tier from config.toml is kept, though it is also the default of the first model", async () => {
  const toml = 'model = "gpt-6-luna"\nservice_tier = "priority"';
  const world = await createQuietWorld({ toml });
  await (await openThread(world)).thread.turn(RACE);
  expect(turnsOf(world)[0].body).toMatchObject({ model: "gpt-6.2-sol", service_tier: "priority" });
});

test("unknown and malformed messages get Codex's own answers, and the end of input ends both", async () => {
  const world = await createQuietWorld({ install: false });
  const lines = [
    '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"x","version":"1"}}}\r',
    "not json",
    "null",
    '{"id":2,"method":"no/such","params":{"threadId":"\u2028"}}',
    '{"id":3,"method":"turn/start"}',
    '{"id":4,"method":"constructor","params":null}',
  ];
  const answersOf = async (program, ...args) => {
    const child = spawn(program, [...args, "app-server"], { env: world.env });
    world.onDispose(() => child.kill());
    let output = "";
    child.stdout.on("data", (chunk) => {
      output += chunk;
    });
    child.stdin.write(`${lines.join("\n")}\n`);
    await until(() => output.includes('"id":4}\n'));
    child.stdin.end();
    return [await once(child, "close"), output.match(/^\{"error".*/gm)];
  };
  const direct = await answersOf(CODEX);
  expect(direct[1]).toHaveLength(3);
  expect(await answersOf(process.execPath, TOKENX)).toEqual(direct);
});
