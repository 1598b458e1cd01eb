import * as fs from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import {
  classifierPlans,
  ONE_AGENT,
  outputsOf,
  promptEvent,
  sendHook,
  spawnAs,
  spawnEvent,
  spawnPlanned,
  verdictOf,
  waitForAgents,
} from "../support/agents.ts";
import { shell, steps } from "../support/model-server.ts";
import { CODEX, createWorld, succeeded, TOKENX } from "../support/world.ts";

const state = (world, name = "") => join(world.codexHome, "tokenx", name);

function corruptStore(world) {
  for (const suffix of ["-wal", "-shm"])
    fs.rmSync(state(world, `state.db${suffix}`), { force: true });
  fs.writeFileSync(state(world, "state.db"), "not a database ".repeat(500));
}

const replaceIn = (world, from, to) => {
  for (const name of ["hooks.json", "config.toml"]) {
    const path = join(world.codexHome, name);
    fs.writeFileSync(path, fs.readFileSync(path, "utf8").replaceAll(from, to));
  }
};

/** Runs a command with TokenX's folder replaced by a mount, as root's rights ignore file modes. */
const mounted = (mount) => (world, command) => [
  "unshare",
  ["-rm", "sh", "-c", `${mount} && exec "$@"`, state(world), ...command],
];

const FAULTS = {
  "a corrupt store": { cause: corruptStore, fix: "tokenx update" },
  "a broken config": {
    cause: (world) => fs.writeFileSync(state(world, "config.json"), "{ oops"),
    fix: "tokenx config reset",
  },
  "a store from a newer version": {
    cause: (world) =>
      new Database(state(world, "state.db")).exec("PRAGMA user_version = 99").close(),
    fix: "Install a newer TokenX",
  },
  "a read-only store": {
    wrap: mounted('mount --bind "$0" "$0" && mount -o remount,ro,bind "$0"'),
    fix: "Make it writable",
  },
  "a full disk": {
    wrap: mounted(
      `d=$(mktemp -d "$0.XXXX") && mount -t tmpfs -o size=1m none "$d" && cp -r "$0"/*.json "$0"/start.sh "$0"/cache "$0"/state.db "$d" && mount --bind "$d" "$0" && ! cat /dev/zero >"$0/filler" 2>/dev/null`,
    ),
    fix: "Free some disk space",
  },
  "a package that lacks its guard": {
    async cause(world) {
      succeeded(
        await world.run(process.execPath, [
          world.copyPackage(join(world.root, "package")),
          "install",
        ]),
      );
      fs.rmSync(join(world.root, "package/dist/hook.cjs"));
    },
    fix: "hook.cjs",
  },
  "a missing native module": {
    async cause(world) {
      const cli = world.copyPackage(join(world.root, "package"));
      succeeded(await world.run(process.execPath, [cli, "install"]));
      fs.rmSync(join(world.root, "package/node_modules"));
      return cli;
    },
    fix: "install scripts",
  },
  "a resident server that cannot start": {
    cause: (world) => replaceIn(world, 'start.sh", "mcp"]', 'gone.sh", "mcp"]'),
    fix: "cannot start",
  },
};

const runnable = Object.entries(FAULTS).filter(
  ([, { wrap }]) => !wrap || process.platform === "linux",
);

test.each(runnable)(
  "with %s, the prompt passes, the spawn is denied, tools work and doctor names the fix",
  async (_, fault) => {
    const world = await createWorld({ config: { "dispatch.unplanned": "deny" } });
    const cli = await fault.cause?.(world);
    const run = (program, ...args) =>
      world.run(...(fault.wrap?.(world, [program, ...args]) ?? [program, args]));

    const doctor = await run(process.execPath, typeof cli === "string" ? cli : TOKENX, "doctor");
    expect(doctor).toMatchObject({ code: 1, stdout: expect.stringContaining(fault.fix) });

    world.script.root = steps(spawnAs("helper"), shell("echo done > result.txt"));
    succeeded(await run(CODEX, "exec", "-s", "workspace-write", "Fix the typo in the README."));
    expect(world.requests("child")).toEqual([]);
    expect(outputsOf(world, "root")[0]).toMatch(/denied|blocked/i);
    expect(world.read("result.txt")).toBe("done\n");
  },
);

test("a corrupt store is set aside whole, the user is told that pins were lost, and routing resumes", async () => {
  const world = await createWorld();
  corruptStore(world);
  const damaged = fs.readFileSync(state(world, "state.db"));
  const spawn = await sendHook(world, spawnEvent("tx_a_1_repo_reader"));
  expect([verdictOf(spawn), spawn.systemMessage]).toEqual([
    "deny",
    expect.stringContaining("pins were lost"),
  ]);
  const aside = fs.readdirSync(state(world)).find((name) => name.includes("corrupt"));
  expect(fs.readFileSync(state(world, aside))).toEqual(damaged);
  expect(
    (await sendHook(world, promptEvent("Fix the typo in the README."))).systemMessage,
  ).toContain("gpt-6-luna");
});

test("a live thread's server moves to the new store after a corrupt one is set aside", async () => {
  const world = await createWorld();
  world.script.isolated = classifierPlans(["repo_reader"]);
  const thread = await (await world.connect()).start();
  await thread.turn("Fix the typo in the README.");
  corruptStore(world);
  expect((await world.tokenx(["clear", "--session", thread.id])).stderr).toContain(
    "pins were lost",
  );
  world.script.root = steps(spawnPlanned(0), waitForAgents());
  await thread.turn(ONE_AGENT);
  expect(world.requests("child").map(({ model }) => model)).toEqual(["gpt-6-luna"]);
});

test("clear and cleanup work with a broken config and no catalog, and update backs the config up", async () => {
  const world = await createWorld();
  succeeded(await world.tokenx(["pin", "sol/high", "--session", "s1"]));
  fs.writeFileSync(state(world, "config.json"), "{ oops");
  fs.rmSync(state(world, "cache"), { recursive: true });
  const noCodex = { env: { TOKENX_CODEX: "/usr/bin/false" } };
  expect((await world.tokenx(["clear", "--session", "s1"], noCodex)).stdout).toContain(
    "routed automatically",
  );
  succeeded(await world.tokenx(["cleanup", "--session", "s1"], noCodex));
  const backup = (await world.tokenx(["update"])).stdout.match(/saved as (.+\.bak)/)[1];
  expect(fs.readFileSync(backup, "utf8")).toBe("{ oops");
  succeeded(await world.tokenx(["doctor"]));
});

test.runIf(process.platform === "linux")(
  "when the resident server dies, prompts pass, tools work and unasked spawns are still denied",
  async () => {
    const world = await createWorld();
    const thread = await (await world.connect()).start();
    await thread.turn("Fix the typo in the README.");
    const [server] = world.processes().filter(({ args }) => args.at(-1) === "mcp");
    process.kill(server.pid, "SIGKILL");
    world.script.root = steps(spawnAs("helper"), shell("echo done > result.txt"));
    await thread.turn("Add a title to the notes.");
    expect(outputsOf(world, "root")[0]).toContain("TokenX denied");
    expect(world.read("result.txt")).toBe("done\n");
  },
);

test("a configured model that is unavailable is named, and no other is put in its place", async () => {
  const world = await createWorld();
  world.script.isolated = classifierPlans(["repo_reader"]);
  fs.writeFileSync(
    state(world, "config.json"),
    JSON.stringify({ routes: { economy: { model: "gpt-1-luna" } } }),
  );
  const thread = await (await world.connect()).start();
  expect((await thread.turn("Fix the typo in the README.")).notices).toEqual([
    expect.stringMatching(/no model gpt-1-luna/),
  ]);
  world.script.root = steps(spawnPlanned(0));
  await thread.turn(`Use the standard route. ${ONE_AGENT}`);
  expect(outputsOf(world, "root")[0]).toContain("gpt-1-luna");
  expect(world.requests("child")).toEqual([]);
});

test("a tool check that finds the store corrupt lets the call run, and says that pins were lost", async () => {
  const world = await createWorld();
  corruptStore(world);
  const wait = { hook_event_name: "PreToolUse", tool_name: "collaborationwait_agent" };
  expect(await sendHook(world, wait)).toEqual({
    systemMessage: expect.stringContaining("pins were lost"),
  });
});
