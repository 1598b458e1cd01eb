import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  advertised,
  assignFiles,
  childThreads,
  classifierPlans,
  ONE_AGENT,
  outputsOf,
  spawnPlanned,
  TWO_AGENTS,
  waitForAgents,
} from "../support/agents.ts";
import { callTool, hang, patch, shell, steps } from "../support/model-server.ts";
import { createWorld, succeeded } from "../support/world.ts";

const ONE_SLOT =
  "[features.multi_agent_v2]\nmin_wait_timeout_ms = 1\nmax_concurrent_threads_per_session = 2";
const USAGE_LIMIT = { status: 429, body: '{"error":{"type":"usage_limit_reached"}}' };
const shortWait = () => callTool("wait_agent", { timeout_ms: 50 });
const add = (path) => patch(`*** Add File: ${path}\n+new`);
const exists = (world, path) => fs.existsSync(join(world.cwd, path));
const state = (world, name) => join(world.codexHome, "tokenx", name);

const DAMAGE = {
  "a typo in the config": (world) => fs.writeFileSync(state(world, "config.json"), "{ oops"),
  "a damaged store"(world) {
    for (const end of ["", "-wal", "-shm"])
      fs.rmSync(state(world, `state.db${end}`), { force: true });
    fs.writeFileSync(state(world, "state.db"), "not a database ".repeat(500));
  },
  "an update": async (world) => succeeded(await world.tokenx(["update"])),
};

test.each([
  ["a typo in the config", {}],
  ["a typo in the config", { ephemeral: true }],
  ["a damaged store", { ephemeral: true }],
  ["an update", { ephemeral: true }],
])(
  "after %s a reader only reads, and the root and a review still write: %j",
  async (name, options) => {
    const world = await createWorld();
    world.script.isolated = classifierPlans(["repo_reader"]);
    const client = await world.connect();
    const thread = await client.start(options);
    const damageThenPatch = async () => {
      await DAMAGE[name](world);
      return add("patched");
    };
    world.script.child = steps(damageThenPatch, shell("touch touched"), shell("ls -a"));
    const childDone = () =>
      expect.poll(() => world.requests("child").length, { timeout: 60_000 }).toBe(4);
    world.script.root = steps(spawnPlanned(0), () => childDone().then(() => add("by-root")));
    await thread.turn(ONE_AGENT);
    world.script.review = steps(shell("touch by-review"));
    const target = { type: "custom", instructions: "Look." };
    await thread.finished(
      (await client.request("review/start", { threadId: thread.id, target })).turn.id,
    );
    expect(outputsOf(world, "child")[2]).toContain(".git");
    const written = ["patched", "touched", "by-root", "by-review"].filter((path) =>
      exists(world, path),
    );
    expect(written).toEqual(["by-root", "by-review"]);
  },
);

test.each(["SIGHUP", "SIGKILL"])(
  "after %s and a resume, a dead child holds no wait, slot or file",
  async (signal) => {
    const world = await createWorld({ tables: ONE_SLOT });
    world.script.isolated = classifierPlans(["file_editor/REACT"]);
    world.script.root = steps(assignFiles(0, ["notes.md"]), spawnPlanned(0), hang);
    world.script.child = hang;
    const killed = world.tokenx(["exec", ONE_AGENT]);
    await expect.poll(() => childThreads(world).size, { timeout: 60_000 }).toBe(1);
    // As a terminal does, to all that the test's command started.
    for (const { pid } of world.processes()) {
      try {
        process.kill(pid, signal);
      } catch {}
    }
    await killed;

    world.script.root = steps(
      shortWait(),
      assignFiles(0, ["notes.md"]),
      spawnPlanned(0),
      waitForAgents(),
    );
    world.script.child = steps(add("notes.md"));
    succeeded(await world.tokenx(["exec", "resume", "--last", ONE_AGENT]));
    expect(outputsOf(world, "root").at(-4)).toContain('"timed_out":true');
    expect(world.read("notes.md")).toBe("new\n");
  },
);

test("an ephemeral child that gets a 429 holds no wait, slot or file", async () => {
  const world = await createWorld({ tables: ONE_SLOT });
  world.script.isolated = classifierPlans(["file_editor/REACT", "repo_reader"]);
  world.script.child = ({ text }) => (text.includes("Role: file_editor") ? USAGE_LIMIT : undefined);
  world.script.root = steps(
    assignFiles(0, ["notes.md"]),
    spawnPlanned(0),
    waitForAgents(),
    shortWait(),
    spawnPlanned(1),
    waitForAgents(),
  );
  const thread = await (await world.connect()).start({ ephemeral: true });
  await thread.turn(TWO_AGENTS);
  expect(outputsOf(world, "root")[3]).toContain('"timed_out":true');
  expect(childThreads(world).size).toBe(2);

  world.script.root = steps(assignFiles(0, ["notes.md"]));
  await thread.turn(TWO_AGENTS);
  expect(outputsOf(world, "root").at(-1)).toContain("Task: Edit.");
});

test("where Codex has to judge the slot, a name that it refuses stays good", async () => {
  const world = await createWorld({ tables: ONE_SLOT });
  world.script.isolated = classifierPlans(["repo_reader", "repo_reader"]);
  world.script.child = hang;
  const once = (count, reply) => async (request) => {
    await expect.poll(() => childThreads(world).size).toBe(count);
    return reply(request);
  };
  world.script.root = steps(
    spawnPlanned(0),
    once(1, spawnPlanned(1)),
    (request) => callTool("interrupt_agent", { target: advertised(request)[0] }),
    spawnPlanned(1),
    once(2, spawnPlanned(1)),
  );
  await (await (await world.connect()).start({ ephemeral: true })).turn(TWO_AGENTS);
  const [, refused, , started, again] = outputsOf(world, "root");
  expect(refused).toContain("limit");
  expect(started).toContain("/root/tx_");
  expect(again).toContain("already used");
  expect(world.requests("child")[1].text).toContain("Role: repo_reader.");
});

test("an ephemeral writer that starts beside a reader writes, and the reader does not", async () => {
  const world = await createWorld();
  const client = await world.connect();
  for (const [round, writerAt] of [0, 1, 1].entries()) {
    const units = ["repo_reader", "repo_reader"].with(writerAt, "file_editor/REACT");
    world.script.isolated = classifierPlans(units);
    const spawn = (index) => spawnPlanned(index, { message: `I am ${units[index]}` });
    const before = world.requests("child").length;
    world.script.child = steps(({ text }) =>
      add(`out/${round}-${text.includes("I am file_editor") ? "writer" : "reader"}`),
    );
    world.script.root = steps(
      assignFiles(writerAt, ["out/"]),
      (request) => [spawn(0)(request), spawn(1)(request)],
      () =>
        expect
          .poll(() => world.requests("child").length - before)
          .toBe(4)
          .then(() => undefined),
    );
    await (await client.start({ ephemeral: true })).turn(TWO_AGENTS);
  }
  expect(fs.readdirSync(join(world.cwd, "out"))).toEqual(["0-writer", "1-writer", "2-writer"]);
});
