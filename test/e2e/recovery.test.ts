import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  connectRelay,
  createQuietWorld,
  LUNA,
  pairsOf,
  RACE,
  SOL_DEEP,
  TYPO,
  turnsOf,
} from "../support/launchers.ts";
import { shell, steps } from "../support/model-server.ts";
import { refusal, refusing, USUAL, USUAL_TOML } from "../support/refusals.ts";
import { until } from "../support/terminal.ts";

const createWorld = (options = {}) => createQuietWorld({ toml: USUAL_TOML, ...options });
const explain = async (world, id) => (await world.tokenx(["explain", "--session", id])).stdout;
const times = (text, part) => text.split(part).length - 1;
const eventsOf = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const turnEvents = ({ events }) =>
  events.flatMap(({ method, params }) =>
    /^(turn\/(started|completed)|error)$/.test(method) ? [params.turn?.status ?? method] : [],
  );

const NOT_SUPPORTED = refusal(400, { message: "The 'gpt-6-luna' model is not supported." });
const NOT_FOUND = refusal(404, { message: "The model does not exist.", code: "model_not_found" });
const FOREIGN_REASONING = refusal(400, { message: "No.", code: "invalid_encrypted_content" });
const UNRELATED = refusal(400, { message: "Invalid image.", code: "invalid_image" });

test("a turn refused after a tool call goes on as one turn, and the model rests for a day", async () => {
  const world = await createWorld();
  world.script.root = steps(shell("echo once >> ran"), NOT_SUPPORTED);
  const editor = await connectRelay(world);
  const thread = await editor.start();
  const { id } = await thread.turn(TYPO);
  expect(pairsOf(world)).toEqual([LUNA, LUNA, USUAL]);
  const { text, outputs } = turnsOf(world)[2];
  expect([times(text, TYPO), outputs.length, world.read("ran")]).toEqual([1, 1, "once\n"]);
  expect(turnEvents(editor)).toEqual(["inProgress", "completed"]);
  expect(new Set(editor.events.flatMap(({ params }) => params?.turnId ?? []))).toEqual(
    new Set([id]),
  );
  expect(editor.notices().at(-1)).toContain(`refused ${LUNA}, so this turn goes on with ${USUAL}`);
  expect(await explain(world, thread.id)).toContain(`on ${USUAL}`);

  world.script.root = undefined;
  await world.tokenx(["exec", TYPO]);
  expect(pairsOf(world).slice(3)).toEqual([USUAL]);
});

test("after a refused switch the thread goes on with the model that wrote its history", async () => {
  const world = await createWorld();
  const editor = await connectRelay(world);
  const thread = await editor.start();
  await thread.turn(TYPO);
  world.script.root = refusing("sol", FOREIGN_REASONING);
  await thread.turn(RACE);
  await thread.turn(RACE);
  expect(pairsOf(world)).toEqual([LUNA, SOL_DEEP, "gpt-6-luna/xhigh", "gpt-6-luna/xhigh"]);
  expect(turnEvents(editor)).not.toContain("failed");
});

test("a review and a goal go on after a refusal", async () => {
  for (const kind of ["review", "root"]) {
    const world = await createWorld();
    const answer = steps(NOT_FOUND, undefined, UNRELATED);
    world.script[kind] = answer;
    const editor = await connectRelay(world);
    const { id: threadId } = await editor.start();
    await (kind === "review"
      ? editor.request("review/start", { threadId, target: { type: "uncommittedChanges" } })
      : editor.request("thread/goal/set", { threadId, objective: RACE }));
    if (kind === "review") world.script.review = refusing("sol", NOT_FOUND);
    const { params } = await editor.waitFor(({ method }) => method === "turn/completed");
    expect([params.turn.status, pairsOf(world)[1]]).toEqual(["completed", USUAL]);
    expect(JSON.stringify(editor.events)).not.toContain("Review was interrupted");
    // The goal's next turn shows that it is not left blocked.
    if (kind === "root") await until(() => turnsOf(world)[2]);
  }
});

test("a failure that is not our choice's, or the user's own pair's, fails and pauses nothing", async () => {
  const world = await createWorld();
  const editor = await connectRelay(world);
  for (const [reply, prompt] of [
    [UNRELATED, TYPO],
    [NOT_SUPPORTED, `Use Luna. ${TYPO}`],
    [refusal(400, {}), TYPO],
  ]) {
    world.script.root = () => reply;
    await (await editor.start()).turn(prompt);
    expect((await world.tokenx(["exec", prompt])).code).toBe(1);
  }
  expect(turnEvents(editor)).toEqual(Array(3).fill(["inProgress", "error", "failed"]).flat());
  world.script.root = undefined;
  await world.tokenx(["exec", TYPO]);
  expect(pairsOf(world)).toEqual([LUNA, LUNA, LUNA, LUNA, LUNA, USUAL, LUNA, USUAL, LUNA]);
});

test("exec goes on after a tool call with one event stream, its flags and its output file", async () => {
  const world = await createWorld();
  world.script.root = steps(shell("echo once >> ran"), NOT_FOUND, shell("touch ../outside"));
  const flags = ["--json", "-o", "out.txt", "-s", "workspace-write", "-c", "model_verbosity=high"];
  const run = await world.tokenx(["exec", ...flags, TYPO]);
  expect([run.code, world.read("out.txt"), world.read("ran")]).toEqual([0, "done", "once\n"]);
  const events = eventsOf(run);
  const types = events.map(({ type }) => type).filter((type) => !type.startsWith("item."));
  expect(types).toEqual(["thread.started", "turn.started", "turn.completed"]);
  const ids = events.filter(({ type }) => type === "item.completed").map(({ item }) => item.id);
  expect(ids).toEqual([...new Set(ids)]);
  const last = turnsOf(world).at(-1);
  expect(last).toMatchObject({ pair: USUAL, threadId: events[0].thread_id });
  expect([times(last.text, TYPO), last.body.text.verbosity]).toEqual([1, "high"]);
  expect(last.outputs[1]).toContain("Read-only");
  expect(await explain(world, last.threadId)).toContain(`on ${USUAL}`);
});

test.each([
  [["exec", TYPO], "luna", NOT_SUPPORTED],
  [["exec", "--ephemeral"], "luna", { status: 404, body: "Not here" }],
  [["exec", "--json", "--ephemeral", TYPO], "luna", { status: 400, body: '{\n "error": 1\n}' }],
  [["codex", "review", RACE], "sol", NOT_FOUND],
])("%j ends well after a refusal, and does not try %s again", async (args, family, reply) => {
  const world = await createWorld({ user: "gateway" });
  world.script.root = world.script.review = refusing(family, reply);
  const run = () =>
    world.tokenx(args, { input: args.length === 2 && args[1] !== TYPO ? TYPO : "" });
  const [first, second] = [await run(), await run()];
  const plain = ({ stdout }) => stdout.replace(/"thread_id":"[^"]+"/, "");
  expect([first.code, plain(first)]).toEqual([0, plain(second)]);
  expect(first.stdout).toContain("done");
  expect(first.stderr).toContain(`goes on with ${USUAL}`);
  expect(pairsOf(world).slice(1)).toEqual([USUAL, USUAL]);
  expect(times(turnsOf(world)[1].text, family === "luna" ? TYPO : RACE)).toBe(1);
});

test("with no model configured, a refused run goes on with Codex's default", async () => {
  const world = await createQuietWorld();
  const path = join(world.codexHome, "config.toml");
  writeFileSync(path, readFileSync(path, "utf8").replace(/^model = .*/m, ""));
  world.script.root = refusing("luna", NOT_FOUND);
  await world.codex(["exec", TYPO]);
  await world.tokenx(["exec", TYPO]);
  const [plain, ...ours] = pairsOf(world);
  expect(ours).toEqual([LUNA, plain]);
});

test("an ephemeral run that has called a tool is not begun again, and the next one avoids the model", async () => {
  const world = await createWorld();
  world.script.root = steps(shell("echo once >> ran"), NOT_SUPPORTED);
  const { code } = await world.tokenx(["exec", "--ephemeral", TYPO]);
  expect([code, world.read("ran"), pairsOf(world)]).toEqual([1, "once\n", [LUNA, LUNA]]);
  await world.tokenx(["exec", "--ephemeral", TYPO]);
  expect(pairsOf(world)[2]).toBe(USUAL);
});

test("a resumed exec goes back to its history's model when the switch is refused", async () => {
  const world = await createWorld();
  await world.tokenx(["exec", TYPO]);
  world.script.root = refusing("sol", FOREIGN_REASONING);
  const run = await world.tokenx(["exec", "resume", "--last", RACE]);
  expect(run).toMatchObject({ code: 0, stdout: "done\n" });
  expect(pairsOf(world)).toEqual([LUNA, SOL_DEEP, "gpt-6-luna/xhigh"]);
});
