import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { NO_USAGE } from "../../src/domain/usage.ts";
import { buildReport } from "../../src/report/build.ts";
import { parsePeriod } from "../../src/report/period.ts";
import { recordCall } from "../../src/store/calls.ts";
import { recordDenial } from "../../src/store/denials.ts";
import { withStore } from "../support/store.ts";
import { recordDecision } from "./decisions.ts";
import { child, id, LUNA, later, SOL, saveFile, transcript } from "./transcripts.ts";

beforeEach(() => void vi.setSystemTime("2027-01-05T11:59:59Z"));
afterEach(() => void vi.useRealTimers());

const turn = (turnId, sessionId = id(1)) => ({ sessionId, turnId });
const decide = (turnId, route, model, effort, applied) =>
  recordDecision(turn(turnId), { route, pair: { model, effort } }, applied);
const call = (ref, kind, model, inputTokens) =>
  withStore((store) =>
    recordCall(store, ref, {
      kind,
      pair: { model, effort: "low" },
      usage: { ...NO_USAGE, inputTokens },
    }),
  );

test("a turn that ran on Sol when Luna was decided shows Sol and is flagged", () => {
  decide("a", "economy", LUNA, "medium", false);
  decide("b", "standard", SOL, "low");
  transcript(id(1)).turn("a").record([300]).turn("b").record([200]).turn("c").record([100]).save();
  const { routing, byModel, byRoute, byThread } = buildReport();
  expect(byModel.map(({ model }) => model)).toEqual([SOL]);
  expect(byRoute.map((row) => [row.route, row.inputTokens])).toEqual([
    ["economy", 300],
    ["standard", 200],
    ["unrouted", 100],
  ]);
  expect(routing).toMatchObject({
    turns: 3,
    decidedTurns: 2,
    mismatches: [{ decided: `${LUNA}/medium`, ran: `${SOL}/low`, applied: false, turns: 1 }],
  });
  expect(byThread[0].turns.map(({ mismatch }) => mismatch)).toEqual([true, false, false]);
});

test("an effort that the transcript leaves out is the model's default", () => {
  decide("a", "standard", SOL, "low");
  decide("b", "deep", SOL, "xhigh");
  transcript(id(1)).turn("a", SOL, null).record([1]).turn("b", SOL, null).record([1]).save();
  const { mismatches } = buildReport({ catalog: [{ slug: SOL, defaultEffort: "low" }] }).routing;
  expect(mismatches).toMatchObject([{ decided: `${SOL}/xhigh`, ran: `${SOL}/low` }]);
});

test("a child on a cheaper pair counts under its turn's route and flags nothing", () => {
  decide("a", "deep", SOL, "xhigh");
  transcript(id(1)).turn("a", SOL, "xhigh").record([100]).turn("b").record([1]).save();
  child(id(2), id(1)).turn("c", LUNA, "medium", "a").record([50]).save();
  const { byRoute, routing } = buildReport();
  expect(byRoute[0]).toMatchObject({ route: "deep", inputTokens: 150 });
  expect(routing.mismatchedTurns).toBe(0);
});

test("a review is joined by the reviewer's own turn id", () => {
  decide("reviewer", "standard", SOL, "low");
  later(id(2), { session_id: id(1), source: { subagent: "review" } })
    .turn("reviewer", SOL, "low", "a")
    .record([5])
    .save();
  expect(buildReport()).toMatchObject({
    byRoute: [{ route: "standard" }],
    byRole: [{ role: "review" }],
  });
});

test("TokenX's own calls are in the totals, under their turn, and count against the saving", () => {
  saveFile("config.toml", `model = "${SOL}"`);
  decide("a", "standard", SOL, "low");
  transcript(id(1)).turn("a").record([100_000]).save();
  call(turn(""), "classifier", LUNA, 10_000);
  call(turn("a"), "advisor", SOL, 10_000);
  call(turn("", ""), "worker", "deepseek-flash", 1_000_000);
  const { totals, overhead, saving, byThread } = buildReport();
  expect([totals.costUsd, overhead.costUsd]).toEqual([0.371, 0.171]);
  expect(saving).toMatchObject({
    baselineUsd: 0.2,
    estimatedSavingUsd: -0.171,
    onDecidedTurnsUsd: -0.171,
  });
  const roles = byThread.map(({ threadId, turns }) => [
    threadId,
    ...turns.map(({ agents }) => agents.map(({ role }) => role)),
  ]);
  expect(roles).toEqual([
    [id(1), ["root", "classifier", "advisor"]],
    [null, ["worker"]],
  ]);
});

test("denials and calls follow the chosen period and thread", () => {
  for (const number of [1, 2]) transcript(id(number)).turn("a").record([1]).save();
  for (const session of [id(1), id(1), id(2), "gone"])
    withStore((store) => recordDenial(store, turn("a", session), "unplanned"));
  call(turn("a", id(2)), "advisor", SOL, 10);
  const counts = (options) => {
    const { routing, overhead } = buildReport(options);
    return [routing.deniedSpawns, overhead.requests];
  };
  expect(counts({})).toEqual([4, 1]);
  expect(counts({ thread: "0001" })).toEqual([2, 0]);
  expect(counts({ period: parsePeriod({ since: "2027-01-08" }) })).toEqual([0, 0]);
  expect(() => counts({ thread: "0000" })).toThrow("2 threads match");
});

test("a corrupt store costs the routes, not the report", () => {
  saveFile("tokenx/state.db", "not a database, though long enough to be taken for one");
  transcript(id(1)).turn("a").record([7]).save();
  expect(buildReport()).toMatchObject({
    totals: { inputTokens: 7 },
    warnings: [expect.stringContaining("corrupt")],
  });
});
