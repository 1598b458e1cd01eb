import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  createQuietWorld,
  LUNA,
  openUi,
  PIN,
  pairsOf,
  RACE,
  SOL_DEEP,
  SOL_LOW,
  TERRA_HIGH,
  TYPO,
  turnsOf,
} from "../support/launchers.ts";
import { hang, runCode, shell, steps } from "../support/model-server.ts";
import { isRunning, openCodex, openTerminal, until } from "../support/terminal.ts";
import { CODEX } from "../support/world.ts";

const sockets = (world) =>
  readdirSync(join(world.codexHome, "tokenx")).filter((name) => name.startsWith("relay-"));

// With a login, Codex's UI often starts without its model list, and so knows no service tier.
const WITH_TIERS = { user: "apiKey" };

const firstTurn = (world, index = 0) => until(() => turnsOf(world)[index]);

test("each turn in the real UI runs on its routed pair, and config.toml stays as it was", async () => {
  const world = await createQuietWorld();
  const models = () =>
    readFileSync(join(world.codexHome, "config.toml"), "utf8").match(/^model.*/gm);
  const before = models();
  const ui = await openUi(world);
  expect((await ui.turn(TYPO)).pair).toBe(LUNA);
  await ui.shows(/TokenX: gpt-6-luna\/medium \(economy\)/);
  await ui.shows(/GPT-6-Luna medium.* · /i);
  expect(await ui.turn("/review look at the last change")).toMatchObject({
    kind: "review",
    model: "gpt-6.2-sol",
  });
  expect((await ui.turn(RACE)).pair).toBe(SOL_DEEP);
  expect((await ui.turn("continue")).pair).toBe(SOL_DEEP);
  expect((await ui.turn(`${PIN}. ${RACE}`)).pair).toBe(TERRA_HIGH);
  expect((await ui.turn(RACE)).pair).toBe(TERRA_HIGH);
  expect((await ui.screen()).match(/TokenX:/g)).toHaveLength(4);

  expect(await ui.quit()).toBe(0);
  await ui.shows(`tokenx codex resume ${turnsOf(world)[0].threadId}`);
  expect(models()).toEqual(before);
  expect(sockets(world)).toEqual([]);
  expect(world.stateBytes()).not.toMatch(/README|queue workers/);
});

test("a pin in a thread's first turn applies at once, outlives a resume and passes to a fork", async () => {
  const world = await createQuietWorld();
  const ui = await openUi(world);
  await ui.turn(`${PIN}. ${RACE}`);
  await ui.turn(TYPO);
  await ui.type("/new");
  await ui.shows(/GPT-6.2-Sol/i);
  const [{ threadId }] = turnsOf(world);
  await ui.turn(TYPO);
  await ui.quit();
  await (await openUi(world, ["resume", threadId])).turn(RACE);
  const fork = await (await openUi(world, ["fork", threadId])).turn(RACE);
  expect(pairsOf(world)).toEqual([TERRA_HIGH, TERRA_HIGH, LUNA, TERRA_HIGH, TERRA_HIGH]);
  expect(fork.threadId).not.toBe(threadId);
});

test("-m holds its pair until routing resumes, and Luna's fast tier does not follow to Sol", async () => {
  const world = await createQuietWorld(WITH_TIERS);
  const ui = await openUi(world, ["-m", "gpt-6-luna"]);
  expect((await ui.turn(RACE)).pair).toBe(LUNA);
  await ui.shows(/staying on gpt-6-luna\/medium.*resume automatic routing/);
  const resumed = await ui.turn(`Resume automatic routing. ${RACE}`);
  const next = await ui.turn("continue");
  const review = await ui.turn("/review look for races");
  expect([resumed.pair, next.pair]).toEqual([SOL_DEEP, SOL_DEEP]);
  expect([resumed, next, review].map(({ body }) => body.service_tier)).toEqual(
    Array(3).fill(undefined),
  );
});

test("/model holds the pair, and /fast is kept on a routed turn", async () => {
  const world = await createQuietWorld(WITH_TIERS);
  const ui = await openUi(world);
  // Codex's UI drops a /fast that is typed before its thread has started.
  await ui.turn(`Use Sol. ${TYPO}`);
  await ui.type("/fast");
  await ui.shows(/tier set to/);
  expect((await ui.turn(`Use economy. ${TYPO}`)).pair).toBe(LUNA);
  expect((await ui.turn(RACE)).body).toMatchObject({
    model: "gpt-6.2-sol",
    service_tier: "priority",
  });
  await ui.type("/model");
  const [, terra] = await ui.shows(/(\d)\. GPT-6.1.Terra/i);
  const [, high] = await ui.pressUntil(terra, /(\d)\. High/);
  await ui.pressUntil(high, /GPT-6.1.Terra high.* · /i);
  expect((await ui.turn(TYPO)).pair).toBe(TERRA_HIGH);
  await ui.shows(/staying on gpt-6.1-terra\/high/);
});

test("plan mode and goals are routed but never to economy, and a side thread is routed", async () => {
  const world = await createQuietWorld();
  const ui = await openUi(world);
  await ui.turn(TYPO);
  await ui.pressUntil("BTab", /Plan mode/i);
  expect(await ui.turn(TYPO)).toMatchObject({
    pair: SOL_LOW,
    text: expect.stringContaining("# Plan Mode"),
  });
  await ui.pressUntil("BTab", async () => !/Plan mode[^\n]*\s*$/i.test(await ui.screen()));
  expect((await ui.turn(`Use economy. ${TYPO}`)).pair).toBe(LUNA);
  const side = await ui.turn(`/side ${RACE}`);
  expect(side.pair).toBe(SOL_DEEP);
  expect((await world.tokenx(["explain"])).stdout).toContain(turnsOf(world)[0].threadId);
  await ui.pressUntil("C-c", /GPT-6-Luna medium.* · /i);
  world.script.root = hang;
  await ui.type(`/goal ${TYPO}`);
  expect((await firstTurn(world, 4)).pair).toBe(SOL_LOW);
});

test("approvals, steering and Ctrl-C work through the relay", async () => {
  const world = await createQuietWorld();
  const ask = {
    cmd: "touch made",
    sandbox_permissions: "require_escalated",
    justification: "Why not",
  };
  let release = () => {};
  const gate = new Promise((resolve) => {
    release = resolve;
  });
  const script = steps(
    runCode(`text(await tools.exec_command(${JSON.stringify(ask)}))`),
    () => gate,
    hang,
  );
  world.script.root = (request) => (request.body.text?.format ? undefined : script(request));
  const ui = await openUi(world, ["-s", "read-only", TYPO]);
  await ui.shows(/Why not/);
  await ui.pressUntil("Enter", () => turnsOf(world)[1]);
  expect(world.read("made")).toBe("");
  await ui.type(RACE);
  await ui.shows(/to be submitted|queue workers/);
  release();
  expect(await firstTurn(world, 2)).toMatchObject({
    pair: LUNA,
    text: expect.stringContaining(RACE),
  });
  await ui.pressUntil("C-c", /interrupted/i);
  expect((await ui.turn(RACE)).pair).toBe(SOL_DEEP);
});

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("-C, -c, -s and -i reach the turn, in a home with a space and an accent", async () => {
  const world = await createQuietWorld({ homeName: "Zoë Smith" });
  writeFileSync(join(world.root, "dot.png"), Buffer.from(PIXEL, "base64"));
  const script = steps(shell("echo $MARK; pwd; touch denied"));
  world.script.root = (request) => (request.body.text?.format ? undefined : script(request));
  const args = [
    ...[TYPO, "-C", "project", "-s", "read-only", "-a", "never", "-i", join(world.root, "dot.png")],
    ...["-c", 'developer_instructions="Answer in verse."'],
    ...["-c", 'shell_environment_policy.set.MARK="from-flag"'],
  ];
  await openUi(world, args, { cwd: world.root });
  const { pair, text, outputs } = await firstTurn(world, 1);
  expect(pair).toBe(LUNA);
  expect(text).toContain("Answer in verse.");
  expect(text).toContain("data:image/png");
  expect(outputs[0]).toContain(`from-flag\\n${world.cwd}`);
  expect(readdirSync(world.cwd)).not.toContain("denied");
});

test("resume --last and the picker keep to this folder, and a new folder asks for trust", async () => {
  const world = await createQuietWorld();
  const ui = await openUi(world);
  const { threadId } = await ui.turn(RACE);
  await ui.quit();
  const other = join(world.root, "other");
  mkdirSync(other);
  const elsewhere = await openCodex(world, [], { cwd: other });
  await elsewhere.shows(/Trust this folder/);
  await elsewhere.pressUntil("Enter", /GPT-6.2-Sol/i);
  await elsewhere.type(TYPO);
  await elsewhere.shows(/Worked for/);

  const resumed = await openUi(world, ["resume", "--last"]);
  expect(await resumed.turn("continue")).toMatchObject({ threadId, pair: SOL_DEEP });
  await resumed.quit();
  const picker = await openCodex(world, ["resume"]);
  await picker.shows(/queue workers|ago/);
  await picker.pressUntil("Enter", /GPT-6.2-Sol xhigh/i);
  await picker.type(TYPO);
  expect(await firstTurn(world, 3)).toMatchObject({ threadId, pair: SOL_LOW });
  const fork = await (await openUi(world, ["fork", "--last"])).turn(RACE);
  expect(fork.text).toContain("continue");
});

test("advisor mode starts the UI on Luna at the standard tier, and keeps it there", async () => {
  const config = { mode: "advisor", "advisor.initialConsult": false };
  const world = await createQuietWorld({ ...WITH_TIERS, config });
  const ui = await openUi(world);
  await ui.shows(/GPT-6-Luna medium.* · /i);
  const { pair, body } = await ui.turn(RACE);
  expect([pair, body.service_tier]).toEqual([LUNA, undefined]);
});

test.each([
  ["the UI", / --remote /, "SIGKILL"],
  ["the app server", /codex app-server( -c .*)?$/, "SIGKILL"],
  ["the relay", /tokenx\.js codex$/, "SIGKILL"],
  ["the relay", /tokenx\.js codex$/, "SIGTERM"],
])(
  "ending %s (%s) by %s in mid-turn leaves no process and no socket",
  async (_, pattern, signal) => {
    const world = await createQuietWorld();
    world.script.root = hang;
    const ui = await openUi(world, []);
    await ui.type(TYPO);
    await firstTurn(world);
    const [folder] = sockets(world);
    expect(statSync(join(world.codexHome, "tokenx", folder)).mode & 0o777).toBe(0o700);
    const started = await ui.processes();
    const { stdout: listeners } = await world.run("ss", ["-ltnp"]);
    expect(listeners).toContain(`pid=${process.pid},`);
    expect(started.filter(({ pid }) => listeners.includes(`pid=${pid},`))).toEqual([]);
    process.kill(started.find(({ args }) => pattern.test(args)).pid, signal);
    await expect.poll(() => started.filter(({ pid }) => isRunning(pid))).toEqual([]);
    expect(sockets(world)).toEqual([]);
    await ui.shows(/\[exit \d+\]/);
  },
);

test("under plain codex a pin is applied through the daemon", async () => {
  const world = await createQuietWorld();
  const daemon = await openTerminal(world, [CODEX, "app-server", "--listen", "unix://"]);
  await until(() => readdirSync(world.codexHome).includes("app-server-control"), daemon.screen);
  const ui = await openTerminal(world, [CODEX]);
  await ui.shows(/GPT-6.2-Sol/i);
  await ui.type(PIN);
  await ui.shows(/applies from the next turn.*Worked for/s);
  await ui.type(TYPO);
  const { pair, threadId } = await firstTurn(world, 1);
  expect(pair).toBe(TERRA_HIGH);
  const pinned = await world.tokenx(["pin", "luna/high", "--session", threadId]);
  expect(pinned.stdout).toContain("Codex will use it from the next turn.");
  await ui.shows(/GPT-6-Luna high/i);
  const stranger = await world.tokenx(["pin", "luna/high", "--session", "no-such-thread"]);
  expect(stranger.stdout).toContain("switch with /model");
});
