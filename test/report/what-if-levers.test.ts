import { expect, test } from "vitest";
import { localRouter } from "../../src/cli/what-if.ts";
import { RELEASE_CATALOG as catalog } from "../../src/codex/catalog.ts";
import { parseConfig } from "../../src/config/schema.ts";
import { buildReport } from "../../src/report/build.ts";
import { savingBetween } from "../../src/report/estimate/effort.ts";
import { whatIfEstimate } from "../../src/report/estimate/wording.ts";
import { parsePeriod } from "../../src/report/period.ts";
import { renderTerminal } from "../../src/report/terminal/view.ts";
import { replayThread } from "../../src/router/context/replay.ts";
import { recordDecision } from "./decisions.ts";
import { child, id, LUNA, later, SOL, saveFile, transcript } from "./transcripts.ts";

const [TERRA, ASTRA] = ["gpt-6.1-terra", "gpt-6.3-astra"];
const TYPO = "Fix the typo in the README";
const FEATURE = "Add a CSV export to the orders page, with tests";
const RACE = "Find the race condition in the token refresh and fix it";

const replay = (settings = {}, options = {}) =>
  buildReport({ catalog, router: localRouter(parseConfig(settings), catalog), ...options });
const middles = ({ whatIf }) =>
  Object.fromEntries(
    Object.entries(whatIf.levers).map(([name, { estimatedSavingUsd }]) => [
      name,
      estimatedSavingUsd,
    ]),
  );
const text = (report) => renderTerminal(report).replace(/\s+/g, " ");
const oneTurn = (model, effort, prompt = FEATURE) =>
  transcript(id(1)).turn("a", model, effort).prompt(prompt).record([10_000, 0, 1000]);

/** Four turns of 15 requests that grow to 200K tokens, of which every third only polls. */
function longThread({ meta = {}, model = SOL, tier = "" } = {}) {
  const thread = transcript(id(1), meta).tier(tier);
  const turns = [];
  let input = 20_000;
  for (const name of "abcd") {
    thread.turn(name, model, "medium").prompt(FEATURE);
    const requests = Array.from({ length: 15 }, (_, index) => {
      const request = {
        gapMs: 5000,
        input,
        cached: input === 20_000 ? 0 : input - 3000,
        output: 300,
        onlyPolls: index % 3 === 2,
        followsCompaction: false,
      };
      input += 3000;
      if (request.onlyPolls) thread.poll();
      thread.wait(5000).record([request.input, request.cached, request.output]);
      return request;
    });
    turns.push({ requests });
  }
  thread.save();
  return { fixedTokens: 20_000, turns };
}

test("context and waiting are what the savings replay gives for the same requests", () => {
  const recorded = longThread();
  const config = parseConfig({});
  const cost = (levers) =>
    replayThread(recorded, {
      config,
      switchTokens: 0,
      modelFor: () => ({ model: SOL }),
      ...levers,
    }).reduce((a, b) => a + b);
  const compacting = { limitTokens: config.context.limitTokens, compactsBetweenTurns: true };
  const report = replay();
  const { context, waiting, model, effort } = middles(report);
  expect(report.whatIf.actualUsd).toBe(report.totals.costUsd);
  expect(context).toBeCloseTo(cost({}) - cost(compacting), 6);
  expect(waiting).toBeCloseTo(cost(compacting) - cost({ ...compacting, waitsFree: true }), 6);
  expect([context !== 0, waiting > 0, model, effort]).toEqual([true, true, 0, 0]);
  expect(report.whatIf.estimatedSavingUsd).toBeCloseTo(context + waiting, 6);
  expect(report.whatIf.estimatedUsd).toBeCloseTo(cost({ ...compacting, waitsFree: true }), 6);
});

test.each(["gpt-5.6-sol", "gpt-5.5", "gpt-5.3-codex", "gpt-5.4-2026-03-05"])(
  "a history on %s earns what the same one on today's Sol does",
  (model) => {
    longThread();
    const today = replay().whatIf;
    longThread({ model });
    expect(today.isRepriced).toBe(false);
    expect(replay().whatIf).toEqual({ ...today, isRepriced: true });
    expect(text(replay())).toMatch(/would cost \S+ without TokenX.*prices of the models that ran/);
    expect(text(replay())).not.toMatch(/\$\S+ as they ran/);
  },
);

test.each(["openai/gpt-5.4", "openai.gpt-6.3-astra"])(
  "a history on %s, which TokenX would leave alone, earns nothing and gets no advice",
  (model) => {
    longThread({ model });
    const { whatIf, advice } = replay();
    expect(whatIf).toMatchObject({ highUsd: 0, skippedPrompts: 4 });
    expect([advice, buildReport().advice]).toEqual([[], []]);
  },
);

test.each([
  [0.0401, 0.0403, /^On turns/],
  [0.036, 0.044, /^Between 12% and 15%, on/],
  [-0.06, -0.03, /^Between \$0.03 \(10%\) and \$0.06 \(20%\), on/],
  [-0.06, 0, /^Between \$0.00 \(0%\) and \$0.06 \(20%\), on/],
  [-0.0401, 0.0403, /^Between a loss of \$0.04 \(13%\) and a saving of \$0.04 \(13%\), on/],
])("a range from %d to %d names two ends only where they differ", (lowUsd, highUsd, words) => {
  const whatIf = { ...replay().whatIf, actualUsd: 0.3, ...savingBetween(lowUsd, highUsd) };
  expect(whatIfEstimate(whatIf).against).toMatch(words);
});

test("Fast doubles both sides", () => {
  longThread();
  const { actualUsd, estimatedUsd } = replay().whatIf;
  longThread({ tier: "priority" });
  expect(replay().whatIf).toMatchObject({
    actualUsd: expect.closeTo(2 * actualUsd),
    estimatedUsd: expect.closeTo(2 * estimatedUsd),
  });
});

test("with context.enabled off, neither context nor waiting earns anything", () => {
  longThread();
  const off = replay({ context: { enabled: false } });
  expect(middles(off)).toMatchObject({ context: 0, waiting: 0 });
  expect(text(off)).toContain("Context off: context.enabled is false");
});

test.each(["codex_exec", "Codex Desktop"])(
  "%s gets only the backstop, and the user's own limit stands",
  (originator) => {
    longThread({ meta: { originator } });
    expect(middles(replay()).context).not.toBe(0);
    saveFile("config.toml", "model_auto_compact_token_limit = 200000");
    expect(middles(replay())).toMatchObject({ context: 0, waiting: 0 });
    expect(text(replay()).includes("4 prompts from the desktop app")).toBe(
      originator !== "codex_exec",
    );
  },
);

test("effort is a range, which is a saving from xhigh and a loss for a hard task", () => {
  oneTurn(SOL, "xhigh").save();
  expect(replay().whatIf).toMatchObject({
    lowUsd: expect.closeTo(0.01 * (1 - 0.41 / 0.65), 6),
    highUsd: expect.closeTo(0.03 * (1 - 1.86 / 4.71), 6),
    estimatedSavingUsd: expect.closeTo(0.0109, 4),
  });
  oneTurn(SOL, "medium", RACE).save();
  const report = replay();
  expect(report.whatIf.levers.effort).toMatchObject({
    lowUsd: expect.closeTo(0.03 * (1 - 4.71 / 1.86), 6),
    highUsd: expect.closeTo(0.01 * (1 - 0.65 / 0.41), 6),
  });
  expect(text(report)).toContain("Estimated loss with TokenX: $0.03");
  const command = "tokenx config set routes.deep.reasoningEffort medium";
  expect(report.advice.map((advice) => advice.command)).toEqual([command]);
  expect(replay({ routes: { deep: { reasoningEffort: "medium" } } }).whatIf.lowUsd).toBe(0);
});

test.each([
  [ASTRA, 0.09, "Leaving Astra saves $0.09"],
  [TERRA, -0.015, "up from Terra costs $0.0"],
  [LUNA, -0.0285, "up from Luna costs $0.03"],
])("the model line says what leaving %s means", (model, usd, note) => {
  oneTurn(model, "medium").save();
  const report = replay();
  expect(middles(report).model).toBeCloseTo(usd, 6);
  expect(text(report)).toContain(note);
  expect(report.advice.some(({ id }) => id === "tokenx")).toBe(usd > 0);
});

test("ordinary work on the user's own standard pair does not change", () => {
  oneTurn(TERRA, "low").save();
  const { whatIf } = replay({ routes: { standard: { model: TERRA, reasoningEffort: "low" } } });
  expect(whatIf).toMatchObject({ prompts: 1, lowUsd: 0, highUsd: 0 });
});

test.each([[["deep"]], [["standard", "deep"]]])(
  "an older release on the routes %j earns no credit",
  (names) => {
    const old = { ...catalog.find(({ slug }) => slug === SOL), slug: "gpt-5.6-sol" };
    const routes = Object.fromEntries(names.map((name) => [name, { model: old.slug }]));
    oneTurn(old.slug, "medium").save();
    const both = [...catalog, old];
    expect(
      middles(buildReport({ catalog: both, router: localRouter(parseConfig({ routes }), both) }))
        .model,
    ).toBe(0);
  },
);

test("advisor mode says what its figure leaves out", () => {
  oneTurn(SOL, "medium").save();
  expect(text(replay({ mode: "advisor" }))).toContain("Sol's advice costs is not counted");
});

test("a routine prompt is priced on Luna, and its children as they ran", () => {
  oneTurn(SOL, "medium", TYPO).save();
  child(id(2), id(1)).turn("c", "gpt-5.6-sol", "low", "a").prompt(RACE).record([50_000]).save();
  const report = replay();
  expect(report.whatIf).toMatchObject({
    prompts: 1,
    actualUsd: 0.13,
    moves: [{ to: `${LUNA}/medium` }],
  });
  expect(middles(report).model).toBeCloseTo(0.0285, 6);
});

test("a routine turn that ran long is taken over, and its follow-up stays there", () => {
  const thread = oneTurn(SOL, "medium", TYPO);
  for (let made = 1; made < 60; made++) thread.record([10_000, 10_000, 1000]);
  thread.turn("b", SOL, "medium").prompt("continue").record([10_000, 10_000]).save();
  const report = replay();
  expect(middles(report).model / report.whatIf.actualUsd).toBeLessThan(1 / 3);
  expect(report.byThread[0].turns.map(({ wouldRun }) => wouldRun.pair.model)).toEqual([LUNA, SOL]);
});

test("a switch pays for a cold cache and new instructions, in a fork too", () => {
  const thread = transcript(id(1)).turn("a", LUNA, "medium").prompt(TYPO).record([50_000]);
  const fork = later(id(2), { forked_from_id: id(1), history_base: thread.base() });
  thread.save();
  fork.turn("b", LUNA, "medium").prompt(FEATURE).record([50_000, 50_000]).save();
  expect(middles(replay()).model).toBeCloseTo(0.0005 - 0.1, 6);
  thread.turn("c", LUNA, "medium").prompt(FEATURE).record([50_000, 50_000]).save();
  expect(middles(replay({}, { thread: id(1) })).model).toBeCloseTo(0.0005 - 0.122, 6);
});

test("a pair that the user changed to in a thread is held", () => {
  const thread = oneTurn(SOL, "medium").turn("b", ASTRA, "high").prompt(FEATURE).record([21_000]);
  thread.turn("c", ASTRA, "high").prompt(TYPO).record([21_000, 21_000]).save();
  expect(replay().whatIf).toMatchObject({ prompts: 3, lowUsd: 0, highUsd: 0 });
});

test("turns that TokenX already ran are on neither side", () => {
  const ran = (turnId, applied) =>
    recordDecision(
      { sessionId: id(1), turnId },
      { pair: { model: SOL, effort: "medium" } },
      applied,
    );
  longThread();
  for (const name of "abc") ran(name, true);
  ran("d", false);
  const report = replay();
  expect(report.whatIf).toMatchObject({
    prompts: 1,
    routedPrompts: 3,
    actualUsd: report.byThread[0].turns[3].costUsd,
  });
  ran("d", true);
  expect(text(replay())).toContain("no turn here that TokenX would change. Left out: 4 prompts");
});

test("a compaction after a turn that TokenX ran is left out with it", () => {
  recordDecision({ sessionId: id(1), turnId: "a" }, { pair: { model: SOL, effort: "medium" } });
  oneTurn(SOL, "medium").turn("compaction", SOL, "medium").record([150_000]).save();
  const { whatIf, advice } = replay();
  expect([whatIf.actualUsd, advice, buildReport().advice]).toEqual([0, [], []]);
});

test("only the part of a turn that falls in the period counts", () => {
  oneTurn(ASTRA, "medium").at("2027-01-09T12:00Z").record([10_000]).save();
  const report = replay({}, { period: parsePeriod({ since: "2027-01-08" }) });
  expect([report.whatIf.actualUsd, middles(report).model]).toEqual([0.08, 0.06]);
});
