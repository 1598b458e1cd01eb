import fc from "fast-check";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { bareSettings } from "../../src/codex/exec/bare-settings.ts";
import { runExec } from "../../src/codex/exec/run.ts";
import { settingsArgs } from "../../src/codex/settings-args.ts";
import { hang, say, shell, steps } from "../support/model-server.ts";
import { createWorld } from "../support/world.ts";

function run({ env, cwd, codexHome }, settings = {}, more = {}) {
  process.env.CODEX_HOME = codexHome;
  const all = { ...bareSettings([{ mcp_servers: { own: { command: "false" } } }]), ...settings };
  return runExec({ env, cwd, settings: all, input: "Go.", timeoutMs: 30_000, ...more });
}

test("any text stays text in a setting", () => {
  const text = fc.string({
    unit: fc.oneof(
      fc.string({ unit: "binary", maxLength: 1 }),
      fc.constantFrom(...'"\\\n\0\x7f.={}#'),
    ),
  });
  fc.assert(
    fc.property(text, text, (key, value) => {
      const settings = { table: { [key]: [value, 1, true] } };
      expect(parse(settingsArgs(settings)[1])).toEqual(settings);
    }),
  );
});

test("a run reports its events, its last message and all its usage", async () => {
  const world = await createWorld({ install: false });
  world.script.root = steps(shell("echo hi"), say("finished"));
  const commands = [];
  const onEvent = ({ item }) => item?.exit_code === 0 && commands.push(item.command);
  expect(await run(world, { "features.since_removed": false }, { onEvent })).toMatchObject({
    end: "completed",
    text: "finished",
    usage: { inputTokens: 2000, outputTokens: 20 },
  });
  expect(commands).toEqual([expect.stringContaining("echo hi")]);
});

test("a Codex that cannot start says why", async () => {
  const world = await createWorld({ install: false });
  const { end, error } = await run(world, { model_provider: "nowhere" });
  expect([end, error]).toEqual(["failed", expect.stringMatching(/^Error.*nowhere/)]);
});

test("a project's MCP servers stay off, whether Codex trusts the project or not", async () => {
  const world = await createWorld({ install: false });
  const server = '[mcp_servers.own]\ncommand = "false"\nrequired = true';
  for (const cwd of [world.cwd, `${world.root}/other`]) {
    world.write(`${cwd === world.cwd ? "." : "../other"}/.codex/config.toml`, server);
    expect((await run({ ...world, cwd })).end).toBe("completed");
  }
  expect((await run(world, { mcp_servers: {} })).end).toBe("failed");
});

test("a cancelled run keeps its usage, and leaves no command running", async () => {
  const world = await createWorld({ install: false });
  const controller = new AbortController();
  const sleepers = () => world.processes().filter(({ args }) => args[0] === "sleep");
  world.script.root = steps(shell("sleep 60"), hang);
  const result = run(world, {}, { signal: controller.signal });
  await expect.poll(sleepers).toHaveLength(1);
  controller.abort();
  expect(await result).toMatchObject({ end: "cancelled", usage: { inputTokens: 1000 } });
  await expect.poll(world.processes).toEqual([]);
});
