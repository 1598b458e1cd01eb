import { existsSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAX_EVENT_BYTES } from "../../src/domain/limits.ts";
import { reasonSentence } from "../../src/domain/reasons.ts";
import { classifierPlans, spawnPlanned, TWO_AGENTS, waitForAgents } from "../support/agents.ts";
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
import { hang, steps } from "../support/model-server.ts";
import { descendants, isRunning, until } from "../support/terminal.ts";
import { CODEX, createWorld, TOKENX } from "../support/world.ts";

const userText = ({ body }) => body.input.findLast(({ role }) => role === "user").content[0].text;

test.each(["chatgpt", "apiKey", "azure", "managed"])(
  "exec runs on the routed pair, and stdout holds only Codex's own output: %s",
  async (user) => {
    const world = await createQuietWorld({ user });
    const plain = await world.tokenx(["exec", TYPO]);
    expect(plain).toMatchObject({ code: 0, stdout: "done\n" });
    expect(plain.stderr.match(/TokenX.*/g)).toEqual(["TokenX: gpt-6-luna/medium (economy)."]);
    const json = await world.tokenx(["codex", "-s", "read-only", "e", "--json", "--", RACE]);
    expect(JSON.parse(json.stdout.trim().split("\n").at(-1)).type).toBe("turn.completed");
    expect(pairsOf(world)).toEqual([LUNA, SOL_DEEP]);
    expect((await world.tokenx(["explain"])).stdout).toContain("concurrency");
  },
);

test("stdin reaches Codex as it came, and what is piped beside a prompt is no control", async () => {
  const world = await createQuietWorld();
  await world.tokenx(["exec"], { input: `\ufeff${RACE}\r\n` });
  await world.tokenx(["exec", "-"], { input: TYPO });
  await world.tokenx(["exec", RACE], { input: "```\nUse Luna.\n" });
  const wide = await world.tokenx(["exec"], { input: Buffer.from(`\ufeff${TYPO}`, "utf16le") });
  expect(pairsOf(world)).toEqual([SOL_DEEP, LUNA, SOL_DEEP, SOL_LOW]);
  expect(turnsOf(world).map(userText)).toEqual([
    `${RACE}\r\n`,
    TYPO,
    `${RACE}\n\n<stdin>\n\`\`\`\nUse Luna.\n</stdin>`,
    TYPO,
  ]);
  expect(wide.stderr).toContain("not UTF-8");
});

test("failures end as they do in Codex", async () => {
  const world = await createQuietWorld();
  world.script.root = () => ({ status: 400, body: "{}" });
  for (const args of [
    ["exec", TYPO],
    ["exec"],
    ["exec", "a", "b"],
    ["exec", "--no-such", "a"],
    ["exec", "a", "-m"],
  ]) {
    const [ours, theirs] = [await world.tokenx(args), await world.codex(args)];
    expect([args, ours.code, ours.stdout]).toEqual([args, theirs.code, theirs.stdout]);
    expect(ours.code).not.toBe(0);
  }
  const huge = await world.tokenx(["exec"], { input: "x".repeat(MAX_EVENT_BYTES + 500_000) });
  expect(huge.stderr.slice(0, 200)).toContain("TokenX left this prompt unrouted");
});

test("a resumed thread keeps its route, its cache and its pin, and a fork keeps the pin", async () => {
  const world = await createQuietWorld({ config: { "context.enabled": false } });
  world.script.root = contextOf(150_000);
  await world.tokenx(["exec", RACE]);
  const [{ threadId }] = turnsOf(world);
  await world.tokenx(["exec", "resume", "--last", "continue"]);
  await world.tokenx(["exec", "resume", threadId], { input: RENAME });
  await world.tokenx(["exec", "resume", "--last", PIN]);
  await world.tokenx(["exec", "resume", threadId, "-m", "gpt-6-luna", RACE]);
  await world.tokenx(["exec", "fork", threadId, TYPO]);
  expect(pairsOf(world)).toEqual([SOL_DEEP, SOL_DEEP, SOL_LOW, TERRA_HIGH, TERRA_HIGH, TERRA_HIGH]);
  expect(turnsOf(world).filter((turn) => turn.threadId === threadId)).toHaveLength(5);
});

test("a fork that clears the pin is routed from then on, and its parent stays pinned", async () => {
  const world = await createQuietWorld();
  await world.tokenx(["exec", PIN]);
  await world.tokenx(["exec", "fork", turnsOf(world)[0].threadId, "clear the model pin"]);
  for (const { threadId } of turnsOf(world)) await world.tokenx(["exec", "resume", threadId, RACE]);
  expect(pairsOf(world).slice(2)).toEqual([TERRA_HIGH, SOL_DEEP]);
});

test("a thread that was reverted twice is still known to be large and warm", async () => {
  const world = await createQuietWorld({ config: { "context.enabled": false } });
  world.script.root = contextOf(150_000);
  const editor = await connectRelay(world);
  const { id: threadId, turn } = await editor.start();
  await turn(RACE);
  for (const _again of [1, 2]) {
    await editor.request("thread/revert", { threadId, beforeTurnId: (await turn("continue")).id });
  }
  await editor.close();
  await world.tokenx(["exec", "resume", threadId, RENAME]);
  expect(pairsOf(world).at(-1)).toBe(SOL_LOW);
  expect((await world.tokenx(["explain"])).stdout).toContain(threadId);
});

test("a compressed thread is still explained, and is not cut down to fit Luna", async () => {
  const world = await createQuietWorld();
  world.script.root = contextOf(300_000);
  await world.tokenx(["exec", RACE]);
  const [{ threadId }] = turnsOf(world);
  const reader = await world.connect();
  const { path } = (await reader.request("thread/read", { threadId })).thread;
  await reader.close();
  utimesSync(path, new Date(2026, 0), new Date(2026, 0));
  const compressor = await world.connect([
    CODEX,
    "app-server",
    "--enable",
    "local_thread_store_compression",
  ]);
  await until(() => !existsSync(path));
  await compressor.close();
  expect((await world.tokenx(["explain"])).stdout).toContain(threadId);
  const resumed = await world.tokenx(["exec", "resume", "--last", RENAME]);
  expect(turnsOf(world).at(-1)).toMatchObject({ threadId, pair: SOL_LOW });
  expect(resumed.stderr).toContain(reasonSentence("stay_context_window"));
});

test("a pin in a new thread's first prompt is still there when it is resumed by name", async () => {
  const world = await createQuietWorld();
  await world.tokenx(["exec", PIN]);
  const editor = await world.connect();
  await editor.request("thread/name/set", {
    threadId: turnsOf(world)[0].threadId,
    name: "my work",
  });
  await world.tokenx(["exec", "resume", "my work", RACE]);
  expect(pairsOf(world)).toEqual([TERRA_HIGH, TERRA_HIGH]);
});

test("a pair named by flag or profile is held, and other settings are kept", async () => {
  const world = await createQuietWorld();
  writeFileSync(join(world.codexHome, "big.config.toml"), 'model = "gpt-6.1-terra"');
  const held = await world.tokenx([
    "exec",
    "-m",
    "gpt-6.1-terra",
    "-c",
    "model_reasoning_effort=high",
    TYPO,
  ]);
  expect(held.stderr).toContain("resume automatic routing");
  await world.tokenx(["exec", "-p", "big", TYPO]);
  await world.tokenx(["exec", "-c", "model_reasoning_effort='medium'", TYPO]);
  await world.tokenx([
    "exec",
    "-c",
    "model_verbosity=high",
    "resume",
    "--last",
    `Resume automatic routing. ${RACE}`,
  ]);
  expect(pairsOf(world)).toEqual([TERRA_HIGH, "gpt-6.1-terra/low", "gpt-6.2-sol/medium", SOL_DEEP]);
  expect(turnsOf(world)[3].body.text.verbosity).toBe("high");
});

test.each([
  ["an argument", ["exec", TWO_AGENTS], ""],
  ["stdin", ["exec"], TWO_AGENTS],
])(
  "a plan for a prompt from %s is made once, and its names pass the guard",
  async (_, args, input) => {
    const world = await createWorld();
    world.script.isolated = classifierPlans(["repo_reader", "repo_reader"]);
    world.script.root = steps(spawnPlanned(1), waitForAgents());
    await world.tokenx(args, { input });
    expect(world.requests("isolated")).toHaveLength(1);
    expect(world.requests("child").map(({ pair }) => pair)).toEqual([LUNA]);
    expect(world.stateBytes()).not.toContain("Objective");
  },
);

test("a mistyped effort is named, and is not held against later turns", async () => {
  const world = await createQuietWorld({ install: false });
  await world.tokenx(["exec", TYPO]);
  const resume = (...args) => world.tokenx(["exec", "resume", "--last", ...args, RACE]);
  expect((await resume("-c", "model_reasoning_effort=hihg")).stderr).toContain("no effort hihg");
  await resume();
  expect(pairsOf(world).at(-1)).toBe(SOL_DEEP);
});

test("a review never runs on economy, and advisor mode runs on Luna", async () => {
  const world = await createQuietWorld({ toml: 'model = "gpt-6-luna"' });
  await world.tokenx(["exec", "review", TYPO]);
  await world.tokenx(["exec", "review", "--uncommitted"]);
  await world.configure({ mode: "advisor", "advisor.initialConsult": false });
  await world.tokenx(["exec", RACE]);
  expect(pairsOf(world)).toEqual(["gpt-6.2-sol/medium", "gpt-6.2-sol/medium", LUNA]);
});

test("a project's own model outside the catalog, and a TokenX that is off, are left alone", async () => {
  const world = await createQuietWorld();
  await world.configure({ enabled: false });
  const off = await world.tokenx(["exec", TYPO]);
  await world.configure({ enabled: true });
  world.write(".codex/config.toml", 'model = "local-model"');
  const local = await world.tokenx(["exec", TYPO]);
  expect(world.requests().map(({ model }) => model)).toEqual(["gpt-6.2-sol", "local-model"]);
  expect(off.stderr + local.stderr).not.toContain("TokenX");
});

test.each([
  ["SIGINT", "isolated"],
  ["SIGTERM", "root"],
  ["SIGKILL", "root"],
])("%s during a request of kind %s leaves no process", async (signal, kind) => {
  const world = await createWorld();
  world.script[kind] = hang;
  const spawned = [];
  const run = world.tokenx(["exec", TWO_AGENTS], { onSpawn: (child) => spawned.push(child) });
  const [child] = spawned;
  await until(() => world.requests(kind).length > 0);
  const started = await descendants(child.pid);
  child.kill(signal);
  expect((await run).code).not.toBe(0);
  await expect.poll(() => started.filter(({ pid }) => isRunning(pid))).toEqual([]);
  expect(world.requests().at(-1).kind).toBe(kind);
});

test("other subcommands and help go straight to Codex, and an unknown flag goes aloud", async () => {
  const world = await createQuietWorld({ install: false });
  for (const args of [
    ["--version"],
    ["--help"],
    ["help"],
    ["features", "list"],
    ["login", "status"],
    ["exec", "--help"],
  ]) {
    expect(await world.tokenx(["codex", ...args])).toEqual(await world.codex(args));
  }
  const unknown = await world.tokenx(["codex", "--brand-new"]);
  expect(unknown.stderr).toMatch(/^TokenX: cannot route with --brand-new.*\nerror: unexpected/);
  expect(unknown.code).toBe(2);
});

test("a signal that comes while the decision keeps the process busy still ends the run", async () => {
  const world = await createQuietWorld();
  const preload = `${world.root}/signal.cjs`;
  // Every decision draws a random name for its agents.
  const script = `if (process.argv[2] === "exec") {
      const { random } = Math;
      Math.random = () => (process.listenerCount("SIGINT") && process.kill(process.pid, "SIGINT"), random());
    }`;
  writeFileSync(preload, script);
  const { signal } = await world.run(process.execPath, ["-r", preload, TOKENX, "exec", TYPO]);
  expect([signal, turnsOf(world)]).toEqual(["SIGINT", []]);
});
