import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import {
  assignFiles,
  ONE_AGENT,
  outputsOf,
  promptEvent,
  REACT_FIELDS,
  sendHook,
  spawnPlanned,
  waitForAgents,
} from "../support/agents.ts";
import {
  applyPatch,
  command,
  createWorkersWorld,
  done,
  httpError,
  keepAlive,
  PACKET,
  reply,
} from "../support/deepseek.ts";
import { mcp, runCode, steps } from "../support/model-server.ts";
import { succeeded, TOKENX } from "../support/world.ts";

const PROMPT = "Use deep. Find out why the counter loses updates.";
const LOOK = { agent: "flash", policy: "FAST", task: "Look around." };
const lastOutput = (world) => outputsOf(world, "root").at(-1);

/** Runs the jobs together, as the skill says to, and prints each result. */
const delegateAll = (...jobs) =>
  runCode(`// @exec: {"yield_time_ms": 900000}
const results = await Promise.all(${JSON.stringify(jobs)}.map((job) => tools.mcp__tokenx__delegate(job)));
for (const result of results) text(result.content[0].text);`);

test("Flash escalates, and Pro finishes from the packet with an edit on disk", async () => {
  const world = await createWorkersWorld();
  world.write("counter.js", "read(); lock();\n");
  const scripts = {
    "deepseek-flash": steps(
      command("cat counter.js"),
      reply({ status: "ESCALATE_TO_PRO", EVIDENCE_PACKET: PACKET }),
    ),
    "deepseek-v4-pro": steps(
      applyPatch("*** Update File: counter.js\n@@\n-read(); lock();\n+lock(); read();"),
      done("Locked first.", {
        criteria: [{ number: 1, status: "PARENT", evidence: "Needs load" }],
      }),
    ),
  };
  world.deepseek.script = (request) => scripts[request.model](request);
  // The task is put together in the parent's script, so that only a leak can show it to OpenAI.
  world.script.root = steps(
    runCode(`const task = ["zebra", "mark"].join("-");
const run = async (job) => JSON.parse((await tools.mcp__tokenx__delegate({ task, ...job })).content[0].text);
const flash = await run({ agent: "flash", policy: "SPEC" });
text(await run({ agent: "pro", policy: "REACT", evidence_packet: flash.EVIDENCE_PACKET, ...${JSON.stringify(REACT_FIELDS)} }));`),
  );
  succeeded(await world.codex(["exec", "-s", "workspace-write", PROMPT]));

  expect(world.read("counter.js")).toBe("lock(); read();\n");
  expect(JSON.parse(lastOutput(world).split("\n").at(-1))).toEqual({
    status: "DONE",
    answer: "Locked first.",
    criteria: [{ criterion: "It works", status: "PARENT", evidence: "Needs load" }],
    patched_files: ["counter.js"],
  });
  const [first, second, third] = world.deepseek.requests;
  expect(first.text).toContain("Task: zebra-mark");
  expect(first.text).not.toContain("loses updates");
  expect(second.outputs[0]).toContain("read(); lock();");
  expect(third.body.input.at(-1).content[0].text).toContain(JSON.stringify(PACKET));
  expect(
    world
      .requests()
      .map(({ text }) => text)
      .join(),
  ).not.toContain("zebra-mark");
  expect(world.stateBytes()).not.toMatch(/zebra-mark|Two writers/);
  const report = JSON.parse((await world.tokenx(["report", "--json"])).stdout);
  expect(report.totals.inputTokens).toBe(1000 * (world.requests().length + 4));
});

test("with workers off, the default, the model hears nothing of them and nothing is sent", async () => {
  const world = await createWorkersWorld();
  succeeded(await world.tokenx(["config", "reset"]));
  await world.configure({ "workers.baseUrl": world.deepseek.url });
  world.script.root = steps(
    runCode("text(ALL_TOOLS.map((tool) => tool.name))"),
    mcp("delegate", LOOK),
  );
  succeeded(await world.codex(["exec", PROMPT]));
  const [, listed, called] = world.requests("root");
  expect(listed.outputs[0]).toContain("mcp__tokenx__assignment");
  expect(listed.text).not.toMatch(/deepseek|tokenx__delegate/i);
  expect(called.outputs[1]).toContain("not a function");
  expect(world.deepseek.requests).toEqual([]);
});

test("the model hears of workers once a thread, in the first turn that may use one", async () => {
  const world = await createWorkersWorld();
  const thread = await (await world.connect()).start();
  const notes = () =>
    world
      .requests("root")
      .at(-1)
      .text.match(/\S+deepseek-workers\/SKILL\.md/g) ?? [];
  await thread.turn(`${PROMPT} No subagents.`);
  expect(notes()).toEqual([]);
  await thread.turn(PROMPT);
  await thread.turn(PROMPT);
  expect(notes().map((path) => existsSync(path))).toEqual([true]);
});

test("jobs run side by side up to the turn's cap, and the next turn has its own", async () => {
  const world = await createWorkersWorld();
  let release = () => {};
  const bothArrived = new Promise((resolve) => (release = resolve));
  world.deepseek.script = async () => {
    if (world.deepseek.requests.length === 2) release();
    await bothArrived;
    return done();
  };
  const thread = await (await world.connect()).start();
  for (const total of [2, 4]) {
    world.script.root = steps(delegateAll({ ...LOOK, policy: "DEEP" }, LOOK, LOOK, LOOK));
    await thread.turn(PROMPT);
    expect(
      lastOutput(world)
        .match(/DEEP is invalid|DONE|cap is 2/g)
        .sort(),
    ).toEqual(["DEEP is invalid", "DONE", "DONE", "cap is 2"]);
    expect(world.deepseek.requests).toHaveLength(total);
  }
});

test("a child uses up a worker's place, and cannot delegate itself", async () => {
  const world = await createWorkersWorld({ config: { "routing.smartClassifier.enabled": false } });
  world.script.child = steps(mcp("delegate", LOOK));
  world.script.root = steps(
    assignFiles(0, ["notes.md"]),
    spawnPlanned(0),
    waitForAgents(),
    mcp("delegate", LOOK),
  );
  succeeded(await world.codex(["exec", "-s", "workspace-write", ONE_AGENT]));
  expect(outputsOf(world, "child")[0]).toContain("for the root agent only");
  expect(lastOutput(world)).toContain("cap is 1");
  expect(world.deepseek.requests).toEqual([]);
});

test("a pin, no subagents, contradictory controls and a secret each refuse the job", async () => {
  const world = await createWorkersWorld();
  const codex = await world.connect();
  const secret = `ghp_${"aB3dE5gH7".repeat(4)}`;
  const pinsMidTurn = async ({ threadId }) => {
    succeeded(await world.tokenx(["pin", "sol/low", "--session", threadId]));
    return mcp("delegate", LOOK);
  };
  const cases = [
    ["Keep using Terra/high for this thread.", mcp("delegate", LOOK), "the thread is pinned"],
    [PROMPT, pinsMidTurn, "the thread is pinned"],
    [`${PROMPT} No subagents.`, mcp("delegate", LOOK), "no subagents"],
    [`${PROMPT} Use 2 agents. No subagents.`, mcp("delegate", LOOK), "about agents conflict"],
    [`${PROMPT} The token is ${secret}`, mcp("delegate", LOOK), "the prompt holds a secret"],
    [PROMPT, mcp("delegate", { ...LOOK, task: `Try ${secret}` }), "task holds a key"],
    [
      PROMPT,
      mcp("delegate", {
        ...LOOK,
        agent: "pro",
        evidence_packet: { ...PACKET, eliminated: [secret] },
      }),
      "evidence_packet holds a key",
    ],
    [PROMPT, mcp("delegate", { ...LOOK, policy: "REACT" }), "REACT needs"],
  ];
  for (const [prompt, call, cause] of cases) {
    world.script.root = steps(call);
    await (await codex.start()).turn(prompt);
    expect(lastOutput(world)).toContain(cause);
  }
  expect(world.deepseek.requests).toEqual([]);
});

test("a failure reaches the parent as an error with its cause", async () => {
  const world = await createWorkersWorld();
  world.deepseek.script = () => httpError(402);
  world.script.root = steps(mcp("delegate", LOOK));
  succeeded(await world.codex(["exec", PROMPT]));
  expect(lastOutput(world)).toMatch(/FAILED.*balance has run out.*"isError":true/);
});

test.each(["is interrupted", "quits"])("a job is ended when its parent %s", async (how) => {
  const world = await createWorkersWorld();
  world.deepseek.script = keepAlive;
  world.script.root = steps(delegateAll(LOOK));
  const codex = await world.connect();
  const thread = await codex.start();
  const turnId = await thread.begin(PROMPT);
  await expect.poll(() => world.deepseek.requests.length).toBe(1);
  await (how === "quits"
    ? codex.close()
    : codex.request("turn/interrupt", { threadId: thread.id, turnId }));
  await expect.poll(() => world.deepseek.requests[0].response.closed).toBe(true);
});

test("a job reports its progress over MCP, and Pro cannot write for a caller of unknown rights", async () => {
  const world = await createWorkersWorld({ install: false });
  await sendHook(world, promptEvent(PROMPT));
  world.deepseek.script = steps(command("ls"), command("touch made"), done());
  const server = spawn(process.execPath, [TOKENX, "mcp"], { cwd: world.cwd, env: world.env });
  world.onDispose(() => server.kill());
  let output = "";
  server.stdout.on("data", (chunk) => (output += chunk));
  const send = (id, method, params) =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  const clientInfo = { name: "test", version: "1" };
  send(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  const turn = { session_id: "s1", thread_id: "s1", turn_id: "t1" };
  const _meta = { progressToken: 7, "x-codex-turn-metadata": turn };
  send(2, "tools/call", { name: "delegate", arguments: { ...LOOK, agent: "pro" }, _meta });
  await expect.poll(() => output).toContain("DONE");
  expect(output).toMatch(/"progressToken":7.*started on.*\$ ls.*sandbox.*read-only/s);
  expect(world.deepseek.requests.at(-1).outputs[1]).toContain("Read-only file system");
  expect(existsSync(`${world.cwd}/made`)).toBe(false);
});

test("a prompt typed during a job is still heard, and can forbid the next one", async () => {
  const world = await createWorkersWorld();
  const codex = await world.connect();
  const thread = await codex.start();
  world.script.root = steps(delegateAll(LOOK), mcp("delegate", LOOK));
  const turnId = await thread.begin(PROMPT);
  world.deepseek.script = async () => {
    const input = [{ type: "text", text: "No subagents." }];
    await codex.request("turn/steer", { threadId: thread.id, expectedTurnId: turnId, input });
    return done();
  };
  await thread.finished(turnId);
  expect(lastOutput(world)).toContain("no subagents");
  expect(world.deepseek.requests).toHaveLength(1);
});
