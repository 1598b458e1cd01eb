import { expect, test } from "vitest";
import { formatPair } from "../../src/domain/pairs.ts";
import { meterOf, shortageOf, windowName } from "../../src/domain/quota.ts";
import { decideThread, decideWith } from "../support/facts.ts";

const shortage = { windowMinutes: 10_080, usedPercent: 96, resetsAt: undefined };
const RACE = "Fix the race condition between the two queue workers";
const FAILED_TWICE = [RACE, "That did not work", "Still failing"];
const lastPair = (prompts, options) => formatPair(decideThread(prompts, options).at(-1).pair);

test.each([
  [[RACE], "xhigh", "high"],
  [FAILED_TWICE, "max", "high"],
  [[...FAILED_TWICE, "Still failing. Use Sol"], "max", "high"],
  [[...FAILED_TWICE, "Still failing. Use the deep route"], "max", "xhigh"],
  [[...FAILED_TWICE, "Use Sol/max"], "max", "max"],
  [[`${RACE}. Think harder`], "max", "max"],
  [["Keep using Sol/max for this thread", RACE], "max", "max"],
])("%j runs on %s, and on %s while the quota is short", (prompts, usual, paced) => {
  expect(lastPair(prompts)).toBe(`gpt-6.2-sol/${usual}`);
  expect(lastPair(prompts, { shortage })).toBe(`gpt-6.2-sol/${paced}`);
});

test("a picked pair and an effort from Codex's config are not paced", () => {
  const pair = { model: "gpt-6.2-sol", effort: "max" };
  for (const set of [{ picked: pair }, { projectPair: pair }, { setForKind: { effort: "max" } }]) {
    expect(lastPair([RACE], { shortage, ...set })).toBe("gpt-6.2-sol/max");
  }
});

test("pacing is said when it first changes a turn, and not again however long the thread", () => {
  expect(decideWith("Fix the typo in README.md", undefined, { shortage }).remarks).toEqual([]);
  expect(decideWith(RACE, undefined, { shortage }).remarks.join()).toMatch(/^96% of your weekly/);
  const chores = Array(12).fill("Fix the typo in README.md");
  const recent = decideThread([RACE, ...chores], { shortage })
    .toReversed()
    .slice(0, 8);
  expect(decideWith(RACE, undefined, { shortage, recent }).remarks).toEqual([]);
});

test("agents are planned only when asked for, and then run no higher than high", () => {
  const unit = { id: "a", ordinal: 1, role: "implementer", policy: "REACT", objective: "Fix it" };
  const reply = { route: "deep", assignments: [unit] };
  expect(decideWith(RACE, reply).plan).toHaveLength(1);
  expect(decideWith(RACE, reply, { shortage }).plan).toEqual([]);
  const { plan } = decideWith(`${RACE}. Use one agent`, reply, { shortage });
  expect(plan.map(({ pair }) => pair.effort)).toEqual(["high"]);
});

const HOUR = 3_600_000;
const NOW = 1000 * HOUR;

/** Readings of a five-hour window, newest first, each as [hours ago, percent]. */
const meter = (hoursLeft, ...readings) =>
  meterOf(
    (until) =>
      readings
        .map(([ago, usedPercent]) => ({
          at: NOW - ago * HOUR,
          windows: [{ windowMinutes: 300, usedPercent, resetsAt: NOW + hoursLeft * HOUR }],
        }))
        .find(({ at }) => at <= until),
    NOW,
  );

test.each([
  ["nearly used", true, meter(0.1, [0, 90])],
  ["just under that, close to the reset", false, meter(0.1, [0, 89])],
  ["running out hours early", true, meter(4, [0, 50])],
  ["fast but not yet half used", false, meter(4.5, [0, 49])],
  ["running out only just early", false, meter(2, [0, 65])],
  ["slow at first and fast of late", true, meter(2, [0, 60], [1, 5])],
  ["fast at first and slow of late", false, meter(3, [0, 70], [1, 68])],
  ["read two hours ago", true, meter(1, [2, 96])],
  ["read longer ago", false, meter(1, [2.01, 96])],
  ["past its reset", false, meter(-0.01, [0.1, 100])],
  ["read in the future", false, meter(3, [-1, 96])],
])("a window that is %s is short: %s", (_, isShort, reading) => {
  expect(shortageOf(reading) !== undefined).toBe(isShort);
});

test("the forecast carries the meter's rise forward, and ignores an earlier window", () => {
  expect(meter(3, [0, 60], [1, 20]).windows[0].runsOutAt).toBe(NOW + HOUR);
  expect(meter(4, [0, 50], [2, 40]).windows[0].runsOutAt).toBe(NOW + HOUR);
  expect(meter(4, [0, 0]).windows[0].runsOutAt).toBeUndefined();
});

test("a window is named by its length", () => {
  const names = [15, 299, 300, 1440, 10_079, 43_200].map((windowMinutes) =>
    windowName({ windowMinutes }),
  );
  expect(names).toEqual(["15-minute", "5-hour", "5-hour", "daily", "weekly", "30-day"]);
});
