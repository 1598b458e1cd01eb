import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SOL } from "../report/transcripts.ts";
import { callTool, runCode, say, shell, steps } from "../support/model-server.ts";
import { createWorld, succeeded } from "../support/world.ts";

const report = async (world, ...args) =>
  JSON.parse(succeeded(await world.tokenx(["report", "--json", ...args])).stdout);

test.each(["", 'sqlite_home = "/ELSEWHERE"'])(
  "threads have Codex's own titles, which TokenX does not store (%s)",
  async (setting) => {
    const world = await createWorld({ install: false });
    const config = join(world.codexHome, "config.toml");
    const line = setting.replace("/ELSEWHERE", join(world.root, "state"));
    writeFileSync(config, `${line}\n${readFileSync(config, "utf8")}`);
    const app = await world.connect();
    await (await app.start()).turn("Feed the zebra\nand the lion");
    const named = await app.start({ historyMode: "legacy" });
    await named.turn("Hello");
    for (const name of ["Old name", "Zebra \u202echeckout"]) {
      await app.request("thread/name/set", { threadId: named.id, name });
    }
    const titles = async () =>
      (await report(world, "--since", "5h", "--project", ".")).byThread
        .map(({ title }) => title)
        .sort();
    const expected = ["Feed the zebra and the lion", "Zebra checkout"];
    expect(await titles()).toEqual(expected);
    await app.close();
    expect(await titles()).toEqual(expected);

    const folder = join(world.codexHome, "tokenx");
    const files = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
    const stored = files
      .filter((path) => statSync(path).isFile())
      .map((path) => readFileSync(path, "latin1"));
    expect(stored.length).toBeGreaterThan(0);
    expect(stored.join()).not.toMatch(/zebra/i);
  },
);

test("--what-if uses the routes that the install then writes, and gives no credit twice", async () => {
  const world = await createWorld({
    install: false,
    toml: `model = "${SOL}"\nmodel_reasoning_effort = "low"`,
  });
  succeeded(await world.codex(["exec", "Add a CSV export to the orders page, with tests"]));
  const { whatIf } = await report(world, "--what-if");
  expect(whatIf).toMatchObject({
    prompts: 1,
    estimatedSavingUsd: 0,
    routes: { standard: { model: SOL, effort: "low" } },
  });
  succeeded(await world.tokenx(["install"]));
  succeeded(await world.tokenx(["exec", "Fix the typo in the README"]));
  expect((await report(world, "--what-if")).whatIf).toEqual({ ...whatIf, routedPrompts: 1 });
});

test("only a request that does nothing but poll counts as polling, in both formats", async () => {
  const world = await createWorld({ user: "gateway", install: false, toml: `model = "${SOL}"` });
  const poll = (chars = "") => `await tools.write_stdin({ session_id: 1, chars: "${chars}" });`;
  const replies = [
    [shell("true")],
    [runCode(poll())],
    [runCode(poll("y"))],
    [runCode(poll()), shell("true")],
    [say("Still waiting."), { ...callTool("wait", { cell_id: "1" }), namespace: undefined }],
    [runCode(`${poll()} await tools.exec_command({ cmd: "true" })`)],
    [say("done")],
  ];
  // Each request's size is a power of two, so the cost tells which ones were counted.
  world.script.root = steps(
    ...replies.map((items, index) => {
      const input_tokens = 1000 * 2 ** index;
      return { items, usage: { input_tokens, output_tokens: 0, total_tokens: input_tokens } };
    }),
  );
  succeeded(await world.codex(["exec", "Build it"]));
  const polled = async () => (await report(world)).causes.polls.costUsd;
  expect(await polled()).toBe(0.036);

  const folder = join(world.codexHome, "sessions");
  const path = join(
    folder,
    readdirSync(folder, { recursive: true }).find((name) => name.endsWith(".jsonl")),
  );
  writeFileSync(path, readFileSync(path, "utf8").replace(/^.{0,70}"token_usage_record".*\n/gm, ""));
  expect(await polled()).toBe(0.036);
});
