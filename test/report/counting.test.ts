import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { buildReport } from "../../src/report/build.ts";
import { child, id, LUNA, later, SOL, transcript } from "./transcripts.ts";

const input = () => buildReport().totals.inputTokens;
const fork = () => later(id(2), { forked_from_id: id(1) });

test("a request with both a record and a token count is counted once, in either order", () => {
  const thread = transcript(id(1)).turn("a").record([100, 40, 7]).count([100, 40, 7]);
  thread.turn("b").count([150, 40, 9]).record([50, 0, 2]).save();
  expect(buildReport().totals).toMatchObject({
    requests: 2,
    inputTokens: 150,
    cachedInputTokens: 40,
    outputTokens: 9,
  });
});

test("a fork's copies of its parent's records are counted once", () => {
  transcript(id(1)).turn("a").record([100]).count([100]).save();
  fork()
    .turn("a")
    .record([100], { thread_id: id(1) })
    .count([100])
    .turn("b")
    .record([50])
    .count([150])
    .save();
  expect(buildReport().byThread.map((row) => [row.threadId, row.inputTokens])).toEqual([
    [id(1), 100],
    [id(2), 50],
  ]);
});

test.each([
  ["replays them", () => fork().count([60], [60]).count([100], [40]).count([150], [50])],
  ["replays them with no last usage", () => fork().count([60]).count([100]).count([150])],
  ["only goes on from them", () => fork().count([150], [50])],
  ["only goes on from them, with no last usage", () => fork().count([150])],
  ["starts from zero", () => fork().count([50], [50])],
  [
    "is known only by a second header",
    () =>
      later(id(2))
        .row("session_meta", { id: id(1) })
        .count([60])
        .count([100])
        .count([150]),
  ],
  [
    "is a child",
    () => child(id(2), id(1)).oldTurn("a").count([60]).count([100]).oldTurn("b").count([150]),
  ],
])("an older fork adds only its own 50 to its parent's 100 when it %s", (_, make) => {
  transcript(id(1)).oldTurn("a").count([60], [60]).count([100], [40]).save();
  make().save();
  expect(input()).toBe(150);
});

test("an older fork is not mistaken for what its parent did after the fork", () => {
  transcript(id(1)).count([100]).at("2027-01-05T13:00Z").count([150]).save();
  fork().count([100]).count([150]).save();
  expect(input()).toBe(200);
});

test("an older fork of a fork counts each request once", () => {
  transcript(id(1)).count([100]).save();
  fork().count([100]).count([150]).save();
  transcript(id(3), { forked_from_id: id(2) }, "2027-01-06")
    .count([100])
    .count([150])
    .count([170])
    .save();
  expect(input()).toBe(170);
});

test("an older fork of a deleted thread is flagged until that thread is back", () => {
  fork().oldTurn("a").count([100], [100]).count([150], [50]).save();
  expect(buildReport().warnings).toEqual([
    expect.stringContaining("a deleted thread used is counted once"),
  ]);
  transcript(id(1)).oldTurn("a").count([100], [100]).save();
  expect(buildReport()).toMatchObject({ totals: { inputTokens: 150 }, warnings: [] });
});

test("older forks of a deleted thread count its rows once between them, also in a repeat report", () => {
  const forkAt = (number, time) => transcript(id(number), { forked_from_id: id(1) }, time);
  const parent = (thread) => thread.count([60], [60]).count([100], [40]);
  parent(forkAt(2, "2027-01-06")).count([150], [50]).save();
  parent(forkAt(3, "2027-01-07")).count([130], [30]).count([137], [7]).save();
  parent(forkAt(4, "2027-01-08")).count([130], [30]).count([131], [1]).save();
  expect([input(), input()]).toEqual([188, 188]);
});

test.each([
  ["repeats its totals", (t) => t.count([3], [3]).count([100], [50]), 100],
  ["repeats them, with no last usage", (t) => t.count([3]).count([100]), 100],
  ["goes on in a later turn", (t) => t.count([3], [3]).prompt("ok").count([160], [60]), 160],
  [
    "is smaller than the review",
    (t) => t.count([90], [90]).count([300], [210]).count([105], [5]),
    105,
  ],
  ["had two reviews", (t) => t.count([3], [3]).prompt("").count([4], [4]).count([100], [50]), 100],
  ["really began again", (t) => t.count([3], [3]).prompt("ok").count([10], [7]), 110],
  [
    "began again, then moved to a newer release",
    (t) => t.count([3], [3]).turn("b").count([10], [7]).record([7]),
    110,
  ],
])("a review's own totals are not an older parent's, when that %s", (_, goOn, tokens) => {
  goOn(transcript(id(1)).count([50], [50]).count([100], [50])).save();
  expect(input()).toBe(tokens);
});

const timed = (time) => `01a2d5b1-${time}-7000-8000-000000000000`;
const PARENT = timed("0001");

test.each([
  ["totals", (thread, turn, total) => thread.oldTurn(turn).count([total])],
  [
    "records",
    (thread, turn, total, used, thread_id) =>
      thread.turn(turn).record([used], { thread_id }).count([total]),
  ],
])("deleting a thread leaves the %s that its forks copied counted once", (_, add) => {
  const copy = (thread) => add(thread, timed("1000"), 100, 100, PARENT);
  const path = copy(transcript(PARENT)).save();
  for (const [number, own] of [
    [2, 50],
    [3, 7],
  ]) {
    const forkId = timed(`${number}000`);
    const thread = copy(transcript(forkId, { forked_from_id: PARENT }, `2027-01-0${number + 4}`));
    add(thread, timed(`${number}001`), 100 + own, own, forkId).save();
  }
  expect(input()).toBe(157);
  rmSync(path);
  expect([input(), input()]).toEqual([157, 157]);
});

test("a fork of a deleted fork does not count again what the first thread holds", () => {
  const copy = (thread) => thread.oldTurn(timed("1000")).count([100]);
  copy(transcript(PARENT)).save();
  const thread = later(timed("3000"), { forked_from_id: timed("2000") });
  thread.row("session_meta", { id: timed("2000") }).row("session_meta", { id: PARENT });
  copy(thread).oldTurn(timed("3001")).count([150]).save();
  expect(input()).toBe(150);
});

test("children as large as each other and their parent are all counted, in both formats", () => {
  transcript(id(1)).oldTurn("a").count([100], [100]).save();
  for (const number of [2, 3])
    child(id(number), id(1)).turn(`c${number}`, SOL, "low", "a").record([100]).save();
  for (const number of [4, 5])
    child(id(number), id(1)).oldTurn(`c${number}`).count([100], [100]).save();
  const [thread] = buildReport().byThread;
  expect(thread.inputTokens).toBe(500);
  expect(thread.turns.map(({ agents }) => agents.length)).toEqual([5]);
});

test("an older grandchild is listed under the root's turn that was running", () => {
  const spawnedBy = (parent) => ({
    session_id: undefined,
    source: { subagent: { thread_spawn: { parent_thread_id: parent } } },
  });
  transcript(id(1))
    .oldTurn("a")
    .count([1])
    .oldTurn("b")
    .count([3])
    .at("2027-01-05T14:00Z")
    .oldTurn("c")
    .count([7])
    .save();
  later(id(2), spawnedBy(id(1)))
    .oldTurn("x")
    .count([10])
    .save();
  later(id(3), spawnedBy(id(2)))
    .oldTurn("y")
    .count([20])
    .save();
  expect(buildReport().byThread.map(({ turns }) => turns.map((turn) => turn.inputTokens))).toEqual([
    [1, 32, 4],
  ]);
});

test("repeated, empty and restarted token counts add only real requests", () => {
  const thread = transcript(id(1)).event("token_count", { info: null }).oldTurn("a");
  thread
    .count([100], [100])
    .count([100], [100])
    .count([0], [0])
    .count([30], [30])
    .count([200], [200])
    .save();
  expect(buildReport().totals).toMatchObject({ inputTokens: 330, requests: 3 });
});

test("a thread that moved between older and newer releases keeps every turn", () => {
  const thread = transcript(id(1)).oldTurn("a").count([100]);
  thread.turn("b").record([100]).count([200]).oldTurn("c", LUNA).count([200]).count([230]).save();
  expect(buildReport().byModel.map((row) => [row.model, row.inputTokens])).toEqual([
    [SOL, 200],
    [LUNA, 30],
  ]);
});

test("archived transcripts count, and one that is in both places counts once", () => {
  const thread = transcript(id(1)).turn("a").record([100]);
  thread.save("archived_sessions/rollout-one.jsonl");
  thread.record([5]).save();
  transcript(id(2)).oldTurn("b").count([20]).save("archived_sessions/rollout-two.jsonl");
  expect(buildReport().byThread.map((row) => [row.threadId, row.inputTokens])).toEqual([
    [id(1), 105],
    [id(2), 20],
  ]);
});

test("a child whose root is deleted is still listed under the root's id", () => {
  child(id(2), id(1)).turn("c", LUNA, "low", "a").record([9]).save();
  expect(buildReport().byThread).toMatchObject([{ threadId: id(1), inputTokens: 9 }]);
});

test("a child's role comes from its task name, or from the first line of a v1 message", () => {
  child(id(2), id(1), "tx_k3_1_repo_reader").turn("a").record([3]).save();
  child(id(3), id(1), "").turn("b").prompt("tx_k3_2_test_runner\nRun the tests").record([2]).save();
  child(id(4), id(1), "tx_k3_3_made_up").turn("c").record([1]).save();
  expect(buildReport().byRole.map(({ role }) => role)).toEqual([
    "repo_reader",
    "test_runner",
    "child",
  ]);
});

test("every breakdown adds up to what was billed, whatever the mix of formats and times", () => {
  const request = fc.record({
    fresh: fc.integer({ min: 1, max: 400_000 }),
    cached: fc.nat(9000),
    output: fc.nat(900),
    minutes: fc.nat(900),
  });
  const turn = fc.record({
    old: fc.boolean(),
    model: fc.constantFrom(SOL, LUNA, "local"),
    requests: fc.array(request, { maxLength: 4 }),
  });
  let run = 0;
  fc.assert(
    fc.property(fc.array(turn, { maxLength: 6 }), (turns) => {
      const thread = transcript(id(1));
      let [total, now] = [[0, 0, 0], Date.parse("2027-01-06")];
      for (const [index, { old, model, requests }] of turns.entries()) {
        thread.turn(`t${index}`, model);
        for (const { fresh, cached, output, minutes } of requests) {
          const usage = [fresh + cached, cached, output];
          total = total.map((sum, field) => sum + usage[field]);
          now += minutes * 60_000;
          thread.at(new Date(now).toISOString());
          (old ? thread : thread.record(usage)).count(total, usage);
        }
      }
      // Two runs can fall within one tick of the file system's clock, so their sizes differ.
      thread.raw(" ".repeat(++run * 10_000)).save();
      const report = buildReport();
      for (const rows of [
        [report.totals],
        report.byDay,
        report.byModel,
        report.byRoute,
        report.byRole,
        report.byThread,
      ]) {
        const sumOf = (field) => rows.reduce((sum, row) => sum + row[field], 0);
        expect(["inputTokens", "cachedInputTokens", "outputTokens"].map(sumOf)).toEqual(total);
      }
    }),
    { numRuns: 40 },
  );
});

test("an older child's copies of its parent's rows count once after the parent is reverted", () => {
  const parent = transcript(id(1)).oldTurn("a").count([100], [100]);
  parent.save();
  later(id(2), { session_id: id(1), parent_thread_id: id(1), forked_from_id: id(1) })
    .raw(...parent.lines)
    .oldTurn("b")
    .count([110], [10])
    .save();
  later(id(1), { history_base: parent.base() })
    .turn("c")
    .record([1])
    .save(`sessions/rollout-2027-02-01T00-00-00-${id(1)}_${id(3)}.jsonl`);
  expect(buildReport().totals).toMatchObject({ requests: 3, inputTokens: 111 });
});
