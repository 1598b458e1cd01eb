import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { promptEvent, sendHook } from "../support/agents.ts";
import { connectRelay, createQuietWorld, RACE, turnsOf } from "../support/launchers.ts";
import { runCode, say, shell, steps } from "../support/model-server.ts";
import { costing, goalStatus } from "../support/quota.ts";
import { until } from "../support/terminal.ts";

const config = { "limits.turnUsd": 1 };
const textOf = (text) => [{ type: "text", text }];
const work = (cents) => () => costing(cents, shell("sleep 0.3"));
const statuses = ({ events }) =>
  events
    .filter(({ method }) => method === "turn/completed")
    .map(({ params }) => params.turn.status);

test("text that was typed or queued just before the stop is in the thread afterwards", async () => {
  const world = await createQuietWorld({ config });
  const editor = await connectRelay(world);
  const { id: threadId, begin, turn } = await editor.start();
  const typing = (type, reply) => {
    const first = steps(() => type().then(() => costing(110, reply)));
    world.script.root = (request) => first(request) ?? work(1)();
  };
  const stops = (times) =>
    until(() => statuses(editor).filter((status) => status === "interrupted").length === times);

  typing(() => begin("TYPED"), shell("sleep 0.3"));
  await begin(RACE);
  await stops(1);
  const queued = { threadId, clientUserMessageId: "m", input: textOf("QUEUED") };
  typing(() => editor.request("thread/queue/add", queued), say("a part"));
  await editor.request("thread/goal/set", { threadId, objective: RACE });
  await stops(2);

  world.script.root = () => say("done");
  await turn("what is left?");
  const { data: stillQueued } = await editor.request("thread/queue/list", { threadId });
  const kept = turnsOf(world).at(-1).text + JSON.stringify(stillQueued);
  expect(kept.match(/TYPED|QUEUED/g)).toEqual(["TYPED", "QUEUED"]);
});

test("a broken project file does not lift the user's limit in any door, and a launcher's exit frees the thread", async () => {
  const world = await createQuietWorld({ config });
  world.write(".codex/tokenx.json", '{"limits": {"turnUsd": 0}}');
  const isRefused = ({ outputs }) => /limit is reached/.test(outputs.at(-1));
  const requestsOf = async (run) => {
    const before = turnsOf(world).length;
    const script = steps(...Array(8).fill(work(55)));
    world.script.root = (request) => (isRefused(request) ? say("stopped") : script(request));
    await run();
    return turnsOf(world).length - before;
  };
  const editor = await connectRelay(world);
  const plain = await (await world.connect()).start();
  const counts = [
    await requestsOf(async () => (await editor.start()).turn(RACE)),
    await requestsOf(() => world.tokenx(["exec", RACE])),
    await requestsOf(() => plain.turn(RACE)),
  ];
  expect(Math.max(...counts)).toBeLessThanOrEqual(4);
  world.script.root = steps(shell("echo yes > went-on"));
  await plain.turn("continue");
  expect(world.read("went-on")).toBe("yes\n");

  await editor.close();
  const store = new Database(join(world.codexHome, "tokenx/state.db"), { readonly: true });
  const launchers = () => store.prepare("SELECT launcher FROM budgets").pluck().all();
  await expect.poll(launchers).toEqual([0, 0, 0]);
  store.close();
});

test("under hooks alone a goal at its limit can still be marked blocked", async () => {
  const world = await createQuietWorld({ config });
  const client = await world.connect();
  const thread = await client.start();
  const block = runCode(
    'text(await tools[ALL_TOOLS.find(({ name }) => /update_goal$/.test(name)).name]({ status: "blocked" }))',
  );
  world.script.root = steps(work(110), work(1), block, say("stopped"));
  await client.request("thread/goal/set", { threadId: thread.id, objective: RACE });
  await until(() => statuses(client).length > 0);
  expect(
    turnsOf(world)[3]
      .outputs.slice(-2)
      .map((output) => /denied/.test(output)),
  ).toEqual([true, false]);
  expect(await goalStatus(client, thread)).toBe("blocked");
});

test("a thread of cheap requests is not told to wrap up while a quarter of its limit is left", async () => {
  const world = await createQuietWorld({ config: { "limits.threadUsd": 1 } });
  const client = await world.connect();
  const thread = await client.start();
  world.script.root = () => costing(74, say("done"));
  await thread.turn(RACE);
  world.script.root = () => costing(1, say("done"));
  await thread.turn("continue");
  // A live model's tool call can come before its request is recorded.
  const { path } = (await client.request("thread/read", { threadId: thread.id })).thread;
  const event = promptEvent("continue", { session_id: thread.id, transcript_path: path });
  await sendHook(world, event);
  const call = { ...event, hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: {} };
  expect(await sendHook(world, call)).toEqual({});
});
