import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { classifierPlans, outputsOf, spawnAs, TWO_AGENTS } from "../support/agents.ts";
import {
  connectRelay,
  createQuietWorld,
  LUNA,
  pairsOf,
  RACE,
  SOL_LOW,
  TYPO,
  turnsOf,
} from "../support/launchers.ts";
import { runCode, steps } from "../support/model-server.ts";
import { EDITOR_ARGS, standInOf } from "../support/stand-in.ts";
import { openTerminal, until } from "../support/terminal.ts";
import { CODEX, createWorld, succeeded, TOKENX } from "../support/world.ts";

const UNSURE = "Korjaa kirjautuminen ja tee commit";
const OFF = { TOKENX_OFF: "1" };

test("hooks advise once a thread, also across a compaction and a resume, but answer each request for a pair", async () => {
  const world = await createQuietWorld();
  world.env.CODEX_INTERNAL_ORIGINATOR_OVERRIDE = "codex_vscode";
  const first = await world.connect();
  const thread = await first.start();
  expect((await thread.turn(TYPO)).notices).toEqual([
    expect.stringMatching(/luna.*only advise.*tokenx install --editor/),
  ]);
  expect((await thread.turn(RACE)).notices).toEqual([]);
  await first.request("thread/compact/start", { threadId: thread.id });
  await until(() => first.events.filter(({ method }) => method === "turn/completed")[2]);
  expect((await thread.turn(`That worked. ${TYPO}`)).notices).toEqual([]);
  await first.close();

  const second = await world.connect();
  const resumed = await second.resume(thread.id);
  expect((await resumed.turn(RACE)).notices).toEqual([]);
  expect((await resumed.turn(`Use Terra. ${TYPO}`)).notices).toEqual([
    expect.stringMatching(/terra.*Switch with \/model\.$/),
  ]);
  expect((await (await second.start()).turn(RACE)).notices).toHaveLength(1);
});

test("after a thread's first prompt, hooks ask the classifier only for a plan or for a route that bounds children", async () => {
  const world = await createWorld();
  world.script.isolated = classifierPlans([]);
  const callsFor = async (thread, prompt) => {
    const before = world.requests("isolated").length;
    await thread.turn(prompt);
    return world.requests("isolated").length - before;
  };
  const thread = await (await world.connect()).start();
  expect(await callsFor(thread, UNSURE)).toBe(1);
  expect(await callsFor(thread, UNSURE)).toBe(0);
  expect((await world.tokenx(["explain"])).stdout).toContain("could not act on its answer");
  expect(await callsFor(thread, TWO_AGENTS)).toBe(1);
  world.write("AGENTS.md", "Use subagents for every task.");
  expect(await callsFor(thread, UNSURE)).toBe(1);
  expect(await callsFor(thread, `${UNSURE}. No subagents.`)).toBe(0);
  fs.rmSync(join(world.cwd, "AGENTS.md"));

  const routed = await (await connectRelay(world)).start();
  expect([await callsFor(routed, UNSURE), await callsFor(routed, UNSURE)]).toEqual([1, 1]);
  await world.configure({ "dispatch.unplanned": "route" });
  expect(await callsFor(thread, UNSURE)).toBe(1);
});

test("TOKENX_OFF=1 leaves no routing, guard, tool, notice or record at any door, for that run only", async () => {
  const world = await createWorld({ config: { "dispatch.unplanned": "deny" } });
  const tools = runCode(
    'text("tools:" + Object.keys(tools).filter((name) => name.includes("tokenx")))',
  );
  const standIn = standInOf(world);
  const exec = async (env, program, ...args) => {
    world.script.root = steps(tools, spawnAs("helper"));
    const before = world.requests().length;
    const { stderr } = succeeded(await world.run(program, [...args, "exec", TYPO], { env }));
    const { pair, text } = world
      .requests()
      .slice(before)
      .findLast(({ kind }) => kind === "root");
    const has = { tools: /tools:mcp__tokenx/.test(text), guard: text.includes("TokenX denied") };
    return { pair, ...has, said: /tokenx:|TokenX/.test(stderr) };
  };
  const plain = { pair: SOL_LOW, tools: false, guard: false, said: false };
  for (const command of [[CODEX], [standIn], [process.execPath, TOKENX]]) {
    expect(await exec(OFF, ...command)).toEqual(plain);
  }

  const config = join(world.codexHome, "tokenx/config.json");
  const valid = fs.readFileSync(config);
  fs.writeFileSync(config, "{");
  Object.assign(world.env, OFF);
  world.script.root = steps(spawnAs("helper"));
  const editor = await world.connect([standIn, ...EDITOR_ARGS]);
  const { notices, hooks } = await (await editor.start()).turn(`${RACE}. ${TWO_AGENTS}`);
  await editor.close();
  expect([notices, turnsOf(world).at(-1).pair]).toEqual([[], SOL_LOW]);
  expect(new Set(hooks.map(({ status }) => status))).toEqual(new Set(["completed"]));
  expect(outputsOf(world, "root").at(-1)).toBe('{"task_name":"/root/helper"}');
  expect(world.requests("isolated")).toEqual([]);
  fs.writeFileSync(config, valid);
  expect(world.stateBytes()).not.toContain("scorer");

  expect((await world.tokenx(["doctor"])).stdout).toMatch(/warn +config +TOKENX_OFF/);
  expect(await exec({ TOKENX_OFF: "0" }, standIn)).toEqual({
    pair: LUNA,
    tools: true,
    guard: true,
    said: true,
  });
  expect(world.stateBytes()).toContain("scorer");
});

test("TOKENX_OFF=1 does not outlive its run in Codex's daemon, and a launcher's run keeps out of the daemon", async () => {
  const world = await createQuietWorld({ config: { "dispatch.unplanned": "deny" } });
  world.onDispose(async () => {
    await world.codex(["app-server", "daemon", "stop"]);
    // Its updater stays behind.
    for (const { pid } of world.processes().filter(({ args }) => args.includes("daemon"))) {
      process.kill(pid, "SIGKILL");
    }
  });
  const isOn = async (program, env) => {
    const script = steps(spawnAs("helper"));
    world.script.root = (request) => (request.body.text?.format ? undefined : script(request));
    const before = pairsOf(world).length;
    const ui = await openTerminal(world, [program, TYPO], { env });
    const { text } = await until(() => turnsOf(world)[before + 1], ui.screen);
    const [screen] = await ui.shows(/.*\bdone\b.*/s);
    await ui.type("/quit");
    await ui.shows(/\[exit 0\]/);
    return { advice: screen.includes("this task suits"), guard: text.includes("TokenX denied") };
  };
  expect(await isOn(CODEX, OFF)).toEqual({ advice: false, guard: false });
  expect(world.processes().some(({ args }) => args.includes("--managed-daemon"))).toBe(true);
  expect(await isOn(CODEX, {})).toEqual({ advice: true, guard: true });
  expect(await isOn(standInOf(world), OFF)).toEqual({ advice: false, guard: false });
}, 180_000);
