import { expect, test } from "vitest";
import { defaultConfig } from "../../src/config/schema.ts";
import { KNOWN_SLUGS } from "../../src/domain/catalog.ts";
import { compactionPays } from "../../src/router/context/compaction.ts";
import { historyAfter } from "../../src/router/context/history.ts";
import { replayThread } from "../../src/router/context/replay.ts";
import { historyOf } from "../support/history.ts";

const config = defaultConfig();
const SOL = { model: KNOWN_SLUGS.sol, effort: "medium" };
const LUNA = { model: KNOWN_SLUGS.luna, effort: "medium" };
const BUSY = { turns: [15, 15, 15] };

const pays = (history, more = {}) =>
  compactionPays({ history, config, handBackTokens: 300, now: 0, ...more });

test.each([
  ["a busy, large thread", true, historyOf(SOL, 90_000, BUSY)],
  ["a busy, small one", false, historyOf(SOL, 40_000, BUSY)],
  ["a large one of short turns", false, historyOf(SOL, 90_000, { turns: [2, 1, 2] })],
  [
    "the same, where the provider caches nothing",
    true,
    historyOf(SOL, 90_000, { turns: [3, 3, 3], cached: 0 }),
  ],
  ["one on a trip to the economy model", false, historyOf(LUNA, 200_000, BUSY)],
  ["one on an unpriced model", false, historyOf({ ...SOL, model: "own" }, 200_000, BUSY)],
])("compacting %s pays: %s", (_, expected, history) => {
  expect(pays(history)).toBe(expected);
});

test("a cold cache, or an answer too long to hand back, leaves the thread as it is", () => {
  const history = historyOf(SOL, 80_000, BUSY);
  const others = [{}, { now: 4 * 3_600_000 }, { handBackTokens: 2_000 }, { handBackTokens: 2_001 }];
  expect(others.map((more) => pays(history, more))).toEqual([true, false, true, false]);
});

test("a thread is not compacted again before the last time has paid off", () => {
  const from = historyAfter(historyOf(SOL, 70_000, BUSY), { compactedTo: 18_000, at: 0 });
  const regrown = (requests) => pays(historyOf(SOL, 115_000, { from, turns: [requests] }));
  expect([regrown(5), regrown(20)]).toEqual([false, true]);
});

const request = (input, cached, more) => ({ gapMs: 1_000, input, cached, output: 100, ...more });
const microUsd = (turns, policy = {}) =>
  replayThread(
    { fixedTokens: 10_000, turns: turns.map((requests) => ({ requests })) },
    { config, switchTokens: 11_000, modelFor: () => SOL, ...policy },
  ).map((usd) => Math.round(usd * 1e6));

test("a replay with no lever bills each request as it was recorded", () => {
  const turns = [[request(20_000, 4_000), request(30_000, 19_000)], [request(31_000, 1_000)]];
  expect(microUsd(turns)).toEqual([32_000 + 400 + 22_000 + 1_900 + 2_000, 60_000 + 100 + 1_000]);
});

test("a replayed compaction pays for its read, its summary and the rereading", () => {
  const turns = [[request(100_000, 100_000)], [request(130_000, 100_000)]];
  // The first turn's answer and its frame come back: 200 tokens.
  const left = 10_000 + 2_925 + 200;
  const summary = 100_000 * 0.1 + 30_000 * 2 + 3_000 * 10;
  const next = 9_984 * 0.1 + (left - 9_984) * 2 + 1_000;
  const reread = 13_871 * 2 + 4.3 * ((left + 13_871 / 2 - 13_871 / 8.6) * 0.1 + 2_500);
  expect(microUsd(turns, { limitTokens: 120_000 })[1]).toBe(Math.round(summary + next + reread));
});

test("a free poll costs only its growth, and one is paid every five minutes", () => {
  const poll = (input) => [request(input, input - 100, { onlyPolls: true, gapMs: 160_000 })];
  const turns = [[request(20_000, 0)], ...[20_100, 20_200, 20_300].map(poll)];
  expect(microUsd(turns, { waitsFree: true }).slice(1)).toEqual([3_200, 200, 3_220]);
});

test("a replayed switch adds its instructions, and the way back is warm for 30 minutes", () => {
  const wayBack = (gapMs) => {
    const models = [SOL, LUNA, SOL];
    const turns = [
      [request(20_000, 0)],
      [request(20_000, 20_000)],
      [request(20_000, 20_000, { gapMs })],
    ];
    return microUsd(turns, { modelFor: () => models.shift() }).slice(1);
  };
  expect(wayBack(60_000)).toEqual([3_100 + 50, 22_000 * 2 + 2_000 + 1_000]);
  expect(wayBack(1_860_000)[1]).toBe(42_000 * 2 + 1_000);
});

test("a cache that is lost during free polls is paid for once, by the next request", () => {
  const poll = (input, cached) => [request(input, cached, { onlyPolls: true })];
  const turns = [poll(20_000, 0), poll(20_100, 0), poll(20_200, 0), [request(20_200, 20_200)]];
  expect(microUsd(turns, { waitsFree: true }).slice(1)).toEqual([200, 200, 40_200 + 10 + 1_000]);
});

test("a replayed takeover pays for the request that it cancels", () => {
  const modelFor = () => ({ ...LUNA, takeover: { ...SOL, afterRequests: 1 } });
  const turns = [[request(20_000, 0), request(20_000, 20_000)]];
  expect(microUsd(turns, { modelFor })).toEqual([2_050 + 200 + (31_000 * 2 + 1_000)]);
});
