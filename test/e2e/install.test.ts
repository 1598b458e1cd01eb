import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { outputsOf, spawnAs } from "../support/agents.ts";
import { steps } from "../support/model-server.ts";
import { CODEX, createWorld, succeeded } from "../support/world.ts";

const userHook = (name) => ({ hooks: [{ type: "command", command: `touch "$HOME/${name}"` }] });

const file = (world, name) => join(world.codexHome, name);
const read = (world, name) => fs.readFileSync(file(world, name), "utf8");
const both = (world) => ["config.toml", "hooks.json"].map((name) => read(world, name));

async function listHooks(world, trust = false) {
  const users = await world.trustHooks(({ command }) => command?.startsWith("touch"), {
    onlyLook: !trust,
  });
  return users.map(({ command, trustStatus }) => `${command} ${trustStatus}`);
}

const doctor = async (world) => {
  const { stdout, code } = await world.tokenx(["doctor", "--json"]);
  const failed = JSON.parse(stdout).checks.filter(({ status }) => status === "fail");
  return {
    code,
    failed: Object.fromEntries(failed.map(({ name, detail, fix }) => [name, `${detail} ${fix}`])),
  };
};

test.each([
  ["one line", (hooks) => JSON.stringify(hooks)],
  ["tabs and CRLF", (hooks) => `${JSON.stringify(hooks, null, "\t").replaceAll("\n", "\r\n")}\r\n`],
])(
  "install twice, then uninstall, leaves the user's files byte for byte: %s",
  async (_, format) => {
    const tables = '\n# my server\n[mcp_servers.mine] # keep\ncommand = "true"\nenabled = false\n';
    const world = await createWorld({ install: false, toml: "# café settings", tables });
    const hooks = {
      UserPromptSubmit: [userHook("a"), userHook("b")],
      PreToolUse: [],
      Stop: [userHook("c")],
    };
    fs.writeFileSync(file(world, "hooks.json"), format({ hooks }));
    await listHooks(world, true);
    const [before, trusted] = [both(world), await listHooks(world)];

    succeeded(await world.tokenx(["install"]));
    const installed = both(world);
    succeeded(await world.tokenx(["install"]));
    expect(both(world)).toEqual(installed);
    expect(await listHooks(world)).toEqual(trusted);
    expect(await doctor(world)).toEqual({ code: 0, failed: {} });

    succeeded(await world.tokenx(["uninstall"]));
    expect(both(world)).toEqual(before);
    expect(fs.readdirSync(file(world, "skills"))).toEqual([".system"]);
  },
);

test("hooks that the user adds after TokenX's keep their trust, or their lack of it, when it goes", async () => {
  const world = await createWorld();
  const add = (name) => {
    const { hooks } = JSON.parse(read(world, "hooks.json"));
    hooks.PreToolUse.push(userHook(name));
    fs.writeFileSync(file(world, "hooks.json"), JSON.stringify({ hooks }));
  };
  add("trusted");
  await listHooks(world, true);
  add("new");
  const before = await listHooks(world);
  succeeded(await world.tokenx(["uninstall"]));
  expect(before).toEqual([
    expect.stringMatching(/ trusted$/),
    expect.stringMatching(/ untrusted$/),
  ]);
  expect(await listHooks(world)).toEqual(before);
  expect(read(world, "config.toml").match(/trusted_hash/g)).toHaveLength(1);
});

test("on a home with no Codex files, uninstall removes the files that install made", async () => {
  const world = await createWorld({ install: false });
  fs.rmSync(world.codexHome, { recursive: true });
  succeeded(await world.tokenx(["install"]));
  expect(fs.statSync(file(world, "tokenx")).mode & 0o777).toBe(0o700);
  expect(fs.statSync(file(world, "tokenx/state.db")).mode & 0o777).toBe(0o600);
  succeeded(await world.tokenx(["uninstall", "--purge"]));
  expect(
    ["hooks.json", "config.toml", "tokenx"].filter((name) => fs.existsSync(file(world, name))),
  ).toEqual([]);
});

test("hooks run from a linked home with a space, a quote and an accent, and with a bare PATH", async () => {
  const world = await createWorld({
    install: false,
    homeName: "Zoë's $home",
    config: { "dispatch.unplanned": "deny" },
  });
  fs.renameSync(world.codexHome, join(world.home, "dot files"));
  fs.symlinkSync("dot files", world.codexHome);
  const cli = world.copyPackage(join(world.home, "my tools"));
  succeeded(await world.run(process.execPath, [cli, "install"]));
  world.script.root = steps(spawnAs("helper"));
  const options = { env: { PATH: "/nonexistent" } };
  succeeded(
    await world.run(process.execPath, [CODEX, "exec", "Fix the typo in the README."], options),
  );
  expect(outputsOf(world, "root")[0]).toContain("not in this turn's plan");
  expect((await world.tokenx(["explain"])).stdout).toContain("economy on gpt-6-luna/medium");

  // Another copy of TokenX replaces these hooks, and does not add to them.
  succeeded(await world.tokenx(["install"]));
  expect(read(world, "tokenx/start.sh")).not.toContain("my tools");
  succeeded(await world.tokenx(["uninstall"]));
  expect(read(world, "config.toml")).not.toMatch(/tokenx|hooks/);
});

test.each([
  ["hooks.json is broken", { hooks: "{ // mine" }, "hooks.json is not valid JSON"],
  ["hooks are switched off", { tables: "[features]\nhooks = false\n" }, "features.hooks"],
  ["config.toml is broken", { tables: "[oops" }, "config.toml"],
])(
  "install changes nothing and names the cause when %s",
  async (_, { hooks = "{}", tables }, cause) => {
    const world = await createWorld({ install: false, tables });
    fs.writeFileSync(file(world, "hooks.json"), hooks);
    const before = both(world);
    const { code, stderr } = await world.tokenx(["install"]);
    expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
    expect(both(world)).toEqual(before);
  },
);

test("doctor exits 1 and names the fix for each failure, and the fix works", async () => {
  const world = await createWorld({ install: false });
  expect(await doctor(world)).toMatchObject({
    code: 1,
    failed: { hooks: expect.stringContaining("tokenx install") },
  });
  succeeded(await world.tokenx(["install"]));
  const edit = (name, from, to) =>
    fs.writeFileSync(file(world, name), read(world, name).replaceAll(from, to));
  edit("hooks.json", '"timeout": 15', '"timeout": 16');
  edit("config.toml", "[mcp_servers.tokenx]", "[mcp_servers.tokenx]\nenabled = false");
  edit("tokenx/config.json", "gpt-6-luna", "gpt-1-luna");
  expect((await doctor(world)).failed).toMatchObject({
    hooks: expect.stringContaining("untrusted"),
    server: expect.stringContaining("disabled"),
    economy: expect.stringMatching(/gpt-1-luna.*routes\.economy\.model/),
  });
  expect((await world.tokenx(["update"])).stdout).toContain(
    "tokenx config set routes.economy.model gpt-6-luna",
  );
  expect(read(world, "tokenx/config.json")).toContain("gpt-1-luna");
  succeeded(await world.tokenx(["config", "reset"]));
  expect(await doctor(world)).toEqual({ code: 0, failed: {} });
});

test("an update under a live thread leaves the next spawn guarded", async () => {
  const world = await createWorld({ config: { "dispatch.unplanned": "deny" } });
  const thread = await (await world.connect()).start();
  await thread.turn("Fix the typo in the README.");
  const before = both(world);
  succeeded(await world.tokenx(["update"]));
  world.script.root = steps(spawnAs("helper"));
  await thread.turn("Fix the typo in the changelog.");
  expect(both(world)).toEqual(before);
  expect(outputsOf(world, "root")[0]).toContain("not in this turn's plan");
});

test("the skills are known to Codex but cost no bytes in a prompt", async () => {
  const world = await createWorld();
  const client = await world.connect();
  const { data } = await client.request("skills/list", { cwds: [world.cwd] });
  expect(data[0].skills.map(({ name }) => name)).toContain("route-agents");
  await (await client.start()).turn("Fix the typo in the README.");
  // Codex itself lists each MCP server's name, once a thread.
  expect(
    world
      .requests("root")[0]
      .text.match(/\w*tokenx\w*|route-agents|deepseek/gi)
      .filter((word) => word !== "tokenx"),
  ).toEqual(["mcp__tokenx"]);
});

test.runIf(process.platform === "linux")(
  "the server leaves the process group that Codex waits on at exit, and still ends with it",
  async () => {
    const world = await createWorld();
    const client = await world.connect();
    await (await client.start()).turn("Fix the typo in the README.");
    const { pid } = world.processes().find(({ args }) => args.at(-1) === "mcp");
    expect(() => process.kill(-pid, 0)).toThrow("ESRCH");
    await client.close();
    await expect.poll(() => world.processes()).toEqual([]);
  },
);
