import fc from "fast-check";
import { expect, test } from "vitest";
import { formatPair } from "../../src/domain/pairs.ts";
import { POLICIES, ROLES } from "../../src/domain/roles.ts";
import { ROUTES } from "../../src/domain/routes.ts";
import { advertise } from "../../src/turn/advertise.ts";
import { ONE_AGENT, planOf, TWO_AGENTS } from "../support/agents.ts";
import { decideWith } from "../support/facts.ts";

const RACE = "Fix the race condition between the two workers.";
const EVERY_ROLE = ["repo_reader", "repo_reviewer", "file_editor/REACT"];

const pairsOf = ({ plan }) => plan.map(({ pair }) => formatPair(pair).replace(/^gpt-[\d.]+-/, ""));
const changed = (change) => {
  const reply = planOf(["repo_reader", "repo_reader"]);
  Object.assign(reply.assignments[1], change);
  return reply;
};

test.each([
  ["a repeated id", changed({ id: "u0" })],
  ["a repeated ordinal", changed({ ordinal: 1 })],
  ["a gap in the ordinals", changed({ ordinal: 3 })],
  ["DEEP on an economy child", changed({ policy: "DEEP" })],
  ["fewer units than asked for", planOf(["repo_reader"])],
  ["more units than asked for", planOf(EVERY_ROLE)],
  ["no reply", "classifier_timeout"],
])("a plan with %s is dropped whole, and the user is told", (_, reply) => {
  const { plan, decision } = decideWith(TWO_AGENTS, reply, {
    config: { dispatch: { unplanned: "deny" } },
  });
  expect(plan).toEqual([]);
  expect(decision.reasons).toContain("agents_unmet");
});

test("a count is clamped to the cap of the route that the classifier picks", () => {
  const prompt = "Use 3 agents to look through the modules.";
  expect(decideWith(prompt, planOf(EVERY_ROLE, "deep")).plan).toEqual([]);
  expect(decideWith(prompt, planOf(EVERY_ROLE.slice(1), "deep")).plan).toHaveLength(2);
});

test("only a request for a single agent gets a unit without a plan", () => {
  expect(decideWith(ONE_AGENT, "classifier_off").plan).toMatchObject([
    { role: "implementer", policy: "REACT" },
  ]);
  expect(decideWith("Use subagents to tidy the modules.", "classifier_off").plan).toEqual([]);
});

test("a child runs at the lowest of its role's route, its configured route and its parent's", () => {
  const prompt = "Use deep. Use 2 agents to list the modules.";
  const reply = planOf(["file_editor/REACT", "repo_reviewer"]);
  const config = { roles: { repo_reviewer: { route: "standard" } } };
  expect(pairsOf(decideWith(prompt, reply))).toEqual(["luna/medium", "sol/xhigh"]);
  expect(pairsOf(decideWith(prompt, reply, { config }))).toEqual(["luna/medium", "sol/medium"]);
  expect(pairsOf(decideWith(prompt.replace("deep", "economy"), reply))).toEqual([
    "luna/medium",
    "luna/medium",
  ]);
  expect(pairsOf(decideWith(prompt.replace("deep", "Terra"), reply))).toEqual([
    "luna/medium",
    "terra/medium",
  ]);
  expect(pairsOf(decideWith(prompt.replace("deep", "Astra"), reply))).toEqual([
    "luna/medium",
    "sol/xhigh",
  ]);
});

test("under a floor writers run at the parent's route, and readers do not", () => {
  const config = { roles: { file_editor: { route: "economy" } } };
  const reply = planOf(["file_editor/REACT", "repo_reader"]);
  expect(pairsOf(decideWith(`Use 2 agents. ${RACE}`, reply, { config }))).toEqual([
    "sol/xhigh",
    "luna/medium",
  ]);
});

const anyReply = fc.record({
  route: fc.constantFrom(...ROUTES),
  assignments: fc
    .array(
      fc.record({
        id: fc.string(),
        role: fc.constantFrom(...ROLES),
        policy: fc.constantFrom(...POLICIES),
        objective: fc.string(),
      }),
      { maxLength: 6 },
    )
    .map((units) => units.map((unit, index) => ({ ...unit, ordinal: index + 1 }))),
});

test.each([
  [RACE, "gpt-6.2-sol/xhigh", 2],
  ["Use 4 agents to audit the login flow for SQL injection.", "gpt-6.2-sol/xhigh", 2],
  ["It keeps failing after your fix. No subagents.", "gpt-6.2-sol/xhigh", 0],
  ["Use Terra. Use subagents to tidy the modules.", "gpt-6.1-terra/medium", 3],
  ["Keep using Terra/high for this thread. Use 2 agents.", "gpt-6.1-terra/high", 0],
])("no classifier reply moves %j off %s or past %i children", (prompt, pair, most) => {
  fc.assert(
    fc.property(anyReply, (reply) => {
      const { decision, plan } = decideWith(prompt, reply);
      expect(formatPair(decision.pair)).toBe(pair);
      expect(plan.length).toBeLessThanOrEqual(most);
    }),
  );
});

test("no classifier reply goes below a user's own rule", () => {
  const config = { routing: { rules: { standard: { phrases: ["readme"] } } } };
  expect(
    decideWith("Fix the typo in the README.", planOf([], "economy"), { config }).decision.route,
  ).toBe("standard");
});

test("no child runs above a pair that the user named", () => {
  const prompt = "Use Sol/low. Use a subagent to review the parser.";
  expect(pairsOf(decideWith(prompt, planOf(["repo_reviewer"])))).toEqual(["sol/low"]);
});

test("the parent is told of a writer that may only explore", () => {
  const { plan } = decideWith(`Use economy. ${ONE_AGENT}`, planOf(["implementer/SPEC"]));
  expect(advertise(plan)).toContain("(implementer, SPEC, explores only");
});

test("a ceiling on agents bounds a plan, and asks for none", () => {
  const prompt = "Use at most two agents to review the packages.";
  expect(decideWith(prompt, planOf(["repo_reviewer"])).plan).toHaveLength(1);
  expect(decideWith(prompt, planOf(EVERY_ROLE)).plan).toEqual([]);
  const routine = "Fix the typo in the README. Don't use more than one subagent.";
  expect(decideWith(routine, undefined)).toMatchObject({ plan: [], decision: { cap: 1 } });
});
