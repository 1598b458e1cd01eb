import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Codex } from "@openai/codex-sdk";
import { expect, test } from "vitest";
import { packagePath } from "../../src/system/paths.ts";
import { classifierPlans } from "../support/agents.ts";
import {
  createQuietWorld,
  LUNA,
  pairsOf,
  RACE,
  SOL_DEEP,
  TERRA_HIGH,
  TYPO,
  turnsOf,
} from "../support/launchers.ts";
import { say } from "../support/model-server.ts";
import { barePath, standInOf } from "../support/stand-in.ts";
import { until } from "../support/terminal.ts";
import { createWorld } from "../support/world.ts";

const JOBS = `Do these:
1. Add pagination to the orders endpoint with tests
2. Rewrite the CSV exporter to stream rows
3. Implement the password reset email flow`;

// Clients that other people wrote, each pointed at the stand-in as its documentation says.

test("Codex's SDK is routed in new and resumed threads, and keeps its options and its own model", async () => {
  const world = await createQuietWorld();
  const codex = new Codex({
    codexPathOverride: standInOf(world),
    env: { ...world.env, PATH: barePath(world) },
    config: { developer_instructions: "QUOKKA" },
  });
  const options = {
    workingDirectory: world.cwd,
    additionalDirectories: [world.home],
    sandboxMode: "read-only",
    approvalPolicy: "never",
    skipGitRepoCheck: true,
  };
  const thread = codex.startThread(options);
  expect(await thread.run(TYPO)).toMatchObject({
    finalResponse: "done",
    items: [{ type: "agent_message" }],
    usage: { input_tokens: expect.any(Number) },
  });
  await thread.run(RACE);
  await codex.resumeThread(thread.id, options).run("continue");
  await codex
    .startThread({ ...options, model: "gpt-6.1-terra", modelReasoningEffort: "high" })
    .run(TYPO);
  expect(pairsOf(world)).toEqual([LUNA, SOL_DEEP, SOL_DEEP, TERRA_HIGH]);
  expect(turnsOf(world)[2].text).toContain(TYPO);
  for (const { text } of turnsOf(world))
    expect(text).toMatch(/QUOKKA.*read-only|read-only.*QUOKKA/s);

  world.script.root = () => say('{"fixed":true}');
  const outputSchema = { type: "object", properties: { fixed: { type: "boolean" } } };
  const { finalResponse } = await codex.startThread(options).run(TYPO, { outputSchema });
  expect(finalResponse).toBe('{"fixed":true}');
  expect(world.requests().at(-1)).toMatchObject({
    pair: LUNA,
    body: { text: { format: { schema: outputSchema } } },
  });
});

/** The adapter needs Node 22.15 or later. `TOKENX_TEST_ACP_NODE` names one for it alone. */
const ACP_NODE = process.env.TOKENX_TEST_ACP_NODE ?? process.execPath;
const withAdapter = test.runIf(
  spawnSync(ACP_NODE, ["-e", "zlib.createZstdDecompress()"]).status === 0,
);

/** The editor's end of the Agent Client Protocol. */
async function openAdapter(world) {
  const script = packagePath("node_modules/@agentclientprotocol/codex-acp/dist/index.js");
  const env = { ...world.env, CODEX_PATH: standInOf(world) };
  const child = spawn(ACP_NODE, [script], {
    env,
    cwd: world.cwd,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  const close = () => child.stdin.end() && closed;
  world.onDispose(close);
  const messages = [];
  createInterface(child.stdout).on("line", (line) => messages.push(JSON.parse(line)));
  let serial = 0;
  async function request(method, params) {
    const id = ++serial;
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    const reply = await until(() =>
      messages.find((message) => message.id === id && !message.method),
    );
    expect(reply.error).toBeUndefined();
    return reply.result;
  }
  await request("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const place = { cwd: world.cwd, mcpServers: [] };
  return {
    request,
    close,
    messages,
    start: async () => (await request("session/new", place)).sessionId,
    load: (sessionId) => request("session/load", { ...place, sessionId }),
    prompt: (sessionId, text) =>
      request("session/prompt", { sessionId, prompt: [{ type: "text", text }] }),
  };
}

withAdapter(
  "an ACP adapter, which names a model in every turn, is routed until its user picks one",
  async () => {
    const world = await createQuietWorld();
    const first = await openAdapter(world);
    const sessionId = await first.start();
    expect(await first.prompt(sessionId, TYPO)).toMatchObject({ stopReason: "end_turn" });
    await first.prompt(sessionId, RACE);
    const other = await first.start();
    await first.prompt(other, TYPO);
    await first.close();

    const second = await openAdapter(world);
    await second.load(other);
    await second.prompt(other, RACE);
    for (const [configId, value] of [
      ["model", "gpt-6.1-terra"],
      ["reasoning_effort", "high"],
    ]) {
      await second.request("session/set_config_option", { sessionId: other, configId, value });
    }
    await second.prompt(other, TYPO);
    await second.prompt(other, RACE);
    expect(pairsOf(world)).toEqual([LUNA, SOL_DEEP, LUNA, SOL_DEEP, TERRA_HIGH, TERRA_HIGH]);
    expect(JSON.stringify(first.messages)).toContain("TokenX: gpt-6-luna/medium");
  },
);

withAdapter(
  "the adapter's own call for a title keeps its model, and gets no classifier call or plan",
  async () => {
    const world = await createWorld();
    world.script.isolated = classifierPlans(["repo_reader", "repo_reader"]);
    const adapter = await openAdapter(world);
    await adapter.prompt(await adapter.start(), JOBS);
    const title = await until(() =>
      world
        .requests()
        .find(({ text }) => text.includes("User's first message") && !text.includes("Classify")),
    );
    expect(title.model).toBe("gpt-5.6-luna");
    expect(title.text).not.toContain("route-agents skill");
    expect(turnsOf(world)[0].text).toContain("route-agents skill");
    expect(world.requests().filter(({ text }) => text.includes("Classify"))).toHaveLength(1);
  },
);
