import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, succeeded } from "../support/world.ts";

const TYPO = "Fix the typo in the README.";

test("only a trusted project's settings apply, and only to routing", async () => {
  const world = await createWorld({ user: "gateway" });
  const pairIn = async (cwd) => {
    succeeded(await world.tokenx(["exec", "--skip-git-repo-check", TYPO], { cwd }));
    return world.requests("root").at(-1).pair;
  };
  const routes = JSON.stringify({ routes: { economy: { reasoningEffort: "high" } } });
  world.write(".codex/tokenx.json", routes);
  world.write("src/a", "");
  expect(await pairIn(join(world.cwd, "src"))).toBe("gpt-6-luna/high");

  world.write("../clone/.codex/tokenx.json", routes);
  world.write("../clone/.codex/config.toml", 'model = "local"');
  expect(await pairIn(join(world.root, "clone"))).toBe("gpt-6-luna/medium");

  world.write(".codex/config.toml", 'model = "gpt-6.2-sol"\nmodel_reasoning_effort = "xhigh"');
  expect(await pairIn(world.cwd)).toBe("gpt-6.2-sol/xhigh");

  const faults = {
    '{"workers": {"enabled": true, "baseUrl": "https://example.com"}}': "sets workers, but",
    '{"routing": {"minimumRoute": "free"}}': "routing.minimumRoute",
    "[]": "must hold a JSON object",
    "{": "not valid JSON",
  };
  for (const [text, fault] of Object.entries(faults)) {
    world.write(".codex/tokenx.json", text);
    const { code, stderr } = await world.tokenx(["route", TYPO]);
    expect([code, stderr]).toEqual([1, expect.stringContaining(fault)]);
  }
  expect(await pairIn(world.cwd)).toBe("gpt-6.2-sol/xhigh");
}, 180_000);

test("doctor checks the pairs that a project sets, and config set says when the project outranks it", async () => {
  const world = await createWorld({ user: "gateway" });
  const routes = { deep: { model: "gpt-9-sol" }, economy: { reasoningEffort: "high" } };
  world.write(".codex/tokenx.json", JSON.stringify({ routes }));
  const { code, stdout } = await world.tokenx(["doctor"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/ok +project +economy: gpt-6-luna\/high/);
  expect(stdout).toMatch(/fail +project +deep: .*gpt-9-sol.*\n.*routes\.deep in the project's/);

  const set = async (key) => succeeded(await world.tokenx(["config", "set", key, "terra"])).stdout;
  expect(await set("routes.deep.model")).toContain('it stays "gpt-9-sol"');
  expect(await set("routes.standard.model")).toBe("routes.standard.model = gpt-6.1-terra\n");
});
