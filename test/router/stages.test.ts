import { expect, test } from "vitest";
import { formatPair } from "../../src/domain/pairs.ts";
import { composeNotice } from "../../src/turn/notice.ts";
import { decideWith } from "../support/facts.ts";

const TYPO = "Fix the typo in the README.";
const RACE = "Fix the race condition between the two workers.";
const TERRA_HIGH = { model: "gpt-6.1-terra", effort: "high" };

const decide = (prompt, options = {}) => decideWith(prompt, undefined, options).decision;
const summary = ({ route, pair, method }) => `${route} ${formatPair(pair)} ${method}`;

function thread(...prompts) {
  const turns = [];
  for (const prompt of prompts) turns.push(decide(prompt, { recent: turns.toReversed() }));
  return turns.map(({ pair }) => formatPair(pair).replace(/^gpt-[\d.]+-/, ""));
}

test.each([
  [TYPO, "economy gpt-6-luna/medium scorer"],
  [RACE, "deep gpt-6.2-sol/xhigh floor"],
  [`${RACE} Think harder.`, "deep gpt-6.2-sol/max floor"],
  [`${TYPO} Think harder.`, "economy gpt-6-luna/medium scorer"],
  [`Use economy. ${RACE}`, "economy gpt-6-luna/medium control"],
  [`Use Terra. ${TYPO}`, "standard gpt-6.1-terra/medium control"],
  [`Use Sol. ${TYPO}`, "deep gpt-6.2-sol/xhigh control"],
  [`Use Astra. ${TYPO}`, "deep gpt-6.3-astra/xhigh control"],
  [`Use Sol/high. ${RACE} Think harder.`, "deep gpt-6.2-sol/high control"],
  [`Use Luna/ultra. ${RACE}`, "deep gpt-6.2-sol/xhigh floor"],
  [`Use only Luna/low; do not switch models. ${RACE}`, "economy gpt-6-luna/low pin"],
  ["Use Terra for the parser", "standard gpt-6.1-terra/medium control"],
  ["", "standard gpt-6.2-sol/low scorer"],
  ["Gië Nôrü-Viçmônî", "standard gpt-6.2-sol/low scorer"],
  ["Году Гадузо", "standard gpt-6.2-sol/low scorer"],
  ["continue", "standard gpt-6.2-sol/low followup"],
])("%j is %s", (prompt, expected) => {
  expect(summary(decide(prompt))).toBe(expected);
});

test.each([
  [RACE, { pin: TERRA_HIGH }, "standard gpt-6.1-terra/high pin"],
  [`Use Sol. ${TYPO}`, { pin: TERRA_HIGH }, "standard gpt-6.1-terra/high pin"],
  [
    "Keep using Luna/ultra for this thread.",
    { pin: TERRA_HIGH },
    "standard gpt-6.1-terra/high pin",
  ],
  [`Clear the model pin. ${RACE}`, { pin: TERRA_HIGH }, "deep gpt-6.2-sol/xhigh floor"],
  [RACE, { hold: TERRA_HIGH }, "deep gpt-6.1-terra/high hold"],
  [`Use Luna. ${TYPO}`, { hold: TERRA_HIGH }, "economy gpt-6-luna/medium control"],
  [`Resume automatic routing. ${TYPO}`, { hold: TERRA_HIGH }, "economy gpt-6-luna/medium scorer"],
])("%j under %j is %s", (prompt, choices, expected) => {
  expect(summary(decide(prompt, { choices }))).toBe(expected);
});

test("a follow-up keeps the previous route until a new task releases it", () => {
  expect(thread(RACE, "continue", "yes, option 2", TYPO, "继续")).toEqual([
    "sol/xhigh",
    "sol/xhigh",
    "sol/xhigh",
    "luna/medium",
    "luna/medium",
  ]);
});

test("follow-ups stay on a cheaper pair that the user chose, and never on a dearer one", () => {
  const after = (model) =>
    thread(`Use ${model}. Refactor the parser.`, "continue", "go on").slice(1);
  expect(after("Sol/low")).toEqual(["sol/low", "sol/low"]);
  expect(after("Astra")).toEqual(["sol/xhigh", "sol/xhigh"]);
});

test("a follow-up with no previous route keeps the thread's pair", () => {
  expect(decide("continue", { current: TERRA_HIGH }).pair).toEqual(TERRA_HIGH);
});

test("a follow-up does not keep a pair that a user's rule forbids", () => {
  const config = { routing: { rules: { standard: { phrases: ["continue"] } } } };
  const current = { model: "gpt-6-luna", effort: "low" };
  expect(summary(decide("continue", { config, current }))).toBe(
    "standard gpt-6.2-sol/low followup",
  );
});

test("two failed attempts in a row raise the effort to max, until a new task", () => {
  const failed = "I'm still getting the same error.";
  expect(thread(failed, failed, "continue", TYPO, failed)).toEqual([
    "sol/xhigh",
    "sol/max",
    "sol/max",
    "luna/medium",
    "sol/xhigh",
  ]);
});

test("reviews, goals and plans never land on economy, and advisor mode stays on Luna", () => {
  expect(decide(TYPO, { kind: "review" }).route).toBe("standard");
  expect(formatPair(decide(RACE, { config: { mode: "advisor" } }).pair)).toBe("gpt-6-luna/medium");
  expect(decide(RACE, { config: { mode: "advisor" }, choices: { pin: TERRA_HIGH } }).pair).toEqual(
    TERRA_HIGH,
  );
});

test.each([
  [`Use economy. ${RACE}`, {}, "calls for a higher route"],
  [`Use 3 agents. ${RACE}`, {}, "The limit is 2."],
  [`Use 3 agents. ${RACE}`, { config: { routing: { maxAutomaticAgents: 1 } } }, "The limit is 1."],
  [`Use 3 agents. No subagents. ${RACE}`, {}, "conflict"],
  [`Use 2 agents. ${RACE}`, { choices: { pin: TERRA_HIGH } }, "pinned"],
])("%j is answered aloud", (prompt, options, words) => {
  expect(composeNotice(undefined, decide(prompt, options), [])).toContain(words);
});
