import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import {
  childThreads,
  classifierPlans,
  outputsOf,
  spawnAs,
  spawnPlanned,
  TWO_AGENTS,
  waitForAgents,
} from "../support/agents.ts";
import { connectRelay, createQuietWorld, PIN, RACE, TYPO } from "../support/launchers.ts";
import { hang, runCode, shell, steps } from "../support/model-server.ts";
import { createWorld, succeeded } from "../support/world.ts";

const REVIEWER = `name = "reviewer"
description = "Reviews."
developer_instructions = "OwnInstructions"
model = "gpt-6.1-terra"
model_reasoning_effort = "high"`;
const SLOTS = "[agents]\nmax_concurrent_threads_per_session = 9\n";
const FRESH = { fork_turns: "none" };
const AS_REVIEWER = { ...FRESH, agent_type: "reviewer" };

function writeAtHome(world, path, text) {
  fs.mkdirSync(dirname(join(world.codexHome, path)), { recursive: true });
  fs.writeFileSync(join(world.codexHome, path), text);
}

let serial = 0;

/** Runs a turn that makes these spawns. Gives each child's last request, or the refusal. */
async function spawnsIn(world, thread, prompt, ...spawns) {
  const names = spawns.map(() => `job_${++serial}_x`);
  const results = [];
  const next = (index) => async (request) => {
    if (index > 0) {
      const output = request.outputs.at(-1);
      const isOwn = ({ text }) => text.includes(`Task ${names[index - 1]}`);
      const started = /^\{"task_name"|"agent_id"/.test(output);
      if (started) await expect.poll(() => world.requests("child").some(isOwn)).toBe(true);
      results.push(started ? world.requests("child").find(isOwn) : output);
    }
    if (index === spawns.length) return undefined;
    const args = { message: `Task ${names[index]}`, ...spawns[index] };
    return request.model === "gpt-5.6-luna"
      ? runCode(`text(await tools.multi_agent_v1__spawn_agent(${JSON.stringify(args)}))`)
      : spawnAs(names[index], args);
  };
  world.script.root = steps(...[...spawns, "end"].map((_, index) => next(index)));
  await thread.turn(prompt);
  return results;
}

const passes = async (...args) => typeof (await spawnsIn(...args, FRESH))[0] === "object";

test.each([{}, { ephemeral: true }])(
  "a configured role starts beside a plan, keeps its instructions and pair, writes, and cannot nest: %j",
  async (options) => {
    const world = await createWorld();
    writeAtHome(world, "agents/reviewer.toml", REVIEWER);
    world.script.isolated = classifierPlans(["repo_reader", "repo_reader"]);
    const own = steps(shell("touch reviewed"), spawnAs("nested"));
    world.script.child = (request) => (request.model === "gpt-6.1-terra" ? own(request) : hang());
    world.script.root = steps(
      spawnAs("look", { ...FRESH, agent_type: "explorer" }),
      (request) => [spawnPlanned(0)(request), spawnAs("review", AS_REVIEWER)],
      waitForAgents(),
    );
    await (await (await world.connect()).start(options)).turn(TWO_AGENTS);
    expect(outputsOf(world, "root")[0]).toContain("not in this turn's plan");
    const last = world.requests("child").findLast(({ text }) => text.includes("OwnInstructions"));
    expect(last.pair).toBe("gpt-6.1-terra/high");
    expect(last.text).not.toContain("Role: repo_reader");
    expect(last.outputs[1]).toContain("a child may not start");
    expect(world.read("reviewed")).toBe("");
  },
);

test("a cap, a pin, a refusal, a secret and `deny` hold for a configured role too", async () => {
  const world = await createQuietWorld({ tables: SLOTS });
  writeAtHome(world, "agents/reviewer.toml", REVIEWER);
  const thread = await (await world.connect()).start();
  const outcome = async (prompt, count = 1) =>
    (await spawnsIn(world, thread, prompt, ...Array(count).fill(AS_REVIEWER))).at(-1);
  expect(await outcome(RACE, 3)).toContain("its cap is 2");
  expect(await outcome(`${TYPO}. No subagents.`)).toContain("asked for no subagents");
  expect(await outcome(`Set the key to AKIA${"QX7R".repeat(4)}`)).toContain("holds a secret");
  await world.configure({ "dispatch.unplanned": "deny" });
  expect(await outcome("Spawn the reviewer")).toContain("not in this turn's plan");
  await world.configure({ "dispatch.unplanned": "asked" });
  expect(await outcome(PIN)).toContain("pinned");
  expect(childThreads(world).size).toBe(2);
});

test("any spawn passes when the prompt, a skill, the task that goes on or an AGENTS.md asks for agents", async () => {
  const toml = 'project_doc_fallback_filenames = ["TEAM.md"]';
  const world = await createQuietWorld({ toml, tables: SLOTS });
  const ASKS = "After each change, spawn a subagent to run the tests.";
  writeAtHome(world, "skills/release/SKILL.md", `---\nname: release\ndescription: x\n---\n${ASKS}`);
  world.write("AGENTS.md", "Never spawn subagents.");
  const thread = await (await world.connect()).start({ ephemeral: true });
  const verdicts = [];
  const run = async (prompt = TYPO) => verdicts.push(await passes(world, thread, prompt));
  await run("Have the explorer look at the parser");
  await run("$release");
  await run("continue");
  await run("Follow the release skill.");
  await run();
  expect(verdicts.splice(0)).toEqual([true, true, true, true, false]);

  writeAtHome(world, "AGENTS.md", ASKS);
  await run();
  writeAtHome(world, "AGENTS.override.md", "Write plainly.");
  await run();
  world.write("packages/api/AGENTS.md", ASKS);
  await run();
  world.write("packages/api/AGENTS.override.md", "Use tabs.");
  await run();
  fs.rmSync(join(world.cwd, "AGENTS.md"));
  world.write("TEAM.md", ASKS);
  await run();
  expect(verdicts).toEqual([true, false, true, false, true]);
});

test("under a launcher the turn's pair is a ceiling, and history is kept", async () => {
  const world = await createQuietWorld({
    config: { "dispatch.unplanned": "route" },
    tables: SLOTS,
  });
  const thread = await (await connectRelay(world)).start();
  const cheap = { ...FRESH, model: "gpt-6-luna", reasoning_effort: "low" };
  const children = [
    ...(await spawnsIn(world, thread, RACE, cheap, {})),
    ...(await spawnsIn(world, thread, RACE, { model: "gpt-6.3-astra" }, FRESH)),
  ];
  expect(children.map(({ pair, text }) => [pair, text.includes(RACE)])).toEqual([
    ["gpt-6-luna/low", false],
    ["gpt-6.2-sol/xhigh", true],
    ["gpt-6.2-sol/xhigh", true],
    ["gpt-6.2-sol/xhigh", false],
  ]);
});

test("under plain Codex the advised pair raises no child, and takes none from its history or default", async () => {
  const world = await createQuietWorld({
    config: { "dispatch.unplanned": "route" },
    tables: SLOTS,
  });
  const client = await world.connect();
  const pairsIn = async (prompt, ...spawns) =>
    (await spawnsIn(world, await client.start(), prompt, ...spawns)).map((r) => r.pair ?? r);
  expect(await pairsIn(RACE, { model: "gpt-0" }, FRESH)).toEqual([
    expect.stringContaining("no model gpt-0"),
    "gpt-6.2-sol/low",
  ]);
  expect(await pairsIn(TYPO, {}, FRESH)).toEqual(["gpt-6.2-sol/low", "gpt-6-luna/medium"]);
  const path = join(world.codexHome, "config.toml");
  const defaults =
    'default_subagent_model = "gpt-6-luna"\ndefault_subagent_reasoning_effort = "low"';
  fs.writeFileSync(path, fs.readFileSync(path, "utf8").replace("[agents]", `$&\n${defaults}`));
  expect(await pairsIn(TYPO, FRESH)).toEqual(["gpt-6-luna/low"]);
});

test.each([{}, { ephemeral: true }])(
  "on the v1 tool a role, an asked spawn and its history pass, and an unasked spawn does not: %j",
  async (options) => {
    const world = await createQuietWorld({ toml: 'model = "gpt-5.6-luna"' });
    writeAtHome(world, "agents/reviewer.toml", REVIEWER);
    const thread = await (await world.connect()).start(options);
    const [role, unasked] = await spawnsIn(world, thread, TYPO, { agent_type: "reviewer" }, {});
    expect(role.pair).toBe("gpt-6.1-terra/high");
    expect(unasked).toContain("do not ask for agents");
    // Codex cannot fork a thread that has no transcript.
    const history = { fork_context: !options.ephemeral };
    const [asked] = await spawnsIn(world, thread, "Delegate this: count the files", history);
    expect(asked.text.includes(TYPO)).toBe(history.fork_context);
    expect([role.text, asked.text].join()).not.toContain("matched you to no assignment");
  },
);

test("ultra, a goal, a resumed turn and an unrouted prompt keep the agents that they ask for", async () => {
  const world = await createQuietWorld({ tables: SLOTS });
  const client = await world.connect();
  const thread = await client.start();
  const resumed = { turn: () => thread.turn("", { input: [] }) };
  expect(
    await passes(world, { turn: (text) => thread.turn(text, { effort: "ultra" }) }, TYPO),
  ).toBe(true);
  await thread.turn("Delegate this: count the files", { effort: "low" });
  expect(await passes(world, resumed, "")).toBe(true);
  await thread.turn(`${TYPO}. No subagents.`);
  expect(await passes(world, resumed, "")).toBe(false);

  const inGoal = async (objective) => {
    const { id: threadId } = await client.start();
    const turn = async () => {
      await client.request("thread/goal/set", { threadId, objective, tokenBudget: 1500 });
      await client.waitFor(
        ({ method, params }) => method === "turn/completed" && params.threadId === threadId,
      );
    };
    return passes(world, { turn }, "");
  };
  expect(await inGoal("Port each package, with one subagent for each.")).toBe(true);
  expect(await inGoal("Port each package.")).toBe(false);

  const config = join(world.codexHome, "tokenx/config.json");
  const good = fs.readFileSync(config);
  fs.writeFileSync(config, "{ oops");
  const unrouted = await client.start();
  const mendInTurn = (text) => {
    const { root } = world.script;
    world.script.root = (request) => {
      fs.writeFileSync(config, good);
      return root(request);
    };
    return unrouted.turn(text);
  };
  expect(await passes(world, { turn: mendInTurn }, "Delegate this: sum up the log")).toBe(true);
});

test("a thread on a local model is left alone when its role runs on a catalog model", async () => {
  const tables = "[features.multi_agent_v2]\nenabled = true";
  const world = await createQuietWorld({ toml: 'model = "local-llama"', tables });
  writeAtHome(world, "agents/reviewer.toml", REVIEWER);
  world.script.root = steps(spawnAs("review", AS_REVIEWER), waitForAgents());
  world.script.child = steps(shell("touch reviewed"));
  succeeded(await world.codex(["exec", TYPO]));
  expect(world.read("reviewed")).toBe("");
});
