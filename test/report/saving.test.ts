import { expect, test } from "vitest";
import { parseBaseline } from "../../src/report/baseline.ts";
import { buildReport } from "../../src/report/build.ts";
import { renderHtml } from "../../src/report/html/page.ts";
import { renderTerminal } from "../../src/report/terminal/view.ts";
import { recordDecision } from "./decisions.ts";
import { child, id, LUNA, SOL, saveFile, transcript } from "./transcripts.ts";

const ASTRA = "gpt-6.3-astra";
const configure = (model, effort) =>
  saveFile("config.toml", `model = "${model}"\nmodel_reasoning_effort = "${effort}"`);
const views = (report) => [renderTerminal(report), renderHtml(report)];

/** A turn that a launcher ran. */
function run(thread, turnId, model, effort, method = "scorer") {
  recordDecision({ sessionId: id(1), turnId }, { pair: { model, effort }, method });
  return thread.turn(turnId, model, effort);
}

test("turns that TokenX did not run, or only advised on, get no saving line", () => {
  configure(SOL, "high");
  recordDecision(
    { sessionId: id(1), turnId: "b" },
    { pair: { model: LUNA, effort: "low" } },
    false,
  );
  transcript(id(1)).turn("a", ASTRA).record([100_000]).turn("b", LUNA).record([100_000]).save();
  const report = buildReport();
  expect(report.saving).toMatchObject({ turns: 0, estimatedSavingUsd: 0 });
  for (const view of views(report)) expect(view).not.toMatch(/saving|loss/i);
  expect(renderTerminal(buildReport({ baseline: parseBaseline("sol", {}) }))).toContain(
    `$0.21 for the same tokens on ${SOL}`,
  );
});

test("a lower effort than the user's own is a range, from the output alone to the whole turn", () => {
  configure(SOL, "high");
  run(transcript(id(1)), "a", SOL, "medium")
    .record([100_000, 0, 10_000])
    .turn("b", LUNA)
    .record([9])
    .save();
  const report = buildReport();
  expect(report.saving).toMatchObject({
    turns: 1,
    requestsAtLowerEffort: 1,
    lowUsd: expect.closeTo(0.1 * (0.56 / 0.41 - 1), 6),
    highUsd: expect.closeTo(0.3 * (3.47 / 1.86 - 1), 6),
    estimatedSavingUsd: expect.closeTo(0.148, 3),
  });
  for (const view of views(report))
    expect(view).toMatch(/saving so far.*\$0\.15.*Between \$0\.04.*and \$0\.26/s);
});

test("a saving against Astra says that a less capable model's price is part of it", () => {
  run(transcript(id(1)), "a", SOL, "medium")
    .record([100_000])
    .save();
  for (const view of views(buildReport())) expect(view).toMatch(/less\s+capable\s+than\s+Astra/);
  configure(SOL, "high");
  for (const view of views(buildReport())) expect(view).not.toContain("Astra");
});

test("each turn is measured against the settings that it began with, unless --baseline names a pair", () => {
  configure(ASTRA, "medium");
  const thread = transcript(id(1));
  const pair = { model: LUNA, effort: "medium" };
  const runOver = (turnId, model) => {
    recordDecision({ sessionId: id(1), turnId }, { pair, usual: model && { ...pair, model } });
    thread.turn(turnId, LUNA, "medium").record([100_000]).save();
    return buildReport();
  };
  runOver("a", SOL);
  const same = runOver("b", SOL);
  expect(same.saving).toMatchObject({ baseline: { model: SOL }, highUsd: 0.38 });
  for (const view of views(same)) expect(view).toMatch(/settings\s+were\s+then/);
  runOver("c", "unpriced-model");
  const mixed = runOver("d", undefined);
  expect(mixed.saving).toMatchObject({
    turns: 4,
    byBaseline: [{ turns: 2 }, { turns: 1 }, { model: ASTRA }],
    highUsd: 0.38 + 0.79,
  });
  for (const view of views(mixed))
    expect(view).toMatch(/most\s+often\s+gpt-6.2-sol.*less\s+capable\s+than\s+Astra/s);
  expect(buildReport({ baseline: parseBaseline("luna", {}) }).saving.highUsd).toBe(0);
});

test("a higher effort is called a loss", () => {
  configure(SOL, "low");
  run(transcript(id(1)), "a", SOL, "xhigh")
    .record([100_000, 0, 10_000])
    .save();
  for (const view of views(buildReport())) expect(view).toContain("Estimated loss so far");
});

test.each([
  ["a newer release of the user's model", "gpt-5.6-sol", SOL, "scorer"],
  ["an older release of it", SOL, "gpt-5.6-sol", "scorer"],
  ["a model from before the families", "gpt-5.5", SOL, "scorer"],
  ["a pin", SOL, LUNA, "pin"],
  ["a model that the user picked", SOL, ASTRA, "hold"],
])("%s earns no credit and no blame", (_, own, ran, method) => {
  configure(own, "medium");
  run(transcript(id(1)), "a", ran, "medium", method)
    .record([100_000, 0, 1000])
    .save();
  expect(buildReport().saving).toMatchObject({ turns: 1, lowUsd: 0, highUsd: 0 });
});

test("the user's own agent on a cheap model earns no credit, and a planned one does", () => {
  configure(SOL, "medium");
  run(transcript(id(1)), "a", SOL, "medium")
    .record([10])
    .save();
  child(id(2), id(1)).turn("c", LUNA, "medium", "a").record([100_000]).save();
  expect(buildReport().saving.highUsd).toBe(0);
  child(id(3), id(1), "tx_a_1_repo_reader").turn("d", LUNA, "medium", "a").record([100_000]).save();
  expect(buildReport().saving.highUsd).toBe(0.19);
});

test("the cache and the instructions that a switch cost count against the saving", () => {
  configure(SOL, "medium");
  const thread = transcript(id(1));
  run(thread, "a", SOL, "medium").record([100_000]);
  run(thread, "b", LUNA, "medium").record([111_000]);
  run(thread, "c", SOL, "medium").record([122_000]).record([122_000, 122_000]).save();
  const { totals, saving } = buildReport();
  // The baseline reads 100K once, and then three times from the cache.
  expect(saving.highUsd).toBeCloseTo(0.23 - totals.costUsd, 6);
  expect(saving.highUsd).toBeLessThan(0);
});

test.each([
  [
    `model = "${ASTRA}"\nmodel_reasoning_effort = "high"`,
    { model: ASTRA, effort: "high", source: "codex-config" },
  ],
  ['\ufeffmodel = "x"\r\nprofile = "p"\r\n[profiles.p]\r\nmodel = "gpt-6-luna"', { model: LUNA }],
  ['[profiles.unused]\nmodel = "gpt-6-luna"', { model: ASTRA, effort: "low", source: "assumed" }],
  ["model = ", { model: ASTRA, source: "assumed" }],
])("the default baseline follows the config %j", (toml, baseline) => {
  saveFile("config.toml", toml);
  expect(buildReport().saving.baseline).toMatchObject(baseline);
});

test("with no model configured, the baseline is the first model that the catalog lists", () => {
  const catalog = [ASTRA, SOL].map((slug) => ({
    slug,
    listed: slug === SOL,
    defaultEffort: "medium",
  }));
  expect(buildReport({ catalog }).saving.baseline).toMatchObject({ model: SOL, effort: "medium" });
});

test("an unpriced baseline gives an unknown saving", () => {
  configure("qwen", "low");
  run(transcript(id(1)), "a", LUNA, "medium")
    .record([100_000])
    .save();
  const report = buildReport();
  expect(report.saving.estimatedSavingUsd).toBeNull();
  expect(renderTerminal(report)).toContain("Estimated saving so far: unknown");
});

test("a headline never shows unpriced tokens as free", () => {
  const thread = transcript(id(1)).turn("a", "qwen").record([75_000]);
  thread.save();
  expect(buildReport().totals.costUsd).toBeNull();
  for (const view of views(buildReport())) expect(view).not.toContain("$0");
  thread.turn("b").record([25_000]).save();
  for (const view of views(buildReport()))
    expect(view).toMatch(/\$0\.05\+.*leaves out 75% of the tokens/s);
});

test("a baseline is a family or a priced slug in any letter case", () => {
  expect(parseBaseline("Sol/HIGH", {})).toMatchObject({ model: SOL, effort: "high" });
  expect(parseBaseline("GPT-6-Luna", {})).toMatchObject({ model: LUNA, effort: undefined });
  expect(parseBaseline("org/Big", { "org/Big": { input: 1, cached: 1, output: 1 } }).model).toBe(
    "org/Big",
  );
  expect(() => parseBaseline("sol/hard", {})).toThrow(/"hard" is not an effort/);
});
