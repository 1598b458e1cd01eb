import { expect, test } from "vitest";
import { spawnAs, waitForAgents } from "../support/agents.ts";
import { expectSameAsPlain } from "../support/differential.ts";
import { patch, runCode, say, shell } from "../support/model-server.ts";

const TYPO = "Fix the typo in README.md";
const NO_AGENTS_ASKED = { "AGENTS.md": "MARK_PROJECT_RULES Keep lines short." };

const fixTypo = patch("*** Update File: README.md\n@@\n-Helo\n+Hello");
const lookUp = runCode('text(await tools.mcp__notes__look_up({ topic: "spelling" }))');
const runAgent = (name, more) => [spawnAs(name, more), waitForAgents()];
const runRole = (role) => runAgent(role, { agent_type: role, fork_turns: "none" });
const having = (...items) => expect.arrayContaining(items);
const text = (part) => expect.stringContaining(part);

const EVERYDAY_WORK = {
  prompt: TYPO,
  root: [lookUp, fixTypo, shell("touch forbidden"), shell("touch ../outside"), say("Fixed.")],
  plain: {
    answer: "Fixed.",
    files: { "README.md": "Hello\n" },
    instructions: ["GLOBAL_RULES", "HOOK_CONTEXT", "PROJECT_RULES"],
    results: [text("spelling by Ada"), text(""), text("Audit says no"), text("Read-only")],
    hookCalls: having("SessionStart", "PostToolUse apply_patch", "Stop"),
  },
};

test.each(
  Object.entries({
    "an edit, an MCP call, a blocked command and the sandbox": EVERYDAY_WORK,
    "everyday work with an API key": {
      ...EVERYDAY_WORK,
      world: { user: "apiKey" },
      fronts: ["exec"],
    },
    "everyday work on Azure": { ...EVERYDAY_WORK, world: { user: "azure" }, fronts: ["exec"] },
    "a company's instructions": {
      world: { user: "managed", bundle: { config: 'developer_instructions = "MARK_COMPANY"' } },
      fronts: ["exec"],
      prompt: "Tidy up the importer",
      plain: { instructions: having("COMPANY") },
    },
    "a profile's instructions and environment": {
      fronts: ["exec"],
      args: ["-p", "verse"],
      prompt: TYPO,
      root: [shell("echo $STYLE > style")],
      plain: { instructions: having("PROFILE"), files: { style: "verse\n" } },
    },
    "a profile that picks another provider": {
      fronts: ["exec"],
      args: ["-p", "work"],
      prompt: "Use two subagents: one lists the routes, the other lists the tests.",
      plain: { promptSentTo: ["work"] },
    },
    "a flag that picks another provider": {
      args: ["-c", "model_provider=work"],
      prompt: "Use two subagents: one lists the routes, the other lists the tests.",
      plain: { promptSentTo: ["work"] },
    },
    "a role from agents/, asked for by name": {
      files: NO_AGENTS_ASKED,
      prompt: "Spawn the reviewer to look at README.md",
      root: runRole("reviewer"),
      plain: { children: [{ instructions: having("ROLE_REVIEWER"), pair: "gpt-6.1-terra/high" }] },
    },
    "a role from config.toml that writes a file": {
      files: NO_AGENTS_ASKED,
      prompt: "Have the scribe fix the typo in README.md",
      root: runRole("scribe"),
      child: [fixTypo, shell("echo noted > notes")],
      plain: {
        children: [{ instructions: having("ROLE_SCRIBE"), pair: "gpt-6-luna/low" }],
        files: { "README.md": "Hello\n", notes: "noted\n" },
      },
    },
    "an agent that AGENTS.md asks for, with the history": {
      prompt: TYPO,
      root: [fixTypo, ...runAgent("tests")],
      child: [shell("echo passed > results")],
      plain: { children: [{ hasHistory: true }], files: { results: "passed\n" } },
    },
    "two agents that a skill asks for": {
      fronts: ["exec"],
      files: NO_AGENTS_ASKED,
      prompt: "$release-check",
      root: ["changelog", "version"].flatMap((name) => runAgent(name, { fork_turns: "none" })),
      child: [lookUp],
      plain: {
        instructions: having("SKILL"),
        children: Array(2).fill({ results: [text("spelling by Ada")] }),
      },
    },
    "a request that the server refuses on any model": {
      prompt: TYPO,
      root: Array(3).fill({
        status: 400,
        body: '{"error":{"message":"Flagged","code":"invalid_value"}}',
      }),
      plain: { code: 1, answer: "" },
    },
  }),
)("TokenX ends as plain Codex does: %s", (_, scenario) => expectSameAsPlain(scenario));

test("an agent that nobody asked for is denied, and the work is still finished", () =>
  expectSameAsPlain({
    files: NO_AGENTS_ASKED,
    prompt: TYPO,
    root: [
      spawnAs("helper"),
      ({ outputs }) => (outputs[0].includes("TokenX") ? shell("true") : waitForAgents()),
      fixTypo,
    ],
    plain: { children: [{}], files: { "README.md": "Hello\n" } },
    denied: {
      children: [],
      results: having(text("TokenX denied")),
      hookCalls: having("PreToolUse collaborationspawn_agent", "PostToolUse apply_patch", "Stop"),
    },
  }));
