import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/schema.ts";
import { planResume, wantsResume } from "../../src/launch/usage-limit.ts";

const NOW = new Date(2027, 0, 4, 12, 0, 0).getTime();
const at = (...time) => new Date(2027, 0, ...time).getTime();
const limit = (when) => ({ message: `You’ve hit your usage limit. Try again ${when}.` });
const window = (usedPercent, resetsAt) => ({ windowMinutes: 300, usedPercent, resetsAt });
const advice = { toArm: "Arm it.", toCancel: "Cancel it." };
const plan = (failure, more) =>
  planResume({ failure, windows: [], now: NOW, isArmed: true, advice, ...more });

test.each([
  ["the message's minute", "at 3:05 PM", [], at(4, 15, 5)],
  ["another day", "at Jan 11th, 2027 12:07 AM", [], at(11, 0, 7)],
  ["the meter's second", "at 3:05 PM", [window(99, at(4, 15, 5, 42))], at(4, 15, 5, 42)],
  ["the message, where the meter is old", "at 3:05 PM", [window(100, at(4, 13))], at(4, 15, 5)],
  [
    "the last window that is used up",
    "later",
    [window(100, at(4, 13)), window(100, at(6)), window(50, at(9))],
    at(6),
  ],
])("the first try follows %s", (_, when, windows, reset) => {
  expect(plan(limit(when), { windows }).next.at).toBe(reset + 1000);
});

test("an unarmed turn gets the time and the advice, and an empty balance gets nothing", () => {
  expect(plan(limit("at 3:05 PM"), { isArmed: false })).toEqual({
    notice: "TokenX: your usage limit resets 15:05, in 3 h 5 min. Arm it.",
  });
  expect(plan({ message: "Quota exceeded.", codexErrorInfo: "usageLimitExceeded" })).toEqual({});
});

function triesUntilGivingUp(failure, windows) {
  const [times, notices] = [[], []];
  for (let { next, notice } = plan(failure, { windows }); ; ) {
    if (notice) notices.push(notice);
    if (!next)
      return { times, notices, gaps: times.slice(1).map((time, index) => time - times[index]) };
    times.push(next.at);
    ({ next, notice } = plan(failure, { windows, now: next.at, retries: next.retries }));
  }
}

test("a late reset is tried at growing intervals for some hours, with three lines in all", () => {
  const { gaps, notices, times } = triesUntilGivingUp(limit("at 1:00 PM"), [
    window(100, at(4, 13)),
  ]);
  expect(gaps).toEqual(gaps.toSorted((a, b) => a - b));
  expect([gaps[0], gaps.at(-1)]).toEqual([8000, 900_000]);
  expect((times.at(-1) - times[0]) / 3_600_000).toBeCloseTo(8, 0);
  expect(notices).toEqual(
    [/by itself then/, /growing intervals/, /no longer/].map((text) => expect.stringMatching(text)),
  );
});

test("a reset that is known only to the minute is met within ten seconds", () => {
  const { times } = triesUntilGivingUp(limit("at 1:00 PM"), []);
  for (let reset = at(4, 13); reset < at(4, 13, 1); reset += 1000) {
    expect(times.find((time) => time >= reset) - reset).toBeLessThan(10_000);
  }
});

test("a try that meets the week's limit waits for that, aloud", () => {
  const { next, notice } = plan(limit("at Jan 8th, 2027 9:00 AM"), {
    retries: { count: 1, toldLate: false },
  });
  expect([next.at, notice]).toEqual([at(8, 9) + 1000, expect.stringContaining("Fri Jan 08 09:00")]);
});

test("the user's last word beats the setting", () => {
  const [off, on] = [false, true].map((autoResume) => parseConfig({ quota: { autoResume } }));
  const [arm, disarm] = ["continue after the reset", "don't continue after the reset"];
  expect([wantsResume(off, ["go"]), wantsResume(on, ["go"])]).toEqual([false, true]);
  expect([wantsResume(off, [disarm, arm, "and the docs"]), wantsResume(on, [arm, disarm])]).toEqual(
    [true, false],
  );
});
