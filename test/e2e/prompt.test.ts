import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  assignFiles,
  outputsOf,
  planOf,
  spawnAs,
  spawnPlanned,
  TWO_AGENTS,
  waitForAgents,
} from "../support/agents.ts";
import { say, steps } from "../support/model-server.ts";
import { createWorld, succeeded } from "../support/world.ts";

const TYPO = "Fix the typo in the README.";
const RACE = "Fix the race condition between the two workers.";
const PIN = "Keep using Terra/high for this thread.";

const explain = async (world, id) => (await world.tokenx(["explain", "--session", id])).stdout;

test("a hook advises a pair once, claims no switch, and adds nothing to the model's context", async () => {
  const world = await createWorld();
  const thread = await (await world.connect()).start();
  const first = await thread.turn(RACE);
  const second = await thread.turn("continue");
  expect(first.notices).toEqual([
    expect.stringMatching(/gpt-6\.2-sol\/xhigh \(deep: concurrency\)\. Switch with.*only advise/),
  ]);
  expect(second.notices).toEqual([]);
  expect(await explain(world, thread.id)).toContain("deep on gpt-6.2-sol/xhigh, as a follow-up");
  const [one, two] = world.requests("root");
  expect(two.pair).toBe("gpt-6.2-sol/low");
  expect(two.body.input.slice(one.body.input.length).map(({ role }) => role)).toEqual([
    "assistant",
    "user",
  ]);
  expect(two.text).not.toContain("TokenX");
});

test("nothing is said when the thread already runs on the pair", async () => {
  const world = await createWorld({ toml: 'model_reasoning_effort = "xhigh"' });
  const thread = await (await world.connect()).start();
  expect((await thread.turn(RACE)).notices).toEqual([]);
});

test("a pin survives exit and resume, passes to a fork, and touches no other thread or config.toml", async () => {
  const world = await createWorld();
  const toml = () => readFileSync(join(world.codexHome, "config.toml"), "utf8");
  const before = toml();
  const first = await world.connect();
  const { id, turn } = await first.start();
  expect((await turn(PIN)).notices).toEqual([
    expect.stringContaining("pinned to gpt-6.1-terra/high"),
  ]);
  await first.close();

  const second = await world.connect();
  world.script.root = steps(spawnAs("helper"));
  await (await second.resume(id)).turn(`${RACE} ${TWO_AGENTS}`);
  expect(await explain(world, id)).toContain("gpt-6.1-terra/high, by your pin");
  expect(outputsOf(world, "root")[0]).toContain("the thread is pinned");
  expect(world.requests("isolated")).toEqual([]);

  const [fork, other] = [await second.fork(id), await second.start()];
  for (const thread of [fork, other]) await thread.turn(TYPO);
  expect(await explain(world, fork.id)).toContain("by your pin");
  expect(await explain(world, other.id)).toContain("economy on gpt-6-luna/medium");
  expect(toml()).toBe(before);
});

test("pin, explain and clear find this folder's latest thread, and name it", async () => {
  const world = await createWorld();
  world.write("elsewhere/file", "");
  const client = await world.connect();
  const [here, elsewhere] = [
    await client.start(),
    await client.start({ cwd: join(world.cwd, "elsewhere") }),
  ];
  for (const thread of [here, elsewhere]) await thread.turn(TYPO);
  expect((await world.tokenx(["pin", "SOL/XHigh"])).stdout).toContain(
    `${here.id} is pinned to gpt-6.2-sol/xhigh`,
  );
  expect((await world.tokenx(["pin", "luna/ultra"])).stderr).toContain(
    "gpt-6-luna has no effort ultra",
  );
  await here.turn(TYPO);
  expect((await world.tokenx(["explain"])).stdout).toContain("gpt-6.2-sol/xhigh, by your pin");
  succeeded(await world.tokenx(["clear"]));
  await here.turn(TYPO);
  expect((await world.tokenx(["explain"])).stdout).toContain("economy");
});

test("a prompt with a secret gets no classifier call and no child", async () => {
  const world = await createWorld({ config: { "dispatch.unplanned": "route" } });
  world.script.root = steps(spawnAs("helper"));
  const thread = await (await world.connect()).start();
  const { notices } = await thread.turn(`${TWO_AGENTS} The token is ghp_${"a1B2c3".repeat(6)}`);
  expect(notices[0]).toContain("secret");
  expect(world.requests().map(({ kind }) => kind)).toEqual(["root", "root"]);
});

test("a marker word from the prompts is in no byte that TokenX wrote", async () => {
  const marker = "zebracorn";
  const world = await createWorld({ config: { "dispatch.unplanned": "route" } });
  const plan = planOf(["file_editor/REACT", "repo_reader"]);
  for (const unit of plan.assignments)
    Object.assign(unit, { id: marker + unit.id, objective: marker });
  world.script.isolated = () => say(JSON.stringify(plan));
  world.script.child = () => say(marker);
  world.script.root = steps(
    assignFiles(0, ["notes.md"]),
    spawnPlanned(0, { message: marker }),
    spawnAs(marker),
    spawnAs(`tx_${marker}_1_repo_reader`),
    waitForAgents(),
  );
  const thread = await (await world.connect()).start();
  await thread.turn(`${TWO_AGENTS} Call it ${marker}.`);
  await thread.turn(`Keep using gpt-9-${marker}/high for this thread.`);
  await expect.poll(() => world.requests("child").length).toBe(2);
  const bytes = world.stateBytes();
  expect(bytes).toContain("notes.md");
  for (const text of [marker, thread.id, world.root]) expect(bytes).not.toContain(text);
});
