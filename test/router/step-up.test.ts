import { expect, test } from "vitest";
import { workOf } from "../../src/agents/shell/work.ts";
import { nextStepOf, taskAfterStep } from "../../src/router/step-up.ts";
import { TAKEOVER_FILES, TAKEOVER_REQUESTS } from "../../src/router/takeover.ts";
import { evidenceIn, NO_WORK, workAfter } from "../../src/router/turn-work.ts";
import { factsOf } from "../support/facts.ts";

const ran =
  (passed) =>
  (line = "npm test") => ({ type: "check", check: workOf(line).check, passed });
const [red, green] = [ran(false), ran(true)];
const edit = (...files) => ({ type: "edit", files });
const [code, spec] = [edit("/p/src/a.ts"), edit("/p/src/a.test.ts")];
const requests = (count) => Array(count).fill({ type: "request" });
const files = (count) => Array.from({ length: count }, (_, index) => edit(`${index}.ts`));
const [AGAIN, KEEPS] = ["step_failed_again", "step_keeps_failing"];

test.each([
  ["a first failure", [code, red()]],
  ["a failure that is only run again", [red(), red(), red()]],
  [
    "red then green, over and over",
    [spec, red(), code, green(), spec, red(), code, green(), code, red()],
  ],
  ["tests that are written to fail", [spec, red(), spec, red(), edit("tests/b.py"), red()]],
  ["first failures of different kinds", [red(), code, red("tsc"), code, red("eslint .")]],
  ["first failures of different tests", [red("pytest a.py"), code, red("pytest b.py")]],
  ["one request too few", requests(TAKEOVER_REQUESTS - 1)],
  [
    "one file too few, each edited twice",
    [...files(TAKEOVER_FILES - 1), ...files(TAKEOVER_FILES - 1)],
  ],
  ["a long turn", requests(TAKEOVER_REQUESTS), "step_requests"],
  ["edits across many files", files(TAKEOVER_FILES), "step_files"],
  ["a failure after one round", [red(), code, code, code, red()], AGAIN],
  ["a failure after an edit of unknown files", [red(), edit(), red()], AGAIN],
  ["a type error in a test, after an edit of it", [red("tsc"), spec, red("tsc")], AGAIN],
  ["a failure after two rounds", [red(), code, red(), code, red()], AGAIN, KEEPS],
  [
    "the same, narrowed down",
    [red(), code, red("jest a"), code, green("tsc"), red("jest a -t b")],
    AGAIN,
    KEEPS,
  ],
])("the evidence in %s", (_, events, ...[routine, other]) => {
  const work = events.reduce(workAfter, NO_WORK);
  expect([evidenceIn(work, true), evidenceIn(work, false)]).toEqual([routine, other]);
});

test("what is kept of a turn does not grow with it", () => {
  const events = files(1000).flatMap((one, index) => [one, red(`pytest t${index}.py`)]);
  expect(JSON.stringify(events.reduce(workAfter, NO_WORK)).length).toBeLessThan(1000);
});

const luna = { model: "gpt-6-luna", effort: "medium" };
const sol = (effort) => ({ model: "gpt-6.2-sol", effort });
const paused = (kind, target = "") => ({ pauses: [{ kind, target }] });
const deepAt = (reasoningEffort) => ({ config: { routes: { deep: { reasoningEffort } } } });

test.each([
  ["economy", luna, {}, sol("medium")],
  ["economy", sol("low"), {}, sol("medium")],
  ["standard", sol("medium"), {}, sol("high")],
  ["deep", sol("high"), {}, sol("xhigh")],
  ["deep", sol("xhigh"), {}],
  ["deep", sol("max"), deepAt("ultra")],
  ["standard", sol("high"), deepAt("high")],
  ["standard", { model: "gpt-6.3-astra", effort: "low" }, {}],
  ["economy", luna, paused("pair", "gpt-6.2-sol")],
  ["economy", luna, paused("switch")],
  ["economy", sol("low"), paused("switch"), sol("medium")],
  ["standard", sol("medium"), paused("pair", "gpt-6.2-sol/high")],
  ["standard", sol("medium"), { shortage: { usedPercent: 95 } }, sol("high")],
  ["standard", sol("high"), { shortage: { usedPercent: 95 } }],
  ["economy", luna, { choices: { pin: luna } }],
  ["economy", luna, { choices: { hold: luna } }],
  ["economy", luna, { config: { mode: "advisor" } }],
  ["economy", luna, { config: { routing: { stepUp: false } } }],
])("the next step of %s on %j with %j", (route, pair, ...[facts, next]) => {
  expect(nextStepOf({ route, pair, method: "scorer" }, factsOf(facts))?.pair).toEqual(next);
});

test.each(["pin", "hold", "control", "setting"])(
  "a pair that came by %s has no next step",
  (method) => {
    expect(nextStepOf({ route: "economy", pair: luna, method }, factsOf())).toBeUndefined();
  },
);

test("a chore that steps up leaves a harder open task as it is", () => {
  const openTask = { route: "deep", pair: sol("xhigh"), floor: "concurrency", failures: 1 };
  expect(taskAfterStep({ route: "standard", pair: sol("medium"), openTask })).toEqual(openTask);
});
