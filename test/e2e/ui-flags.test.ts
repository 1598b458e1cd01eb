import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { classifierPlans, TWO_AGENTS } from "../support/agents.ts";
import {
  createQuietWorld,
  LUNA,
  openUi,
  RACE,
  SOL_DEEP,
  SOL_LOW,
  TERRA_HIGH,
  TYPO,
  turnsOf,
} from "../support/launchers.ts";
import { mcp, say, startModelServer, steps } from "../support/model-server.ts";
import { writeAt } from "../support/stand-in.ts";
import { openCodex, openTerminal, until } from "../support/terminal.ts";
import { providerTable } from "../support/users.ts";
import { CODEX, createWorld } from "../support/world.ts";

const profilePath = (world) => join(world.codexHome, "own.config.toml");
const writeProfile = (world, text) => fs.writeFileSync(profilePath(world), text, { mode: 0o600 });
const baseConfig = (world) => fs.readFileSync(join(world.codexHome, "config.toml"), "utf8");
const commit = (cwd) =>
  execFileSync(
    "git",
    ["-c", "user.name=A", "-c", "user.email=a@b", "commit", "--allow-empty", "-mA"],
    { cwd },
  );

test("the classifier and the advisor follow a profile, whose values no process or file shows", async () => {
  const world = await createWorld();
  // The profile gives a provider of config.toml another address and account.
  const base = await world.addProvider("work", { settings: 'experimental_bearer_token = "base"' });
  const plan = classifierPlans([]);
  const consult = { goal: "g", problem: "p", evidence: "e", attempts: "a", question: "q" };
  const root = steps(mcp("sol_consult", consult));
  const commandLines = [];
  const own = await startModelServer((request) => {
    commandLines.push(...world.processes().flatMap(({ args }) => args));
    if (request.kind === "isolated") return request.body.text?.format ? plan(request) : say("Try.");
    return request.body.text?.format ? undefined : root(request);
  });
  world.onDispose(own.close);
  const provider = providerTable("work", "work", own.url, 'experimental_bearer_token = "SECRET-1"');
  const settings = 'model_provider = "work"\nshell_environment_policy.set.KEY = "SECRET-2"';
  writeProfile(world, `${settings}\n${provider}`);

  const ui = await openUi(world, ["-p", "own"]);
  await ui.type(`Use economy. ${TWO_AGENTS}`);
  await ui.shows(/Worked for/);
  const calls = own.requests.filter(({ kind }) => kind === "isolated");
  expect(calls.map(({ model }) => model)).toEqual(["gpt-6-luna", "gpt-6.2-sol"]);
  expect(new Set(own.received.map(({ headers }) => headers.authorization))).toEqual(
    new Set(["Bearer SECRET-1"]),
  );
  expect([base.received, world.requests()]).toEqual([[], []]);
  expect(commandLines).toContain("app-server");
  expect(commandLines.join()).not.toMatch(new RegExp(`SECRET|${own.origin}`));
  const { stdout: holders } = await world.run("grep", ["-rl", "SECRET-1", world.root]);
  expect(holders).toBe(`${profilePath(world)}\n`);
  expect(world.stateBytes()).not.toContain("SECRET");
  await ui.quit();
  await ui.shows(/tokenx codex resume \S+ -p own/);
});

test("under a profile, trust and /model are saved in the profile, and its model is held", async () => {
  const world = await createQuietWorld();
  const cwd = join(world.root, "cloned");
  fs.mkdirSync(join(cwd, ".codex"), { recursive: true });
  fs.writeFileSync(join(cwd, ".codex/config.toml"), 'developer_instructions = "MARK_PROJECT"');
  const provider = providerTable("own", "own", (await world.addProvider("spare")).url, "");
  writeProfile(world, `# Mine\ndeveloper_instructions = "MARK_PROFILE"\n${provider}`);
  const before = baseConfig(world);
  const asking = await openCodex(world, ["-p", "own"], { cwd });
  await asking.shows(/Trust this folder/);
  await asking.pressUntil("Enter", /GPT-6.2-Sol/i);
  await asking.type(TYPO);
  await asking.shows(/Worked for/);
  await asking.type("/model");
  const [, terra] = await asking.shows(/(\d)\. GPT-6.1.Terra/i);
  const [, high] = await asking.pressUntil(terra, /(\d)\. High/);
  await asking.pressUntil(high, /GPT-6.1.Terra high.* · /i);
  await until(() => fs.readFileSync(profilePath(world), "utf8").includes('effort = "high"'));
  await (await openUi(world, ["-p", "own"], { cwd })).turn(TYPO);
  expect(turnsOf(world).map(({ pair, text }) => [pair, ...text.match(/MARK_\w+/g)])).toEqual([
    [LUNA, "MARK_PROJECT"],
    [TERRA_HIGH, "MARK_PROJECT"],
  ]);
  expect(fs.readFileSync(profilePath(world), "utf8")).toMatch(/^# Mine.*trust_level/s);
  expect(baseConfig(world)).toBe(before);

  writeProfile(world, `model_provider = "own"\n${provider}`);
  const ui = await openUi(world, ["-p", "own"]);
  await ui.type("/model");
  await ui.shows(/\d\. GPT-6.1.Terra/i);
});

test("a project that is trusted at the prompt sets the sandbox, with -C and a relative CODEX_HOME", async () => {
  const world = await createQuietWorld();
  const options = { cwd: world.root, env: { CODEX_HOME: "home/.codex" } };
  const settings = 'sandbox_mode = "read-only"\napproval_policy = "never"';
  for (const name of ["plain", "routed"]) {
    writeAt(join(world.root, name, ".codex/config.toml"), settings);
    const args = ["--no-daemon", "-C", name];
    const ui = await (name === "plain"
      ? openTerminal(world, [CODEX, ...args], options)
      : openCodex(world, args, options));
    await ui.shows(/Trust this folder/);
    await ui.pressUntil("Enter", /GPT-6.2-Sol/i);
    await ui.type(TYPO);
    await ui.shows(/Worked for/);
    if (name === "plain") continue;
    await ui.type("/new");
    await until(async () => !(await ui.screen()).includes("Worked for"));
    await ui.type(TYPO);
    await ui.shows(/Worked for/);
  }
  const told = /(?<=`sandbox_mode` is `)[\w-]+|currently never/g;
  expect(turnsOf(world).map(({ pair, text }) => [pair, ...text.match(told)])).toEqual(
    [SOL_LOW, LUNA, LUNA].map((pair) => [pair, "read-only", "currently never"]),
  );
});

test("a choice in /permissions outlasts the flags of a resume", async () => {
  const world = await createQuietWorld();
  const first = await openUi(world);
  await first.turn(RACE);
  await first.quit();
  const ui = await openUi(world, ["resume", "--last", "--yolo"]);
  expect((await ui.turn(RACE)).text).toContain("`sandbox_mode` is `danger-full-access`");
  await ui.type("/permissions");
  const [, readOnly] = await ui.shows(/(\d)\. Read Only/);
  await ui.pressUntil(readOnly, /Permission.*: Read Only/);
  await ui.type("/new");
  await until(async () => !(await ui.screen()).includes("Worked for"));
  expect((await ui.turn(RACE)).text.match(/(?<=`sandbox_mode` is `)[\w-]+/g)).toEqual([
    "read-only",
  ]);
});

test("a worktree's thread is resumed where the user says, and forked into a new worktree", async () => {
  const world = await createQuietWorld();
  commit(world.cwd);
  const folderOf = ({ text }) => fs.realpathSync(text.match(/(?<=<cwd>)[^<]+/g).at(-1));
  const run = async (args, answer) => {
    const before = turnsOf(world).length;
    const ui = await openCodex(world, [...args, RACE]);
    if (answer) await ui.shows(/Choose 1 or 2/).then(() => ui.press(...answer));
    const request = await until(() => turnsOf(world)[before], ui.screen);
    await ui.shows(/^(?!.*esc to interrupt).*Worked for/s);
    await ui.type("/quit");
    await ui.shows(/\[exit 0\]/);
    expect(request.pair).toBe(SOL_DEEP);
    return request;
  };
  world.write("src/a", "");
  // A trusted repository's subfolder and worktrees are trusted too.
  await run(["-C", "src"]);
  const first = await run(["--worktree"]);
  const worktree = folderOf(first);
  expect(folderOf(await run(["resume", first.threadId], ["Enter"]))).toBe(worktree);
  const forked = folderOf(await run(["fork", "--worktree", first.threadId]));
  expect([forked === worktree, forked]).toEqual([false, expect.stringContaining("/worktrees/")]);
  expect(folderOf(await run(["resume", first.threadId], ["2", "Enter"]))).toBe(world.cwd);
});

test("what Codex refuses is refused in its own words, and leaves no worktree", async () => {
  const world = await createQuietWorld();
  const distrusted = join(world.root, "distrusted");
  execFileSync("git", ["init", "-q", distrusted]);
  commit(distrusted);
  const table = `[projects.${JSON.stringify(distrusted)}]\ntrust_level = "untrusted"\n`;
  fs.appendFileSync(join(world.codexHome, "config.toml"), table);
  const ending = async (ui) => (await ui.shows(/Error.*\[exit \d+\]/is))[0];
  for (const args of [
    ["--worktree", "-C", world.home],
    ["--worktree"],
    ["--worktree", "-C", distrusted],
    ["--worktree", "resume", "--last"],
    ["--add-dir", "..", "-s", "read-only"],
    ["resume", "--last", "--approve-for-me", "-s", "read-only"],
    ["fork", "--last", "--yolo", "-a", "on-request"],
    ["resume", "--last", "-s", "readonly"],
  ].map((args) => [...args, "--no-daemon"])) {
    const plain = await ending(await openTerminal(world, [CODEX, ...args]));
    expect(await ending(await openCodex(world, args))).toBe(plain);
  }
  expect(fs.existsSync(join(world.codexHome, "worktrees"))).toBe(false);
  expect((await world.tokenx(["app-server", "-p", "own"])).stderr).toBe(
    (await world.codex(["app-server", "-p", "own"])).stderr,
  );
});

test("a fallback is told inside the UI, once, and also where Codex's daemon runs the thread", async () => {
  const world = await createQuietWorld();
  writeProfile(world, `log_dir = "logs"`);
  const ui = await openUi(world, ["-p", "own"]);
  expect((await ui.turn(TYPO)).pair).toBe(SOL_LOW);
  await ui.turn(TYPO);
  const told = (await ui.screen()).match(/Hook.*TokenX: cannot route with log_dir in a profile/g);
  expect(told).toHaveLength(1);
  await ui.quit();

  const daemon = await openTerminal(world, [CODEX, "app-server", "--listen", "unix://"]);
  await until(() => fs.readdirSync(world.codexHome).includes("app-server-control"), daemon.screen);
  const resumed = await openUi(world, ["resume", "--last", "--all"]);
  await resumed.turn(TYPO);
  await resumed.shows(/Hook.*TokenX: cannot route with --all/);
  const left = fs.readdirSync(join(world.codexHome, "tokenx"));
  expect(left.filter((name) => name.startsWith("fallback"))).toEqual([]);
});
