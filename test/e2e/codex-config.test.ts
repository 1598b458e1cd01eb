import * as fs from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { codexSettings, readCodexConfig } from "../../src/codex/config.ts";
import { openStore } from "../../src/store/store.ts";
import { CODEX, createWorld } from "../support/world.ts";

afterEach(() => vi.unstubAllEnvs());

async function enter(options) {
  const world = await createWorld({ install: false, ...options });
  const env = { ...world.env, CODEX_HOME: world.codexHome, TOKENX_CODEX: CODEX };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const store = openStore();
  const settings = (flags = [], cwd = world.cwd) => codexSettings({ store, run: { cwd, flags } });
  return { world, store, settings };
}

const role = (name) => `name = "${name}"\ndescription = "d"\ndeveloper_instructions = "i"\n`;

test("Codex's settings follow its layers, flags and profile, and the store holds no secret or path", async () => {
  const { world, store, settings } = await enter({
    toml: 'plan_mode_reasoning_effort = "high"\nreview_model = "gpt-6.1-terra"',
    tables:
      '[agents]\nmax_threads = 5\ndefault_subagent_model = "gpt-6-luna"\n[agents.declared]\ndescription = "d"\n',
  });
  const home = (name) => join(world.codexHome, name);
  await world.addProvider("b", { settings: 'experimental_bearer_token = "token-of-b"' });
  fs.writeFileSync(home("work.config.toml"), 'model_provider = "b"\nmodel = "/models/own.gguf"');
  expect(await settings()).toMatchObject({
    pair: { model: "gpt-6.2-sol" },
    projectTrusted: false,
    planEffort: "high",
    reviewModel: "gpt-6.1-terra",
    provider: "openai",
    roles: ["declared"],
    childPair: { model: "gpt-6-luna" },
    childSlots: { v1: 5, v2: 5 },
    hooksOn: true,
    managed: false,
  });
  const writes = vi.spyOn(store, "run");
  await settings();
  expect(writes).not.toHaveBeenCalled();

  world.write(".codex/config.toml", 'model_reasoning_effort = "xhigh"');
  world.write(".codex/agents/file.toml", role("reviewer"));
  world.write("src/a", "");
  expect(await settings([], join(world.cwd, "src"))).toMatchObject({
    projectPair: { model: "gpt-6.2-sol", effort: "xhigh" },
    trustedLevels: [1],
    roles: ["declared", "reviewer"],
  });
  const slots = "features.multi_agent_v2.max_concurrent_threads_per_session=3";
  expect(await settings(["-p", "work", "--disable", "hooks", "-c", slots])).toMatchObject({
    pair: { model: "own.gguf", effort: "xhigh" },
    provider: "b",
    hooksOn: false,
    childSlots: { v2: 2 },
  });
  expect(await settings(["-c", slots])).toMatchObject({ childSlots: { v2: 2 } });
  expect(await settings(["--ignore-user-config"])).toMatchObject({
    projectTrusted: false,
    roles: [],
  });

  world.write("../other/.codex/config.toml", 'model = "local"');
  const other = join(world.root, "other");
  expect(await settings([], other)).toMatchObject({ pair: { model: "gpt-6.2-sol" } });
  fs.writeFileSync(home("work.config.toml"), `projects."${other}".trust_level = "trusted"`);
  expect(await settings(["-pwork"], other)).toMatchObject({ projectPair: { model: "local" } });
  expect(world.stateBytes()).not.toMatch(/token-of-b|\/models|\/var\/tmp/);
});

test("a company's layers are read, and reading them never renews the login", async () => {
  const { world, settings } = await enter({
    user: "managed",
    bundle: {
      config: 'service_tier = "flex"',
      requirements: 'allowed_model_providers = ["openai"]',
    },
  });
  world.account.nearlyExpire();
  expect(await settings()).toMatchObject({ serviceTier: "flex", managed: true });
  const { requirements } = await readCodexConfig({ cwd: world.cwd, flags: [] });
  expect(requirements.allowedModelProviders).toEqual(["openai"]);
  expect(world.account.refreshes).toEqual([]);
  expect(world.account.isLoggedIn()).toBe(true);
});
