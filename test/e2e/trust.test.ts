import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { advertised, classifierPlans, ONE_AGENT, outputsOf, spawnAs } from "../support/agents.ts";
import { TYPO } from "../support/launchers.ts";
import { steps } from "../support/model-server.ts";
import { createWorld, succeeded } from "../support/world.ts";

const read = (world, name) => fs.readFileSync(join(world.codexHome, name), "utf8");
const edit = (world, name, change) =>
  fs.writeFileSync(join(world.codexHome, name), change(read(world, name)));

const placeFirst = (world, event) =>
  edit(world, "hooks.json", (text) => {
    const { hooks } = JSON.parse(text);
    hooks[event].unshift({ hooks: [{ type: "command", command: "true" }] });
    return JSON.stringify({ hooks });
  });

async function planningWorld(options) {
  const world = await createWorld(options);
  world.script.isolated = classifierPlans(["repo_reader"]);
  return world;
}

/** Asks for an agent in a new thread. */
async function askForAgent(world) {
  const client = await world.connect();
  const { notices } = await (await client.start()).turn(ONE_AGENT);
  const { params } = await client.waitFor(
    ({ params }) => params?.name === "tokenx" && params.status !== "starting",
  );
  await client.close();
  return {
    plan: advertised(world.requests("root").at(-1)).length,
    said: [...notices, params.error].join("\n"),
  };
}

const NO_PLAN = { plan: 0, said: expect.stringContaining("not running the hook that checks them") };

test("when another tool's hook untrusts the guard, that thread has no plan and the next is guarded", async () => {
  const world = await planningWorld({ linkedHome: true, config: { "dispatch.unplanned": "deny" } });
  placeFirst(world, "PreToolUse");
  expect(await askForAgent(world)).toEqual(NO_PLAN);
  expect(await askForAgent(world)).toMatchObject({ plan: 1 });
  world.script.root = steps(spawnAs("helper"));
  succeeded(await world.codex(["exec", TYPO]));
  expect(outputsOf(world, "root")[0]).toContain("TokenX denied");
  const other = await world.trustHooks(({ command }) => command === "true", { onlyLook: true });
  expect(other).toMatchObject([{ trustStatus: "untrusted" }]);
  succeeded(await world.tokenx(["uninstall"]));
  expect(read(world, "config.toml")).not.toContain("trusted_hash");
});

test("when a new Codex untrusts every hook, the server says so, and mends that", async () => {
  const world = await planningWorld();
  edit(world, "config.toml", (text) => text.replaceAll("sha256:", "sha256:0"));
  expect(await askForAgent(world)).toEqual({
    plan: 0,
    said: expect.stringMatching(/TokenX is off in this thread.*fixed/),
  });
  expect(await askForAgent(world)).toMatchObject({ plan: 1 });
});

test.each([
  [
    "changed",
    (world) => edit(world, "hooks.json", (text) => text.replace("/bin/sh", "true; /bin/sh")),
  ],
  [
    "disabled, and then moved",
    (world) => {
      edit(world, "config.toml", (text) =>
        text.replace('pre_tool_use:0:0"]', "$&\nenabled = false"),
      );
      for (const _ of [1, 2]) placeFirst(world, "PreToolUse");
    },
  ],
])("a guard that was %s is not trusted again, and gets no plan", async (_, change) => {
  const world = await planningWorld();
  change(world);
  const before = read(world, "config.toml");
  expect(await askForAgent(world)).toEqual(NO_PLAN);
  expect(read(world, "config.toml")).toBe(before);
});

test("a launcher that is told to switch hooks off advertises no plan, and says so", async () => {
  const world = await planningWorld();
  const { stderr } = succeeded(await world.tokenx(["exec", "--disable", "hooks", ONE_AGENT]));
  expect({ plan: advertised(world.requests("root")[0]).length, said: stderr }).toEqual(NO_PLAN);
});
