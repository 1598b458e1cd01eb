import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { promptEvent, sendHook } from "../support/agents.ts";
import { sized } from "../support/context.ts";
import {
  connectRelay,
  createQuietWorld,
  pairsOf,
  RACE,
  SOL_DEEP,
  turnsOf,
} from "../support/launchers.ts";
import { meters, runCode, say, steps } from "../support/model-server.ts";
import { costing, goalStatus, inSeconds, sleepingClock } from "../support/quota.ts";
import { until } from "../support/terminal.ts";
import { succeeded } from "../support/world.ts";

const HIGH = "gpt-6.2-sol/high";
const statusOf = async (world) =>
  JSON.parse(succeeded(await world.tokenx(["status", "--json"])).stdout);

test("a goal is paused after three turns in a row that call no tool, and continue takes it up", async () => {
  const world = await createQuietWorld();
  const idle = () => ({ ...say("Nothing to do."), phase: "final_answer" });
  const script = steps(idle, idle, runCode("1"));
  world.script.root = (request) => script(request) ?? idle();
  const editor = await connectRelay(world);
  const thread = await editor.start();
  const pauses = async (times) => {
    await until(
      () => editor.notices().filter((text) => /3 turns called no tool/.test(text)).length === times,
    );
    await expect.poll(() => goalStatus(editor, thread)).toBe("paused");
    await until(
      () =>
        editor.events.findLast(({ method }) => /^turn\/(sta|com)/.test(method)).method ===
        "turn/completed",
    );
    return turnsOf(world).length;
  };
  await editor.request("thread/goal/set", { threadId: thread.id, objective: RACE });
  // A fourth turn can cross the pause.
  const first = await pauses(1);
  expect([7, 8]).toContain(first);
  await thread.turn("continue");
  expect([4, 5]).toContain((await pauses(2)) - first);
});

test("a very large thread gets one line after a long rest, in each door, and a small or warm one none", async () => {
  const world = await createQuietWorld({ config: { "context.enabled": false } });
  const wake = sleepingClock(world);
  const cold = (texts) => texts.filter((text) => text.includes("at full price"));
  const editor = await connectRelay(world);
  const [small, large] = [await editor.start(), await editor.start()];
  world.script.root = ({ threadId }) =>
    sized(threadId === small.id ? 99_000 : 200_000, say("done"));
  for (const thread of [small, large]) await thread.turn(RACE);
  wake(3500);
  await large.turn("continue");
  expect(cold(editor.notices())).toEqual([]);
  wake(3500 + 3700);
  for (const thread of [small, large, large]) await thread.turn("continue");
  expect(cold(editor.notices())).toEqual([
    expect.stringMatching(/^TokenX: After 1 h \d+ min .* 200K tokens .* about \$0\.40\./),
  ]);
  await editor.close();

  const { stderr } = succeeded(await world.tokenx(["exec", "resume", large.id, "continue"]));
  expect(cold(stderr.split("\n"))).toHaveLength(1);
  wake(0);
  const hook = await sendHook(
    world,
    promptEvent("continue", {
      session_id: large.id,
      transcript_path: transcriptOf(world, large.id),
    }),
  );
  expect(hook.systemMessage ?? "").not.toContain("full price");
  wake(20_000);
  const later = await sendHook(
    world,
    promptEvent("continue", {
      session_id: large.id,
      turn_id: "t2",
      transcript_path: transcriptOf(world, large.id),
    }),
  );
  expect(later.systemMessage).toContain("200K tokens are sent again at full price");
});

const transcriptOf = ({ codexHome }, id) =>
  join(
    codexHome,
    readdirSync(codexHome, { recursive: true }).find((name) => name.endsWith(`${id}.jsonl`)),
  );

test("an ephemeral thread's reading reaches the status and pacing, until it is stale", async () => {
  const world = await createQuietWorld();
  const wake = sleepingClock(world);
  const editor = await connectRelay(world);
  const pairOfNewThread = async () => {
    await (await editor.start({ ephemeral: true })).turn(RACE);
    return pairsOf(world).at(-1);
  };
  const week = (usedPercent) => ({
    usedPercent,
    windowMinutes: 10_080,
    resetsAt: inSeconds(86_400),
  });
  expect([await pairOfNewThread(), await pairOfNewThread()]).toEqual([SOL_DEEP, SOL_DEEP]);
  expect((await statusOf(world)).windows).toEqual([]);

  world.script.root = () => ({ items: [say("done")], headers: meters({ secondary: week(96) }) });
  await pairOfNewThread();
  world.script.root = undefined;
  expect((await statusOf(world)).windows).toMatchObject([
    { windowMinutes: 10_080, usedPercent: 96 },
  ]);
  expect(await pairOfNewThread()).toBe(HIGH);
  wake(7300);
  expect(await pairOfNewThread()).toBe(SOL_DEEP);
  expect(await statusOf(world)).toMatchObject({ stale: true, pacing: false });
});

test("another bucket's meter, and a transcript from before buckets, read right", async () => {
  // Only a POST's reply has a header for each bucket.
  const world = await createQuietWorld({ webSocket: false });
  const window = (usedPercent) => ({ usedPercent, windowMinutes: 300, resetsAt: inSeconds(600) });
  const other = Object.entries(meters({ primary: window(99) })).map(([name, value]) => [
    name.replace("codex", "codex-spark"),
    value,
  ]);
  const headers = { ...meters({ primary: window(12) }), ...Object.fromEntries(other) };
  world.script.root = () => ({ items: [say("done")], headers });
  const editor = await connectRelay(world);
  const thread = await editor.start();
  for (const _ of [1, 2]) await thread.turn(RACE);
  await until(async () => (await statusOf(world)).windows.length > 0);
  await editor.close();
  const buckets = editor.events.map(({ params }) => params?.rateLimits?.limitId);
  // Codex passes on only the last bucket of a reply, so the plan's comes from the account.
  expect(new Set(buckets.filter(Boolean))).toEqual(new Set(["codex_spark"]));
  expect(pairsOf(world)).toEqual([SOL_DEEP, SOL_DEEP]);
  expect((await statusOf(world)).windows).toMatchObject([{ usedPercent: 10 }]);

  const primary = { used_percent: 97, window_minutes: 299, resets_in_seconds: 600 };
  const payload = { type: "token_count", info: null, rate_limits: { primary } };
  const row = { timestamp: new Date().toISOString(), type: "event_msg", payload };
  appendFileSync(transcriptOf(world, thread.id), `${JSON.stringify(row)}\n`);
  succeeded(await world.tokenx(["exec", RACE]));
  expect(pairsOf(world).at(-1)).toBe(HIGH);
});

test("in a long history, Codex's index tells the status of an old thread that was resumed", async () => {
  const world = await createQuietWorld();
  const sessions = join(world.codexHome, "sessions");
  world.script.root = () => costing(10, say("done"));
  succeeded(await world.codex(["exec", RACE]));
  const [{ threadId }] = turnsOf(world);
  const begun = transcriptOf(world, threadId);
  const old = join(sessions, "2020/01/01", basename(begun));
  for (const day of ["01", "02"]) mkdirSync(join(sessions, "2020/01", day), { recursive: true });
  renameSync(begun, old);
  const index = readdirSync(world.codexHome).find((name) => /^state_\d+\.sqlite$/.test(name));
  const db = new Database(join(world.codexHome, index));
  db.prepare("UPDATE threads SET rollout_path = ?, updated_at = 1").run(old);
  db.close();
  utimesSync(old, 1, 1);
  for (let number = 0; number < 1000; number++) {
    const path = join(sessions, `2020/01/02/${number}.jsonl`);
    writeFileSync(path, "");
    utimesSync(path, 2, 2);
  }
  const spent = async () => (await statusOf(world)).spend.last7Days.costUsd;
  expect(await spent()).toBe(0);
  succeeded(await world.codex(["exec", "resume", threadId, "continue"]));
  const sweep = () => readFileSync(join(world.codexHome, "tokenx/status.folders"), "utf8");
  const before = sweep();
  sleepingClock(world)(3600);
  expect([await spent(), sweep()]).toEqual([0.2, before]);
});

test("status names a broken config in one line", async () => {
  const world = await createQuietWorld({ install: false });
  writeFileSync(join(world.codexHome, "tokenx/config.json"), '{"limits": {"turnUsd": "1"}}');
  const { code, stderr } = await world.tokenx(["status"]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^tokenx: .*limits.turnUsd.*\n$/)]);
});
