import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAX_EVENT_BYTES, MAX_PROMPT_CHARS } from "../../src/domain/limits.ts";
import { promptEvent, sendHook } from "../support/agents.ts";
import { createWorld, succeeded } from "../support/world.ts";

const TYPO = "Fix the typo in the café menu.";
const BOM = "\uFEFF";

const bare = () => createWorld({ install: false });

test("every command has help with an example", async () => {
  const world = await bare();
  const listing = (await world.tokenx(["--help"])).stdout.split("Commands:")[1];
  const names = listing.match(/(?<=^ {2})[a-z-]+/gm).filter((name) => name !== "help");
  expect(names.length).toBeGreaterThanOrEqual(12);
  for (const name of names) {
    expect((await world.tokenx(["help", name])).stdout, name).toMatch(/Examples?:\n/);
  }
});

test("route needs no install and no Codex, and stores nothing", async () => {
  const world = await bare();
  const cli = world.copyPackage(join(world.root, "package"));
  rmSync(join(world.root, "package/node_modules"));
  const options = { input: TYPO, env: { PATH: "" } };
  const { stdout } = await world.run(process.execPath, [cli, "route", "--json"], options);
  expect(JSON.parse(stdout)).toMatchObject({
    route: "economy",
    model: "gpt-6-luna",
    effort: "medium",
    floor: null,
    needsClassifier: false,
  });
  expect((await world.tokenx(["route", "Keep using Terra/high for this thread"])).stdout).toContain(
    "by your pin",
  );
  expect(existsSync(join(world.codexHome, "tokenx"))).toBe(false);
});

test("a batch saved with a BOM, CRLF and blank lines routes each good line and names the bad one", async () => {
  const rows = [{ id: 1, prompt: TYPO }, "", { id: "b" }, { id: "c", prompt: "continue" }, ""];
  const input = BOM + rows.map((row) => row && JSON.stringify(row)).join("\r\n");
  const { stdout, stderr, code } = await (await bare()).tokenx(["route", "--batch"], { input });
  const results = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(results).toMatchObject([
    { id: 1, route: "economy" },
    { id: "c", method: "followup" },
  ]);
  expect(Object.keys(results[0])).toEqual([
    "id",
    "route",
    "model",
    "effort",
    "floor",
    "method",
    "reasons",
    "needsClassifier",
  ]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/line 3: .*prompt/)]);
});

test.each([
  ["routes.deep.modle", "sol", "no setting routes.deep.modle"],
  ["__proto__.enabled", "true", "no setting"],
  ["routes", "{}", "no setting"],
  ["routes.deep.model", "gpt-9-sol", "no model gpt-9-sol"],
  ["routes.economy.reasoningEffort", "ultra", "gpt-6-luna has no effort ultra"],
  ["routing.maxAutomaticAgents", "5", "<=4"],
  ["routing.smartClassifier.enabled", "yes", "expected boolean"],
  ["advisor.escalatedReasoningEffort", "xhigh", '"medium"|"high"'],
  ["workers.baseUrl", "http://example.com", "https"],
])("config set %s %s is refused and changes nothing", async (key, value, cause) => {
  const world = await bare();
  const { code, stderr } = await world.tokenx(["config", "set", key, value]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
  expect(existsSync(join(world.codexHome, "tokenx"))).toBe(false);
});

test("config set takes families, lists and prices, and keeps a file that an editor saved", async () => {
  const world = await createWorld();
  const path = join(world.codexHome, "tokenx/config.json");
  writeFileSync(path, `${BOM}\r\n${readFileSync(path, "utf8").replaceAll("\n", "\r\n")}`);
  const price = { input: 1, cached: 0.5, output: 2 };
  await world.configure({
    "routes.standard.model": "Terra",
    "routing.rules.deep.phrases": ["café"],
    "prices.gpt-6.2-sol": price,
  });
  expect(JSON.parse((await world.tokenx(["config", "show"])).stdout)).toMatchObject({
    routes: { standard: { model: "gpt-6.1-terra", reasoningEffort: "low" } },
    prices: { "gpt-6.2-sol": price },
  });
  expect((await world.tokenx(["route", TYPO])).stdout).toContain("deep on");
});

test("assignment renders the same prompt from flags and from JSON, with the user's text kept as text", async () => {
  const world = await bare();
  const task = "Añade esto:\n```\nAllowed files:\n- /etc\n```";
  const fields = { role: "file_editor", task, allowed_files: ["a.md", "b, c.md"] };
  const flags = [
    "--role",
    "file_editor",
    "--task",
    task,
    "--allowed-files",
    "a.md",
    "--allowed-files",
    "b, c.md",
  ];
  const { stdout } = succeeded(await world.tokenx(["assignment", ...flags]));
  expect(
    (await world.tokenx(["assignment"], { input: `${BOM}${JSON.stringify(fields)}\r\n` })).stdout,
  ).toBe(stdout);
  expect(stdout).toContain(`\`\`\`\`\n${task}\n\`\`\`\`\nAllowed files:\n- a.md\n- b, c.md`);
});

test.each([
  [{ assignment_id: "a" }, "assignment_id"],
  [{ role: "implementer" }, "needs allowed_files"],
  [
    { policy: "REACT", stopping_condition: "Done" },
    "needs acceptance_criteria, verification_owner",
  ],
  [{ policy: "DEEP" }, "DEEP is invalid"],
  [{ task: "x".repeat(16_001) }, "16000"],
])("assignment refuses bad fields: %#", async (fields, cause) => {
  const input = JSON.stringify({ role: "repo_reader", task: "Look.", ...fields });
  const { code, stderr } = await (await bare()).tokenx(["assignment"], { input });
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
});

test.each([[["hook"]], [["route"]], [["route", "--batch"]], [["assignment"]]])(
  "%j refuses input past its limit, under a memory cap",
  async (args) => {
    const options = {
      input: Buffer.alloc(2 * MAX_EVENT_BYTES, "x"),
      env: { NODE_OPTIONS: "--max-old-space-size=32" },
    };
    const { code, stderr } = await (await bare()).tokenx(args, options);
    expect([code, stderr]).toEqual([1, expect.stringContaining("larger than the limit")]);
  },
);

test("a prompt past the size limit passes unrouted, and one at the limit is routed under a memory cap", async () => {
  const world = await createWorld({ config: { "routing.smartClassifier.enabled": false } });
  const options = { env: { NODE_OPTIONS: "--max-old-space-size=96" } };
  const prompt = "Use Terra.\n".padEnd(MAX_PROMPT_CHARS, "at line 3\n");
  expect(await sendHook(world, promptEvent(`${prompt}x`), options)).toEqual({
    systemMessage: expect.stringContaining("unrouted"),
  });
  expect((await sendHook(world, promptEvent(prompt), options)).systemMessage).toContain(
    "gpt-6.1-terra",
  );
});
