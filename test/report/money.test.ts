import { expect, test } from "vitest";
import { billFor } from "../../src/domain/prices.ts";
import { NO_USAGE } from "../../src/domain/usage.ts";
import { buildReport } from "../../src/report/build.ts";
import { id, LUNA, SOL, transcript } from "./transcripts.ts";

const thread = () => transcript(id(1)).turn("a");

test.each([
  ["fresh, cached and output tokens", (t) => t.record([200_000, 100_000, 10_000]), 0.31, 7.75],
  [
    "cache writes, which a plan does not charge for",
    (t) => t.record([100_000, 0, 0, 100_000]),
    0.25,
    5,
  ],
  ["a request of exactly 272K", (t) => t.record([272_000]), 0.544, 13.6],
  ["a long-context request", (t) => t.record([300_000, 100_000, 10_000]), 0.97, 24.25],
  [
    "two requests that are long only together",
    (t) => t.record([200_000]).record([200_000]),
    0.8,
    20,
  ],
  ["the same in an older file", (t) => t.count([200_000]).count([400_000]), 0.8, 20],
  [
    "Fast, until it is switched off",
    (t) => t.tier("priority").record([100_000]).tier("default").record([100_000]),
    0.6,
    17.5,
  ],
  ["Fast with a long context", (t) => t.tier("priority").record([300_000]), 2.4, 75],
  ["the ultrafast tier", (t) => t.tier("ultrafast").record([100_000]), 1.2, 40],
  ["the flex tier", (t) => t.tier("flex").record([100_000]), 0.1, 2.5],
])("Sol's dollars and credits are right for %s", (_, add, costUsd, credits) => {
  add(thread()).save();
  expect(buildReport().totals).toMatchObject({ costUsd, credits });
});

test.each([
  ["2027-01-05T01:00Z", 0.3],
  ["2027-01-05T04:00Z", 0.15],
  ["2027-01-05T09:59Z", 0.3],
  ["2027-01-09T02:00Z", 0.15],
])("a million DeepSeek tokens at %s cost $%d and no credits", (time, usd) => {
  const service = { at: Date.parse(time), tier: "", longContext: true };
  expect(billFor("deepseek-flash", { ...NO_USAGE, inputTokens: 1e6 }, service, {})).toEqual({
    usd,
    credits: 0,
  });
});

test.each([
  ["gpt-5.5", 0.575],
  ["gpt-5.4", 0.2875],
  ["gpt-5.4-mini", 0.08625],
  ["gpt-5.3-codex", 0.23625],
  ["gpt-5.2-codex", 0.23625],
  ["gpt-5.1-codex-max", 0.16875],
  ["gpt-5.1-codex-mini", 0.03375],
  ["gpt-5-codex", 0.16875],
  ["gpt-5", 0.16875],
  ["gpt-5.4-2026-03-05", 0.2875],
  ["openai/gpt-5.5", 0.575],
  ["gpt-daybreak-blue-latest", 0.575],
  ["openrouter/openai/gpt-6.2-sol", 0.205],
  ["global.openai.gpt-6.2-sol", 0.205],
  ["openai.gpt-5.5", 0.6325],
  ["us.openai.gpt-6.2-sol", 0.2255],
  ["codex-auto-review", null],
  ["gpt-5.5-turbo", null],
  ["notopenai/gpt-5.5", null],
])("a request on %s costs $%s", (model, costUsd) => {
  transcript(id(1)).turn("a", model).record([100_000, 50_000, 10_000]).save();
  expect(buildReport().totals.costUsd).toBe(costUsd);
});

test.each([
  ["a long request on a model with one rate", "gpt-4.1", "", 2],
  ["a long request on gpt-5.4", "gpt-5.4", "", 5],
  ["Fast on gpt-5.5, which has a rate of its own", "openai/gpt-5.5", "priority", 25],
])("a million tokens cost their published price for %s", (_, model, tier, usd) => {
  const service = { at: 0, tier, longContext: true };
  expect(billFor(model, { ...NO_USAGE, inputTokens: 1e6 }, service, {}).usd).toBe(usd);
});

test("an unknown model is unpriced, and on neither side of the saving, until config prices it", () => {
  thread().record([100_000]).turn("b", "qwen").record([50_000]).save();
  const report = buildReport();
  expect(report.totals).toMatchObject({
    inputTokens: 150_000,
    costUsd: 0.2,
    unpricedTokens: 50_000,
  });
  expect(report.byModel[1]).toMatchObject({ model: "qwen", costUsd: null });
  expect(report.saving.estimatedSavingUsd).toBe(0);
  expect(report.warnings).toEqual([expect.stringMatching(/unpriced.*qwen/i)]);
  const priced = buildReport({ prices: { qwen: { input: 1, cached: 0, output: 1 } } });
  expect(priced).toMatchObject({ totals: { costUsd: 0.25, credits: 5 }, warnings: [] });
});

test("a tier with no known rate is named", () => {
  thread().tier("scale").record([1000]).save();
  expect(buildReport().warnings).toEqual([expect.stringContaining("service tier scale")]);
});

test.each([
  ["a warm switch costs the cache that it lost", (t) => t.turn("b", SOL), 1, 0.19],
  ["a switch after 30 idle minutes is free", (t) => t.at("2027-01-05T12:31Z").turn("b", SOL), 1, 0],
  ["a switch after a compaction is free", (t) => t.row("compacted", {}).turn("b", SOL), 1, 0],
  [
    "an effort change that empties the cache is a switch",
    (t) => t.turn("b", LUNA, "high"),
    1,
    0.009,
  ],
  ["a cache miss on the same pair is no switch", (t) => t.turn("b", LUNA), 0, 0],
])("%s", (_, change, count, costUsd) => {
  change(transcript(id(1)).turn("a", LUNA).record([100_000]))
    .record([110_000])
    .save();
  expect(buildReport().switches).toEqual({ count, costUsd });
});

test("an effort change that keeps the cache is no switch", () => {
  thread().record([100_000]).turn("b", SOL, "high").record([110_000, 99_000]).save();
  expect(buildReport()).toMatchObject({ switches: { count: 0 } });
});
