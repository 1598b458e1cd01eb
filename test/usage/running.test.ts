import { appendFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { buildReport } from "../../src/report/build.ts";
import { usageIndexPath } from "../../src/store/usage-index.ts";
import { openContext } from "../../src/turn/context.ts";
import { readThreadSpend } from "../../src/turn/spend.ts";
import { GAUGE_MEMORY_MS } from "../../src/usage/gauges.ts";
import { readGauges } from "../../src/usage/read-gauges.ts";
import { child, id, LUNA, later, SOL, saveFile, transcript } from "../report/transcripts.ts";

const costOf = async (sessionId) => readThreadSpend(await openContext({ cwd: "/" }), sessionId, 0);
const meter = (used_percent, window_minutes, rest = { resets_at: 1_800_000_000 }) => ({
  used_percent,
  window_minutes,
  ...rest,
});

const turns = fc.array(
  fc.record({
    model: fc.constantFrom(SOL, LUNA),
    effort: fc.constantFrom("low", "high"),
    rest: fc.constantFrom(0, 600_000, GAUGE_MEMORY_MS * 0.6, GAUGE_MEMORY_MS * 2),
    requests: fc.array(fc.integer({ min: 1, max: 300_000 }), { maxLength: 3 }),
    old: fc.boolean(),
    compacts: fc.boolean(),
    bucket: fc.constantFrom(undefined, "codex", "other"),
  }),
  { maxLength: 6 },
);

const carried = (path) => readGauges(path).history;

/** A first look skips old turns, and so knows less of the thread's pace. */
function current(path) {
  const { history, quota } = readGauges(path);
  const { pair, tokens, caches } = history;
  return { pair, tokens, quota, cache: caches[pair.model] };
}

function write(thread, turns, rootTurn) {
  let total = 0;
  let last: unknown;
  for (const [n, { model, effort, rest, requests, old, compacts, bucket }] of turns.entries()) {
    const limits = bucket && { limit_id: bucket, primary: meter(n, 300) };
    thread.wait(rest).turn(`${rootTurn ? "child" : "turn"}-${n}`, model, effort, rootTurn);
    for (const tokens of requests) {
      total += tokens;
      last = [tokens];
      thread.row("response_item", { text: "é".repeat(tokens % 4000) });
      if (!old) thread.record(last);
      thread.count([total], last, limits);
    }
    if (compacts) thread.compact([total], 900);
    else if (last) thread.count([total], last, limits);
  }
  return Buffer.from(thread.text());
}

test("reading in any pieces equals reading at once, and equals the report", async () => {
  let run = 0;
  const cuts = fc.array(fc.nat(1000), { maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(turns, turns, cuts, async (own, childs, cuts) => {
      process.env.CODEX_HOME = join(process.env.HOME, String(++run));
      const files = [
        write(transcript(id(1)), own),
        write(child(id(2), id(1)), childs, "turn-0"),
      ].map((bytes, n) => ({ bytes, path: saveFile(`sessions/${id(n + 1)}.jsonl`, "") }));
      const look = async () => ({
        gauges: current(files[0].path),
        cost: await costOf(id(1)),
        report: buildReport(),
      });
      let [done, inPieces] = [0, await look()];
      for (const cut of [...cuts.toSorted((a, b) => a - b), 1000]) {
        for (const { bytes, path } of files) {
          const at = (share) => Math.floor((bytes.length * share) / 1000);
          appendFileSync(path, bytes.subarray(at(done), at(cut)));
        }
        [done, inPieces] = [cut, await look()];
        expect(inPieces.cost.usd).toBeCloseTo(inPieces.report.totals.costUsd, 8);
      }
      rmSync(usageIndexPath());
      expect(inPieces.report).toEqual(buildReport());
      expect(inPieces.gauges).toEqual(current(saveFile("copy.jsonl", files[0].bytes)));
      const billed = [...own, ...childs].flatMap(({ requests }) => requests);
      expect(inPieces.report.totals.inputTokens).toBe(billed.reduce((a, b) => a + b, 0));
    }),
    { numRuns: 60 },
  );
});

test("the history has each model's last request, until a compaction", () => {
  const thread = transcript(id(1)).turn("a", SOL, "high").record([90_000, 0, 500]);
  const at = thread.now() - 1;
  expect(carried(thread.turn("b", LUNA).record([95_000]).record([99_000]).save())).toMatchObject({
    pair: { model: LUNA, effort: "low" },
    tokens: 99_000,
    caches: { [SOL]: { tokens: 90_000, at }, [LUNA]: { tokens: 99_000 } },
    turns: [2, 1],
  });
  const { tokens, caches, compaction } = carried(thread.compact([90_000], 8_000).save());
  expect([tokens, caches, compaction.removedTokens]).toEqual([8_000, {}, 91_000]);
});

test("a count that a resume repeats does not make the cache look warm", () => {
  const thread = transcript(id(1)).oldTurn("a").count([500], [500]);
  const at = thread.now() - 1;
  thread
    .wait(3 * GAUGE_MEMORY_MS)
    .oldTurn("b", LUNA)
    .count([500], [500]);
  expect(carried(thread.save())).toMatchObject({ tokens: 500, caches: { [SOL]: { at } } });
});

test("a fork has the size of the row that it goes on from", () => {
  const parent = transcript(id(1)).turn("a").record([50_000]);
  const history_base = parent.base();
  parent.turn("b", LUNA).record([70_000]).save();
  const fork = later(id(2), { forked_from_id: id(1), history_base });
  expect(carried(fork.save())).toMatchObject({ pair: { model: SOL }, tokens: 50_000 });
  const loop = later(id(3), { history_base: { thread_id: id(3), end_ordinal_exclusive: 5 } });
  expect(carried(loop.save())).toMatchObject({ tokens: 0 });
});

test("a first look starts at the last turn that is too old to matter", () => {
  // Dated in the future, so that it would be remembered if it were read.
  const thread = transcript(id(1)).at("2030-01-01").turn("a", LUNA).record([1]);
  thread
    .at("2027-01-05")
    .turn("b")
    .record([2])
    .wait(2 * GAUGE_MEMORY_MS)
    .turn("c")
    .record([3]);
  expect(Object.keys(carried(thread.save()).caches)).toEqual([SOL]);
});

test.each([
  ["both windows", { primary: meter(96, 10_080), secondary: meter(12, 300) }, [300, 10_080]],
  [
    "a weekly primary",
    { limit_id: "codex", primary: meter(96, 10_080), secondary: null },
    [10_080],
  ],
  ["a null primary", { primary: null, secondary: meter(96, 10_080) }, [10_080]],
  ["another bucket", { limit_id: "codex_other", primary: meter(96, 10_080) }, [60]],
  ["no window", { primary: null, secondary: null }, [60]],
  ["no limits", null, [60]],
])("the quota is the plan's latest reading, after %s", (_, limits, minutes) => {
  const thread = transcript(id(1)).count([1], [1], { primary: meter(5, 60) });
  const { quota } = readGauges(
    thread.event("token_count", { info: null, rate_limits: limits }).save(),
  );
  const percents = { 60: 5, 300: 12, 10080: 96 };
  expect(quota).toEqual({
    at: thread.now() - (minutes[0] === 60 ? 2 : 1),
    windows: minutes.map((n) => ({ windowMinutes: n, usedPercent: percents[n], resetsAt: 18e11 })),
  });
});

test("an old file's wait becomes the time of the reset", () => {
  const thread = transcript(id(1)).count([1], [1], {
    primary: meter(5, 300, { resets_in_seconds: 90 }),
  });
  const { at, windows } = readGauges(thread.save()).quota;
  expect(windows[0].resetsAt).toBe(at + 90_000);
});

test("a file that is cut short, rewritten, replaced or archived is still read right", async () => {
  const textOf = (...sizes) =>
    sizes.reduce((thread, size) => thread.record([size]), transcript(id(1)).turn("a")).text();
  const path = saveFile(`sessions/${id(1)}.jsonl`, "");
  const look = async () => [carried(path).tokens, Math.round((await costOf(id(1))).usd * 5e5)];
  for (const sizes of [[100, 200], [100], [700], [300, 400, 500]]) {
    writeFileSync(path, textOf(...sizes));
    expect(await look()).toEqual([sizes.at(-1), sizes.reduce((a, b) => a + b)]);
  }
  renameSync(saveFile("new", textOf(900, 400, 500)), path);
  expect(await look()).toEqual([500, 1800]);
  renameSync(path, saveFile(`archived_sessions/${id(1)}.jsonl`, ""));
  expect(await look()).toEqual([0, 1800]);
});

test("cost takes in children and their children, and no fork or stranger", async () => {
  const big = { text: "x".repeat(1.5e6) };
  const root = transcript(id(1)).turn("a").record([100_000]);
  root.row("response_item", big).row("response_item", big).turn("b");
  root.record([100_000]).record([7], { model: "local" }).save();
  child(id(2), id(1)).turn("c", SOL, "low", "b").record([50_000]).save();
  later(id(3), { parent_thread_id: id(2) })
    .turn("d", SOL, "low", "b")
    .record([50_000])
    .save();
  later(id(4), { forked_from_id: id(1) })
    .turn("e")
    .record([50_000])
    .save();
  transcript(id(5)).turn("f").record([50_000]).save();
  const guess = { guessedUsd: expect.closeTo(7 * 2e-6, 8), unpricedModel: "local" };
  const expected = { usd: expect.closeTo(0.6), ...guess };
  expect(await Promise.all([costOf(id(1)), costOf(id(1))])).toMatchObject([expected, expected]);
});
