import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { outputsOf, promptEvent, sendHook, spawnAs } from "../support/agents.ts";
import { pairsOf, RACE, SOL_DEEP, TERRA_HIGH, TYPO } from "../support/launchers.ts";
import { steps } from "../support/model-server.ts";
import { createWorld, succeeded } from "../support/world.ts";

// Release 0.1.0 wrote the fixtures, in a run that had these threads.
const PINNED = "01a2d6c4-66e0-70a2-93dc-cb7d6edd2281";
const DEEP = "01a2d6c4-6bb5-7d22-b074-b7e2a3355b54";

const fixture = (name) => readFileSync(new URL(`release-0.1.0/${name}`, import.meta.url), "utf8");

test("a config and a store of release 0.1.0 work unchanged, and outlive an update", async () => {
  const world = await createWorld();
  const state = (name) => join(world.codexHome, "tokenx", name);
  for (const suffix of ["", "-wal", "-shm"]) rmSync(state(`state.db${suffix}`), { force: true });
  writeFileSync(state("state.db"), "", { mode: 0o600 });
  const store = new Database(state("state.db")).exec(fixture("state.sql"));
  // The rows would otherwise grow too old to keep.
  for (const table of ["turns", "calls", "denials"])
    store.exec(`UPDATE ${table} SET at = ${Date.now()}`);
  store.close();
  writeFileSync(state("config.json"), fixture("config.json"));
  const tokenx = async (...args) => succeeded(await world.tokenx(args)).stdout;

  await tokenx("doctor");
  expect(await tokenx("explain", "--session", DEEP)).toMatch(/gpt-6.2-sol\/xhigh.*concurrency/s);
  await sendHook(world, promptEvent(RACE, { session_id: PINNED }));
  expect(await tokenx("explain", "--session", PINNED)).toContain(TERRA_HIGH);

  await tokenx("exec", TYPO);
  await tokenx("exec", "Add a column to the invoice table view");
  expect(pairsOf(world)).toEqual(["gpt-6-luna/high", SOL_DEEP]);
  world.write("AGENTS.md", "After each change, spawn a subagent to run the tests.");
  world.script.root = steps(spawnAs("tests"));
  await tokenx("exec", TYPO);
  expect(outputsOf(world, "root")[0]).toContain("TokenX denied");
  expect(readFileSync(state("config.json"), "utf8")).toBe(fixture("config.json"));

  await tokenx("update");
  expect(JSON.parse(await tokenx("config", "show"))).toMatchObject(
    JSON.parse(fixture("config.json")),
  );
  expect(await tokenx("explain", "--session", DEEP)).toContain(SOL_DEEP);
});
