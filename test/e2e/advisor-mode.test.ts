import { expect, test } from "vitest";
import { messagesOf, writeConfig } from "../support/isolation.ts";
import { connectRelay, LUNA } from "../support/launchers.ts";
import { hang, say } from "../support/model-server.ts";
import { createWorld, succeeded } from "../support/world.ts";

const PROMPT = "Fix the SQL injection in the QUOKKA form.";

async function advised(config = {}, model = "gpt-6-luna", user = "chatgpt") {
  const world = await createWorld({
    user,
    toml: `model = "${model}"`,
    config: { mode: "advisor", ...config },
  });
  world.script.isolated = () => say("SOLADVICE");
  const client = await world.connect();
  return { world, client, thread: await client.start() };
}

const kinds = (world) => world.requests().map(({ kind }) => kind);
const saidIn = ({ hooks }) =>
  hooks.flatMap(({ entries }) => entries.map(({ text }) => text)).join();

test("Sol's advice is in Luna's first request, once a thread", async () => {
  const { world, client, thread } = await advised();
  const { notices } = await thread.turn(PROMPT);
  expect(notices).toEqual([
    "TokenX: Sol has advised on this prompt: initial-consult (effort medium).",
  ]);
  const [sol, luna] = world.requests();
  expect([sol.pair, luna.pair]).toEqual(["gpt-6.2-sol/medium", "gpt-6-luna/medium"]);
  expect(messagesOf(sol)[1][1]).toContain(`goal: ${PROMPT}`);
  expect(luna.text).toMatch(/sol_consult.*SOLADVICE/);

  await thread.turn("Now fix the search form.");
  await client.close();
  await (await (await world.connect()).resume(thread.id)).turn("And the profile form.");
  expect(kinds(world)).toEqual(["isolated", "root", "root", "root"]);
  expect(
    world
      .requests()
      .at(-1)
      .text.match(/SOLADVICE/g),
  ).toHaveLength(1);
  const { stdout } = await world.tokenx(["explain", "--session", thread.id]);
  expect(stdout).toContain("on the first prompt:\n  initial-consult (effort medium)");
  expect(world.stateBytes()).not.toMatch(/QUOKKA|SOLADVICE/);
});

test("a huge prompt is cut for Sol, and long advice still reaches Luna in the request", async () => {
  const { world, thread } = await advised();
  world.script.isolated = () => say("Step.\n".repeat(5000));
  await thread.turn(`${PROMPT}\n${"log line\n".repeat(20_000)}THE END`);
  const [sol, luna] = world.requests();
  expect(sol.bytes).toBeLessThan(32_000);
  expect(sol.text).toMatch(/QUOKKA.*THE END/);
  expect(luna.text.match(/Step\.\\n/g)).toHaveLength(1200);
});

test("a failed first consult warns once and lets the turn go on", async () => {
  const { world, thread } = await advised({}, "gpt-6-luna", "gateway");
  world.script.isolated = () => ({ status: 500 });
  expect((await thread.turn(PROMPT)).notices[0]).toMatch(/consult-failed.*without advice/);
  expect((await thread.turn(PROMPT)).notices).toEqual([]);
  expect(kinds(world)).toEqual(["isolated", "root", "root"]);
});

test("without failOpen it stops the prompt, and the next one is advised", async () => {
  const { world, thread } = await advised({ "advisor.failOpen": false });
  world.script.isolated = () => [];
  expect(saidIn(await thread.turn(PROMPT))).toMatch(/stopped this prompt.*empty.*failOpen/);
  world.script.isolated = () => say("SOLADVICE");
  await thread.turn(PROMPT);
  expect(kinds(world)).toEqual(["isolated", "isolated", "root"]);
  expect(world.requests("root")[0].text).toMatch(/sol_consult.*SOLADVICE/);
});

test("a secret or an interrupt leaves the first consult to the next prompt", async () => {
  const { world, client, thread } = await advised();
  const { notices } = await thread.turn(`Deploy with ghp_${"a1B2".repeat(9)}`);
  expect(notices[0]).toContain("Sol was not consulted");
  world.script.isolated = hang;
  const turnId = await thread.begin(PROMPT);
  await expect.poll(() => kinds(world)).toEqual(["root", "isolated"]);
  await client.request("turn/interrupt", { threadId: thread.id, turnId });
  await thread.finished(turnId);
  world.script.isolated = () => say("SOLADVICE");
  await thread.turn(PROMPT);
  expect(world.requests("root").at(-1).text).toContain("SOLADVICE");
});

test("a thread on another model is stopped, until a pin suspends the mode", async () => {
  const { world, thread } = await advised({}, "gpt-6.2-sol");
  expect(saidIn(await thread.turn(PROMPT))).toMatch(/runs on gpt-6-luna.*is on gpt-6.2-sol/);
  expect(kinds(world)).toEqual([]);
  await thread.turn("Keep using Sol/low for this thread.");
  await thread.turn(PROMPT, { model: "gpt-6-luna" });
  expect(kinds(world)).toEqual(["root", "root"]);
  expect(world.requests().at(-1).text).not.toContain("sol_consult");
});

test("a missing model stops the prompt, whatever failOpen says", async () => {
  const { world, thread } = await advised();
  const configs = {
    "gpt-1-sol": { advisor: { model: "gpt-1-sol" } },
    "gpt-1-luna": { routes: { economy: { model: "gpt-1-luna" } } },
  };
  for (const [model, config] of Object.entries(configs)) {
    writeConfig(world, { mode: "advisor", ...config });
    expect(saidIn(await thread.turn(PROMPT))).toContain(`no model ${model}`);
  }
  expect(kinds(world)).toEqual([]);
});

test("without initialConsult Luna is only told of the tool", async () => {
  const { world, thread } = await advised({ "advisor.initialConsult": false });
  await thread.turn(PROMPT);
  expect(kinds(world)).toEqual(["root"]);
  expect(world.requests()[0].text).toContain("sol_consult");
});

test.each([
  ["exec", async (world) => succeeded(await world.tokenx(["exec", PROMPT]))],
  ["app-server", async (world) => (await (await connectRelay(world)).start()).turn(PROMPT)],
])("tokenx %s starts on Luna, with Sol's advice in its first request", async (_, launch) => {
  const world = await createWorld({ config: { mode: "advisor" } });
  world.script.isolated = () => say("SOLADVICE");
  await launch(world);
  expect(world.requests().map(({ kind, pair }) => [kind, pair])).toEqual([
    ["isolated", "gpt-6.2-sol/medium"],
    ["root", LUNA],
  ]);
  expect(world.requests("root")[0].text.match(/SOLADVICE/g)).toHaveLength(1);
});

test.each([
  [
    "a failed consult",
    { failOpen: false },
    /stopped this prompt: the call for Sol.s advice failed/,
  ],
  ["a missing model", { model: "gpt-0-gone" }, /advisor mode needs advisor\.model/],
])("tokenx exec shows the reason when %s stops the prompt", async (_, advisor, reason) => {
  const world = await createWorld();
  writeConfig(world, { mode: "advisor", advisor });
  world.script.isolated = () => say("");
  const { stderr, code } = await world.tokenx(["exec", PROMPT]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(reason)]);
  expect(world.requests("root")).toEqual([]);
  if (!advisor.model) expect((await world.tokenx(["explain"])).stdout).toContain("consult-failed");
});
