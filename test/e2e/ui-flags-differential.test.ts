import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spawnAs, waitForAgents } from "../support/agents.ts";
import { expectSameAsPlain, filesIn } from "../support/differential.ts";
import { LUNA, RACE, SOL_DEEP, TYPO } from "../support/launchers.ts";
import { runCode, shell } from "../support/model-server.ts";

const having = (...items) => expect.arrayContaining(items);
const text = (part) => expect.stringContaining(part);
const inHome = (world, name, content) => fs.writeFileSync(join(world.codexHome, name), content);
const profile = (content) => (world) => inHome(world, "own.config.toml", content);
const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@b", ...args], { cwd }).toString();

const OUTSIDE = ["added", "listed", "other"];
const TRY_WRITES = shell(
  `for to in . ${OUTSIDE.map((name) => `$HOME/${name}`).join(" ")}; do echo x >$to/new; done 2>/dev/null`,
);

/** The model tries to write in the project and in three folders of the home. */
const writing = (args, wrote, { setUp, plain, ...more } = {}) => ({
  args,
  root: [TRY_WRITES],
  plain: { wrote, ...plain },
  async setUp(world) {
    for (const name of OUTSIDE) fs.mkdirSync(join(world.home, name));
    await setUp?.(world);
  },
  observe: (world, { text }) => ({
    images: text.match(/data:image/g)?.length,
    wrote: ["../project", ...OUTSIDE].filter((name) => {
      const path = join(world.home, name, "new");
      return fs.existsSync(path) && !fs.rmSync(path);
    }),
  }),
  ...more,
});
const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const PROJECT = "../project";
const ROOTS = '[sandbox_workspace_write]\nwritable_roots = ["~/listed"]\n';
const NAMED = `[permissions.mine]\nextends = ":workspace"\nfilesystem = { "~/listed" = "write" }\n`;
const reopening = (earlier, more) => ({ earlier, prompt: RACE, routed: SOL_DEEP, ...more });

const SCENARIOS = {
  "a profile between the user's config and the project's, -c and the company's": {
    fronts: ["ui", "exec"],
    world: {
      user: "managed",
      bundle: { config: 'shell_environment_policy.set = { A = "company", F = "company" }' },
      tables: '[shell_environment_policy.set]\nA = "user"\nB = "user"\n',
    },
    files: {
      ".codex/config.toml": 'shell_environment_policy.set = { C = "project", D = "project" }',
    },
    setUp(world) {
      inHome(world, "rules.md", "MARK_PROFILE_FILE");
      profile(`developer_instructions = "MARK_PROFILE"
model_instructions_file = "rules.md"
mcp_servers.notes = { command = ${JSON.stringify(process.execPath)}, env.NOTES_OWNER = "Bo" }
features.goals = false
[shell_environment_policy]
exclude = ["LANG*", "HIDDEN"]
set = { B = "profile", C = "profile", D = "profile", E = "profile", F = "profile" }`)(world);
      world.env.HIDDEN = "shown";
    },
    args: ["-p", "own", "-c", "shell_environment_policy.set.D=flag"],
    commands: ["/new", "/fork"],
    root: [
      shell("echo $A $B $C $D $E $F $HIDDEN."),
      runCode('text(await tools.mcp__notes__look_up({ topic: "spelling" }))'),
    ],
    // A fork's history decides its pair.
    prompt: RACE,
    routed: SOL_DEEP,
    plain: {
      instructions: having("PROFILE", "PROFILE_FILE"),
      results: [text("user profile project flag profile profile ."), text("spelling by Bo")],
    },
  },
  "a provider and a role that only the profile defines, with no login": {
    setUp(world) {
      fs.rmSync(join(world.codexHome, "auth.json"));
      profile(`model_provider = "own"
agents.poet = { description = "Rhymes.", config_file = "roles/scribe.toml" }
[model_providers.own]
name = "own"
base_url = "${world.work.url}"
experimental_bearer_token = "token-of-own"`)(world);
    },
    args: ["-p", "own"],
    prompt: `${RACE}, then spawn the poet`,
    routed: SOL_DEEP,
    root: [spawnAs("poem", { agent_type: "poet", fork_turns: "none" }), waitForAgents()],
    observe: (world) => ({ key: world.work.received.at(-1).headers.authorization }),
    plain: {
      promptSentTo: ["work"],
      key: "Bearer token-of-own",
      children: [{ instructions: having("ROLE_SCRIBE") }],
    },
  },
  "a profile's permission profile": writing(["-p", "own"], [PROJECT, "listed"], {
    setUp: profile(`default_permissions = "mine"\n${NAMED}`),
  }),
  "the permission profile of config.toml": writing([], [PROJECT, "listed"], {
    world: { toml: 'default_permissions = "mine"', tables: NAMED },
    commands: ["/new"],
  }),
  "--add-dir beside the configured folders, and --no-daemon": writing(
    ["--add-dir", "../home/added", "--no-daemon"],
    [PROJECT, "added", "listed"],
    { world: { tables: ROOTS }, commands: ["/new"] },
  ),
  "-C from a project with full access, and images of the current folder": writing(
    ["-i", "dot.png", "--image=dot.png,dot.png", "-C", "../home/other"],
    ["other"],
    {
      files: { ".codex/config.toml": 'sandbox_mode = "danger-full-access"' },
      setUp(world) {
        fs.writeFileSync(join(world.cwd, "dot.png"), Buffer.from(PIXEL, "base64"));
        const trust = `\n[projects."${world.home}/other"]\ntrust_level = "trusted"\n`;
        fs.appendFileSync(join(world.codexHome, "config.toml"), trust);
      },
      plain: { images: 3 },
    },
  ),
  "--add-dir in exec": writing(["--add-dir", "../home/added"], [PROJECT, "added"], {
    fronts: ["exec"],
  }),
  "writable folders by -c": writing(
    ["-c", 'sandbox_workspace_write.writable_roots=["~/other"]'],
    [PROJECT, "other"],
    { world: { tables: ROOTS }, fronts: ["ui", "exec", "editor"] },
  ),
  "resume with -s and -a, and /new after it": writing(
    ["resume", "EARLIER", "-s", "read-only", "-a", "never"],
    [],
    reopening([], { commands: ["/new"] }),
  ),
  "resume with -c and --add-dir": writing(
    ["resume", "EARLIER", "-c", "sandbox_mode=workspace-write", "--add-dir", "../home/added"],
    [PROJECT, "added"],
    reopening(["-s", "read-only"]),
  ),
  "resume with --approve-for-me": writing(
    ["resume", "EARLIER", "--approve-for-me"],
    [PROJECT],
    reopening(["-s", "read-only"], { plain: { permissions: text("auto_review") } }),
  ),
  "resume of a read-only thread under a profile with full access": writing(
    ["resume", "EARLIER", "-p", "own"],
    [],
    reopening(["-s", "read-only"], { setUp: profile('sandbox_mode = "danger-full-access"') }),
  ),
  "resume with -s after an alias's --yolo": writing(
    ["--yolo", "resume", "EARLIER", "-s", "read-only"],
    [],
    reopening([], { commands: ["/new"] }),
  ),
  "fork with --yolo": writing(["fork", "EARLIER", "--yolo"], [PROJECT, ...OUTSIDE], reopening([])),
  "fork of a thread that had full access": writing(
    ["fork", "EARLIER"],
    [PROJECT],
    reopening(["--yolo"]),
  ),
  "review under a profile": {
    fronts: ["review"],
    setUp: profile('model_provider = "work"\nshell_environment_policy.set.STYLE = "verse"'),
    args: ["-p", "own"],
    prompt: RACE,
    routed: SOL_DEEP,
    root: [shell("echo $STYLE")],
    plain: { promptSentTo: ["work"], results: [text("verse")] },
  },
  "--worktree from a subfolder, with no hook, filter or uncommitted file": {
    fronts: ["ui", "exec"],
    files: {
      "src/a.txt": "committed",
      ".gitattributes": "*.txt filter=loud",
      ".codex/config.toml": 'developer_instructions = "MARK_TRUSTED"',
    },
    setUp(world) {
      git(world.cwd, "add", "-A");
      git(world.cwd, "commit", "-m", "First");
      git(world.cwd, "config", "filter.loud.smudge", "tr a-z A-Z");
      const hook = "#!/bin/sh\ntouch hooked";
      fs.writeFileSync(join(world.cwd, ".git/hooks/post-checkout"), hook, { mode: 0o755 });
      world.write("src/a.txt", "changed");
    },
    args: ["--worktree", "-C", "src"],
    root: [shell("pwd; git status -sb; echo x >new; echo x >$HOME/../project/new")],
    observe(world, { threadId }) {
      const [, root] = git(world.cwd, "worktree", "list", "--porcelain").match(
        /(?<=^worktree ).*/gm,
      );
      const own = filesIn(join(world.cwd, ".git/worktrees/project"));
      return {
        root: root.replace(world.root, "").replace(/\/[\da-f]{4}\//, "/XXXX/"),
        checkout: { ...filesIn(root), ".git": "" },
        gitFiles: Object.keys(own).sort(),
        owner: own["codex-thread.json"].replace(threadId, "THREAD"),
        trust: fs.readFileSync(join(world.codexHome, "config.toml"), "utf8").match(/projects.*/g),
      };
    },
    plain: {
      root: "/home/dotfiles/codex/worktrees/XXXX/project",
      checkout: { "src/a.txt": "committed", "src/new": "x\n" },
      owner: text("THREAD"),
      instructions: having("TRUSTED"),
    },
  },
};

test.each(Object.entries(SCENARIOS))(
  "routed as in plain Codex: %s",
  (_, scenario) => expectSameAsPlain({ fronts: ["ui"], prompt: TYPO, routed: LUNA, ...scenario }),
  240_000,
);
