import { expect, test } from "vitest";
import { formatPair } from "../../src/domain/pairs.ts";
import { composeNotice } from "../../src/turn/notice.ts";
import { decideWith, factsOf, pairsOfThread } from "../support/facts.ts";

const TYPO = "Fix the typo in the README.";
const RACE = "Fix the race condition between the two workers.";
const TERRA_HIGH = { model: "gpt-6.1-terra", effort: "high" };

const decide = (prompt, options = {}) => decideWith(prompt, undefined, options).decision;
const summary = ({ route, pair, method }) => `${route} ${formatPair(pair)} ${method}`;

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
  ["", "standard gpt-6.2-sol/medium scorer"],
  ["Gië Nôrü-Viçmônî", "standard gpt-6.2-sol/medium scorer"],
  ["Году Гадузо", "standard gpt-6.2-sol/medium scorer"],
  ["continue", "standard gpt-6.2-sol/medium followup"],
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

test("follow-ups stay on a cheaper pair that the user chose, and never on a dearer one", () => {
  const after = (model) =>
    pairsOfThread(`Use ${model}. Refactor the parser.`, "continue", "go on").slice(1);
  expect(after("Sol/high")).toEqual(["sol/high", "sol/high"]);
  expect(after("Astra")).toEqual(["sol/xhigh", "sol/xhigh"]);
});

test("a follow-up with no previous route keeps the thread's pair", () => {
  expect(decide("continue", { current: TERRA_HIGH }).pair).toEqual(TERRA_HIGH);
});

test("a follow-up does not keep a pair that a user's rule forbids", () => {
  const config = { routing: { rules: { standard: { phrases: ["continue"] } } } };
  const current = { model: "gpt-6-luna", effort: "low" };
  expect(summary(decide("continue", { config, current }))).toBe(
    "standard gpt-6.2-sol/medium followup",
  );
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

test("a guess of deep runs one effort below the deep pair, and never below standard", () => {
  const guessed = (config) =>
    decideWith(
      "Use 2 agents. Refactor the parser.",
      { route: "deep", assignments: [] },
      { config },
    );
  expect(summary(guessed({}).decision)).toBe("deep gpt-6.2-sol/high classifier");
  const routes = { standard: { reasoningEffort: "high" }, deep: { reasoningEffort: "high" } };
  expect(guessed({ routes }).decision.pair.effort).toBe("high");
  const weighed =
    "Weigh a distributed cache against event-driven sync for consistency and failover";
  expect(summary(decide(weighed))).toBe("deep gpt-6.2-sol/high scorer");
  expect(pairsOfThread(weighed, "go on", "think harder")).toEqual([
    "sol/high",
    "sol/high",
    "sol/max",
  ]);
});

test.each([
  ["standard", TYPO, "standard", "floor"],
  ["standard", "continue", "standard", "followup"],
  ["standard", "thanks, that worked", "standard", "floor"],
  ["standard", RACE, "deep", "floor"],
  ["deep", "Add a logout button", "deep", "floor"],
  ["standard", `Use economy. ${TYPO}`, "economy", "control"],
])("with routing.minimumRoute %s, %j is %s by %s", (minimumRoute, prompt, route, method) => {
  const reply = { route: "economy", assignments: [] };
  const { decision } = decideWith(prompt, reply, { config: { routing: { minimumRoute } } });
  expect(decision).toMatchObject({ route, method });
  expect(decision.reasons.includes("below_floor")).toBe(method === "control");
});

test("an effort alone keeps a held model, gives way to a pin, and is clamped aloud", () => {
  const prompt = `Use max effort. ${TYPO}`;
  const under = (choices) => summary(decide(prompt, { choices }));
  expect(under({ hold: TERRA_HIGH })).toBe("deep gpt-6.1-terra/max control");
  expect(under({ pin: TERRA_HIGH })).toBe("standard gpt-6.1-terra/high pin");
  const catalog = factsOf().catalog.map((model) => ({ ...model, efforts: ["low", "high"] }));
  const clamped = decide(prompt, { catalog });
  expect(clamped.pair.effort).toBe("high");
  expect(composeNotice(undefined, clamped, [])).toContain("lacks that effort");
});
