import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  createQuietWorld,
  LUNA,
  PIN,
  pairsOf,
  RACE,
  SOL_DEEP,
  TERRA_HIGH,
  TYPO,
  turnsOf,
} from "../support/launchers.ts";
import { TOKENX } from "../support/world.ts";

test("tokenx codex routes the command lines of an editor and of Codex's SDK", async () => {
  const world = await createQuietWorld();
  const setting = ["-c", 'developer_instructions="In verse."'];
  const server = [...setting, "app-server", "--analytics-default-enabled"];
  const editor = await world.connect([process.execPath, TOKENX, "codex", ...server]);
  await (await editor.start()).turn(TYPO);
  expect(turnsOf(world)[0].text).toContain("In verse.");

  const sdk = ["codex", "exec", "--experimental-json", "--config", 'approval_policy="never"'];
  const { stdout } = await world.tokenx([...sdk, "--cd", world.cwd], { input: TYPO });
  const { thread_id: threadId } = JSON.parse(stdout.split("\n")[0]);
  await world.tokenx([...sdk, "--cd", world.cwd, "resume", threadId], { input: RACE });
  expect(pairsOf(world)).toEqual([LUNA, LUNA, SOL_DEEP]);
  expect(turnsOf(world)[2].threadId).toBe(threadId);
});

test("a command that runs no turn ends as in plain Codex", async () => {
  const world = await createQuietWorld({ install: false });
  for (const args of [
    ["-c", "features.apps=false", "login", "status"],
    ["mcp", "list", "--json"],
    ["help", "app-server"],
    ["-c", "features.apps=false", "app-server", "daemon", "help"],
    ["app-server", "--print-startup-config"],
  ]) {
    expect(await world.tokenx(["codex", ...args])).toEqual(await world.codex(args));
  }
});

test("exec resume --last goes on with the latest thread of a profile's provider", async () => {
  const world = await createQuietWorld();
  const work = await world.addProvider("work");
  writeFileSync(join(world.codexHome, "work.config.toml"), 'model_provider = "work"');
  await world.tokenx(["exec", "-p", "work", `${PIN}. ${TYPO}`]);
  await world.tokenx(["exec", TYPO]);
  await world.tokenx(["exec", "-p", "work", "resume", "--last", TYPO]);
  expect(work.requests.map(({ pair }) => pair)).toEqual([TERRA_HIGH, TERRA_HIGH]);
});
