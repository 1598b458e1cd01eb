import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { packagePath } from "../../src/system/paths.ts";
import { createWorld } from "./world.ts";

const HOOK_EVENTS = "SessionStart UserPromptSubmit PreToolUse PostToolUse SubagentStart Stop";

const HOME_FILES = {
  "AGENTS.md": "MARK_GLOBAL_RULES Write plainly.",
  "agents/reviewer.toml": `name = "reviewer"
description = "Reviews a change."
developer_instructions = "MARK_ROLE_REVIEWER"
model = "gpt-6.1-terra"
model_reasoning_effort = "high"`,
  "roles/scribe.toml": `developer_instructions = "MARK_ROLE_SCRIBE"
model = "gpt-6-luna"
model_reasoning_effort = "low"`,
  "skills/release-check/SKILL.md": `---
name: release-check
description: Checks a release.
---
MARK_SKILL Spawn one subagent to check the changelog, and another to check the version.`,
  "verse.config.toml": `developer_instructions = "MARK_PROFILE"
[shell_environment_policy.set]
STYLE = "verse"`,
  "work.config.toml": 'model_provider = "work"',
};

const PROJECT_FILES = {
  "AGENTS.md": "MARK_PROJECT_RULES After each change, spawn a subagent to run the tests.",
  "README.md": "Helo\n",
};

const TABLES = `[agents.scribe]
description = "Writes notes."
config_file = "roles/scribe.toml"

[mcp_servers.notes]
command = ${JSON.stringify(process.execPath)}
args = [${JSON.stringify(packagePath("test/support/notes-server.mjs"))}]
env = { NOTES_OWNER = "Ada" }
required = true
`;

/**
 * Someone who has used Codex for a while, and has not installed TokenX yet. Each of their
 * instructions holds a word that starts with MARK_, which shows where it went.
 */
export async function createLivedInWorld({ tables = "", ...options } = {}) {
  const world = await createWorld({
    linkedHome: true,
    ...options,
    install: false,
    tables: TABLES + tables,
  });
  const work = await world.addProvider("work");
  for (const [path, text] of Object.entries(PROJECT_FILES)) world.write(path, text);
  for (const [path, text] of Object.entries(HOME_FILES)) {
    fs.mkdirSync(dirname(join(world.codexHome, path)), { recursive: true });
    fs.writeFileSync(join(world.codexHome, path), text);
  }

  // Another tool logs each event, adds context to each prompt, and blocks one word.
  const log = join(world.root, "audit");
  fs.mkdirSync(log);
  const command = `event=$(mktemp ${log}/XXXXXX); cat >$event
if grep -q '"UserPromptSubmit"' $event; then echo MARK_HOOK_CONTEXT; fi
if grep -q '"PreToolUse".*forbidden' $event; then echo 'Audit says no' >&2; exit 2; fi`;
  const hooks = HOOK_EVENTS.split(" ").map((name) => [
    name,
    [{ hooks: [{ type: "command", command }] }],
  ]);
  fs.writeFileSync(
    join(world.codexHome, "hooks.json"),
    JSON.stringify({ hooks: Object.fromEntries(hooks) }),
  );
  await world.trustHooks(() => true);

  /** The events that the other tool has seen since the last call. */
  const takeHookCalls = () =>
    fs.readdirSync(log).map((name) => {
      const event = JSON.parse(fs.readFileSync(join(log, name), "utf8"));
      fs.rmSync(join(log, name));
      return [event.hook_event_name, event.tool_name].join(" ").trim();
    });
  return Object.assign(world, { work, takeHookCalls });
}
