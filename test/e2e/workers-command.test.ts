import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  applyPatch,
  command,
  createWorkersWorld,
  done,
  endsAs,
  httpError,
  KEY,
  keepAlive,
  PACKET,
  reply,
} from "../support/deepseek.ts";
import { say, steps } from "../support/model-server.ts";
import { succeeded } from "../support/world.ts";

const setUp = (config) => createWorkersWorld({ install: false, config });
const REACT =
  "--acceptance-criteria works --verification-owner child --stopping-condition met".split(" ");
/** The files in the homes of running jobs. */
const filesOf = ({ codexHome }) =>
  readdirSync(codexHome, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.parentPath.includes("/tmp/tokenx-"))
    .map((entry) => join(entry.parentPath, entry.name));
const WRITE = ["--sandbox", "workspace-write"];

test("every valid cell of the matrix reaches its own model, with its own contract", async () => {
  const world = await setUp();
  world.deepseek.script = () => done("42", { EVIDENCE_PACKET: PACKET });
  const cells = [
    ["flash", "FAST", "deepseek-flash/low", "as little as will answer"],
    ["flash", "REACT", "deepseek-flash/high", "Stop at the proposal"],
    ["flash", "SPEC", "deepseek-flash/high", "Explore only"],
    ["pro", "FAST", "deepseek-v4-pro/low", "as little as will answer"],
    ["pro", "REACT", "deepseek-v4-pro/high", "test and mend"],
    ["pro", "SPEC", "deepseek-v4-pro/high", "Prove the cause"],
    ["pro", "DEEP", "deepseek-v4-pro/max", "Weigh the designs"],
  ];
  for (const [agent, policy, pair, method] of cells) {
    expect(succeeded(await world.work(agent, policy, [...REACT, "Look."])).stdout).toMatch(/^42\n/);
    const request = world.deepseek.requests.at(-1);
    expect(request.pair).toBe(pair);
    expect(request.text).toContain(`Role: deepseek_${agent}. Policy: ${policy}.`);
    expect(request.text).toContain(method);
  }
  expect(world.requests()).toEqual([]);
});

test("bad jobs are refused before any request, each with its cause", async () => {
  const world = await setUp();
  const refusals = [
    [["flash", "DEEP"], "DEEP is invalid for deepseek_flash"],
    [["flash", "DEEP", ["--standalone", "Look."]], "DEEP is invalid for deepseek_flash"],
    [["pro", "REACT"], "REACT needs acceptance_criteria, verification_owner, stopping_condition"],
    [["pro", undefined], "policy"],
    [["flash", "FAST", [...WRITE, "Look."]], "Flash cannot write"],
    [["pro", "FAST", ["--sandbox", "loose", "Look."]], "sandbox"],
    [["pro", "FAST", []], "task"],
    [["pro", "FAST", [], { input: "x".repeat(2_000_000) }], "larger than the limit"],
    [["pro", "FAST", [], { input: Buffer.from("Look.", "utf16le") }], "not UTF-8"],
    [["pro", "FAST", ["--context", "-"]], "Only one of"],
    [["pro", "FAST", ["--evidence-packet", "none.json", "Look."]], "no file none.json"],
    [["pro", "FAST", [`Use ${KEY}`]], "task holds the value of DEEPSEEK_API_KEY"],
    [
      ["pro", "FAST", ["--context", `a\nghp_${"aB3dE5gH7".repeat(4)}`, "Look."]],
      "context holds a key",
    ],
    [["pro", "FAST", ["Look."], { env: { DEEPSEEK_API_KEY: "" } }], "DEEPSEEK_API_KEY is not set"],
  ];
  for (const [args, cause] of refusals) {
    expect(await world.work(...args)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(cause),
    });
  }
  await world.configure({ "workers.enabled": false });
  for (const args of [["Look."], ["--standalone", "Look."]]) {
    expect((await world.work("flash", "FAST", args)).stderr).toContain("workers.enabled true");
  }
  expect(world.deepseek.requests).toEqual([]);
});

test("Flash's result can be piped to Pro as it is, and the exit code tells the status", async () => {
  const world = await setUp();
  world.deepseek.script = () => reply({ status: "ESCALATE_TO_PRO", EVIDENCE_PACKET: PACKET });
  const flash = await world.work("flash", "SPEC", ["--json"], {
    input: "\uFEFFÇa échoue.\r\nPourquoi ?\r\n",
  });
  expect(flash.code).toBe(3);
  expect(world.deepseek.requests[0].text).toContain("\\nÇa échoue.\\nPourquoi ?\\n```");

  const blocked = { obstacle: "Read-only", why: "It needs an edit", needed: "A writable sandbox" };
  world.deepseek.script = () => reply({ status: "BLOCKED", blocked });
  const pro = await world.work("pro", "SPEC", ["--evidence-packet", "-", "Fix."], {
    input: flash.stdout,
  });
  expect(pro).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/^BLOCKED.*A writable sandbox/s),
  });
  expect(world.deepseek.requests[1].body.input.at(-1).content[0].text).toContain(
    JSON.stringify(PACKET),
  );
});

test("progress goes to stderr, patches are reported as Codex saw them, and usage is counted", async () => {
  const world = await setUp();
  world.deepseek.script = steps(
    command("echo looking"),
    applyPatch("*** Add File: src/a.txt\n+a\n*** Add File: stray.txt\n+b"),
    done("I wrote src/a.txt only."),
  );
  const args = [...WRITE, "--allowed-files", "src", "--json", "Write."];
  const { stdout, stderr } = succeeded(await world.work("pro", "FAST", args));
  expect(JSON.parse(stdout)).toMatchObject({
    status: "DONE",
    patched_files: ["src/a.txt", "stray.txt"],
    outside_allowed_files: ["stray.txt"],
    usage: { inputTokens: 3000, outputTokens: 30 },
  });
  expect(stderr).toMatch(/started on deepseek-v4-pro.*echo looking.*patched.*3000 tokens in/s);
  const report = JSON.parse((await world.tokenx(["report", "--json"])).stdout);
  expect(report.totals).toMatchObject({ inputTokens: 3000, outputTokens: 30 });
});

describe.each([
  ["a worker", []],
  ["a standalone job", ["--standalone"]],
])("%s", (_, mode) => {
  const work = (world, options) => world.work("flash", "FAST", [...mode, "Look."], options);

  test("ends with the cause of each fault, and tries no other model", async () => {
    const world = await setUp();
    const faults = [
      [() => httpError(400, "Context too long"), /HTTP 400.*Context too long/],
      [() => httpError(402), /HTTP 402.*balance/],
      [() => httpError(422), /HTTP 422/],
      [() => httpError(429), /HTTP 429.*rate limit/],
      [() => httpError(500), /HTTP 500.*server/],
      [() => httpError(503), /HTTP 503.*overloaded/],
      [() => say(""), /reply was empty/],
      [() => say("{}"), /reply is invalid.*status/],
      [endsAs("failed", { error: { code: "oops", message: "Out of GPUs" } }), /Out of GPUs/],
      [
        endsAs("incomplete", { incomplete_details: { reason: "max_output_tokens" } }, done()),
        /max_output_tokens/,
      ],
    ];
    for (const [script, cause] of faults) {
      world.deepseek.script = script;
      expect(await work(world)).toMatchObject({ code: 1, stderr: expect.stringMatching(cause) });
    }
    const rejected = await work(world, { env: { DEEPSEEK_API_KEY: "another-key-entirely" } });
    expect(rejected.stderr).toMatch(/HTTP 401.*DEEPSEEK_API_KEY/);
    expect(rejected.stderr).not.toContain("another-key-entirely");
    world.deepseek.close();
    expect((await work(world)).stderr).toContain(`Cannot reach DeepSeek at ${world.deepseek.url}`);
    expect(new Set(world.deepseek.requests.map(({ model }) => model))).toEqual(
      new Set(["deepseek-flash"]),
    );
    expect(world.requests()).toEqual([]);
  });

  test("outlasts a passing 503 and a few keep-alives", async () => {
    const world = await setUp();
    const replies = [() => httpError(503), endsAs("completed", {}, done("At last."))];
    world.deepseek.script = (request) => replies.shift()(request);
    expect(await work(world)).toMatchObject({ code: 0, stdout: "At last.\n" });
  });

  test("ends at its deadline under endless keep-alives", async () => {
    const world = await setUp({ "workers.timeoutMs": 1500 });
    world.deepseek.script = keepAlive;
    expect(await work(world)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("deadline of 1.5 s"),
    });
  });

  test("stops on Ctrl-C, and hangs up", async () => {
    const world = await setUp();
    let pid = 0;
    world.deepseek.script = (request) => {
      keepAlive(request);
      process.kill(pid, "SIGINT");
    };
    const result = await work(world, { onSpawn: (child) => (pid = child.pid) });
    expect(result).toMatchObject({ code: 130, stderr: expect.stringContaining("cancelled") });
    await expect.poll(() => world.deepseek.requests[0].response.closed).toBe(true);
    expect(filesOf(world)).toEqual([]);
  });

  test("sends DeepSeek nothing of the user's OpenAI login", async () => {
    const world = await setUp();
    writeFileSync(join(world.codexHome, "auth.json"), '{"OPENAI_API_KEY":"login-mark"}');
    const names =
      "OPENAI_API_KEY CODEX_API_KEY OPENAI_ORG_ID OPENAI_ORGANIZATION OPENAI_PROJECT OPENAI_PROJECT_ID OPENAI_ADMIN_KEY";
    const env = Object.fromEntries(names.split(" ").map((name) => [name, "login-mark"]));
    env.OPENAI_CUSTOM_HEADERS = "x-own: login-mark";
    env.DEEPSEEK_API_KEY = `${KEY}\r\n`;
    world.deepseek.script = () => done();
    succeeded(await work(world, { env }));
    const [{ headers, text }] = world.deepseek.requests;
    expect(JSON.stringify(headers) + text).not.toContain("login-mark");
  });
});

test("a standalone job is one request with no tools, and says that it checked nothing", async () => {
  const world = await setUp();
  const criteria = [{ number: 1, status: "VERIFIED", evidence: "Trust me" }];
  world.deepseek.script = () => done("A \u001b[2Jhaiku.", { criteria });
  const { stdout, stderr } = succeeded(
    await world.work("pro", undefined, ["--standalone", "Write a haiku."]),
  );
  expect(stdout).toBe("A [2Jhaiku.\n\nCriteria:\n- UNVERIFIED: Write a haiku. (Trust me)\n");
  expect(stderr).toContain("it read no file and ran no check");
  expect(world.deepseek.requests).toMatchObject([
    { tools: [], text: expect.stringContaining("Policy: REACT.") },
  ]);
});

test("a deadline ends the commands that the worker left running, and keeps its patches in view", async () => {
  const world = await setUp({ "workers.timeoutMs": 4000 });
  const ticking = "while :; do echo x >> ticks; sleep 0.05; done";
  world.deepseek.script = steps(applyPatch("*** Add File: half.txt\n+half"), command(ticking));
  const result = await world.work("pro", "FAST", [...WRITE, "Work."]);
  expect(result).toMatchObject({ code: 1, stdout: "Patched:\n- half.txt\n" });
  await new Promise((resolve) => setTimeout(resolve, 200));
  const ticks = world.read("ticks");
  await new Promise((resolve) => setTimeout(resolve, 400));
  expect(world.read("ticks")).toBe(ticks);
});

test.runIf(existsSync("/proc"))(
  "a running job's task is in no command line and no file",
  async () => {
    const world = await setUp();
    let seen = "";
    let written = "";
    let pid = 0;
    world.deepseek.script = steps(command("sleep 3"), () => {
      const tasks = readdirSync(`/proc/${pid}/task`);
      const children = tasks.map((task) =>
        readFileSync(`/proc/${pid}/task/${task}/children`, "utf8"),
      );
      const pids = children.join("").trim().split(" ");
      seen = pids.map((child) => readFileSync(`/proc/${child}/cmdline`, "utf8")).join();
      written = filesOf(world)
        .map((path) => readFileSync(path, "latin1"))
        .join();
      return done();
    });
    const onSpawn = (child) => (pid = child.pid);
    succeeded(await world.work("flash", "FAST", [], { input: "Find the zebra-mark.", onSpawn }));
    expect(seen).toContain("--ephemeral");
    expect(written).toContain("deepseek-flash");
    expect(written).not.toContain(world.cwd);
    expect(seen + written + world.stateBytes()).not.toMatch(new RegExp(`zebra-mark|${KEY}`));
  },
);

test("doctor covers workers only when they are on, and sends nothing", async () => {
  const world = await createWorkersWorld();
  const checks = async (env) =>
    JSON.parse((await world.tokenx(["doctor", "--json"], { env })).stdout)
      .checks.filter(({ name }) => ["workers", "sandbox"].includes(name))
      .map(({ name, status }) => `${name} ${status}`);
  expect(await checks()).toEqual(["workers ok", "sandbox ok"]);
  await world.configure({ "workers.proModel": "deepseek-next" });
  expect(await checks({ DEEPSEEK_API_KEY: "" })).toEqual([
    "workers fail",
    "sandbox ok",
    "workers warn",
  ]);
  await world.configure({ "workers.enabled": false });
  expect(await checks()).toEqual([]);
  expect(world.deepseek.requests).toEqual([]);
});

test("--standalone tunnels https through HTTPS_PROXY, unless NO_PROXY names the host", async () => {
  const world = await setUp();
  const tunnels = [];
  const proxy = createServer().on("connect", (request, socket) => {
    // Codex, which is asked for the company's policy, tries hosts of its own.
    if (request.url === new URL(world.deepseek.url).host) tunnels.push(request.url);
    socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  world.onDispose(() => void proxy.close());
  const address = `http://127.0.0.1:${proxy.address().port}`;
  const ask = (env) => world.work("flash", "FAST", ["--standalone", "Why?"], { env });

  world.deepseek.script = () => done();
  succeeded(await ask({ HTTP_PROXY: address, HTTPS_PROXY: address }));
  await world.configure({ "workers.baseUrl": world.deepseek.url.replace("http", "https") });
  await ask({ HTTPS_PROXY: address, NO_PROXY: "127.0.0.1" });
  expect(tunnels).toEqual([]);
  expect((await ask({ HTTPS_PROXY: address })).stderr).toContain("Cannot reach DeepSeek");
  expect(tunnels).toEqual([new URL(world.deepseek.url).host]);
});
