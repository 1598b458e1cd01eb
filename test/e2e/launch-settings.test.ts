import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { classifierPlans, spawnPlanned, TWO_AGENTS, waitForAgents } from "../support/agents.ts";
import {
  connectRelay,
  contextOf,
  createQuietWorld,
  LUNA,
  pairsOf,
  RACE,
  SOL_DEEP,
  TERRA_HIGH,
  TYPO,
  turnsOf,
} from "../support/launchers.ts";
import { steps } from "../support/model-server.ts";
import { USUAL, USUAL_TOML } from "../support/refusals.ts";
import { until } from "../support/terminal.ts";
import { createWorld } from "../support/world.ts";

const text = (text) => ({ type: "text", text });
const completed = ({ events }) => events.filter(({ method }) => method === "turn/completed").length;

test("plan mode's effort, the review model and a trusted project's pair stand", async () => {
  const toml = 'plan_mode_reasoning_effort = "high"\nreview_model = "gpt-6.1-terra"';
  const world = await createQuietWorld({ toml });
  const editor = await connectRelay(world);
  const thread = await editor.start();
  const mode = (mode, reasoning_effort) => ({
    collaborationMode: { mode, settings: { model: "gpt-6.2-sol", reasoning_effort } },
  });
  await thread.turn(RACE, mode("plan", "high"));
  await thread.turn(RACE, mode("default", null));
  const review = { threadId: thread.id, target: { type: "uncommittedChanges" } };
  await thread.finished((await editor.request("review/start", review)).turn.id);
  expect((await world.tokenx(["explain", "--session", thread.id])).stdout).toContain("terra");
  expect((await world.tokenx(["codex", "review", RACE])).stderr).toContain("TokenX: gpt-6.1-terra");
  world.write(".codex/config.toml", 'model = "gpt-6.1-terra"\nmodel_reasoning_effort = "high"');
  await (await editor.start()).turn(TYPO);
  await world.tokenx(["exec", TYPO]);
  const terra = expect.stringContaining("terra");
  expect(pairsOf(world)).toEqual([
    "gpt-6.2-sol/high",
    SOL_DEEP,
    terra,
    terra,
    TERRA_HIGH,
    TERRA_HIGH,
  ]);
});

test("an untrusted project's local model is ignored by exec, as by Codex", async () => {
  const world = await createQuietWorld();
  const cwd = join(world.root, "cloned");
  mkdirSync(join(cwd, ".codex"), { recursive: true });
  writeFileSync(join(cwd, ".codex/config.toml"), 'model = "local-model"');
  const distrust = `\n[projects.${JSON.stringify(cwd)}]\ntrust_level = "untrusted"\n`;
  appendFileSync(join(world.codexHome, "config.toml"), distrust);
  await world.tokenx(["exec", "--skip-git-repo-check", TYPO], { cwd });
  expect(pairsOf(world)).toEqual([LUNA]);
});

test("a client that returns from the reserve model has picked nothing", async () => {
  const world = await createQuietWorld();
  const editor = await connectRelay(world);
  const thread = await editor.start();
  const set = (model) => editor.request("thread/settings/update", { threadId: thread.id, model });
  await thread.turn(TYPO);
  await set("gpt-reserve");
  await thread.turn(RACE);
  await set("gpt-6-luna");
  await thread.turn(RACE);
  expect(pairsOf(world)).toEqual([LUNA, expect.stringContaining("gpt-reserve"), SOL_DEEP]);
});

test("an unrouted turn runs on Codex's own pair, after a resume too", async () => {
  const world = await createQuietWorld({ toml: USUAL_TOML });
  const editor = await connectRelay(world);
  const thread = await editor.start();
  await thread.turn(TYPO);
  await thread.turn(RACE, { outputSchema: { type: "object" } });
  await thread.turn(TYPO);
  const local = await editor.start({ model: "local-model" });
  await local.turn(TYPO);
  await editor.close();
  writeFileSync(join(world.codexHome, "tokenx", "config.json"), "{ not json");
  const reopened = await connectRelay(world);
  await (await reopened.resume(thread.id)).turn(RACE, { model: "gpt-6-luna", effort: "medium" });
  await (await reopened.resume(local.id)).turn(RACE);
  const own = expect.stringContaining("local-model");
  expect(world.requests().map(({ pair }) => pair)).toEqual([LUNA, USUAL, LUNA, own, USUAL, own]);
});

test("queued prompts can be edited, and each is routed when its turn starts", async () => {
  const world = await createQuietWorld();
  let release = () => {};
  world.script.root = steps(() => new Promise((resolve) => (release = resolve)));
  const editor = await connectRelay(world);
  const { id: threadId } = await editor.start();
  const queue = (method, params) =>
    editor.request(`thread/queue/${method}`, { threadId, ...params });
  const add = async (prompt) =>
    (await queue("add", { input: [text(prompt)], clientUserMessageId: prompt })).queuedSubmission
      .id;
  await add(TYPO);
  await until(() => turnsOf(world)[0]);
  const [gone, edited, follows] = [
    await add("Never mind"),
    await add("Soon"),
    await add("continue"),
  ];
  await queue("delete", { queuedSubmissionId: gone });
  const input = [text("Do a security review of the login code")];
  await queue("update", { queuedSubmissionId: edited, input });
  expect((await queue("list")).data.map(({ id }) => id)).toEqual([edited, follows]);
  release();
  await until(() => completed(editor) === 3);
  expect(pairsOf(world)).toEqual([LUNA, SOL_DEEP, SOL_DEEP]);

  world.script.root = () => new Promise(() => {});
  await add(RACE);
  await add("Left in the queue");
  await until(() => turnsOf(world)[3]);
  await editor.close();
  const kept = await (await world.connect()).request("thread/queue/list", { threadId });
  expect(kept.data).toMatchObject([{ input: [text("Left in the queue")] }]);
});

test("'Use Astra' lasts one turn in a thread of 215K tokens", async () => {
  const world = await createQuietWorld({ config: { "context.enabled": false } });
  world.script.root = contextOf(215_000);
  const thread = await (await connectRelay(world)).start();
  const feature = "Add a CSV export to the orders page, with an API endpoint and tests";
  for (const prompt of [`Use Astra. ${feature}`, feature, TYPO, "continue"])
    await thread.turn(prompt);
  const onAstra = turnsOf(world).map(({ model }) => model.includes("astra"));
  expect(onAstra).toEqual([true, false, false, false]);
});

test("a deep model with no max runs two failed attempts on its best effort", async () => {
  const world = await createQuietWorld({ config: { "routes.deep.model": "gpt-5.5" } });
  const thread = await (await connectRelay(world)).start();
  await thread.turn(TYPO);
  await thread.turn("I tried twice and it still fails");
  expect([pairsOf(world)[0], pairsOf(world).at(-1)]).toEqual([LUNA, "gpt-5.5/xhigh"]);
});

test("a resume with -m that fails before its turn leaves no hold", async () => {
  const world = await createQuietWorld();
  await world.tokenx(["exec", TYPO]);
  const resume = (...args) => world.tokenx(["exec", "resume", "--last", ...args, RACE]);
  expect((await resume("-m", "gpt-6-luna", "--output-schema", "missing.json")).code).toBe(1);
  await resume();
  expect(pairsOf(world)).toEqual([LUNA, SOL_DEEP]);
});

test("a decision whose turn never began does not bind the next prompt", async () => {
  const world = await createWorld();
  world.script.isolated = classifierPlans(["repo_reader", "repo_reader"]);
  await world.codex(["exec", TYPO]);
  // The launcher dies as it starts the Codex that would run the turn.
  const dying = join(world.root, "dying-codex");
  const script = `case "$*" in *resume*) kill -9 $PPID; exit 1;; esac\nexec codex "$@"`;
  writeFileSync(dying, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const env = { TOKENX_CODEX: dying };
  expect((await world.tokenx(["exec", "resume", "--last", TWO_AGENTS], { env })).signal).toBe(
    "SIGKILL",
  );
  await world.codex(["exec", "resume", "--last", `No subagents. ${TYPO}`]);
  expect((await world.tokenx(["explain"])).stdout).toContain("You asked for no subagents");
});

test("the hook takes the launcher's decision, in whatever shape the prompt comes", async () => {
  const world = await createWorld();
  world.script.isolated = classifierPlans(["repo_reader", "repo_reader"]);
  const skill = join(world.codexHome, "skills/route-agents/SKILL.md");
  const input = [
    text(`${TWO_AGENTS}\r\n`),
    { type: "localImage", path: join(world.cwd, "missing.png") },
    { type: "skill", name: "route-agents", path: skill },
    { type: "mention", name: "notes", path: "app://notes" },
    text(" Be quick."),
  ];
  await (await (await connectRelay(world)).start()).turn("", { input });
  await world.tokenx(["exec"], { input: `\ufeff${TWO_AGENTS}\r\n` });
  await world.tokenx(["exec", TWO_AGENTS], { input: "\ufeffa log\r\nof two lines" });
  await world.tokenx(["exec", "resume", "--last", TWO_AGENTS], { input: "never read" });
  await world.tokenx(["exec", "fork", turnsOf(world)[1].threadId, TWO_AGENTS]);
  // A hook that took no decision would have asked the classifier again.
  expect([turnsOf(world).length, world.requests("isolated").length]).toEqual([5, 5]);
  expect(turnsOf(world)[2].text).toContain("<stdin>\\na log\\r\\nof two lines\\n</stdin>");
});

test("a prompt argument of 131 KB runs with its plan", async () => {
  const world = await createWorld();
  world.script.isolated = classifierPlans(["repo_reader", "repo_reader"]);
  world.script.root = steps(spawnPlanned(0), waitForAgents());
  const prompt = `${`${TWO_AGENTS}\n\`\`\`\n`.padEnd(131_000, "a line of a log\n")}\n\`\`\``;
  expect((await world.tokenx(["exec", prompt])).code).toBe(0);
  expect([world.requests("isolated").length, world.requests("child").length]).toEqual([1, 1]);
});
