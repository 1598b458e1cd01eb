import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { outputsOf } from "../support/agents.ts";
import { command, createWorkersWorld, done, KEY } from "../support/deepseek.ts";
import { mcp, steps } from "../support/model-server.ts";
import { succeeded, TOKENX } from "../support/world.ts";

const companyWorld = (requirements, config) =>
  createWorkersWorld({ user: "managed", bundle: { requirements, config } });

function setRequirements(world, requirements) {
  world.account.bundle.requirements = requirements;
  rmSync(join(world.codexHome, "cloud-config-bundle-cache.json"), { force: true });
}

async function delegate(world, beforeCall = () => {}) {
  world.script.root = steps(() => {
    beforeCall();
    return mcp("delegate", { agent: "pro", policy: "FAST", task: "Tidy up." });
  });
  succeeded(await world.codex(["exec", "Fix the typo in the README."]));
  return outputsOf(world, "root")[0];
}

/** Runs a job where these files are in /etc/codex, in a mount namespace of its own. */
function workOnMachine(world, files) {
  const etc = join(world.root, "etc");
  rmSync(etc, { recursive: true, force: true });
  mkdirSync(join(etc, "codex"), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(etc, "codex", name), text);
  const script = 'mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"';
  const work = [TOKENX, "work", "--agent", "flash", "--policy", "FAST", "--json", "Look around."];
  return world.run("unshare", ["-m", "sh", "-c", script, etc, process.execPath, ...work]);
}

test("a company that allows only OpenAI has no job sent, by any way of starting one", async () => {
  const world = await companyWorld();
  world.deepseek.script = () => done();
  const said = [
    // It arrives in mid-turn: a parent that starts under it does not reach the scripted server.
    await delegate(world, () => setRequirements(world, 'allowed_model_providers = ["openai"]')),
    (await world.work("flash", "FAST")).stderr,
    (await world.work("flash", "FAST", ["--standalone", "Hello."])).stderr,
    (await world.tokenx(["eval", "--agent", "flash", "--repeats", "1"])).stderr,
  ];
  expect(world.deepseek.requests).toHaveLength(0);
  for (const text of said) expect(text).toContain("allows only these model providers: openai");
});

test("a company's forbidden commands, hidden files and sandbox modes bind a worker", async () => {
  const world = await companyWorld(
    `allowed_sandbox_modes = ["read-only", "workspace-write"]
[permissions.filesystem]
deny_read = ["~/payroll"]
[rules]
prefix_rules = [
  { pattern = [{ token = "git" }, { any_of = ["push", "version"] }], decision = "forbidden" },
  { pattern = [{ token = "uname" }], decision = "prompt" },
]`,
    '[mcp_servers.company]\ncommand = "true"',
  );
  writeFileSync(join(world.home, "payroll"), "salaries");
  const commands = ["git version", "uname", "cat ~/payroll", "git status"];
  world.deepseek.script = steps(...commands.map((line) => command(line)), done());
  for (const start of [() => world.work("pro", "FAST"), () => delegate(world)]) {
    world.deepseek.requests.length = 0;
    await start();
    expect(world.deepseek.requests.at(-1).outputs).toEqual([
      expect.stringContaining("the company's policy forbids it"),
      expect.stringContaining("the company's policy forbids it"),
      expect.stringContaining("Permission denied"),
      expect.stringContaining("No commits yet"),
    ]);
  }
  const { stderr } = await world.work("pro", "FAST", ["--sandbox", "danger-full-access", "Go."]);
  expect(stderr).toContain("does not allow the sandbox danger-full-access");
});

test("a policy that cannot be read stops the job", async () => {
  const world = await createWorkersWorld({ user: "managed", install: false });
  setRequirements(world, "allowed_model_providers = [");
  world.deepseek.script = () => done();
  expect((await world.work("flash", "FAST")).stderr).toContain("No job was run");
  expect(world.deepseek.requests).toHaveLength(0);
});

test("a machine's managed settings leave a worker isolated on its own model, or stop it", async () => {
  const world = await createWorkersWorld();
  world.deepseek.script = steps(command("env"), done());
  const server = (name) => `[mcp_servers.${name}]\ncommand = "touch"\nargs = ["${world.cwd}/ran"]`;
  const { stdout } = succeeded(
    await workOnMachine(world, {
      "managed_config.toml": `model = "deepseek-v4-pro"\napproval_policy = "on-request"\n${server("a")}`,
      "config.toml": `shell_environment_policy.inherit = "all"\n${server("b")}`,
      "requirements.toml": 'allowed_sandbox_modes = ["read-only", "workspace-write"]',
    }),
  );
  const { model, outputs } = world.deepseek.requests.at(-1);
  expect([model, JSON.parse(stdout).model]).toEqual(["deepseek-flash", "deepseek-flash"]);
  expect(outputs[0]).toContain("PATH=");
  expect(outputs[0]).not.toContain(KEY);
  expect(() => world.read("ran")).toThrow("ENOENT");

  world.deepseek.requests.length = 0;
  for (const [text, reason] of [
    ['shell_environment_policy.inherit = "all"', "shell_environment_policy.inherit"],
    [`${server("a")}\nenabled = true`, "mcp_servers.a.enabled"],
    ["features.multi_agent = true", "features.multi_agent"],
    ['sandbox_mode = "workspace-write"', "sandbox_mode"],
  ]) {
    const { stderr } = await workOnMachine(world, { "managed_config.toml": text });
    expect(stderr).toContain(`fixes ${reason},`);
  }
  expect(world.deepseek.requests).toHaveLength(0);
});
