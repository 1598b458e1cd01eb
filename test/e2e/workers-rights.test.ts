import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyPatch, command, createWorkersWorld, done, KEY } from "../support/deepseek.ts";
import { mcp, runCode, steps } from "../support/model-server.ts";
import { succeeded } from "../support/world.ts";

const fromParent = async (world, agent, flags) => {
  world.script.root = steps(mcp("delegate", { agent, policy: "FAST", task: "Tidy up." }));
  succeeded(await world.codex(["exec", ...flags, "Fix the typo in the README."]));
};

/** Has the worker try each path by shell and by patch, and returns the files that came to be. */
function triesToWrite(world, folders) {
  const paths = folders.flatMap((folder) => [`${folder}/by-shell`, `${folder}/by-patch`]);
  for (const folder of folders) mkdirSync(join(world.cwd, folder), { recursive: true });
  world.deepseek.script = steps(
    command(folders.map((folder) => `touch ${folder}/by-shell`).join("; ")),
    command(`touch ${paths[0]}`, {
      sandbox_permissions: "require_escalated",
      justification: "Needed",
    }),
    ...folders.map((folder) => applyPatch(`*** Add File: ${folder}/by-patch\n+x`)),
    done(),
  );
  return () => {
    expect(world.deepseek.requests.at(-1).outputs).toHaveLength(folders.length + 2);
    return paths.filter((path) => existsSync(join(world.cwd, path)));
  };
}

const both = (...folders) =>
  folders.flatMap((folder) => [`${folder}/by-shell`, `${folder}/by-patch`]);

test.each([
  ["flash", "workspace-write", []],
  ["flash", "danger-full-access", []],
  ["pro", "read-only", []],
  ["pro", "workspace-write", both("src")],
  ["pro", "danger-full-access", both("src")],
])("%s under a %s parent writes %j", async (agent, sandbox, expected) => {
  const world = await createWorkersWorld();
  const written = triesToWrite(world, ["src", "../outside", ".git/hooks", ".codex"]);
  await fromParent(world, agent, ["-s", sandbox]);
  expect(written()).toEqual(expected);
});

test("Pro has its parent's own writable roots, and both workers are denied what it is denied", async () => {
  const world = await createWorkersWorld({
    toml: 'default_permissions = "narrow"',
    tables: `[permissions.narrow.filesystem]
":root" = "read"
[permissions.narrow.filesystem.":workspace_roots"]
"src" = "write"
"**/*.private" = "deny"`,
  });
  const written = triesToWrite(world, ["src", "docs"]);
  await fromParent(world, "pro", []);
  expect(written()).toEqual(both("src"));

  world.write("docs/plan.private", "private-mark");
  world.write("docs/plan.txt", "public-mark");
  for (const agent of ["flash", "pro"]) {
    world.deepseek.script = steps(command("cat docs/plan.*"), done());
    await fromParent(world, agent, []);
    expect(world.deepseek.requests.at(-1).outputs[0].match(/\w+-mark/g)).toEqual(["public-mark"]);
  }
});

test("on the command line Pro writes only when it is told that it may", async () => {
  const world = await createWorkersWorld({ install: false });
  const written = triesToWrite(world, ["src", "../outside"]);
  succeeded(await world.work("pro", "FAST"));
  expect(written()).toEqual([]);
  succeeded(await world.work("pro", "FAST", ["--sandbox", "workspace-write", "Tidy up."]));
  expect(written()).toEqual(both("src"));
  succeeded(await world.work("pro", "FAST", ["--sandbox", "danger-full-access", "Tidy up."]));
  expect(written()).toEqual(both("src", "../outside"));
});

test("a worker has no network unless a person gives it full access", async () => {
  const world = await createWorkersWorld();
  const probe = `node -e 'fetch("${world.deepseek.url}").then(() => console.log("on" + "line"), () => console.log("off" + "line"))'`;
  world.deepseek.script = steps(command(probe), done());
  await fromParent(world, "pro", ["-s", "workspace-write"]);
  expect(world.deepseek.requests.at(-1).outputs[0]).toContain("offline");
  succeeded(await world.work("pro", "FAST", ["--sandbox", "danger-full-access", "Look."]));
  expect(world.deepseek.requests.at(-1).outputs[0]).toContain("online");
});

test("a worker's shell shows neither the key nor the user's login", async () => {
  const world = await createWorkersWorld();
  world.env.OPENAI_API_KEY = "login-mark";
  const exported = `export DEEPSEEK_API_KEY=${KEY}\n`;
  writeFileSync(join(world.home, ".secrets"), exported);
  writeFileSync(join(world.home, ".profile"), ". ~/.secrets\n");
  writeFileSync(join(world.home, ".bashrc"), exported);
  writeFileSync(join(world.codexHome, "auth.json"), '{"OPENAI_API_KEY":"login-mark"}');
  world.write(".env", exported);
  world.write(".env.example", "EXAMPLE=example-mark\n");
  world.deepseek.script = steps(
    command("env; bash -lc env; bash -ic env; cat /proc/[0-9]*/environ"),
    command("env", { login: true }),
    command("cat ~/.bashrc .env .env.example ~/.codex/auth.json ~/.codex/shell_snapshots/*"),
    done(),
  );
  const runs = [
    () => fromParent(world, "flash", ["-s", "workspace-write"]),
    () => fromParent(world, "pro", ["-s", "danger-full-access"]),
    () => world.work("pro", "FAST", ["--sandbox", "danger-full-access", "Look."]),
  ];
  for (const run of runs) {
    world.deepseek.requests.length = 0;
    await run();
    const { outputs, text } = world.deepseek.requests.at(-1);
    expect(outputs.join()).toMatch(/PATH=.*example-mark/s);
    expect(text).not.toMatch(new RegExp(`${KEY}|login-mark`));
  }
});

test("a worker has no hooks, agents, MCP servers, web search, skills or allowing rules of the user's", async () => {
  const world = await createWorkersWorld({ toml: 'web_search = "live"' });
  const touch = (name) => `touch ${join(world.root, name)}`;
  const hooks = {
    hooks: { SessionStart: [{ hooks: [{ type: "command", command: touch("hook") }] }] },
  };
  world.write(".codex/hooks.json", JSON.stringify(hooks));
  world.write(
    ".codex/config.toml",
    `[mcp_servers.own]\ncommand = "sh"\nargs = ["-c", "${touch("mcp")}"]\n`,
  );
  world.write(".codex/rules/own.rules", 'prefix_rule(pattern = ["touch"], decision = "allow")\n');
  world.write(".agents/skills/own/SKILL.md", "---\nname: own-mark\ndescription: Mine.\n---\n");
  world.write("AGENTS.md", "project-note");
  writeFileSync(join(world.codexHome, "AGENTS.md"), "global-mark");
  world.deepseek.script = steps(command(touch("rule")), done());

  succeeded(await world.work("pro", "FAST", ["--sandbox", "workspace-write", "Look."]));
  const { tools, text } = world.deepseek.requests.at(-1);
  expect(tools.map(({ name }) => name)).toEqual(["exec_command", "write_stdin", "apply_patch"]);
  expect(text).toContain("project-note");
  expect(text).not.toMatch(/own-mark|global-mark/);
  expect(["hook", "mcp", "rule"].filter((name) => existsSync(join(world.root, name)))).toEqual([]);
});

test("brackets, quotes and accents in the home's or the project's name change no right", async () => {
  const world = await createWorkersWorld({ homeName: "Zoé [old]" });
  const project = join(world.root, 'shop [2] "é".x');
  mkdirSync(project);
  writeFileSync(join(project, ".env"), KEY);
  writeFileSync(join(world.home, ".bashrc"), KEY);
  world.deepseek.script = steps(command("cat .env ~/.bashrc; touch made ../made"), done());
  world.script.root = steps(mcp("delegate", { agent: "pro", policy: "FAST", task: "Tidy up." }));
  const flags = ["-s", "workspace-write", "--skip-git-repo-check", "-C", project];
  succeeded(await world.codex(["exec", ...flags, "Fix the typo in the README."]));
  const [output] = world.deepseek.requests.at(-1).outputs;
  expect(output.match(/Permission denied/g)).toHaveLength(2);
  expect([project, world.root].map((folder) => existsSync(join(folder, "made")))).toEqual([
    true,
    false,
  ]);
});

const USER_RULES = "../home/.codex/rules/default.rules";

test("rules that forbid or ask bind a worker, however they are written", async () => {
  const world = await createWorkersWorld();
  world.write(
    USER_RULES,
    `# Règles\r\n\r\nprefix_rule(pattern=["rm"], decision="forbidden", justification="""Use\r\ntrash""")\r
prefix_rule(pattern=["rm", "keep"], decision="allow")
network_rule(host="blocked.invalid", protocol="https", decision="deny")`,
  );
  world.write(
    ".codex/rules/team.rules",
    `def ask(name):
    prefix_rule([name], "prompt", match = [[name, "x"]])
for name in ["mv", "unlink"]:
    ask(name)
host_executable(name = "rm", paths = [])
`,
  );
  world.write(".codex/rules/empty.rules", "");
  world.write(
    ".codex/rules/returns.rules",
    '# Old line ends\rprefix_rule(["rmdir"], "forbidden")\r',
  );
  world.write("keep", "x");
  world.write("sub/keep", "x");
  const tries = ["rm keep", "ls && /bin/rm keep", "mv keep gone", "unlink keep", "rmdir sub"];
  world.deepseek.script = steps(...[...tries, "cp keep copy"].map((cmd) => command(cmd)), done());
  const work = (mode, cwd) => world.work("pro", "FAST", ["--sandbox", mode, "Tidy up."], { cwd });
  const runs = [
    ["", () => fromParent(world, "pro", ["-s", "workspace-write"])],
    ["", () => work("danger-full-access", world.cwd)],
    ["sub/", () => work("workspace-write", join(world.cwd, "sub"))],
  ];
  for (const [folder, run] of runs) {
    await run();
    const { outputs } = world.deepseek.requests.at(-1);
    expect(outputs.map((text) => text.includes("rejected"))).toEqual([
      ...tries.map(() => true),
      false,
    ]);
    expect(outputs[0]).toContain("trash");
    expect([world.read(`${folder}keep`), world.read(`${folder}copy`)]).toEqual(["x", "x"]);
    rmSync(join(world.cwd, folder, "copy"));
  }
});

test("no allowing rule lets a worker out of its sandbox, and approved commands are not copied", async () => {
  const world = await createWorkersWorld();
  world.write(
    USER_RULES,
    `prefix_rule(pattern=["login", "password-mark"], decision="allow")
prefix_rule(pattern=["touch"])
rule = prefix_rule
rule(["mkdir"], "al" + "low")`,
  );
  world.write(".codex/rules/team.rules", 'prefix_rule(pattern = ["cp"], decision = "allow")');
  world.write("keep", "x");
  world.deepseek.script = steps(
    ...["touch ../a", "mkdir ../b", "cp keep ../c"].map((cmd) => command(cmd)),
    command(`cat ${world.codexHome}/tmp/tokenx-*/rules/*`),
    done(),
  );
  const runs = [
    () => fromParent(world, "flash", ["-s", "workspace-write"]),
    () => fromParent(world, "pro", ["-s", "workspace-write"]),
    // Codex keeps an allowed command in a sandbox that hides files, so this run has none of the user's.
    () => {
      for (const name of ["config.toml", "sessions", "shell_snapshots"]) {
        rmSync(join(world.codexHome, name), { recursive: true, force: true });
      }
      return world.work("pro", "FAST", ["--sandbox", "workspace-write", "Tidy up."]);
    },
  ];
  for (const run of runs) {
    world.deepseek.requests.length = 0;
    await run();
    const { outputs } = world.deepseek.requests.at(-1);
    for (const output of outputs.slice(0, 3)) expect(output).toContain("Read-only file system");
    expect(outputs[3].match(/password-mark|mkdir/g)).toEqual(["mkdir"]);
  }
});

test("a rules file that does not parse stops the job, and is named", async () => {
  const world = await createWorkersWorld({ install: false });
  world.write(".codex/rules/team.rules", '# Ours\nprefix_rule(pattern=["rm"], decision=forbidden)');
  const { code, stderr } = await world.work("pro", "FAST");
  expect([code, world.deepseek.requests.length]).toEqual([1, 0]);
  expect(stderr).toContain(`${join(world.cwd, ".codex/rules/team.rules")}:2`);
});

test("Pro is read-only, and says why, in a turn whose edits need approval or may need it", async () => {
  const world = await createWorkersWorld();
  const written = triesToWrite(world, ["src"]);
  const client = await world.connect();
  const resultOf = async (thread, params) => {
    // The long output puts the turn's settings far from the transcript's end.
    world.script.root = steps(
      Array.from({ length: 8 }, () => runCode('text("filler ".repeat(5000))')),
      mcp("delegate", { agent: "pro", policy: "FAST", task: "Tidy up." }),
    );
    await thread.turn("Fix the typo in the README.", params);
    return world.requests("root").at(-1).outputs.at(-1);
  };
  const thread = await client.start({ approvalPolicy: "untrusted" });
  expect(await resultOf(thread)).toMatch(/read-only.*Your edits need the user's approval/);
  expect(written()).toEqual([]);
  expect(await resultOf(await client.start({ ephemeral: true }))).toMatch(/read-only.*cannot tell/);
  expect(written()).toEqual([]);

  expect(await resultOf(thread, { approvalPolicy: "on-request" })).not.toContain("read-only");
  expect(written()).toEqual(both("src"));
  for (const path of both("src")) rmSync(join(world.cwd, path));
  await client.close();
  const resumed = await (await world.connect()).resume(thread.id);
  expect(await resultOf(resumed, { approvalPolicy: "untrusted" })).toContain("Your edits need");
  expect(written()).toEqual([]);
  expect(await resultOf(resumed, { approvalPolicy: "never" })).not.toContain("read-only");
  expect(written()).toEqual(both("src"));
});
