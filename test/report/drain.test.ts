import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { latestThreadIn } from "../../src/codex/transcript/thread-id.ts";
import { parseConfig } from "../../src/config/schema.ts";
import { buildReport } from "../../src/report/build.ts";
import { parsePeriod } from "../../src/report/period.ts";
import { renderTerminal } from "../../src/report/terminal/view.ts";
import { recordDecision } from "./decisions.ts";
import { child, id, LUNA, later, SOL, saveFile, transcript } from "./transcripts.ts";

beforeEach(() => void vi.setSystemTime("2027-01-05T12:30Z"));
afterEach(() => void vi.useRealTimers());

const INSTALLED = '[mcp_servers.tokenx]\ncommand = "node"';
const commands = (settings = {}) =>
  buildReport({ config: parseConfig(settings) }).advice.map(({ command }) => command);
const large = (meta = {}, model = SOL, effort = "medium") =>
  transcript(id(1), meta).turn("a", model, effort).record([150_000]);
const ranByTokenX = (effort, method = "scorer") =>
  recordDecision({ sessionId: id(1), turnId: "a" }, { pair: { model: SOL, effort }, method });

test("each cause has the cost of its own requests", () => {
  const thread = transcript(id(1)).turn("a").record([50_000]);
  thread.poll().record([50_000, 50_000]).record([100_000, 10_000]).record([100_001, 100_000]);
  thread.row("compacted", {}).turn("b", SOL, "high").record([20_000]);
  thread.tier("priority").turn("c", SOL, "medium").record([20_000, 20_000]).save();
  child(id(2), id(1)).turn("d", SOL, "low", "b").record([5000]).save();
  const { causes, totals, costliestTurns } = buildReport();
  const usd = Object.fromEntries(
    Object.entries(causes).map(([name, { costUsd }]) => [name, costUsd]),
  );
  expect(usd).toEqual({
    largeContexts: 0.010002,
    cacheMisses: 0.076,
    polls: 0.005,
    children: 0.01,
    effort: 0.04,
    fast: 0.004,
  });
  expect(causes.effort.share).toBeCloseTo(0.04 / totals.costUsd);
  expect(costliestTurns.map(({ number, costUsd }) => [number, costUsd])).toEqual([
    [1, 0.296002],
    [2, 0.05],
    [3, 0.004],
  ]);
});

test("the windows come first, with the flag that narrows the report to the fullest", () => {
  const resets_at = Date.parse("2027-01-05T15:00Z") / 1000;
  large()
    .count([150_000], undefined, { primary: { used_percent: 91, window_minutes: 300, resets_at } })
    .save();
  expect(renderTerminal(buildReport())).toMatch(
    /5-hour limit.*91% used.*--since 3h.*shares overlap.*Costliest turns.*Worth changing.*By thread/s,
  );
  expect(renderTerminal(buildReport({ period: parsePeriod({ since: "3h" }) }))).not.toContain(
    "--since",
  );
  expect(buildReport({ period: parsePeriod({ until: "2027-01-02" }) }).meter).toBeNull();
});

test.each([
  ["codex-tui", "", {}, ["tokenx install && tokenx codex"]],
  ["codex-tui", INSTALLED, {}, ["tokenx codex"]],
  ["codex_vscode", INSTALLED, {}, ["tokenx install --editor"]],
  ["zed", INSTALLED, {}, ["tokenx install"]],
  ["codex_exec", INSTALLED, {}, ['tokenx exec "PROMPT"']],
  ["Codex Desktop", "", {}, ["tokenx install --context-limit"]],
  ["Codex Desktop", "model_auto_compact_token_limit = 200000", {}, []],
  ["codex-tui", INSTALLED, { enabled: false }, ["tokenx config set enabled true"]],
  [
    "codex-tui",
    INSTALLED,
    { context: { enabled: false } },
    ["tokenx config set context.enabled true"],
  ],
])(
  "large contexts from %s, with %j and %j, get the step that is missing",
  (originator, toml, settings, expected) => {
    saveFile("config.toml", toml);
    large({ originator }).save();
    expect(commands(settings)).toEqual(expected);
  },
);

test("the two costliest habits are named", () => {
  transcript(id(1)).tier("priority").turn("a", "gpt-6.3-astra", "xhigh").record([150_000]).save();
  expect(buildReport().advice).toMatchObject([
    { id: "model", text: expect.stringMatching(/Astra took 100%.*75% less/) },
    { id: "fast", text: expect.stringMatching(/Fast took 100%.*50% less/) },
  ]);
});

test("nothing is advised for small threads, Luna, or what TokenX already looks after", () => {
  transcript(id(1)).turn("a").record([50_000]).save();
  expect(commands()).toEqual([]);
  large({}, LUNA, "xhigh").save();
  expect(commands()).toEqual([]);
  large({}, SOL, "xhigh").save();
  ranByTokenX("xhigh");
  expect(commands()).toEqual([]);
  ranByTokenX("xhigh", "hold");
  expect(commands()).toEqual(["/model"]);
});

test("a habit that was given up is not advised against", () => {
  const thread = transcript(id(1), {}, "2027-01-02T12:00Z")
    .tier("priority")
    .turn("a")
    .record([90_000]);
  thread.save();
  expect(commands()).toEqual(["/fast"]);
  saveFile("config.toml", 'service_tier = "default"');
  expect(commands()).toEqual([]);
  saveFile("config.toml", "");
  thread.at("2027-01-05T12:00Z").tier("default").turn("b").record([1000]).save();
  expect(commands()).toEqual([]);
});

test("large contexts of last week count only while the user still runs without TokenX", () => {
  const thread = transcript(id(1), {}, "2027-01-02T12:00Z").turn("old").record([150_000]);
  thread.at("2027-01-05T12:00Z").turn("a").record([1000]).save();
  expect(commands()).toEqual(["tokenx install && tokenx codex"]);
  ranByTokenX("low");
  expect(commands()).toEqual([]);
});

test("the command that toggles Fast is given only while the last request has it on", () => {
  const thread = transcript(id(1)).tier("priority").turn("a").record([90_000]);
  thread.save();
  later(id(2)).turn("b").record([1000]).save();
  expect([commands(), buildReport({ thread: id(1) }).advice]).toEqual([[], []]);
  thread.wait(120_000).tier("ultrafast").turn("c").record([1000]).save();
  expect(commands()).toEqual(["/ultrafast"]);
});

test("a report on an earlier period or thread does not advise against what has been given up", () => {
  transcript(id(1), {}, "2027-01-02T12:00Z").turn("a", "gpt-6.3-astra").record([150_000]).save();
  const ids = () =>
    [{ period: parsePeriod({ until: "2027-01-03" }) }, { thread: id(1) }].map((options) =>
      buildReport(options)
        .advice.map((advice) => advice.id)
        .join(),
    );
  expect(ids()).toEqual(["model,tokenx", "model,tokenx"]);
  transcript(id(2)).turn("b").record([1000]).save();
  expect(ids()).toEqual(["tokenx", "tokenx"]);
  saveFile("config.toml", INSTALLED);
  expect(ids()).toEqual(["", ""]);
});

test.each([{ subagent: { other: "guardian" } }, { internal: "guardian" }, { subagent: "review" }])(
  "a thread from %j is not the user's habit, nor their latest thread",
  (source) => {
    const cwd = process.cwd();
    transcript(id(1), { cwd }).turn("a").record([1000]).save();
    later(id(2), { cwd, source })
      .tier("priority")
      .turn("b", "gpt-6.3-astra", "xhigh")
      .record([150_000])
      .save();
    expect([commands(), latestThreadIn(cwd)]).toEqual([[], id(1)]);
  },
);

test("a review counts in its share where an older release names no parent", () => {
  large({ source: { subagent: "review" } }).save();
  expect(buildReport().causes.children.share).toBe(1);
});

test("a configured model that TokenX would leave alone is named before the set-up", () => {
  large({}, "gpt-5.1").save();
  saveFile("config.toml", 'model = "gpt-5.1"');
  expect(buildReport().advice[0].text).toContain("names gpt-5.1. If /model does not list it");
  saveFile("config.toml", 'model = "gpt-5.6-sol"');
  expect(buildReport().advice[0].text).not.toContain("/model");
});

test("advice on polling alone does not speak of large contexts", () => {
  transcript(id(1)).turn("a").poll().record([50_000]).save();
  expect(buildReport().advice[0].text).toMatch(/^Polling took 100% in turns/);
});

test("on a plan the shares are of credits in any period, unless nothing took credits", () => {
  const resets_at = Date.parse("2027-01-05T15:00Z") / 1000;
  const thread = transcript(id(1), {}, "2027-01-02T12:00Z");
  thread.turn("a", "deepseek-flash").record([150_000]).at("2027-01-03T12:00Z");
  thread.turn("b").record([1000]).tier("priority").turn("c").record([1000]).at("2027-01-05T12:00Z");
  thread
    .count([1], undefined, { primary: { used_percent: 9, window_minutes: 300, resets_at } })
    .save();
  const until = (day) => buildReport({ period: parsePeriod({ until: day }) });
  expect(until("2027-01-03").causes.fast.share).toBeCloseTo(2.5 / 3.5);
  expect(renderTerminal(until("2027-01-03"))).toContain("Where the credits went");
  expect(until("2027-01-02")).toMatchObject({
    shareOf: "usd",
    causes: { largeContexts: { share: 1 } },
    costliestTurns: [{ share: 1 }],
  });
});
