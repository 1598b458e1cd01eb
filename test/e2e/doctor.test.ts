import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { savePause } from "../../src/store/pauses.ts";
import { openStore } from "../../src/store/store.ts";
import { classifierPlans } from "../support/agents.ts";
import { say } from "../support/model-server.ts";
import { CODEX, createWorld } from "../support/world.ts";

async function complaints(world, args = [], options = {}) {
  const { checks } = JSON.parse(
    (await world.tokenx(["doctor", "--json", ...args], options)).stdout,
  );
  return checks
    .filter(({ status }) => status !== "ok")
    .map(({ status, name, detail }) => `${status} ${name}: ${detail}`);
}

test("doctor lists a pause, and --live calls each model and the classifier, and ends it once all answer", async () => {
  const world = await createWorld();
  vi.stubEnv("CODEX_HOME", world.codexHome);
  savePause(openStore(), "openai", {
    kind: "classifier",
    target: "",
    until: Date.now() + 3_600_000,
  });
  vi.unstubAllEnvs();
  const paused = expect.stringMatching(/^warn pause: The classifier/);
  expect(await complaints(world)).toEqual([paused]);
  expect(world.requests()).toEqual([]);

  world.script.isolated = ({ model }) =>
    model === "gpt-6.2-sol"
      ? { status: 400, body: '{"error":{"message":"No such deployment"}}' }
      : say("OK");
  expect(await complaints(world, ["--live"])).toEqual([
    expect.stringMatching(/^fail live: gpt-6.2-sol.*No such deployment/),
    expect.stringMatching(/^fail live: .*classifier/),
    paused,
  ]);

  const earlier = world.requests().length;
  world.script.isolated = classifierPlans(["repo_reader", "repo_reader"]);
  expect(await complaints(world, ["--live"])).toEqual([]);
  expect(
    world
      .requests()
      .slice(earlier)
      .map(({ model }) => model),
  ).toEqual(["gpt-6-luna", "gpt-6.2-sol", "gpt-6-luna"]);
});

test.each([
  ["0.171.9", [expect.stringMatching(/^fail codex: 0.171.9 is too old.*own model calls/)]],
  ["0.172.0", []],
  ["0.177.10", [expect.stringMatching(/^warn codex: .*0.172.0 to 0.177.4/)]],
])("doctor judges Codex %s by the tested range", async (version, expected) => {
  const world = await createWorld({ user: "gateway" });
  const codex = join(world.root, "codex");
  const script = `#!/bin/sh\n[ "$1" = --version ] && exec echo codex-cli ${version}\nexec "${CODEX}" "$@"`;
  writeFileSync(codex, script, { mode: 0o755 });
  expect(await complaints(world, [], { env: { TOKENX_CODEX: codex } })).toEqual(expected);
});
