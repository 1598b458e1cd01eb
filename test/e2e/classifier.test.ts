import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { classifierPlans, planOf, TWO_AGENTS } from "../support/agents.ts";
import { callFolders, callProcesses, filesHolding, messagesOf } from "../support/isolation.ts";
import { callTool, hang, say, shell } from "../support/model-server.ts";
import { API_KEY } from "../support/users.ts";
import { createWorld, succeeded } from "../support/world.ts";

const READERS = ["repo_reader", "repo_reader"];
const classify = async (world, prompt = TWO_AGENTS, env = {}) =>
  JSON.parse(
    succeeded(await world.tokenx(["route", "--classify", "--json"], { input: prompt, env })).stdout,
  );

function editConfig({ codexHome }, edit) {
  const path = join(codexHome, "config.toml");
  fs.writeFileSync(path, edit(fs.readFileSync(path, "utf8")));
}

/** A user with everything switched on. Whatever of theirs starts leaves a file in `ran`. */
async function crowdedWorld() {
  const world = await createWorld();
  const ran = join(world.root, "ran");
  const write = (path, text) => {
    fs.mkdirSync(join(world.codexHome, path, ".."), { recursive: true });
    fs.writeFileSync(join(world.codexHome, path), text);
  };
  fs.mkdirSync(ran);
  write("AGENTS.md", "USERTEXT rule.\n".repeat(2000));
  write("own.md", "USERTEXT instructions");
  write("skills/mine/SKILL.md", "---\nname: usertext\ndescription: MENTIONED\n---\nMENTIONED");
  write("../.agents/skills/shared/SKILL.md", "---\nname: shared\ndescription: x\n---\nMENTIONED");
  write("agents/own.toml", 'developer_instructions = "USERTEXT"');
  write("memories/memory_summary.md", "v1\nUSERTEXT memory");
  editConfig(
    world,
    (text) => `developer_instructions = "USERTEXT"
model_instructions_file = "own.md"
service_tier = "priority"
model_reasoning_effort = "max"
web_search = "live"
notify = ["touch", "${ran}/notify"]
${text}
[features]
memories = true
code_mode = true
multi_agent_v2 = true
[agents.own]
description = "USERTEXT"
config_file = "agents/own.toml"
[mcp_servers."my.server"]
command = "touch"
args = ["${ran}/server"]
[mcp_servers.remote]
url = "${world.server.url}/mcp"
[[hooks.UserPromptSubmit]]
hooks = [{ type = "command", command = "touch ${ran}/hook" }]
`,
  );
  await world.trustHooks(({ command }) => command?.startsWith("touch"));
  world.script.isolated = classifierPlans(READERS);
  return { world, started: () => fs.readdirSync(ran).sort() };
}

test("the request is under 5 KB and holds nothing of the user's but the prompt and its skills", async () => {
  const { world, started } = await crowdedWorld();
  const skills = () => fs.readdirSync(join(world.codexHome, "skills"), { recursive: true }).sort();
  const skillsBefore = skills();
  expect(skillsBefore).toContain(".system");
  const fillers = [
    "",
    "word ".repeat(200_000),
    "修复登录页面。".repeat(9000),
    '😀"\\\u0001\n'.repeat(9000),
  ];
  for (const filler of fillers) {
    const { assignments } = await classify(
      world,
      `${TWO_AGENTS} $usertext $shared $route-agents $skill-creator\n${filler}`,
    );
    expect(assignments).toHaveLength(2);
    const request = world.requests().at(-1);
    expect(request.bytes).toBeLessThan(5000);
    expect(request.tools).toEqual([]);
    expect(request.pair).toBe("gpt-6-luna/low");
    expect(request.body.service_tier).toBeUndefined();
    expect(request.text).not.toMatch(/USERTEXT|\/var\/tmp/);
    expect(messagesOf(request)).toEqual([
      ["developer", expect.stringContaining("Classify")],
      ["user", expect.stringContaining(TWO_AGENTS)],
    ]);
  }
  expect(world.requests()).toHaveLength(fillers.length);
  fs.rmSync(join(world.codexHome, "AGENTS.md"));
  await classify(world, `${TWO_AGENTS} $usertext`);
  expect(world.requests().at(-1).text).not.toContain("USERTEXT");
  expect(started()).toEqual([]);
  expect(skills()).toEqual(skillsBefore);

  // The same set-up does reach an ordinary run.
  succeeded(await world.codex(["exec", "Fix the typo in the README."]));
  await expect.poll(started).toEqual(["hook", "notify", "server"]);
  expect(world.requests("root")[0].text).toContain("USERTEXT");
});

test("from a hook it has no history, no faster tier, and does not trigger TokenX", async () => {
  const world = await createWorld({ toml: 'model = "gpt-6-luna"' });
  world.script.isolated = classifierPlans(READERS);
  const thread = await (await world.connect()).start();
  await thread.turn("Fix the typo in EARLIER.md.");
  await thread.turn(TWO_AGENTS);
  const [request, ...more] = world.requests("isolated");
  expect(more).toEqual([]);
  expect(request.text).not.toContain("EARLIER");
  expect(request.body.service_tier).toBeUndefined();
  expect(world.requests("root").at(-1).names).toHaveLength(2);
  const { stdout } = await world.tokenx(["explain", "--session", request.threadId]);
  expect(stdout).toContain("no prompt");
});

test("when its reply is of no use, the floor holds and no plan is advertised", async () => {
  const world = await createWorld({ user: "gateway" });
  const thread = await (await world.connect()).start();
  const json = (value) => say(JSON.stringify(value));
  const plan = json(planOf(READERS, "deep"));
  const replies = {
    empty: () => [],
    prose: () => say("economy"),
    "unknown route": () => json({ route: "free", assignments: [] }),
    "lower route, too many": () => json(planOf([...READERS, ...READERS], "economy")),
    "invalid policy": () => json(planOf(["repo_reader/DEEP", "repo_reader"], "deep")),
    "shell call": () => [plan, shell(`touch ${world.cwd}/ran`)],
    "function call": () => [callTool("spawn_agent", {}), plan],
  };
  for (const [name, reply] of Object.entries(replies)) {
    world.server.requests.length = 0;
    world.script.isolated = reply;
    await thread.turn("Use two subagents: fix the SQL injection in login and in search.");
    expect(
      world.requests().map(({ kind }) => kind),
      name,
    ).toEqual(["isolated", "root"]);
    expect(world.requests("root")[0].names, name).toEqual([]);
    const { stdout } = await world.tokenx(["explain", "--session", thread.id]);
    expect(stdout, name).toContain("gpt-6.2-sol/xhigh");
    expect([...callProcesses(world), ...callFolders(world)], name).toEqual([]);
  }
  expect(fs.existsSync(join(world.cwd, "ran"))).toBe(false);
});

const processOf = (world, argument) =>
  world.processes().find(({ args }) => args.includes(argument));

test.each([
  [
    "the turn is interrupted",
    ({ client, threadId, turnId }) => client.request("turn/interrupt", { threadId, turnId }),
  ],
  ["Codex is closed", ({ client }) => client.close()],
  ["Codex is killed", ({ world }) => killCodex(world)],
  ["the server is ended", ({ world }) => process.kill(processOf(world, "mcp").pid, "SIGTERM")],
  ["the server is killed", ({ world }) => process.kill(processOf(world, "mcp").pid, "SIGKILL")],
])("no process or file is left when %s", async (_, end) => {
  const world = await createWorld({ config: { "routing.smartClassifier.timeoutMs": 80_000 } });
  world.script.isolated = hang;
  const client = await world.connect();
  const thread = await client.start();
  const turnId = await thread.begin(TWO_AGENTS);
  await expect.poll(() => world.requests("isolated")).toHaveLength(1);
  expect(callProcesses(world)).not.toEqual([]);
  await end({ world, client, threadId: thread.id, turnId });
  await expect.poll(() => [...callProcesses(world), ...callFolders(world)]).toEqual([]);
});

function killCodex(world) {
  for (const { pid, args } of world.processes()) {
    if (args.includes("app-server")) process.kill(pid, "SIGKILL");
  }
}

test.each([false, true])(
  "route --classify needs no install and stores nothing (global AGENTS.md: %s)",
  async (instructions) => {
    const world = await createWorld({ install: false });
    if (instructions) fs.writeFileSync(join(world.codexHome, "AGENTS.md"), "Be brief.");
    const TMPDIR = join(world.root, "temp");
    fs.mkdirSync(TMPDIR);
    let during = [];
    world.script.isolated = () => {
      const own = join(world.codexHome, "tmp", callFolders(world)[0]);
      const written = fs.readdirSync(own).filter((name) => name.startsWith("tokenx-"));
      during = [
        ...filesHolding(world.root, "QUOKKA"),
        ...callProcesses(world).filter(({ args }) => args.join().includes("QUOKKA")),
        ...written.filter((name) => fs.readFileSync(join(own, name)).includes(world.root)),
      ];
      return say(JSON.stringify(planOf(READERS)).replaceAll("Objective", "QUOKKA"));
    };
    const { assignments } = await classify(world, `${TWO_AGENTS} QUOKKA`, { TMPDIR });
    expect(assignments[0].objective).toBe("QUOKKA 0");
    expect([...during, ...filesHolding(world.root, "QUOKKA")]).toEqual([]);
    expect(fs.existsSync(join(world.codexHome, "tokenx"))).toBe(false);
    expect(callFolders(world)).toEqual([]);
  },
);

test.each(["azure", "apiKey"])("from a hook it sends the user's own key: %s", async (user) => {
  const world = await createWorld({ user });
  succeeded(await world.codex(["exec", TWO_AGENTS]));
  expect(world.requests("isolated")[0].headers.authorization).toBe(`Bearer ${API_KEY}`);
});

test("it uses the user's login, which TokenX itself never reads", async () => {
  const world = await createWorld({ user: "apiKey", install: false });
  fs.writeFileSync(join(world.codexHome, "AGENTS.md"), "USERTEXT");
  const spy = join(world.root, "spy.cjs");
  const opened = join(world.root, "opened");
  fs.writeFileSync(
    spy,
    `const fs = require("fs");
const list = fs.openSync(${JSON.stringify(opened)}, "a");
for (const api of [fs, fs.promises]) for (const name of Object.keys(api)) {
  if (!/^(open|readFile|copyFile|cp|createReadStream)(Sync)?$/.test(name)) continue;
  const real = api[name];
  api[name] = (path, ...rest) => (fs.writeSync(list, path + "\\n"), real(path, ...rest));
}`,
  );
  await classify(world, TWO_AGENTS, { NODE_OPTIONS: `--require ${spy}` });
  expect(world.requests()[0].headers.authorization).toBe(`Bearer ${API_KEY}`);
  expect(world.requests()[0].text).not.toContain("USERTEXT");
  expect(fs.readFileSync(opened, "utf8")).toContain("dist");
  expect(fs.readFileSync(opened, "utf8")).not.toContain("auth.json");
});
