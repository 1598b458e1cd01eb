import * as fs from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { outputsOf, promptEvent, sendHook, spawnAs } from "../support/agents.ts";
import {
  connectRelay,
  createQuietWorld,
  LUNA,
  PIN,
  pairsOf,
  TERRA_HIGH,
  TYPO,
} from "../support/launchers.ts";
import { steps } from "../support/model-server.ts";
import { CODEX, createWorld, succeeded, TOKENX } from "../support/world.ts";

const state = (world, name) => join(world.codexHome, "tokenx", name);

function script(world, path, text) {
  const file = join(world.root, path);
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  return file;
}

const first = (world, ...folders) => ({
  env: {
    PATH: [...folders.map((folder) => join(world.root, folder)), world.env.PATH].join(delimiter),
  },
});

/** What becomes of an unplanned spawn in a new thread, and what the user is told. */
async function trySpawn(world) {
  world.script.root = steps(spawnAs("helper"));
  const client = await world.connect();
  const { notices } = await (await client.start()).turn(TYPO);
  await client.close();
  return { output: outputsOf(world, "root")[0], notices: notices.join("\n") };
}

const GUARDED = { output: expect.stringContaining("not in this turn's plan") };

test("hooks outlast a new Node and a moved package, and step aside aloud when it is removed", async () => {
  const world = await createWorld({ install: false, config: { "dispatch.unplanned": "deny" } });
  const [node, before, after] = ["cellar/bin/node", "before", "after"].map((name) =>
    join(world.root, name),
  );
  fs.cpSync(process.execPath, node);
  // Some builds of Node load a shared library from there.
  fs.symlinkSync(join(process.execPath, "../../lib"), join(node, "../../lib"));
  succeeded(await world.run(node, [world.copyPackage(before), "install"]));
  fs.rmSync(node);
  expect(await trySpawn(world)).toMatchObject(GUARDED);

  fs.renameSync(before, after);
  script(world, "bin/tokenx", `exec node ${after}/bin/tokenx.js "$@"`);
  Object.assign(world.env, first(world, "bin").env);
  expect(await trySpawn(world)).toMatchObject(GUARDED);

  for (const path of [after, join(world.root, "bin")]) fs.rmSync(path, { recursive: true });
  const aside = {
    output: '{"task_name":"/root/helper"}',
    notices: expect.stringMatching(/TokenX is off.*tokenx update/),
  };
  expect(await trySpawn(world)).toEqual(aside);
  expect((await world.tokenx(["doctor"])).stdout).toMatch(/fail +hooks +They cannot run/);

  const hooks = fs.readFileSync(join(world.codexHome, "hooks.json"));
  succeeded(await world.tokenx(["update"]));
  expect(fs.readFileSync(join(world.codexHome, "hooks.json"))).toEqual(hooks);
  expect(await trySpawn(world)).toMatchObject(GUARDED);
});

test("a failing guard exits 2, and one that has no Node for SQLite, or no files, steps aside", async () => {
  const world = await createWorld({ install: false });
  const copy = join(world.root, "package");
  succeeded(await world.run(process.execPath, [world.copyPackage(copy), "install"]));
  const { hooks } = JSON.parse(fs.readFileSync(join(world.codexHome, "hooks.json"), "utf8"));
  const guard = () => world.run("sh", ["-c", hooks.PreToolUse[0].hooks[0].command], { input: "{" });
  expect(await guard()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("tokenx doctor"),
  });

  const text = fs.readFileSync(state(world, "start.sh"), "utf8");
  fs.writeFileSync(state(world, "start.sh"), text.replace(/abi='\d+'/, "abi='1'"));
  expect(await guard()).toMatchObject({ code: 2 });
  fs.rmSync(join(copy, "node_modules"));
  const said = async () => JSON.parse(succeeded(await guard()).stdout).systemMessage;
  expect(await said()).toMatch(/TokenX is off.*tokenx update/);
  fs.rmSync(state(world, ""), { recursive: true });
  expect(await said()).toMatch(/TokenX.*tokenx install/);
});

test("missing bytecode is rebuilt", async () => {
  const world = await createWorld();
  const cli = world.copyPackage(join(world.root, "package"));
  const bytecode = join(cli, "../../dist/hook.cjs.bytecode");
  fs.rmSync(bytecode);
  const input = JSON.stringify({ hook_event_name: "SessionEnd", session_id: "s" });
  succeeded(await world.run(process.execPath, [cli, "hook"], { input }));
  expect(fs.existsSync(bytecode)).toBe(true);
});

test("Codex runs behind a shim or wrappers that call TokenX, and a wrong TOKENX_CODEX is named", async () => {
  const world = await createQuietWorld();
  const tokenx = `"${process.execPath}" "${TOKENX}"`;
  const mise = script(world, "mise", `case $0 in */codex) exec "${CODEX}" "$@";; esac; exit 9`);
  fs.mkdirSync(join(world.root, "shims"));
  fs.symlinkSync(mise, join(world.root, "shims/codex"));
  // The count ends a recursion, so that a failure here cannot fill the machine.
  const limit = 'echo >> "$HOME/calls"; [ $(wc -l < "$HOME/calls") -lt 20 ] || exit 9';
  const plain = script(world, "plain/codex", `${limit}\nexec ${tokenx} codex "$@"`);
  script(
    world,
    "bare/codex",
    `${limit}\nexec env -i PATH="$PATH" HOME="$HOME" ${tokenx} codex "$@"`,
  );
  script(
    world,
    "picky/codex",
    `${limit}\n[ "$1" = --version ] && exec "${CODEX}" "$@"\nexec ${tokenx} codex "$@"`,
  );

  succeeded(await world.run(plain, ["exec", TYPO], first(world, "plain", "bare", "shims")));
  expect(pairsOf(world)).toEqual([LUNA]);
  succeeded(await world.tokenx(["codex", "features", "list"], first(world, "picky", "shims")));
  const { code, stdout } = await world.tokenx(["doctor"], { env: { TOKENX_CODEX: "/gone/codex" } });
  expect([code, stdout]).toEqual([1, expect.stringContaining("TOKENX_CODEX is /gone/codex")]);
});

test("hooks use the catalog of the Codex that runs them, not of the one that was installed for", async () => {
  const world = await createWorld({
    install: false,
    user: "gateway",
    config: { "dispatch.unplanned": "deny" },
  });
  const older = JSON.parse((await world.codex(["debug", "models"])).stdout);
  older.models = older.models.filter(({ slug }) => slug !== "gpt-6.2-sol");
  fs.writeFileSync(join(world.root, "older.json"), JSON.stringify(older));
  const old = script(
    world,
    "old/codex",
    `[ "$1" = debug ] && exec cat ${world.root}/older.json\nexec "${CODEX}" "$@"`,
  );
  world.env.TOKENX_CODEX = old;
  succeeded(await world.tokenx(["install"]));
  expect(await trySpawn(world)).toEqual({
    ...GUARDED,
    notices: expect.stringContaining("gpt-6-luna"),
  });
});

test("a thread on a hidden model for special work is left alone, unless a route uses that model", async () => {
  const world = await createWorld({ user: "gateway" });
  const model = "gpt-daybreak-blue-latest";
  expect(await sendHook(world, promptEvent(TYPO, { model }))).toEqual({});
  const write = {
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_input: { command: "touch a" },
    agent_id: "stray",
    model,
  };
  expect(await sendHook(world, write)).toEqual({});
  await world.configure({ "routes.deep.model": model });
  expect((await sendHook(world, write)).hookSpecificOutput.permissionDecision).toBe("deny");
  expect((await sendHook(world, promptEvent(TYPO, { model }))).systemMessage).toContain("luna");
});

test("after an update, a thread that was pinned is told once that its pin is gone", async () => {
  const world = await createQuietWorld();
  const client = await connectRelay(world);
  const thread = await client.start();
  await thread.turn(PIN);
  succeeded(await world.tokenx(["update"]));
  const told = () =>
    client.events.filter((event) =>
      /pin.*(gone|removed|lost)|removed.*pin/.test(JSON.stringify(event.params)),
    );
  await thread.turn(TYPO);
  expect(told()).toHaveLength(1);
  await thread.turn(TYPO);
  expect(told()).toHaveLength(1);
  expect(pairsOf(world)[0]).toBe(TERRA_HIGH);
});
