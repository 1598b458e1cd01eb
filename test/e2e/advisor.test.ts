import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  classifierPlans,
  outputsOf,
  spawnPlanned,
  TWO_AGENTS,
  waitForAgents,
} from "../support/agents.ts";
import { callFolders, callProcesses, messagesOf, writeConfig } from "../support/isolation.ts";
import { hang, mcp, runCode, say, shell, steps } from "../support/model-server.ts";
import { createWorld, succeeded } from "../support/world.ts";

const PROMPT = "Fix the typo in the README.";
const BLOCKER = {
  goal: "Make the login test pass",
  problem: "The request fails",
  evidence: "HTTP 401 in src/a.ts",
  attempts: "Renewed the session",
  question: "What next?",
};
const EVALUATED = { ...BLOCKER, medium_advice_evaluation: "Tried it; no change." };

async function onLuna(config = {}, options = {}) {
  const world = await createWorld({ toml: 'model = "gpt-6-luna"', config, ...options });
  world.script.isolated = () => say("SOLADVICE");
  const client = await world.connect();
  return { world, client, thread: await client.start() };
}

/** Luna makes these consults in one turn. Returns what she read for each. */
async function consults(world, thread, ...calls) {
  world.script.root = steps(...calls.map((fields) => mcp("sol_consult", fields)));
  await thread.turn(PROMPT);
  return outputsOf(world, "root").slice(-calls.length);
}

const efforts = (world) => world.requests("isolated").map(({ effort }) => effort);
const explain = async (world, { id }) => (await world.tokenx(["explain", "--session", id])).stdout;
const timesTold = ({ text }) => text.split("mcp__tokenx__sol_consult(").length - 1;

async function compact(client, thread) {
  const before = client.events.length;
  await client.request("thread/compact/start", { threadId: thread.id });
  await client.waitFor(
    (event) => event.method === "turn/completed" && !client.events.slice(0, before).includes(event),
  );
}

/** The store and the log. The start script beside them has to name the package's path. */
const recordedBytes = ({ codexHome }) =>
  readdirSync(join(codexHome, "tokenx"))
    .filter((name) => /^(state\.db|tokenx\.log)/.test(name))
    .map((name) => readFileSync(join(codexHome, "tokenx", name), "latin1"))
    .join("\n");

test("a blocker gets medium, then high, then nothing, also after resume and compaction", async () => {
  const { world, client, thread } = await onLuna();
  const reworded = { ...BLOCKER, problem: "request fails.", attempts: "More", question: "Why?" };
  const blank = { ...BLOCKER, medium_advice_evaluation: " " };
  const [first, early, empty, second, third] = await consults(
    ...[world, thread, BLOCKER, reworded, blank, EVALUATED, EVALUATED],
  );
  expect(first).toMatch(/consult-medium \(effort medium\).*SOLADVICE/s);
  for (const refusal of [early, empty])
    expect(refusal).toMatch(/has advised.*medium_advice_evaluation/);
  expect(second).toMatch(/consult-high \(effort high\).*SOLADVICE/s);
  expect(third).toContain("ESCALATION_EXHAUSTED");
  expect(efforts(world)).toEqual(["medium", "high"]);
  expect(world.requests("isolated")[1].text).toContain("Tried it; no change.");

  await client.close();
  const again = await world.connect();
  const resumed = await again.resume(thread.id);
  expect((await consults(world, resumed, EVALUATED))[0]).toContain("ESCALATION_EXHAUSTED");
  expect(efforts(world)).toHaveLength(2);
  await compact(again, resumed);
  world.server.requests.length = 0;
  expect((await consults(world, resumed, BLOCKER))[0]).toContain("ESCALATION_EXHAUSTED");
  await consults(world, resumed, { ...EVALUATED, evidence: "HTTP 500 in src/b.ts" });
  await consults(world, await again.start(), BLOCKER);
  expect(efforts(world)).toEqual(["medium", "medium"]);

  expect(await explain(world, thread)).toContain(
    [
      "Advisor, on blocker 1 (no consult left):",
      "  consult-medium (effort medium)",
      "  consult-high (effort high)",
      ...Array(3).fill("  escalation-exhausted (no model call)"),
      "Advisor, on blocker 2 (one consult left):",
    ].join("\n"),
  );
});

test("evidence that grows or is abridged climbs one ladder, and evidence that conflicts another", async () => {
  const { world, thread } = await onLuna();
  const evidence = [
    "src/a.ts:10 status 401",
    "src/a.ts:10 status 401. I also checked config.json",
    "a.ts:12 status 401, exit code 1",
    "still 401 under Node.js 20",
    undefined,
    "HTTP 500 in src/b.ts",
    "HTTP 500 again, exit code 1",
  ];
  const replies = await consults(
    world,
    thread,
    ...evidence.map((text) => ({ ...EVALUATED, evidence: text })),
  );
  expect(replies.map((text) => /medium|high|EXHAUSTED/.exec(text)[0]).join(" ")).toBe(
    "medium high EXHAUSTED EXHAUSTED EXHAUSTED medium high",
  );
  expect(efforts(world)).toEqual(["medium", "high", "medium", "high"]);
  expect((await explain(world, thread)).match(/on blocker \d/g)).toHaveLength(2);
  expect(recordedBytes(world)).not.toMatch(/config\.json|[ab]\.ts|login test/);
});

test("consults on one blocker at once spend one rung", async () => {
  const { world, thread } = await onLuna();
  const calls = [EVALUATED, EVALUATED, { ...EVALUATED, evidence: "HTTP 401, exit code 1" }].map(
    (fields) => `tools.mcp__tokenx__sol_consult(${JSON.stringify(fields)})`,
  );
  world.script.root = steps(runCode(`text(await Promise.all([${calls}]))`));
  await thread.turn(PROMPT);
  expect(outputsOf(world, "root")[0].match(/SOLADVICE/g)).toHaveLength(3);
  expect(efforts(world)).toEqual(["medium"]);
  await consults(world, thread, EVALUATED);
  expect(efforts(world)).toEqual(["medium", "high"]);
});

test("a failed consult spends no rung, runs nothing, and says what to do next", async () => {
  const { world, thread } = await onLuna({}, { user: "gateway" });
  const ran = join(world.cwd, "ran");
  const failures = [
    [hang, "within 3000 ms"],
    [() => ({ status: 500 }), "The call failed"],
    [() => say(" \n"), "empty"],
    [() => [say("SOLADVICE"), shell(`touch ${ran}`)], "protocol error"],
  ];
  for (const [reply, cause] of failures) {
    world.script.isolated = reply;
    writeConfig(world, { advisor: { timeoutMs: reply === hang ? 3000 : 80_000 } });
    const [output] = await consults(world, thread, BLOCKER);
    expect(output).toMatch(new RegExp(`consult-failed.*${cause}.*Go on by yourself`, "s"));
    expect(output).not.toContain("SOLADVICE");
  }
  world.script.isolated = () => say("SOLADVICE");
  expect((await consults(world, thread, BLOCKER))[0]).toContain("consult-medium");
  // The late call may have been stopped before its request.
  expect(efforts(world).join()).toMatch(/^medium(,medium){3,4}$/);
  expect(existsSync(ran)).toBe(false);
  expect(await explain(world, thread)).toMatch(/timeout.*failed\).*empty.*tool_call/s);
});

test("an interrupted turn ends the call, and spends no rung", async () => {
  const { world, client, thread } = await onLuna({ "advisor.timeoutMs": 80_000 });
  world.script.isolated = hang;
  world.script.root = steps(mcp("sol_consult", BLOCKER));
  const turnId = await thread.begin(PROMPT);
  await expect.poll(() => efforts(world)).toHaveLength(1);
  await client.request("turn/interrupt", { threadId: thread.id, turnId });
  await expect.poll(() => [...callProcesses(world), ...callFolders(world)]).toEqual([]);
  world.script.isolated = () => say("SOLADVICE");
  expect((await consults(world, thread, BLOCKER))[0]).toContain("consult-medium");
  expect(await explain(world, thread)).toContain("cancelled");
});

test("Sol sees only its instructions and the fields, and nothing of them is stored", async () => {
  const { world, client, thread } = await onLuna();
  const evidence = `QUOKKA ${world.cwd}/src/a.ts ${"x".repeat(20_000)}`;
  const reasoning = {
    type: "reasoning",
    id: "r",
    summary: [{ type: "summary_text", text: "THOUGHT" }],
  };
  const usage = {
    input_tokens: 7001,
    input_tokens_details: { cached_tokens: 3 },
    output_tokens: 77,
    total_tokens: 7078,
  };
  world.script.isolated = () => ({ items: [reasoning, say("SOLADVICE")], usage });
  const [output] = await consults(world, thread, { ...BLOCKER, goal: "QUOKKA", evidence });
  expect(output).not.toContain("THOUGHT");
  const [request] = world.requests("isolated");
  expect(request.pair).toBe("gpt-6.2-sol/medium");
  expect(request.tools).toEqual([]);
  expect(request.body.service_tier).toBeUndefined();
  expect(request.bytes - evidence.length).toBeLessThan(3000);
  expect(messagesOf(request)).toEqual([
    ["developer", expect.stringMatching(/Check first.*Do.*Risks.*Verify/s)],
    [
      "user",
      `goal: QUOKKA\nproblem: ${BLOCKER.problem}\nevidence: ${evidence}\nattempts: ${BLOCKER.attempts}\nquestion: What next?`,
    ],
  ]);
  await client.close();

  expect(recordedBytes(world)).not.toMatch(/quokka|soladvice|THOUGHT|\/var\/tmp/i);
  const log = readFileSync(join(world.codexHome, "tokenx/tokenx.log"), "utf8");
  expect(log.match(/"event":"consult-medium","effort":"medium"/g)).toHaveLength(1);
  const { totals } = JSON.parse(succeeded(await world.tokenx(["report", "--json"])).stdout);
  expect(totals).toMatchObject({ inputTokens: 9001, cachedInputTokens: 3, outputTokens: 97 });
});

test("bad, oversized and sensitive consults, and a pinned thread's, reach no model", async () => {
  const { world, thread } = await onLuna();
  const outputs = await consults(
    world,
    thread,
    { ...BLOCKER, evidence: "x".repeat(24_001) },
    { goal: " ", problem: 3 },
    { ...BLOCKER, attempts: `Used ghp_${"a1B2".repeat(9)}` },
  );
  expect(outputs).toEqual([
    expect.stringContaining("evidence: over the limit of 24000 characters"),
    expect.stringMatching(/goal: must not be empty.*problem: .*string/),
    expect.stringContaining("attempts holds a secret"),
  ]);
  succeeded(await world.tokenx(["pin", "luna/high", "--session", thread.id]));
  expect((await consults(world, thread, BLOCKER))[0]).toContain("pinned to gpt-6-luna/high");
  expect(efforts(world)).toEqual([]);
});

test("a child's consult is refused", async () => {
  const { world, thread } = await onLuna();
  world.script.isolated = classifierPlans(["repo_reader", "repo_reader"]);
  world.script.root = steps(spawnPlanned(0), waitForAgents());
  world.script.child = steps(mcp("sol_consult", BLOCKER));
  await thread.turn(TWO_AGENTS);
  expect(outputsOf(world, "child")[0]).toContain("root agent only");
  expect(timesTold(world.requests("child")[0])).toBe(0);
  expect(efforts(world)).toEqual(["low"]);
});

test("the model is told once, only on Luna, and again after compaction", async () => {
  const { world, client, thread } = await onLuna();
  const told = async (target, params) => {
    await target.turn(PROMPT, params);
    return timesTold(world.requests("root").at(-1));
  };
  expect(await told(thread, { model: "gpt-6.2-sol" })).toBe(0);
  expect(await told(thread, { model: "gpt-6-luna" })).toBe(1);
  expect(await told(thread)).toBe(1);
  await compact(client, thread);
  expect(await told(thread)).toBe(1);

  await world.configure({ "advisor.enabled": false });
  expect(await told(await client.start())).toBe(0);
  expect((await consults(world, thread, BLOCKER))[0]).toContain("switched off");
});

test("the config sets the efforts and the cut, and a missing model is named", async () => {
  const config = { "advisor.initialReasoningEffort": "high", "advisor.maxTokens": 5 };
  const { world, thread } = await onLuna(config);
  world.script.isolated = () => say("0123456789".repeat(5));
  const [output] = await consults(world, thread, BLOCKER);
  expect(output).toMatch(/effort high\)\W+n?(0123456789){2}\W+n?\[cut at 5 tokens/);
  for (const key of ["initial", "escalated"]) {
    for (const effort of ["xhigh", "max"]) {
      const result = await world.tokenx(["config", "set", `advisor.${key}ReasoningEffort`, effort]);
      expect([result.code, result.stderr]).toEqual([1, expect.stringMatching(/medium.*high/)]);
    }
  }
  writeConfig(world, { advisor: { model: "gpt-1-sol" } });
  expect((await consults(world, thread, EVALUATED))[0]).toContain("no model gpt-1-sol");
  expect(efforts(world)).toEqual(["high"]);
  const doctor = await world.tokenx(["doctor"]);
  expect([doctor.code, doctor.stdout]).toEqual([1, expect.stringContaining("set advisor.model")]);
});
